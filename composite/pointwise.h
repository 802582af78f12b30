/* Runs and judges a kernel of pointwise.cu. */
#ifndef COMPOSITE_POINTWISE_H
#define COMPOSITE_POINTWISE_H

#include "study/workload.h"

enum {
    POINTWISE_POINTS = 256,
    POINTWISE_DEGREE = 6, /* of horner's polynomial */
};

typedef struct Pointwise Pointwise;

struct Pointwise {
    Precision precision;
    const char *kernel;
    int threads;
    int length;
    int repeats;
    bool streams; /* it maps an array of `repeats` numbers, not one number a thread */

    double low; /* the inputs are random between these */
    double high;
    int constants;
    double amount; /* of work in all */
    const char *unit;
    double loss; /* bits that it can lose at most; more means that the kernel is wrong */

    /* Sets constant k. `state` starts as 1, and is the function's own. */
    void (*constant)(mpfr_ptr value, int k, double *state);

    /* Given the constants as the format holds them. */
    void (*truth)(mpfr_ptr truth, mpfr_srcptr x, const Pointwise *job, mpfr_srcptr first_constant);
};

Program *pointwise_program(const Precision *precision, const DeviceInfo *device);

/* The task's data is a Pointwise. Its error is the largest relative one of any point. */
Measure pointwise_measure;

#endif
