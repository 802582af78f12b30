/*
 * How much of a program a mode reaches: which kernels ran rewritten, and whether what was left
 * could have changed the answer.
 */
#ifndef REPLAY_LIVE_REACH_H
#define REPLAY_LIVE_REACH_H

#include "replay/live/runs.h"

/*
 * Of the first run's kernels that cannot be rewritten: an object with each one's ArithmeticKinds
 * (machine_code.h), where its machine code shows them. `architecture` is such as 90.
 */
json_t *reach_inspect(const Runs *runs, int architecture);

/* Fails, saying what to do, if none of those kernels can be rewritten. */
bool reach_check_any(const Runs *runs, GError **error);

typedef struct {
    /* By a kernel's name: `rewritten`, or else its `reason` and whether it `matters`. */
    json_t *kernels;
    double share;      /* of the first run's kernel time, that ran rewritten */
    long altered;      /* how many instructions the mode acts on */
    bool uses_library; /* these two are as in a Rewritten */
    bool may_fuse;
    bool rounds_copies; /* these two are as in a Rewritten's `kernels` */
    bool has_atomics;
    bool from_source; /* these three are as in a KernelUse, of any that was rewritten */
    bool relaxed;
    bool may_flush;

    /* NULL, or the code that matters most among what was left, and what to do about it. */
    char *gap;
    char *remedy;
} Reach;

/* Starts from zeros, and takes in one more rewritten run of the same mode each time. */
bool reach_add(Reach *reach, const Runs *runs, const json_t *inspected, const Mode *mode,
               const RunLog *log, GError **error);

void reach_clear(Reach *reach);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reach, reach_clear)

/* What a build's description says of one of its kernels. */
const json_t *reach_kernel_in(const json_t *description, const char *kernel);

#endif
