/* What a user asks of `fpmap exec`. */
#ifndef REPLAY_LIVE_REQUEST_H
#define REPLAY_LIVE_REQUEST_H

#include <stdint.h>

#include "reference/tolerance.h"
#include "study/program/answer.h"

typedef struct {
    char **command;
    const char *directory; /* NULL: the current one */
    char **settings;       /* NAME=VALUE, for the program's environment; or NULL */
    AnswerSpec answer;     /* if it is `rebuilt`, no run's files are kept and none needs a kernel */
    GArray *modes;         /* of Mode; empty for the default ones */
    int samples;           /* of each mode that has noise */
    uint64_t seed;
    Tolerance tolerance;
    bool blames;
    bool finds_nan;
    double budget;  /* seconds, for the search of --blame or of --nan */
    double timeout; /* seconds, for one rewritten run; 0 to go by the unmodified one */
} ExecRequest;

#endif
