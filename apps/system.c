#include "apps/system.h"

void vector_get(Vector vector, int row, mpfr_ptr value)
{
    encoding_load(vector.format, value,
                  (const char *)vector.bytes + (size_t)row * vector.format->size);
}

void system_get_right(const System *system, int row, mpfr_ptr value)
{
    if (system->right) {
        numbers_get(system->right, (size_t)row, value);
    } else {
        mpfr_set_ui(value, 1, MPFR_RNDN);
    }
}

static void add_row_times(const Sparse *matrix, Vector x, int row, mpfr_ptr sum)
{
    SCOPED_MPFR(entry, mpfr_get_prec(sum));
    SCOPED_MPFR(unknown, mpfr_get_prec(sum));
    for (int k = matrix->starts[row]; k < matrix->starts[row + 1]; k++) {
        numbers_get(matrix->values, (size_t)k, entry);
        vector_get(x, matrix->indices[k], unknown);
        mpfr_fma(sum, entry, unknown, sum, MPFR_RNDN);
    }
}

void system_multiply_row(const System *system, Vector x, int row, mpfr_ptr value)
{
    mpfr_set_zero(value, 1);
    add_row_times(system->matrix, x, row, value);
}

void system_residual_row(const System *system, Vector x, int row, mpfr_ptr value)
{
    system_get_right(system, row, value);
    mpfr_neg(value, value, MPFR_RNDN);
    add_row_times(system->matrix, x, row, value);
}
