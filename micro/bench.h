/* A row's chain kernels on a device, ready to be launched in any shape and then checked. */
#ifndef MICRO_BENCH_H
#define MICRO_BENCH_H

#include "micro/kernels.h"
#include "study/plan.h"
#include "study/timing.h"

typedef struct {
    Shape shape;
    int block;
    int grid;
} Configuration;

/* As device/stopwatch.cuh has it. */
typedef struct {
    uint64_t cycles;
    uint64_t ticks;
} Stopwatch;

typedef struct {
    Device *device;
    const Row *row;
    const Program *program;
    void *table;
    void *stopwatch;

    Configuration configuration;
    void *kernel;
    void *ends;
    int trips;         /* of the last launch... */
    Stopwatch elapsed; /* ...and what its first thread counted */
} Bench;

/* For shapes of up to that many chains. */
bool bench_init(Bench *bench, Device *device, const Task *task, int chains, GError **error);

/* The grid that just fills the device, which is 0 if the block is too large for the kernel. */
bool bench_fill_device(Bench *bench, Configuration *configuration, GError **error);

bool bench_configure(Bench *bench, Configuration configuration, GError **error);

/* Launches, timed in seconds by the device's events, or in cycles by the kernel's own counter. */
Timed bench_seconds(Bench *bench);
Timed bench_cycles(Bench *bench);

/* Results in one trip of all the threads. */
double bench_results_per_trip(const Bench *bench);

/* The clock that the last launch really had, or NaN if the device cannot tell. */
double bench_clock_hz(const Bench *bench);

/* Checks the last launch: against MPFR, and that all threads with the same operands agree. */
bool bench_check(Bench *bench, GError **error);

#endif
