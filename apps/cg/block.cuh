/*
 * How a block shares out an array and adds up over it, always in the same order. The host defines
 * CG_THREADS, which is 1 on the CPU, and CG_WIDTH, the numbers that a thread moves in one access.
 */
#ifndef APPS_CG_BLOCK_CUH
#define APPS_CG_BLOCK_CUH

#include "apps/cg/arithmetic.cuh"

/* Aligned to the largest power of two that divides its size, so that its accesses are wide. */
#define CG_ALIGNMENT(size) ((size) % 16 == 0 ? 16 : (size) & ~((size)-1))

template <typename Item> struct alignas(CG_ALIGNMENT(sizeof(Item) * CG_WIDTH)) Pack {
    Item item[CG_WIDTH];
};

/* The indices that fall to this thread. */
struct Share {
    int first;
    int end;
    int stride;
};

#if CG_THREADS == 1

static FPMAP_MEMBER Share share_of(int count)
{
    const long long block = blockIdx.x;
    return {(int)(count * block / gridDim.x), (int)(count * (block + 1) / gridDim.x), 1};
}

/*
 * A lone thread deals its terms among several sums, as a GPU's block does among its threads. One
 * running sum would have a far larger error: in bf16, a sum of ones stops at 256.
 */
struct BlockSum {
    static constexpr unsigned LANES = 64;
    accum lanes[LANES];

    FPMAP_MEMBER BlockSum()
    {
        const accum zero = 0;
        FPMAP_ROLLED
        for (accum &lane : lanes) {
            lane = zero;
        }
    }
    FPMAP_MEMBER void add(unsigned index, const accum &term)
    {
        lanes[index % LANES] = plus(lanes[index % LANES], term);
    }
    FPMAP_MEMBER accum total()
    {
        /* A tree: a lane goes into the one whose number lacks its lowest set bit. */
        FPMAP_ROLLED
        for (unsigned lane = LANES - 1; lane > 0; lane--) {
            add(lane & (lane - 1), lanes[lane]);
        }
        return lanes[0];
    }
};

#else

static FPMAP_MEMBER Share share_of(int count)
{
    return {(int)(blockIdx.x * CG_THREADS + threadIdx.x), count, (int)gridDim.x * CG_THREADS};
}

struct BlockSum {
    accum own = 0;

    FPMAP_MEMBER void add(unsigned, const accum &term)
    {
        own = plus(own, term);
    }

    /* Every thread of the block calls it, and gets the same. */
    FPMAP_MEMBER accum total()
    {
        __shared__ accum sums[CG_THREADS];
        const int thread = (int)threadIdx.x;
        sums[thread] = own;
        __syncthreads();
        FPMAP_ROLLED
        for (int half = CG_THREADS / 2; half > 0; half /= 2) {
            if (thread < half) {
                sums[thread] = plus(sums[thread], sums[thread + half]);
            }
            __syncthreads();
        }
        const accum whole = sums[0];
        __syncthreads();
        return whole;
    }
};

#endif

/* Leaves this block's part of a dot product for the next kernel. */
static FPMAP_MEMBER void leave_part(accum *parts, BlockSum &sum)
{
    const accum total = sum.total();
    if (threadIdx.x == 0) {
        parts[blockIdx.x] = total;
    }
}

/* Every block adds up the parts for itself, which costs less than a launch to do it once. */
static FPMAP_MEMBER accum join_parts(const accum *parts)
{
    BlockSum sum;
    FPMAP_ROLLED
    for (int i = (int)threadIdx.x; i < (int)gridDim.x; i += CG_THREADS) {
        sum.add(i, parts[i]);
    }
    return sum.total();
}

static FPMAP_MEMBER bool is_first_thread()
{
    return blockIdx.x == 0 && threadIdx.x == 0;
}

#endif
