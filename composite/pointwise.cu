/*
 * Workloads in which each thread computes a function of its own x. All take the same arguments: a
 * table of POINTS inputs, which further threads repeat, some constants, and two counts.
 */
#include "composite/pack.cuh"

#define POINTWISE(name)                                                                            \
    extern "C" __global__ void name(real *results, const real *inputs, const real *constants,      \
                                    [[maybe_unused]] int length, [[maybe_unused]] int repeats)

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

static constexpr __device__ int coefficient(int k)
{
    return k == 0 ? 1 : -coefficient(k - 1) * (DEGREE - k + 1) / k;
}

template <int k> static FPMAP_MEMBER real evaluate(real leading, real x)
{
    if constexpr (k == 0) {
        return leading;
    } else {
        constexpr int next = coefficient(k);
        return fma(evaluate<k - 1>(leading, x), x, next);
    }
}

/* (x - 1)^DEGREE, multiplied out. Limbs read the coefficients, which follow the zero. */
POINTWISE(horner)
{
    const real x = input_of(inputs);
    const real zero = constants[0];
    real value = 0;
    UNROLL_BY(sizeof(real) < 8 ? 16 : 4)
    do {
#if REAL_IS_LIMBS
        FPMAP_ROLLED
        for (int k = 0; k <= DEGREE; k++) {
            value = fma(value, k == 0 ? zero : x, constants[k + 1]);
        }
#else
        value = evaluate<DEGREE>(fma(value, zero, 1), x);
#endif
    } while (--repeats > 0);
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
