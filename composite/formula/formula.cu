/*
 * Runs a generated formula at a table of points, which further threads repeat. Its program defines
 * FORMAT(name), `real` and LINK_STRIDE first, and after this file a struct for each formula.
 *
 * To be timed, a thread evaluates its point over and over. Each result flips the inputs' bits under
 * a mask that is zero only at run time, so no evaluation can be skipped and all give one result.
 */
#include "device/bits.cuh"
#include "device/call.cuh"

template <int size> struct WordOf {
    typedef fpmap_u32 Type;
};
template <> struct WordOf<2> {
    typedef fpmap_u16 Type;
};
typedef WordOf<sizeof(real)>::Type Word;

/* Half of a double's words are enough to make all that is computed from it wait. */
struct Words {
    static constexpr int COUNT = sizeof(real) / sizeof(Word);
    Word word[COUNT];

    FPMAP_MEMBER Word fold() const
    {
        Word all = 0;
        FPMAP_UNROLL
        for (int i = LINK_STRIDE - 1; i < COUNT; i += LINK_STRIDE) {
            all ^= word[i];
        }
        return all;
    }
    FPMAP_MEMBER real flip(Word mask)
    {
        FPMAP_UNROLL
        for (int i = LINK_STRIDE - 1; i < COUNT; i += LINK_STRIDE) {
            word[i] ^= mask;
        }
        return leading_bits<real>(*this);
    }
};

/* `endless` gets whether a thread's loops went past `trip_limit`. */
template <typename Formula>
static FPMAP_MEMBER void run(real *results, int *endless, const real *inputs, int points,
                             int repeats, int zero, int trip_limit)
{
    const int thread = blockIdx.x * blockDim.x + threadIdx.x;
    real x[Formula::INPUTS + 1];
    FPMAP_UNROLL
    for (int i = 0; i < Formula::INPUTS; i++) {
        x[i] = inputs[i * points + thread % points];
    }
    real result;
    int trips = 0;
#if FPMAP_GPU
#pragma unroll Formula::UNROLL
#endif
    do {
        trips = trip_limit;
        result = Formula::value(x, trips);
        const Word mask = leading_bits<Words>(result).fold() & zero;
        FPMAP_UNROLL
        for (int i = 0; i < Formula::INPUTS; i++) {
            x[i] = leading_bits<Words>(x[i]).flip(mask);
        }
    } while (--repeats > 0);
    results[thread] = result;
    endless[thread] = trips < 0;
}

#define FORMULA_KERNEL(name, Formula)                                                              \
    extern "C" __global__ void name(real *results, int *endless, const real *inputs, int points,   \
                                    int repeats, int zero, int trip_limit)                         \
    {                                                                                              \
        run<Formula>(results, endless, inputs, points, repeats, zero, trip_limit);                 \
    }
