/* Solves with the factors, a panel at a time. */
#include "apps/lu/common.cuh"

/* Puts the right-hand side in the pivots' order. */
extern "C" __global__ void lu_permute(real *rest, const real *right, const Bid *pivots, int n)
{
    const int i = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    if (i < n) {
        rest[i] = right[row_of(pivots[i])];
    }
}

struct Triangle {
    real rest[LU_PANEL];
    real known[LU_PANEL];
    int starts[LU_PANEL]; /* of the panel's part of each pivot row */
};

static FPMAP_MEMBER void solve_triangle(Triangle &triangle, const real *matrix, int width,
                                        bool upper)
{
    FPMAP_ROLLED
    for (int step = 0; step < width; step++) {
        const int k = upper ? width - 1 - step : step;
        LU_BARRIER();
        real value = triangle.rest[k];
        if (upper) {
            Real::divide(value, matrix[triangle.starts[k] + k]);
        }
        FPMAP_ROLLED
        LU_EACH (r, width, LU_LANES) {
            if (r == k) {
                triangle.known[k] = value;
            } else if ((r < k) == upper) {
                Real::take_product(triangle.rest[r], matrix[triangle.starts[r] + k], value);
            }
        }
    }
    LU_BARRIER();
}

/*
 * Finds one panel's unknowns, with L or with U, and takes them out of the equations that remain.
 * Every block solves the small triangle for itself, which is quicker than another launch.
 */
extern "C" __global__ void __launch_bounds__(LU_LANES)
    lu_substitute(real *unknowns, real *rest, const real *matrix, const Bid *pivots, int n,
                  int first, int upper)
{
    LU_SHARED Triangle triangle;
    const int width = at_most(n - first, LU_PANEL);
    LU_EACH (r, width, LU_LANES) {
        triangle.rest[r] = rest[first + r];
        triangle.starts[r] = row_of(pivots[first + r]) * n + first;
    }
    solve_triangle(triangle, matrix, width, upper);
    if (blockIdx.x == 0) {
        LU_EACH (r, width, LU_LANES) {
            unknowns[first + r] = triangle.known[r];
        }
    }

    const int top = (upper ? 0 : first + width) + (int)blockIdx.x * LU_EQUATIONS;
    const int count = at_most((upper ? first : n) - top, LU_EQUATIONS);
    FPMAP_ROLLED
    LU_EACH (r, count, LU_LANES) {
        const real *entries = &matrix[row_of(pivots[top + r]) * n + first];
        real sum = real(0);
        FPMAP_ROLLED
        for (int k = 0; k < width; k++) {
            Real::take_product(sum, entries[k], triangle.known[k]);
        }
        Real::add(rest[top + r], sum);
    }
}
