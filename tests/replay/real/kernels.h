/*
 * Kernels in CUDA and OpenCL C at once, for any REAL. Each uses its floats in some way other than
 * plain arithmetic. x and y start as the same ramp, and n as -1.
 */
#ifdef __CUDACC__
#define KERNEL(name) extern "C" __global__ void name(const REAL *x, REAL *y, int *n, REAL p)
#define I threadIdx.x
#define add_atomically atomicAdd
#else
#define KERNEL(name) kernel void name(global const REAL *x, global REAL *y, global int *n, REAL p)
#define I get_global_id(0)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

void add_atomically(volatile global REAL *cell, REAL term)
{
    union {
        REAL value;
        WORD bits;
    } seen, sum;
    do {
        seen.value = *cell;
        sum.value = seen.value + term;
    } while (SWAP((volatile global WORD *)cell, seen.bits, sum.bits) != seen.bits);
}
#endif

KERNEL(window)
{
    y[I] = x[I] > p ? (REAL)1.1 : 0;
}

KERNEL(clip)
{
    y[I] = fmin(x[I], p);
}

KERNEL(whole)
{
    y[I] = floor(x[I]) - p;
}

KERNEL(cell)
{
    n[I] = (int)(x[I] * p);
}

KERNEL(count)
{
    y[I] = (REAL)(int)(I + 50000000) - p;
}

KERNEL(total)
{
    for (int k = 0; k < 200; k++) {
        add_atomically(y + I % 3, p);
    }
}

KERNEL(decay)
{
    y[I] = fma(-p, y[I], y[I]);
}

KERNEL(wave)
{
    y[I] = sin(x[I]) - p;
}

/* In two statements, so that it is left to the device's compiler whether they are fused. */
KERNEL(square)
{
    const REAL product = x[I] * x[I];
    y[I] = product - p;
}

/* After each launch of this one, the program sets p to y[0] - 1. */
KERNEL(rescale)
{
    y[I] = x[I] * p;
}

/* The program swaps x and y after each launch of this one, and looks at the result. */
KERNEL(grow)
{
    y[I] = x[I] * p;
}
