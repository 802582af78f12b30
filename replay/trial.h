/* A launch under one mode: what comes of it, for the records of all its outputs. */
#ifndef REPLAY_TRIAL_H
#define REPLAY_TRIAL_H

#include "replay/harness.h"

/* How its results depend on math functions that a real build would compute otherwise. */
typedef enum {
    LIBRARY_NONE,
    LIBRARY_CALLED,
    LIBRARY_INLINED,
} LibraryUse;

typedef struct {
    Mode mode;
    GPtrArray *scores; /* one for each output, or NULL if... */
    GError *failure;   /* ...it did not build, crashed or hung */
    json_t *fields;    /* that all its records share */
    const View *stray; /* that it changed, and the ieee replay did not; sought under a tolerance */
    bool is_idle;      /* the mode changes nothing in any launch */
    bool lacks_carry;  /* it starts from the recording, though earlier launches wrote its inputs */
    LibraryUse library;
    GPtrArray *coarse_scores; /* of LIBRARY_CALLED: with less accurate functions, if that ran */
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
