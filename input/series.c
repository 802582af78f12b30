#include "input/series.h"

#include "input/npy.h"
#include "input/store.h"
#include "input/table.h"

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
        return FAIL_AT(source, 1, error, "this is a Matrix Market matrix, not a list of numbers");
    }
    return table_read(source, options, series, error);
}

bool series_read(Series *series, const char *path, const SeriesOptions *options, GError **error)
{
    static const SeriesOptions none = {0};
    *series = (Series){.numbers = store_new()};
    g_auto(Source) source = {0};
    if (!source_open(&source, path, error) ||
        !read_values(series, &source, options ? options : &none, error)) {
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
