#include "apps/host/solvers.h"

struct WideLu {
    int order;
    mpfr_t *entries; /* by rows; L is below the diagonal, negated */
    int *pivots;     /* the row that each was swapped with */
};

static mpfr_ptr at(const WideLu *lu, int row, int column)
{
    return lu->entries[row * lu->order + column];
}

static void swap_in_pivot(const WideLu *lu, int k)
{
    int pivot = k;
    for (int i = k + 1; i < lu->order; i++) {
        pivot = mpfr_cmpabs(at(lu, i, k), at(lu, pivot, k)) > 0 ? i : pivot;
    }
    lu->pivots[k] = pivot;
    for (int j = k; j < lu->order; j++) {
        mpfr_swap(at(lu, k, j), at(lu, pivot, j));
    }
}

static void eliminate(const WideLu *lu, int row, int k)
{
    mpfr_ptr factor = at(lu, row, k);
    mpfr_div(factor, factor, at(lu, k, k), MPFR_RNDN);
    mpfr_neg(factor, factor, MPFR_RNDN);
    for (int j = k + 1; j < lu->order && !mpfr_zero_p(factor); j++) {
        mpfr_fma(at(lu, row, j), factor, at(lu, k, j), at(lu, row, j), MPFR_RNDN);
    }
}

static void load(const WideLu *lu, const Sparse *matrix, mpfr_prec_t precision)
{
    for (int row = 0; row < lu->order; row++) {
        for (int column = 0; column < lu->order; column++) {
            mpfr_init2(at(lu, row, column), precision);
            mpfr_set_zero(at(lu, row, column), 1);
        }
        for (int k = matrix->starts[row]; k < matrix->starts[row + 1]; k++) {
            numbers_get(matrix->values, (size_t)k, at(lu, row, matrix->indices[k]));
        }
    }
}

WideLu *wide_lu_new(const Sparse *matrix, mpfr_prec_t precision)
{
    const size_t order = (size_t)matrix->rows;
    const WideLu lu = {matrix->rows, g_new(mpfr_t, order * order), g_new(int, order)};
    load(&lu, matrix, precision);
    for (int k = 0; k < lu.order; k++) {
        swap_in_pivot(&lu, k);
#pragma omp parallel for schedule(dynamic, 4)
        for (int row = k + 1; row < lu.order; row++) {
            eliminate(&lu, row, k);
        }
    }
    return g_memdup2(&lu, sizeof lu);
}

void wide_lu_solve(const WideLu *lu, mpfr_t *vector)
{
    for (int k = 0; k < lu->order; k++) {
        mpfr_swap(vector[k], vector[lu->pivots[k]]);
        for (int row = k + 1; row < lu->order; row++) {
            mpfr_fma(vector[row], at(lu, row, k), vector[k], vector[row], MPFR_RNDN);
        }
    }
    for (int row = lu->order - 1; row >= 0; row--) {
        for (int j = row + 1; j < lu->order; j++) {
            mpfr_fms(vector[row], at(lu, row, j), vector[j], vector[row], MPFR_RNDN);
            mpfr_neg(vector[row], vector[row], MPFR_RNDN);
        }
        mpfr_div(vector[row], vector[row], at(lu, row, row), MPFR_RNDN);
    }
}

void wide_lu_free(WideLu *lu)
{
    if (lu) {
        for (int i = 0; i < lu->order * lu->order; i++) {
            mpfr_clear(lu->entries[i]);
        }
        g_free(lu->entries);
        g_free(lu->pivots);
        g_free(lu);
    }
}
