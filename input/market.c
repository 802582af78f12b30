#include "input/market.h"

#include <string.h>

#include "core/text.h"
#include "input/rows.h"
#include "input/sparse.h"

enum {
    TITLE_LINES = 100
};

typedef struct {
    Source source;
    Cursor cursor;
    Row row;
    Sparse *matrix;
    bool array;
    bool pattern;
    bool integer;
    bool triangle; /* whether each entry implies its mirror... */
    bool skew;     /* ...with the other sign */
    size_t size_line;
    size_t promised;
    Entry *entries;
    size_t count;
} Reader;

#define FAIL_ROW(reader, error, ...)                                                               \
    FAIL_AT(&(reader)->source, (reader)->row.start.line, error, __VA_ARGS__)

/* Leaves the words after %%MatrixMarket in the row. */
static bool find_banner(Reader *reader, GError **error)
{
    static const char word[] = "MatrixMarket";
    Span line;
    for (size_t number = 1; number <= TITLE_LINES && rows_next_line(&reader->cursor, &line);
         number++) {
        const bool marked = span_starts(line, "%");
        while (span_starts(line, "%") || span_starts(line, " ")) {
            line.start++;
        }
        if (marked && span_starts(line, word)) {
            Cursor words = {{line.start + strlen(word), line.end}, number, ' ', '%'};
            return (rows_next(&words, &reader->row) && reader->row.width == 4) ||
                   FAIL_AT(&reader->source, number, error,
                           "the banner needs four words, such as 'matrix coordinate real general'");
        }
    }
    return FAIL_AT(&reader->source, 1, error,
                   "not a Matrix Market file, which starts with a line such as '%%%%MatrixMarket "
                   "matrix coordinate real general'");
}

static bool read_banner(Reader *reader, GError **error)
{
    const Span *words = reader->row.cells;
    reader->array = span_is(words[1], "array");
    reader->pattern = span_is(words[2], "pattern");
    reader->integer = span_is(words[2], "integer") || span_is(words[2], "unsigned-integer");
    reader->skew = span_is(words[3], "skew-symmetric");
    reader->triangle = reader->skew || span_is(words[3], "symmetric");
    const struct {
        bool known;
        const char *choices;
    } checks[] = {
        {span_is(words[0], "matrix"), "matrix"},
        {reader->array || span_is(words[1], "coordinate"), "coordinate or array"},
        {reader->pattern || reader->integer || span_is(words[2], "real") ||
             span_is(words[2], "double"),
         "real, integer or pattern"},
        {reader->triangle || span_is(words[3], "general"), "general, symmetric or skew-symmetric"},
    };
    if (span_is(words[3], "hermitian")) {
        return FAIL_ROW(reader, error,
                        "complex hermitian matrices are not supported, only real ones");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
        if (!checks[i].known) {
            return FAIL_ROW(reader, error, "'%s' is not supported; the banner must say %s",
                            span_excerpt(words[i]).text, checks[i].choices);
        }
    }
    return !reader->pattern || !(reader->array || reader->skew) ||
           FAIL_ROW(reader, error, "a pattern cannot be an array or skew-symmetric");
}

static size_t cells_of_entry(const Reader *reader)
{
    return reader->array ? 1 : reader->pattern ? 2 : 3;
}

static bool check_promise(const Reader *reader, GError **error)
{
    /* A cell takes at least a digit and a separator. */
    const size_t room = (span_length(reader->cursor.rest) + 1) / (2 * cells_of_entry(reader));
    if (reader->promised > room) {
        return FAIL_ROW(
            reader, error,
            "this line promises %zu entries, more than the file holds; is it cut short?",
            reader->promised);
    }
    return reader->promised * (reader->triangle ? 2 : 1) <= LIMIT_VALUES ||
           FAIL_ROW(reader, error, "past the limit of %s entries, with both triangles",
                    text_count(LIMIT_VALUES).text);
}

static bool read_size(Reader *reader, GError **error)
{
    Row *row = &reader->row;
    if (!rows_next(&reader->cursor, row)) {
        return FAIL_ROW(reader, error, "the file ends before the line that gives the size");
    }
    size_t rows = 0;
    size_t columns = 0;
    if (row->width != (reader->array ? 2U : 3U) || !span_whole(row->cells[0], &rows) ||
        !span_whole(row->cells[1], &columns) || rows == 0 || columns == 0 ||
        (!reader->array && !span_whole(row->cells[2], &reader->promised))) {
        return FAIL_ROW(reader, error, "expected the size as ROWS COLUMNS%s, from 1 up, not '%s'",
                        reader->array ? "" : " ENTRIES", span_excerpt(row->text).text);
    }
    if (MAX(rows, columns) > LIMIT_ORDER) {
        return FAIL_ROW(reader, error, "past the limit of %s rows or columns",
                        text_count(LIMIT_ORDER).text);
    }
    if (reader->triangle && rows != columns) {
        return FAIL_ROW(reader, error, "a symmetric matrix must be square, not %zu by %zu", rows,
                        columns);
    }
    if (reader->array) {
        reader->promised =
            reader->triangle ? rows * (reader->skew ? rows - 1 : rows + 1) / 2 : rows * columns;
    }
    reader->matrix->rows = (int)rows;
    reader->matrix->columns = (int)columns;
    reader->size_line = row->start.line;
    return check_promise(reader, error);
}

static bool read_index(const Reader *reader, size_t cell, int *index, GError **error)
{
    const int last = cell == 0 ? reader->matrix->rows : reader->matrix->columns;
    size_t number = 0;
    if (!span_whole(reader->row.cells[cell], &number) || number < 1 || number > (size_t)last) {
        return FAIL_ROW(reader, error, "the %s is '%s', not a whole number from 1 to %d",
                        cell == 0 ? "row" : "column", span_excerpt(reader->row.cells[cell]).text,
                        last);
    }
    *index = (int)number - 1;
    return true;
}

/* `entry` comes with an array's next place. */
static bool read_entry(Reader *reader, Entry entry, GError **error)
{
    static const char *const forms[] = {"one value", "ROW COLUMN", "ROW COLUMN VALUE"};
    const Row *row = &reader->row;
    Numbers *numbers = reader->matrix->values;
    if (row->width != cells_of_entry(reader)) {
        return FAIL_ROW(reader, error, "expected %s, not '%s'", forms[cells_of_entry(reader) - 1],
                        span_excerpt(row->text).text);
    }
    if (!reader->array && (!read_index(reader, 0, &entry.row, error) ||
                           !read_index(reader, 1, &entry.column, error))) {
        return false;
    }
    const Span text = row->cells[row->width - 1];
    if (!reader->pattern &&
        !store_add_text(numbers, &reader->source, row->start.line, text, NOTATION_PLAIN, error)) {
        return false;
    }
    entry.line = (uint32_t)row->start.line;
    entry.value = (uint32_t)numbers->count - 1;
    const Exact *value = &numbers->values[entry.value];
    if (reader->integer && (value->twos < 0 || value->fives < 0)) {
        return FAIL_ROW(reader, error, "'%s' is not an integer; say 'real' in the banner",
                        span_excerpt(text).text);
    }
    if (reader->skew && entry.row == entry.column && value->limbs > 0) {
        return FAIL_ROW(reader, error, "a skew-symmetric matrix has only zeros on its diagonal");
    }
    if (reader->array && value->limbs == 0) {
        numbers->count--;
        return true;
    }
    reader->entries[reader->count++] = entry;
    if (reader->triangle && entry.row != entry.column) {
        reader->entries[reader->count++] =
            (Entry){entry.column, entry.row, entry.line, entry.value, true, reader->skew};
    }
    return true;
}

static bool read_entries(Reader *reader, GError **error)
{
    reader->entries = g_try_new(Entry, 1 + reader->promised * (reader->triangle ? 2 : 1));
    /* All of a pattern's entries share one value. */
    if (!reader->entries ||
        (reader->pattern && !store_add_binary(reader->matrix->values, false, 1, 0))) {
        return FAIL_MEMORY(&reader->source, error);
    }
    Entry place = {.row = reader->skew};
    size_t seen = 0;
    for (; rows_next(&reader->cursor, &reader->row); seen++) {
        if (seen == reader->promised) {
            return FAIL_ROW(reader, error, "'%s' is past the %zu entries that line %zu promises",
                            span_excerpt(reader->row.text).text, seen, reader->size_line);
        }
        if (!read_entry(reader, place, error)) {
            return false;
        }
        /* An array runs down each column, from the diagonal if it is a triangle. */
        if (++place.row >= reader->matrix->rows) {
            place.column++;
            place.row = reader->triangle ? place.column + reader->skew : 0;
        }
    }
    if (seen < reader->promised) {
        return FAIL_AT(&reader->source, reader->size_line, error,
                       "this line promises %zu entries, but the file holds %zu; is it cut short?",
                       reader->promised, seen);
    }
    return reader->count > 0 ||
           FAIL_AT(&reader->source, reader->size_line, error, "the matrix is all zeros");
}

static bool read_file(Reader *reader, const char *path, GError **error)
{
    if (!source_open(&reader->source, path, error) ||
        !source_require_text(&reader->source, error)) {
        return false;
    }
    reader->cursor = (Cursor){reader->source.content, 1, ' ', '%'};
    return find_banner(reader, error) && read_banner(reader, error) && read_size(reader, error) &&
           read_entries(reader, error) &&
           sparse_assemble(reader->matrix, &reader->source, reader->entries, reader->count, error);
}

bool market_read(Sparse *matrix, const char *path, GError **error)
{
    *matrix = (Sparse){.values = store_new()};
    g_autofree Reader *reader = g_new0(Reader, 1);
    reader->matrix = matrix;
    const bool read = read_file(reader, path, error);
    source_clear(&reader->source);
    g_free(reader->entries);
    if (!read) {
        market_clear(matrix);
    }
    return read;
}

void market_clear(Sparse *matrix)
{
    g_free(matrix->starts);
    g_free(matrix->indices);
    numbers_free(matrix->values);
    *matrix = (Sparse){0};
}
