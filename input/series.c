#include "input/series.h"

#include "input/npy.h"
#include "input/store.h"
#include "input/table.h"

static bool read_values(Series *series, Source *source, const char *column, GError **error)
{
    if (npy_recognize(source)) {
        return npy_read(source, column, series->numbers, error);
    }
    if (!source_require_text(source, error)) {
        return false;
    }
    if (span_starts(source->content, "%%MatrixMarket")) {
        return FAIL_AT(source, 1, error, "this is a Matrix Market matrix, not a list of numbers");
    }
    return table_read(source, column, series, error);
}

bool series_read(Series *series, const char *path, const char *column, GError **error)
{
    *series = (Series){.numbers = store_new()};
    g_auto(Source) source = {0};
    if (!source_open(&source, path, error) || !read_values(series, &source, column, error)) {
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
    *series = (Series){0};
}
