/*
 * Workloads in which each thread computes a function of its own x. All take the same arguments: a
 * table of POINTS inputs, which further threads repeat, some constants, and two counts.
 */
#include "composite/pack.cuh"

#define POINTWISE(name)                                                                            \
    extern "C" __global__ void name(real *results, const real *inputs, const real *constants,      \
                                    int length, int repeats)

/* Limbs take long to compile, and gain nothing from it. */
#if REAL_IS_LIMBS
#define UNROLL_BY(count) FPMAP_ROLLED
#elif FPMAP_GPU
#define UNROLL_BY(count) _Pragma(FPMAP_STRING(unroll count))
#else
#define UNROLL_BY(count)
#endif
#define FPMAP_STRING(words) #words

static FPMAP_MEMBER int thread_number()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

static FPMAP_MEMBER real input_of(const real *inputs)
{
    return inputs[blockIdx.x * blockDim.x % POINTS + threadIdx.x];
}

/* Multiplies by each of the constants, and then divides by each. */
POINTWISE(undo)
{
    real x = input_of(inputs);
    int k = 0;
    do {
        x *= constants[k];
    } while (++k < length);
    do {
        x /= constants[--k];
    } while (k > 0);
    results[thread_number()] = x;
}

/*
 * The rest repeat their work, to be worth timing. Each repeat waits for the last through a zero,
 * constants[0], so that none can be skipped.
 */

/* The constants go on 1, 2, 3, ... */
POINTWISE(taylor)
{
    const real x = input_of(inputs);
    real sum = 0;
    do {
        real term = sum = fma(sum, constants[0], 1);
        int k = 1;
        do {
            term = term * x / constants[k];
            sum += term;
        } while (++k < length);
    } while (--repeats > 0);
    results[thread_number()] = sum;
}

POINTWISE(library)
{
    const real x = input_of(inputs);
    const real zero = constants[0];
    real y = 0;
    do {
        y = exp(y * zero + x);
    } while (--repeats > 0);
    results[thread_number()] = y;
}

/* The constants go on with the coefficients, from the highest power down. */
POINTWISE(horner)
{
    const real x = input_of(inputs);
    real value = 0;
#if REAL_IS_LIMBS
    do {
        FPMAP_ROLLED
        for (int k = 1; k <= DEGREE + 1; k++) {
            value = fma(value, k == 1 ? constants[0] : x, constants[k]);
        }
    } while (--repeats > 0);
#else
    real held[DEGREE + 2];
    FPMAP_UNROLL
    for (int k = 0; k <= DEGREE + 1; k++) {
        held[k] = constants[k];
    }
    UNROLL_BY(sizeof(real) < 8 ? 16 : 2)
    do {
        FPMAP_UNROLL
        for (int k = 1; k <= DEGREE + 1; k++) {
            value = fma(value, k == 1 ? held[0] : x, held[k]);
        }
    } while (--repeats > 0);
#endif
    results[thread_number()] = value;
}

/* Streams `repeats` numbers through, with `length` FMAs on each. */
POINTWISE(mix)
{
    const Share share = share_of(repeats / PACK);
    const real a = constants[0];
    FPMAP_ROLLED
    for (int i = share.first; i < share.end; i += share.stride) {
        Pack pack = reinterpret_cast<const Pack *>(inputs)[i];
        UNROLL_BY(8)
        for (int step = 0; step < length; step++) {
            FPMAP_UNROLL
            for (real &x : pack.value) {
                x = fma(x, a, a);
            }
        }
        reinterpret_cast<Pack *>(results)[i] = pack;
    }
}
