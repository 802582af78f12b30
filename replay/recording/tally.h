/*
 * What all the processes of a recorded program count together. It is a file that each maps, and it
 * has no lock, so that a process may fork or be killed at any moment.
 */
#ifndef REPLAY_RECORDING_TALLY_H
#define REPLAY_RECORDING_TALLY_H

#include <stdatomic.h>
#include <stdint.h>

#include "core/fault.h"

enum {
    TALLY_KERNELS = 1 << 13
};

typedef struct {
    _Atomic uint64_t hash; /* of the whole name; 0 if this place is free */
    atomic_long launches;
    _Atomic uint64_t nanoseconds; /* of all of them */
    char name[112];               /* the plain one, cut short */

    /* These are typical.c's. */
    _Atomic uint64_t threads; /* of its launches so far */
    _Atomic uint64_t due;     /* the count of threads at which to capture the next */
    atomic_size_t bytes;      /* of the launch that is saved; 0 if none is */
    long number;
    size_t changed_words;
} TalliedKernel;

typedef struct {
    atomic_long launches;
    atomic_long readbacks;
    atomic_size_t bytes;   /* that have been saved */
    atomic_long unwritten; /* launches that the disk did not take */
    atomic_int processes;  /* that exec has given a seed */
    atomic_int compiling;  /* how many processes wait for exec to rewrite a module */
    TalliedKernel kernels[TALLY_KERNELS];
} Tally;

/* With `create`, it fails if the folder has one already. */
Tally *tally_open(const char *folder, bool create, GError **error);
void tally_close(Tally *tally);

/* A kernel's place, which is made if it is new; NULL if there is no place left. */
TalliedKernel *tally_find(Tally *tally, const char *kernel);

#endif
