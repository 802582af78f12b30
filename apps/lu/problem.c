/*
 * The synthetic matrix is random, but for one large entry in each row and column, in shuffled
 * places. Those keep it well conditioned at any order, so that even 16 bits have something to show.
 * Its diagonal is zero, so elimination without pivoting fails at once.
 */
#include "apps/lu/problem.h"

#include <string.h>

#include "core/random.h"

/* Sattolo's shuffle, which leaves no element in its place. */
static int *shuffled_columns(int order, Random *random)
{
    int *columns = g_new(int, (size_t)order);
    for (int i = 0; i < order; i++) {
        columns[i] = i;
    }
    for (int i = order - 1; i > 0; i--) {
        const long other = random_between(random, 0, i - 1);
        const int column = columns[other];
        columns[other] = columns[i];
        columns[i] = column;
    }
    return columns;
}

/* The least power of two from 2 sqrt(n) up. The random part's norm is about 1.15 sqrt(n). */
static int large_entry(int order)
{
    int large = 2;
    while (large * large < 4 * order) {
        large *= 2;
    }
    return large;
}

static void make_row(LuProblem *problem, int row, int large_column, uint64_t seed)
{
    const int order = problem->order;
    int16_t *entries = problem->entries + (size_t)row * (size_t)order;
    Random random = random_stream(seed, (uint64_t)row + 1);
    for (int j = 0; j < order; j++) {
        entries[j] = (int16_t)random_between(&random, 1 - LU_ENTRY_SCALE, LU_ENTRY_SCALE - 1);
    }
    entries[row] = 0;
    entries[large_column] = (int16_t)(-large_entry(order) * LU_ENTRY_SCALE);
    long sum = 0;
    for (int j = 0; j < order; j++) {
        sum += entries[j] * problem->solution[j];
    }
    problem->right[row] = sum;
}

LuProblem lu_problem_make(const System *system, int order, uint64_t seed)
{
    if (system) {
        return (LuProblem){.order = system->matrix->rows, .system = system};
    }
    const size_t count = (size_t)order;
    LuProblem problem = {order, NULL, g_new(int16_t, count * count), g_new(long, count),
                         g_new(long, count)};
    Random random = random_stream(seed, 0);
    g_autofree int *columns = shuffled_columns(order, &random);
    for (int j = 0; j < order; j++) {
        const long size = random_between(&random, 1, LU_SOLUTION_SCALE - 1);
        problem.solution[j] = random_coin(&random) ? size : -size;
    }
#pragma omp parallel for if (order > LU_PARALLEL_ORDER)
    for (int row = 0; row < order; row++) {
        make_row(&problem, row, columns[row], seed);
    }
    return problem;
}

void lu_problem_clear(LuProblem *problem)
{
    g_free(problem->entries);
    g_free(problem->solution);
    g_free(problem->right);
}

/* There are few different entries, so each is encoded once. The large one comes first. */
static void encode_synthetic(const LuProblem *problem, const Format *format, char *matrix)
{
    const size_t size = format->size;
    const size_t count = (size_t)problem->order * (size_t)problem->order;
    g_autofree char *table = g_malloc(size * 2 * LU_ENTRY_SCALE);
    encoding_store_double(format, table, -large_entry(problem->order));
    for (int i = 1; i < 2 * LU_ENTRY_SCALE; i++) {
        encoding_store_double(format, table + (size_t)i * size, (double)i / LU_ENTRY_SCALE - 1);
    }
#pragma omp parallel for if (problem->order > LU_PARALLEL_ORDER)
    for (size_t i = 0; i < count; i++) {
        const int index = MAX(problem->entries[i] + LU_ENTRY_SCALE, 0);
        memcpy(matrix + i * size, table + (size_t)index * size, size);
    }
}

static bool densify(const Sparse *sparse, const Format *format, char *matrix, GError **error)
{
    const size_t size = format->size;
    const size_t order = (size_t)sparse->rows;
    g_autofree char *values = fault_allocate(sparse->count, format->size, error);
    if (!values) {
        return false;
    }
    numbers_encode(sparse->values, format, values);
    Encoded zero;
    encoding_store_double(format, zero.bytes, 0);
    for (size_t row = 0; row < order; row++) {
        char *entries = matrix + row * order * size;
        for (size_t j = 0; j < order; j++) {
            memcpy(entries + j * size, zero.bytes, size);
        }
        for (int k = sparse->starts[row]; k < sparse->starts[row + 1]; k++) {
            memcpy(entries + (size_t)sparse->indices[k] * size, values + (size_t)k * size, size);
        }
    }
    return true;
}

void *lu_problem_matrix(const LuProblem *problem, const Format *format, GError **error)
{
    const size_t order = (size_t)problem->order;
    g_autofree char *matrix = fault_allocate(order * order, format->size, error);
    if (!matrix) {
        return NULL;
    }
    if (!problem->system) {
        encode_synthetic(problem, format, matrix);
    } else if (!densify(problem->system->matrix, format, matrix, error)) {
        return NULL;
    }
    return g_steal_pointer(&matrix);
}

void lu_problem_get_right(const LuProblem *problem, int row, mpfr_ptr value)
{
    if (!problem->system) {
        mpfr_set_si(value, problem->right[row], MPFR_RNDN);
        mpfr_div_ui(value, value, (unsigned long)LU_ENTRY_SCALE * LU_SOLUTION_SCALE, MPFR_RNDN);
    } else {
        system_get_right(problem->system, row, value);
    }
}

void *lu_problem_right(const LuProblem *problem, const Format *format)
{
    char *right = g_malloc_n((size_t)problem->order, format->size);
    if (problem->system && problem->system->right) {
        numbers_encode(problem->system->right, format, right);
        return right;
    }
    SCOPED_MPFR(value, encoding_precision(format));
    for (int row = 0; row < problem->order; row++) {
        lu_problem_get_right(problem, row, value);
        encoding_store(format, right + (size_t)row * format->size, value);
    }
    return right;
}
