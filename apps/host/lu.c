/* Rows are swapped by their pointers, and are scaled first so that the pivots are comparable. */
#include <math.h>

#include "apps/host/solvers.h"

enum {
    PANEL = 32 /* columns that are eliminated from a row while it is in the cache */
};

struct HostLu {
    int order;
    double *entries;
    double **rows;  /* in the order of the pivots; L is below the diagonal */
    double *scales; /* by the rows' first places */
};

static void load_row(HostLu *lu, const HostMatrix *matrix, int row)
{
    double largest = 0;
    for (int k = matrix->starts[row]; k < matrix->starts[row + 1]; k++) {
        largest = fmax(largest, fabs(matrix->values[k]));
    }
    lu->scales[row] = 1 / largest;
    lu->rows[row] = lu->entries + (size_t)row * (size_t)lu->order;
    for (int k = matrix->starts[row]; k < matrix->starts[row + 1]; k++) {
        lu->rows[row][matrix->columns[k]] = matrix->values[k] * lu->scales[row];
    }
}

static void subtract_multiple(double *row, double factor, const double *pivot_row, int first,
                              int end)
{
    if (factor != 0) {
#pragma omp simd
        for (int j = first; j < end; j++) {
            row[j] -= factor * pivot_row[j];
        }
    }
}

static void factor_panel(const HostLu *lu, int first, int end)
{
    double **rows = lu->rows;
    for (int k = first; k < end; k++) {
        int pivot = k;
        for (int i = k + 1; i < lu->order; i++) {
            pivot = fabs(rows[i][k]) > fabs(rows[pivot][k]) ? i : pivot;
        }
        double *pivot_row = rows[pivot];
        rows[pivot] = rows[k];
        rows[k] = pivot_row;
        for (int i = k + 1; i < lu->order; i++) {
            rows[i][k] /= pivot_row[k];
            subtract_multiple(rows[i], rows[i][k], pivot_row, k + 1, end);
        }
    }
}

/* Applies the panel's pivots, as far as they lie above the row, to the columns right of the panel.
 */
static void update_row(const HostLu *lu, int row, int first, int end)
{
    for (int k = first; k < MIN(row, end); k++) {
        subtract_multiple(lu->rows[row], lu->rows[row][k], lu->rows[k], end, lu->order);
    }
}

static void factor(const HostLu *lu)
{
    for (int first = 0; first < lu->order; first += PANEL) {
        const int end = MIN(first + PANEL, lu->order);
        factor_panel(lu, first, end);
        for (int i = first; i < end; i++) {
            update_row(lu, i, first, end);
        }
#pragma omp parallel for schedule(dynamic, PANEL) if (lu->order - end > 8 * PANEL)
        for (int i = end; i < lu->order; i++) {
            update_row(lu, i, first, end);
        }
    }
}

HostLu *host_lu_new(const HostMatrix *matrix)
{
    const size_t order = (size_t)matrix->rows;
    double *entries = g_try_new0(double, order *order);
    if (!entries) {
        return NULL;
    }
    HostLu lu = {matrix->rows, entries, g_new(double *, order), g_new(double, order)};
    for (int row = 0; row < lu.order; row++) {
        load_row(&lu, matrix, row);
    }
    factor(&lu);
    return g_memdup2(&lu, sizeof lu);
}

static double dot(const double *row, const double *vector, int first, int end)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int j = first; j < end; j++) {
        sum += row[j] * vector[j];
    }
    return sum;
}

void host_lu_solve(const HostLu *lu, double *vector)
{
    g_autofree double *right = g_memdup2(vector, (size_t)lu->order * sizeof *vector);
    for (int i = 0; i < lu->order; i++) {
        const ptrdiff_t origin = (lu->rows[i] - lu->entries) / lu->order;
        vector[i] = right[origin] * lu->scales[origin] - dot(lu->rows[i], vector, 0, i);
    }
    for (int i = lu->order - 1; i >= 0; i--) {
        vector[i] = (vector[i] - dot(lu->rows[i], vector, i + 1, lu->order)) / lu->rows[i][i];
    }
}

void host_lu_free(HostLu *lu)
{
    if (lu) {
        g_free(lu->entries);
        g_free(lu->rows);
        g_free(lu->scales);
        g_free(lu);
    }
}
