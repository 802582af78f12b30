/*
 * q = Ap for a matrix in compressed sparse rows, and this block's part of p.q.
 *
 * On a GPU the host cuts the matrix into tiles of whole rows: at most CG_THREADS rows and
 * CG_CAPACITY entries, or else one longer row. A block reads a tile's entries in the order that
 * they lie in, whatever their rows, and leaves the products in shared memory. Then a thread adds up
 * each row. A thread has CG_BATCH packs of entries on their way at once.
 */
#ifndef APPS_CG_MULTIPLY_CUH
#define APPS_CG_MULTIPLY_CUH

#include "apps/cg/block.cuh"

/* The entries are padded with zeros to whole packs. */
struct Matrix {
    const int *starts;
    const int *columns;
    const real *values;
};

/* Where a tile begins, and the one before it ends. */
struct alignas(8) Border {
    int row;
    int entry;
};

#if CG_THREADS == 1

static FPMAP_MEMBER void multiply(const Matrix &matrix, const Border *borders, int tiles,
                                  const real *p, real *q, BlockSum &curvature)
{
    const Share share = share_of(borders[tiles].row);
    const accum zero = 0;
    for (int row = share.first; row < share.end; row++) {
        accum sum = zero;
        FPMAP_ROLLED
        for (int entry = matrix.starts[row]; entry < matrix.starts[row + 1]; entry++) {
            sum = plus(sum, product(matrix.values[entry], p[matrix.columns[entry]]));
        }
        q[row] = Convert<real>::from(sum);
        curvature.add(row, product(p[row], q[row]));
    }
}

#else

/* The matrix is read once an iteration, and should not push the vectors out of the cache. */
template <typename Item> static FPMAP_MEMBER Pack<Item> load_once(const Item *items, int pack)
{
    const Pack<Item> *address = reinterpret_cast<const Pack<Item> *>(items) + pack;
#if FPMAP_NVIDIA
    union {
        Pack<Item> whole;
        int4 four;
        int2 two;
    } loaded;
    if (sizeof loaded.whole == sizeof loaded.four) {
        loaded.four = __ldcs(reinterpret_cast<const int4 *>(address));
        return loaded.whole;
    }
    if (sizeof loaded.whole == sizeof loaded.two) {
        loaded.two = __ldcs(reinterpret_cast<const int2 *>(address));
        return loaded.whole;
    }
#endif
    return *address;
}

/* For the packs from `first` to `last`. Loads past the last repeat it, so that none is a branch. */
static FPMAP_MEMBER void stage_products(const Matrix &matrix, int first, int last, const real *p,
                                        Pack<accum> *staged)
{
    FPMAP_ROLLED
    for (int base = first; base <= last; base += CG_BATCH * CG_THREADS) {
        const int pack = base + (int)threadIdx.x;
        Pack<int> columns[CG_BATCH];
        Pack<real> values[CG_BATCH];
        FPMAP_UNROLL
        for (int i = 0; i < CG_BATCH; i++) {
            const int wanted = pack + i * CG_THREADS;
            columns[i] = load_once(matrix.columns, wanted < last ? wanted : last);
            values[i] = load_once(matrix.values, wanted < last ? wanted : last);
        }
        /*
         * The last tile's products must have been read before these are written. Waiting here also
         * keeps the compiler from putting off some of the loads above until others have arrived.
         */
        __syncthreads();
        if (CG_BATCH == 1 && pack > last) {
            continue;
        }
        Pack<accum> products[CG_BATCH];
        FPMAP_UNROLL
        for (int i = 0; i < CG_BATCH; i++) {
            FPMAP_UNROLL
            for (int j = 0; j < CG_WIDTH; j++) {
                products[i].item[j] = product(values[i].item[j], p[columns[i].item[j]]);
            }
        }
        FPMAP_UNROLL
        for (int i = 0; i < CG_BATCH; i++) {
            staged[pack - first + i * CG_THREADS] = products[i];
        }
    }
}

/* The sum of the thread's own row of a tile that fits, or 0 if it has none. */
static FPMAP_MEMBER accum sum_short_rows(const Matrix &matrix, Border from, Border to,
                                         const real *p)
{
    __shared__ Pack<accum> staged[CG_CAPACITY / CG_WIDTH];
    const int row = from.row + (int)threadIdx.x;
    const int first = from.entry / CG_WIDTH;
    const int begin = matrix.starts[row < to.row ? row : to.row];
    const int end = matrix.starts[row < to.row ? row + 1 : to.row];
    stage_products(matrix, first, (to.entry + CG_WIDTH - 1) / CG_WIDTH - 1, p, staged);
    __syncthreads();
    const accum *products = reinterpret_cast<const accum *>(staged);
    accum sum = 0;
    FPMAP_ROLLED
    for (int i = begin - first * CG_WIDTH; i < end - first * CG_WIDTH; i++) {
        sum = plus(sum, products[i]);
    }
    return sum;
}

static FPMAP_MEMBER accum sum_long_row(const Matrix &matrix, Border from, Border to, const real *p)
{
    BlockSum sum;
    FPMAP_ROLLED
    for (int entry = from.entry + (int)threadIdx.x; entry < to.entry; entry += CG_THREADS) {
        sum.add(entry, product(matrix.values[entry], p[matrix.columns[entry]]));
    }
    return sum.total();
}

static FPMAP_MEMBER void multiply(const Matrix &matrix, const Border *borders, int tiles,
                                  const real *p, real *q, BlockSum &curvature)
{
    Border next_from = borders[blockIdx.x];
    Border next_to = borders[blockIdx.x + 1];
    FPMAP_ROLLED
    for (int tile = (int)blockIdx.x; tile < tiles; tile += (int)gridDim.x) {
        const Border from = next_from;
        const Border to = next_to;
        /* Fetched a tile ahead, since every other load waits for them. */
        const int next = tile + (int)gridDim.x < tiles ? tile + (int)gridDim.x : tile;
        next_from = borders[next];
        next_to = borders[next + 1];

        const int row = from.row + (int)threadIdx.x;
        const real own = p[row < to.row ? row : from.row];
        const bool fits = to.entry - from.entry / CG_WIDTH * CG_WIDTH <= CG_CAPACITY;
        const accum sum =
            fits ? sum_short_rows(matrix, from, to, p) : sum_long_row(matrix, from, to, p);
        if (row < to.row) {
            const real rounded = Convert<real>::from(sum);
            curvature.add(row, product(own, rounded));
            q[row] = rounded;
        }
    }
}

#endif

#endif
