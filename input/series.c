#include "input/series.h"

#include "input/market.h"
#include "input/npy.h"
#include "input/store.h"
#include "input/table.h"

/* A Matrix Market matrix of one row or one column, as right-hand sides are published. */
static bool read_vector(Series *series, const Source *source, const SeriesOptions *options,
                        GError **error)
{
    g_auto(Sparse) matrix = {0};
    if (!market_read(&matrix, source->path, error)) {
        return false;
    }
    if (MIN(matrix.rows, matrix.columns) > 1 || options->column) {
        return FAIL_AT(source, 1, error,
                       "this is a Matrix Market matrix, %d by %d; only a whole vector is a list",
                       matrix.rows, matrix.columns);
    }
    const size_t count = (size_t)MAX(matrix.rows, matrix.columns);
    Exact *dense = g_try_new0(Exact, count);
    if (!dense) {
        return FAIL_MEMORY(source, error);
    }
    for (int row = 0; row < matrix.rows; row++) {
        for (int i = matrix.starts[row]; i < matrix.starts[row + 1]; i++) {
            dense[row + matrix.indices[i]] = matrix.values->values[i];
        }
    }
    numbers_free(series->numbers);
    series->numbers = g_steal_pointer(&matrix.values);
    g_free(series->numbers->values);
    series->numbers->values = dense;
    series->numbers->count = series->numbers->capacity = count;
    return true;
}

static bool read_values(Series *series, Source *source, const SeriesOptions *options,
                        GError **error)
{
    if (npy_recognize(source)) {
        series->origin = options->column ? g_strconcat("column ", options->column, NULL)
                                         : g_strdup("the whole array");
        return npy_read(source, options->column, series->numbers, error);
    }
    if (!source_require_text(source, error)) {
        return false;
    }
    if (span_starts(source->content, "%%MatrixMarket")) {
        series->origin = g_strdup("the whole vector");
        return read_vector(series, source, options, error);
    }
    return table_read(source, options, series, error);
}

bool series_read(Series *series, const char *path, const SeriesOptions *options, GError **error)
{
    static const SeriesOptions none = {0};
    *series = (Series){.numbers = store_new()};
    g_auto(Source) source = {0};
    const bool opened = source_open(&source, path, error);
    source.has_options = options != NULL;
    if (!opened || !read_values(series, &source, options ? options : &none, error)) {
        series_clear(series);
        return false;
    }
    uint64_t hash = 0;
    for (size_t i = 0; i < series->numbers->count; i++) {
        hash = store_hash_value(hash, series->numbers, &series->numbers->values[i]);
    }
    store_print_hash(hash, series->hash);
    return true;
}

void series_clear(Series *series)
{
    numbers_free(series->numbers);
    g_free(series->column);
    g_free(series->origin);
    *series = (Series){0};
}
