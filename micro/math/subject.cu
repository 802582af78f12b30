/*
 * An implementation under test. The host defines
 *
 *   Number           the type of its arguments and its result
 *   Word, Lane       unsigned integers as wide as a Number, and as one number in it
 *   ARITY
 *   subject(x, y)
 *
 * and then makes a CHAIN_KERNEL for each shape that it wants to time.
 */
#include "device/bits.cuh"
#include "device/stopwatch.cuh"
#include "micro/math/tile.cuh"
#include "micro/shape.h"

static FPMAP_MEMBER Word apply(Word x, Word y)
{
    return leading_bits<Word>(subject(leading_bits<Number>(x), leading_bits<Number>(y)));
}

/* A packed function has the input in both lanes, which take turns to answer. */
extern "C" __global__ void evaluate(Lane *results, const Patch *patches, int tiles, int slot)
{
    const bool packed = sizeof(Word) > sizeof(Lane);
    const Word every_lane = packed ? 0x10001 : 1;
    const Tile tile(patches, tiles);
    const Patch patch = patches[tile.patch];
    results += (fpmap_u64)tile.patch * slot;
    FPMAP_ROLLED
    for (fpmap_u32 i = tile.first; i < tile.end; i += blockDim.x) {
        const Point point = patch_point(&patch, i, ARITY == 1);
        const Word result = apply((Word)point.x * every_lane, (Word)point.y * every_lane);
        results[i] = (Lane)(result >> (packed ? point.x % 2 * 16 : 0));
    }
}

/*
 * The operand, but not before `last` is ready: one integer instruction for each 32 bits. Feeding a
 * result back in would soon leave the range that is being timed.
 */
static FPMAP_MEMBER Word wait_for(Word last, Word operand, fpmap_u32 zero)
{
#if FPMAP_NVIDIA
    const fpmap_u64 low = (fpmap_u32)last * zero + (fpmap_u32)operand;
    const fpmap_u64 high =
        (fpmap_u32)((fpmap_u64)last >> 32) * zero + (fpmap_u32)((fpmap_u64)operand >> 32);
    return (Word)(high << 32 | low);
#else
    /* Unless it is hidden, the compiler knows that doing this twice is doing it once. */
    if (sizeof(Word) == sizeof(double)) {
        double bits = f64_from_bits((last & (zero * 0x100000001ULL)) | operand);
        FPMAP_OPAQUE(bits);
        return (Word)f64_to_bits(bits);
    }
    float narrow = leading_bits<float>((fpmap_u32)((last & zero) | operand));
    FPMAP_OPAQUE(narrow);
    return (Word)leading_bits<fpmap_u32>(narrow);
#endif
}

/* The table has a row of zeros, and then for each chain a row of x and one of y. */
template <int chains, int unroll, Link link>
static FPMAP_MEMBER void run_chains(Word *ends, const Word *table, int trips, Stopwatch *elapsed)
{
    const int thread = blockIdx.x * blockDim.x + threadIdx.x;
    const int threads = gridDim.x * blockDim.x;
    const Word *set = table + blockIdx.x * blockDim.x % LOOP_SETS + threadIdx.x;
    const fpmap_u32 zero = *(const fpmap_u32 *)table;
    Word x[chains];
    Word y[chains];
    Word last[chains];
    FPMAP_UNROLL
    for (int chain = 0; chain < chains; chain++) {
        last[chain] = x[chain] = set[(1 + 2 * chain) * LOOP_SETS];
        y[chain] = set[(2 + 2 * chain) * LOOP_SETS];
    }

    const Stopwatch start = stopwatch_read();
    FPMAP_ROLLED
    do {
        FPMAP_UNROLL
        for (int step = 0; step < unroll * chains; step++) {
            const int chain = step % chains;
            const Word next = wait_for(last[chain], x[chain], zero);
            last[chain] = link == LINK_ALONE
                              ? next
                              : apply(next, ARITY == 2 ? wait_for(last[chain], y[chain], zero) : 0);
        }
    } while (--trips > 0);

    FPMAP_UNROLL
    for (int chain = 0; chain < chains; chain++) {
        ends[chain * threads + thread] = last[chain];
    }
    stopwatch_report(elapsed, start, thread);
}

#define CHAIN_KERNEL(name, chains, unroll, link)                                                   \
    extern "C" __global__ void name(Word *ends, const Word *table, int trips, Stopwatch *elapsed)  \
    {                                                                                              \
        run_chains<chains, unroll, (Link)link>(ends, table, trips, elapsed);                       \
    }
