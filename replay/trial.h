/* A launch under one mode: what comes of it, for the records of all its outputs. */
#ifndef REPLAY_TRIAL_H
#define REPLAY_TRIAL_H

#include "replay/harness.h"

/* How a real build may differ from the emulation; see real_build.h. */
typedef enum {
    DIFFERS_CALLED = 1 << 0,
    DIFFERS_INLINED = 1 << 1,
    DIFFERS_FUSED = 1 << 2,
    DIFFERS_FLUSHED = 1 << 3,
} Difference;

typedef struct {
    Mode mode;
    GPtrArray *scores; /* one for each output, or NULL if... */
    GError *failure;   /* ...it did not build, crashed or hung */
    json_t *fields;    /* that all its records share */
    const View *stray; /* that it changed, and the ieee replay did not; sought under a tolerance */
    bool is_idle;      /* the mode changes nothing in any launch */
    bool lacks_carry;  /* it starts from the recording, though earlier launches wrote its inputs */
    guint differences;
    GPtrArray *second_scores; /* of a run with those differences, if there was one */
} Trial;

Trial trial_begin(const Mode *mode);
void trial_clear(Trial *trial);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

/* Against the ieee replay, which the harness must have. */
void trial_run(Trial *trial, Harness *harness, bool timed);

/* Times the code that is loaded. The first to be timed is what the others' slowdown is against. */
bool trial_time(Trial *trial, Harness *harness, GError **error);

/* The largest score_error over its outputs, and infinite if it failed. */
double trial_error(const Trial *trial, const Tolerance *tolerance);

#endif
