/*
 * Iterative refinement, with the residual and the solution in `accum`. A residual is divided by its
 * largest entry before it is narrowed, or it would soon underflow in `real`.
 */
#include "apps/lu/common.cuh"

/* A block takes a row. */
extern "C" __global__ void __launch_bounds__(LU_LANES)
    lu_residual(accum *residual, const accum *matrix, const accum *right, const accum *solution,
                int n)
{
    LU_SHARED accum sums[LU_THREADS(LU_LANES)];
    const int row = (int)blockIdx.x;
    const int lane = LU_THREAD;
    accum sum = lane == 0 ? right[row] : accum(0);
    FPMAP_ROLLED
    LU_EACH (j, n, LU_LANES) {
        Accum::take_product(sum, matrix[row * n + j], solution[j]);
    }
    sums[lane] = sum;
    FPMAP_ROLLED
    for (int half = LU_THREADS(LU_LANES) / 2; half > 0; half /= 2) {
        LU_BARRIER();
        if (lane < half) {
            Accum::add(sums[lane], sums[lane + half]);
        }
    }
    if (lane == 0) {
        residual[row] = sums[0];
    }
}

/* One block. It leaves the scale for lu_correct. */
extern "C" __global__ void __launch_bounds__(LU_LANES)
    lu_narrow(real *rest, accum *scale, const accum *residual, const Bid *pivots, int n)
{
    LU_SHARED Bid bids[LU_THREADS(LU_LANES)];
    Bid best = 0;
    LU_EACH (i, n, LU_LANES) {
        const Bid bid = bid_of(residual[i], i);
        best = bid > best ? bid : best;
    }
    bids[LU_THREAD] = best;
    LU_BARRIER();
    for (const Bid bid : bids) {
        best = bid > best ? bid : best;
    }
    const accum largest = best > BID_ROW_MASK ? residual[row_of(best)] : accum(1);
    if (threadIdx.x == 0) {
        *scale = largest;
    }
    FPMAP_ROLLED
    LU_EACH (i, n, LU_LANES) {
        accum scaled = residual[row_of(pivots[i])];
        Accum::divide(scaled, largest);
        rest[i] = real::from(scaled);
    }
}

extern "C" __global__ void lu_correct(accum *solution, const real *correction, const accum *scale,
                                      int n, int fresh)
{
    const int i = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    if (i < n) {
        accum total = fresh ? accum(0) : solution[i];
        Accum::take_product(total, accum::from(-correction[i]), *scale);
        solution[i] = total;
    }
}
