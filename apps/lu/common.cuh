/*
 * What the kernels of the dense solve share. The host defines the LU_ sizes: see shape.h.
 *
 * The matrix is stored by rows, and rows never move. pivots[j] names the row that was chosen for
 * column j, and order[j + 1] onwards lists the rows that have not been chosen by then.
 */
#ifndef FPMAP_LU_COMMON_CUH
#define FPMAP_LU_COMMON_CUH

#include "apps/lu/arithmetic.cuh"

/*
 * A block of one thread shares nothing and needs no barriers, so the CPU needs no fibers.
 * LU_SELDOM marks what is not worth the time that its compiler takes to inline it.
 */
#if LU_SERIAL
#define LU_SHARED
#define LU_THREAD 0
#define LU_THREADS(count) 1
#define LU_BARRIER() (void)0
#define LU_SELDOM __attribute__((noinline))
#else
#define LU_SHARED __shared__
#define LU_THREAD ((int)threadIdx.x)
#define LU_THREADS(count) (count)
#define LU_BARRIER() __syncthreads()
#define LU_SELDOM FPMAP_MEMBER
#endif

/* Shares out `count` items among a block that was launched for `threads`. */
#define LU_EACH(item, count, threads)                                                              \
    for (int item = LU_THREAD; item < (count); item += LU_THREADS(threads))

/*
 * A number's size above its row, so that one integer maximum finds a pivot whatever the order of
 * the blocks. Sizes that agree to 19 bits may tie. Only zero has no size, and only infinity and
 * NaN reach LU_NOT_FINITE.
 */
typedef fpmap_u64 Bid;

static constexpr Bid BID_ROW_MASK = (1ULL << LU_ROW_BITS) - 1;

static FPMAP_MEMBER Bid size_of_limbs(const fpmap_any_t &any)
{
    const long long biased = any.exponent + (1LL << 30);
    if (biased <= 0 || biased >= 1LL << 31) {
        return biased <= 0 ? 0 : LU_NOT_FINITE;
    }
    const Bid size = (Bid)biased << 32 | (fpmap_u32)(any.limb[any.bits / 32 - 1] << 1);
    return size < LU_NOT_FINITE - BID_ROW_MASK ? size : LU_NOT_FINITE - BID_ROW_MASK - 1;
}

template <typename Number> static LU_SELDOM Bid bid_of(const Number &number, int row)
{
    const fpmap_any_t any = number.any();
    Bid size;
    if (any.limb) {
        size = size_of_limbs(any);
    } else {
        union {
            double value;
            Bid bits;
        } leading = {any.hi};
        size = leading.bits << 1 >> 1;
    }
    const bool tiny = size != 0 && size <= BID_ROW_MASK;
    return (tiny ? BID_ROW_MASK + 1 : size & ~BID_ROW_MASK) | (Bid)row;
}

static FPMAP_MEMBER int row_of(Bid bid)
{
    return (int)(bid & BID_ROW_MASK);
}

static FPMAP_MEMBER void bid_submit(Bid *highest, Bid bid)
{
#if FPMAP_GPU
    atomicMax(highest, bid);
#else
    Bid seen = __atomic_load_n(highest, __ATOMIC_RELAXED);
    while (seen < bid && !__atomic_compare_exchange_n(highest, &seen, bid, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED)) {
    }
#endif
}

static FPMAP_MEMBER int at_most(int value, int limit)
{
    return value < limit ? value : limit;
}

#endif
