/*
 * Factors a panel of LU_PANEL columns, with one launch a column and a thread an entry. Each launch
 * leaves the next one's pivot behind it, so a column costs one launch and no block waits on
 * another.
 */
#include "apps/lu/common.cuh"

#define PANEL_THREADS (LU_ROWS * LU_PANEL)

extern "C" __global__ void lu_begin(Bid *pivots, int *order, int n)
{
    const int i = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    if (i < n) {
        pivots[i] = 0;
        order[i] = i;
    }
}

/* Atomics on one address take turns, so a block submits only its best. */
static FPMAP_MEMBER void submit_best(Bid *highest, const Bid *bids, int count)
{
    LU_BARRIER();
    if (threadIdx.x == 0) {
        Bid best = 0;
        for (int r = 0; r < LU_ROWS; r++) {
            best = r < count && bids[r] > best ? bids[r] : best;
        }
        bid_submit(highest, best);
    }
}

/* Finds the pivot of a panel's first column. */
extern "C" __global__ void lu_search(const real *matrix, Bid *pivots, const int *order, int n,
                                     int column)
{
    LU_SHARED Bid bids[LU_ROWS];
    const int top = column + (int)blockIdx.x * LU_ROWS;
    const int count = at_most(n - top, LU_ROWS);
    LU_EACH (r, count, LU_ROWS) {
        const int row = order[top + r];
        bids[r] = bid_of(matrix[row * n + column], row);
    }
    submit_best(&pivots[column], bids, count);
}

/* Eliminates one column from the panel's others, which stop before `end`. */
extern "C" __global__ void __launch_bounds__(PANEL_THREADS)
    lu_eliminate(real *matrix, Bid *pivots, int *order, int n, int column, int end)
{
    LU_SHARED real multipliers[LU_ROWS];
    LU_SHARED int rows[LU_ROWS];
    LU_SHARED Bid bids[LU_ROWS];
    const int top = column + 1 + (int)blockIdx.x * LU_ROWS;
    const int count = at_most(n - top, LU_ROWS);
    const int pivot_row = row_of(pivots[column]);
    const int displaced = order[column];

    FPMAP_ROLLED
    LU_EACH (r, count, PANEL_THREADS) {
        const int listed = order[top + r];
        const int row = listed == pivot_row ? displaced : listed;
        real multiplier = matrix[row * n + column];
        Real::divide(multiplier, matrix[pivot_row * n + column]);
        matrix[row * n + column] = multiplier;
        multipliers[r] = multiplier;
        order[top + r] = row;
        rows[r] = row;
    }
    if (column + 1 == end) {
        return;
    }
    LU_BARRIER();

    FPMAP_ROLLED
    LU_EACH (item, count * LU_PANEL, PANEL_THREADS) {
        const int r = item / LU_PANEL;
        const int j = column + 1 + item % LU_PANEL;
        if (j < end) {
            real entry = matrix[rows[r] * n + j];
            Real::take_product(entry, multipliers[r], matrix[pivot_row * n + j]);
            matrix[rows[r] * n + j] = entry;
            if (j == column + 1) {
                bids[r] = bid_of(entry, rows[r]);
            }
        }
    }
    submit_best(&pivots[column + 1], bids, count);
}
