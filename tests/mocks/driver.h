/* What the mock CUDA driver and the program that uses it agree on. */
#ifndef TESTS_MOCKS_DRIVER_H
#define TESTS_MOCKS_DRIVER_H

/* The argument of the one kernel that it can run, which is walk.ptx's. */
typedef struct {
    int count;
    float **table; /* [0] is an array, and [1] gets the address of its end */
} Walk;

#endif
