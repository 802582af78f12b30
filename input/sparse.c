#include "input/sparse.h"

#include <stdlib.h>

static int compare_columns(const void *first, const void *second)
{
    const int *columns[] = {first, second};
    return (*columns[0] > *columns[1]) - (*columns[0] < *columns[1]);
}

static int compare_entries(const void *first, const void *second)
{
    const Entry *entries[] = {first, second};
    const int order = compare_columns(&entries[0]->column, &entries[1]->column);
    return order != 0 ? order : entries[0]->line < entries[1]->line ? -1 : 1;
}

/* A counting sort by row, which also gives the starts, and then a sort of each row. */
static void sort(Sparse *matrix, const Entry *entries, Entry *sorted)
{
    int *starts = matrix->starts;
    for (size_t i = 0; i < matrix->count; i++) {
        starts[entries[i].row]++;
    }
    for (int row = 1; row <= matrix->rows; row++) {
        starts[row] += starts[row - 1];
    }
    for (size_t i = matrix->count; i-- > 0;) {
        sorted[--starts[entries[i].row]] = entries[i];
    }
    for (int row = 0; row < matrix->rows; row++) {
        const size_t length = (size_t)(starts[row + 1] - starts[row]);
        if (length > 1) {
            qsort(sorted + starts[row], length, sizeof(Entry), compare_entries);
        }
    }
}

/* Some programs add up repeated entries and some keep the last, so neither can be assumed. */
static bool check_distinct(const Source *source, const Entry *sorted, size_t count, GError **error)
{
    for (size_t i = 1; i < count; i++) {
        const Entry *before = &sorted[i - 1];
        const Entry *entry = &sorted[i];
        if (entry->row == before->row && entry->column == before->column && !entry->mirrored) {
            return FAIL_AT(source, entry->line, error, "entry (%d, %d) %s line %u; %s",
                           entry->row + 1, entry->column + 1,
                           before->mirrored ? "is the mirror of the one on" : "is also on",
                           before->line,
                           before->mirrored ? "give one triangle, or say 'general' in the banner"
                                            : "add up duplicates, or remove one");
        }
    }
    return true;
}

static void find_asymmetry(Sparse *matrix, const Entry *sorted)
{
    static const Exact zero;
    const Exact *values = matrix->values->values;
    matrix->symmetric = matrix->rows == matrix->columns;
    for (size_t i = 0; i < matrix->count && matrix->symmetric; i++) {
        const Entry *entry = &sorted[i];
        const int start = matrix->starts[entry->column];
        const size_t length = (size_t)(matrix->starts[entry->column + 1] - start);
        const int *found =
            bsearch(&entry->row, matrix->indices + start, length, sizeof(int), compare_columns);
        const Exact *mirror = found ? &values[found - matrix->indices] : &zero;
        if (!entry->mirrored && !store_equal(matrix->values, &values[i], mirror)) {
            matrix->symmetric = false;
            matrix->odd_row = entry->row + 1;
            matrix->odd_column = entry->column + 1;
            matrix->odd_line = entry->line;
        }
    }
}

static void set_hash(Sparse *matrix, const Entry *sorted)
{
    uint64_t hash = store_hash_word(0, (uint64_t)matrix->rows << 32 | (uint64_t)matrix->columns);
    for (size_t i = 0; i < matrix->count; i++) {
        const Exact *value = &matrix->values->values[i];
        if (value->limbs > 0) {
            hash =
                store_hash_word(hash, (uint64_t)sorted[i].row << 32 | (uint64_t)sorted[i].column);
            hash = store_hash_value(hash, matrix->values, value);
        }
    }
    store_print_hash(hash, matrix->hash);
}

bool sparse_assemble(Sparse *matrix, const Source *source, const Entry *entries, size_t count,
                     GError **error)
{
    g_autofree Entry *sorted = g_try_new0(Entry, count);
    g_autofree Exact *values = g_try_new(Exact, count);
    matrix->count = count;
    matrix->starts = g_try_new0(int, (size_t)matrix->rows + 1);
    matrix->indices = g_try_new(int, count);
    if (!sorted || !values || !matrix->starts || !matrix->indices) {
        return FAIL_MEMORY(source, error);
    }
    sort(matrix, entries, sorted);
    if (!check_distinct(source, sorted, count, error)) {
        return false;
    }
    Numbers *numbers = matrix->values;
    for (size_t i = 0; i < count; i++) {
        matrix->indices[i] = sorted[i].column;
        values[i] = numbers->values[sorted[i].value];
        values[i].negative ^= sorted[i].negated;
    }
    g_free(numbers->values);
    numbers->values = g_steal_pointer(&values);
    numbers->count = count;
    numbers->capacity = count;
    find_asymmetry(matrix, sorted);
    set_hash(matrix, sorted);
    return true;
}
