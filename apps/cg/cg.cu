/*
 * Conjugate gradients, with the matrix and the vectors in `real`, and sums and scalars in `accum`.
 *
 * A solve is cg_start and cg_turn, and then cg_multiply, cg_descend and cg_turn for each iteration,
 * all on one grid. A kernel leaves a dot product in parts, one a block, and the next one joins
 * them. Vectors are padded with zeros to whole packs. `parity` is that of the iterations done.
 */
#include "apps/cg/multiply.cuh"
#include "apps/cg/scalars.cuh"

/* Giving up registers to fit more blocks gains nothing here. */
#define CG_KERNEL extern "C" __global__ void __launch_bounds__(CG_THREADS, 1)

typedef Pack<real> Vector;

/* x = 0 and r = b, with the rest such that cg_turn makes p = r. */
CG_KERNEL cg_start(int packs, const Vector *b, Vector *x, Vector *r, Vector *p, Vector *q,
                   accum *square_parts, accum *scalars)
{
    const Share share = share_of(packs);
    Vector zeros;
    for (real &item : zeros.item) {
        item = 0;
    }
    BlockSum square;
    FPMAP_ROLLED
    for (int i = share.first; i < share.end; i += share.stride) {
        const Vector right = b[i];
        x[i] = p[i] = q[i] = zeros;
        r[i] = right;
        for (const real &item : right.item) {
            square.add(i, product(item, item));
        }
    }
    leave_part(square_parts, square);
    if (is_first_thread()) {
        scalars[CG_STEP] = 0;
        scalars[CG_SQUARE_ODD] = 0;
    }
}

/* With p restricted, its loads would be moved ahead of the barrier in stage_products. */
CG_KERNEL cg_multiply(const int *__restrict__ starts, const int *__restrict__ columns,
                      const real *__restrict__ values, const Border *__restrict__ borders,
                      int tiles, const real *p, real *__restrict__ q,
                      accum *__restrict__ curvature_parts)
{
    BlockSum curvature;
    multiply({starts, columns, values}, borders, tiles, p, q, curvature);
    leave_part(curvature_parts, curvature);
}

/* r -= step q, and the parts of the new r.r. */
CG_KERNEL cg_descend(int packs, int parity, const Vector *__restrict__ q, Vector *__restrict__ r,
                     const accum *curvature_parts, accum *square_parts, accum *scalars)
{
    const accum curvature = join_parts(curvature_parts);
    const accum step = quotient(scalars[CG_SQUARE_EVEN + parity], curvature);
    if (is_first_thread()) {
        scalars[CG_CURVATURE] = curvature;
        scalars[CG_STEP] = step;
    }
    const real back = -Convert<real>::from(step);
    const Share share = share_of(packs);
    BlockSum square;
    FPMAP_ROLLED
    for (int i = share.first; i < share.end; i += share.stride) {
        const Vector image = q[i];
        Vector residual = r[i];
        FPMAP_UNROLL
        for (int j = 0; j < CG_WIDTH; j++) {
            residual.item[j] = plus(residual.item[j], times(back, image.item[j]));
            square.add(i, product(residual.item[j], residual.item[j]));
        }
        r[i] = residual;
    }
    leave_part(square_parts, square);
}

/* x += step p, which has waited for this pass over p; and p = r + (new r.r / old r.r) p. */
CG_KERNEL cg_turn(int packs, int parity, const Vector *__restrict__ r, Vector *__restrict__ p,
                  Vector *__restrict__ x, const accum *square_parts, accum *scalars)
{
    const accum square = join_parts(square_parts);
    const accum before = scalars[CG_SQUARE_ODD - parity];
    if (is_first_thread()) {
        scalars[CG_SQUARE_EVEN + parity] = square;
    }
    const real kept = Convert<real>::from(before == 0 ? before : quotient(square, before));
    const real step = Convert<real>::from(scalars[CG_STEP]);
    const Share share = share_of(packs);
    FPMAP_ROLLED
    for (int i = share.first; i < share.end; i += share.stride) {
        const Vector residual = r[i];
        Vector direction = p[i];
        Vector solution = x[i];
        FPMAP_UNROLL
        for (int j = 0; j < CG_WIDTH; j++) {
            solution.item[j] = plus(solution.item[j], times(step, direction.item[j]));
            direction.item[j] = plus(residual.item[j], times(kept, direction.item[j]));
        }
        x[i] = solution;
        p[i] = direction;
    }
}
