#include "input/table.h"

#include <math.h>
#include <string.h>

#include "core/text.h"
#include "input/cells.h"
#include "input/dialect.h"
#include "input/layout.h"
#include "input/store.h"

enum {
    NIST_PROSE_LINES = 500
};

/* How far a total may be from the sum of the rows above it, since all of them were rounded. */
#define TOTAL_TOLERANCE 1e-3

/*
 * A NIST file's prose is full of numbers. Its data follow the last line that starts with "Data",
 * and the rest of that line names the columns. Any other file is left whole.
 */
static Cursor skip_nist_prose(Cursor top)
{
    Cursor cursor = top;
    Cursor data = top;
    bool nist = false;
    bool after_data = false;
    Span line;
    for (size_t number = 1; number <= NIST_PROSE_LINES && rows_next_line(&cursor, &line);
         number++) {
        nist = nist || span_starts(line, "Dataset Name:") || span_starts(line, "NIST/ITL StRD") ||
               span_starts(line, "Certified Values") || (after_data && span_starts(line, "---"));
        after_data = span_starts(line, "Data:");
        if (after_data || span_is(line, "Data") || span_starts(line, "Data ")) {
            data.rest.start = line.start + strlen("Data") + after_data;
            data.line = number;
        }
    }
    return nist ? data : top;
}

static bool check_no_summary(const Source *source, const Row *row, bool last, GError **error)
{
    for (size_t i = 0; i < MIN(row->width, LIMIT_COLUMNS); i++) {
        if (cell_is_summary(row->cells[i], last)) {
            return FAIL_AT(
                source, row->start.line, error,
                "the '%s' row looks like a summary of the others; delete it, or put '# ' before it",
                span_excerpt(row->cells[i]).text);
        }
    }
    return true;
}

static bool check_shape(const Source *source, const Layout *layout, const Row *row, GError **error)
{
    /* Blanks leave no trace of an empty cell, so a short row's cells could be any of the columns.
     */
    if (row->width > layout->width || (row->width < layout->width && row->start.separator == ' ')) {
        return FAIL_AT(source, row->start.line, error,
                       "'%s' has %zu cell%s where the table has %zu; look for a missing value or a "
                       "stray separator, or put '# ' before the line",
                       span_excerpt(row->text).text, row->width, row->width == 1 ? "" : "s",
                       layout->width);
    }
    if (span_length(row_cell(row, layout->column)) == 0) {
        return FAIL_AT(source, row->start.line, error,
                       "the cell in column %zu is empty; fill it in, or delete the row",
                       layout->column + 1);
    }
    return true;
}

typedef struct {
    const Source *source;
    const SeriesOptions *options;
    Layout layout;
    Row row;
    Row other; /* scratch space */
    Numbers *numbers;
    Notation notation;
    Cursor last;     /* the last row that was read */
    size_t comments; /* lines of them, among the values or after */
} Reader;

/* "#blue,20" may be a row that was commented out, or a row whose label starts with #. */
static bool may_be_data(Reader *reader, Cursor comment)
{
    const Layout *layout = &reader->layout;
    const Row *row = &reader->other;
    comment.rest.start++;
    if (comment.rest.start == comment.rest.end || strchr(" \t#", *comment.rest.start) ||
        !rows_next(&comment, &reader->other)) {
        return false;
    }
    const bool fits =
        comment.separator == ' ' ? row->width == layout->width : row->width <= layout->width;
    return fits && dialect_is_numeric(row_cell(row, layout->column)) &&
           (layout->labelled || !dialect_is_numeric(row->cells[0])) &&
           !cell_is_summary(row->cells[0], true);
}

/* Looks at the lines that were passed over, from a cursor up to a place. */
static bool check_comments(Reader *reader, Cursor cursor, const char *end, GError **error)
{
    while (cursor.rest.start < end) {
        Cursor comment = cursor;
        rows_next_line(&cursor, &comment.rest);
        if (!rows_is_comment(&comment)) {
            continue;
        }
        reader->comments += reader->numbers->count > 0;
        if (reader->options->comments == HINT_NONE && may_be_data(reader, comment)) {
            return FAIL_AT(reader->source, comment.line, error,
                           "'%s' may be a comment or a row of data; put a blank after the # of a "
                           "comment, or quotes round a label, or give sum or variance --comments "
                           "yes or no",
                           span_excerpt(comment.rest).text);
        }
    }
    return true;
}

static bool last_is_sum_of_others(const Numbers *numbers)
{
    MPFR_DECL_INIT(last, 53);
    mpq_t sum;
    mpq_t squares;
    mpq_inits(sum, squares, NULL);
    numbers_moments(numbers, sum, squares);
    numbers_get(numbers, numbers->count - 1, last);
    const double ratio = mpq_get_d(sum) / mpfr_get_d(last, MPFR_RNDN);
    mpq_clears(sum, squares, NULL);
    return fabs(ratio - 2) <= TOTAL_TOLERANCE;
}

/* A summary that has no known label starts unlike the first row: with a word, or with nothing. */
static bool check_last_row(Reader *reader, GError **error)
{
    const Row *row = &reader->row;
    Cursor first = reader->layout.data;
    Cursor last = reader->last;
    rows_next(&first, &reader->other);
    rows_next(&last, &reader->row);
    const Span start = row->cells[0];
    const bool worded = dialect_is_numeric(reader->other.cells[0]) && !dialect_is_numeric(start) &&
                        cell_matches(start, "^\\pL{3}\\PN*$") && !cell_is_missing(start);
    const bool bare = span_length(start) == 0 && span_length(reader->other.cells[0]) > 0;
    const bool summary =
        reader->numbers->count > 2 &&
        ((worded && !reader->layout.labelled) || (bare && last_is_sum_of_others(reader->numbers)));
    return check_no_summary(reader->source, row, true, error) &&
           (!summary || FAIL_AT(reader->source, row->start.line, error,
                                "'%s' looks like a summary of the other rows; delete it, or put "
                                "'# ' before it",
                                span_excerpt(row->text).text));
}

static bool read_values(Reader *reader, GError **error)
{
    const Source *source = reader->source;
    const Layout *layout = &reader->layout;
    Row *row = &reader->row;
    Cursor cursor = layout->data;
    Cursor unread = layout->above;
    for (; rows_next(&cursor, row); unread = cursor) {
        if (!check_comments(reader, unread, row->start.rest.start, error) ||
            !check_no_summary(source, row, false, error) ||
            !check_shape(source, layout, row, error) ||
            !store_add_text(reader->numbers, source, row->start.line, row->cells[layout->column],
                            reader->notation, error)) {
            return false;
        }
        reader->last = row->start;
    }
    return check_comments(reader, unread, unread.rest.end, error) && check_last_row(reader, error);
}

static void describe(const Reader *reader, Series *series)
{
    const Layout *layout = &reader->layout;
    GString *origin = g_string_new(NULL);
    g_string_printf(origin, "column %zu", layout->column + 1);
    if (span_length(layout->name) > 0) {
        g_autofree char *name = g_strndup(layout->name.start, MIN(span_length(layout->name), 200));
        series->column = text_one_line(name);
        g_string_append_printf(origin, " '%s'", series->column);
    }
    g_string_append_printf(origin, ", lines %zu to %zu", layout->data.line, reader->last.line);
    if (reader->notation.point == ',') {
        g_string_append(origin, ", with decimal commas");
    }
    if (reader->comments > 0) {
        g_string_append_printf(origin, ", without %zu comment line%s", reader->comments,
                               reader->comments == 1 ? "" : "s");
    }
    series->origin = g_string_free(origin, FALSE);
}

bool table_read(const Source *source, const SeriesOptions *options, Series *series, GError **error)
{
    g_autofree Reader *reader = g_new0(Reader, 1);
    reader->source = source;
    reader->options = options;
    reader->numbers = series->numbers;
    Layout *layout = &reader->layout;
    const char *column = options->column;
    Cursor top = skip_nist_prose((Cursor){
        .rest = source->content, .line = 1, .comment = options->comments == HINT_NO ? 0 : '#'});
    size_t number = 0;
    const bool several =
        column && span_whole((Span){column, strchr(column, 0)}, &number) && number > 1;
    top.separator = dialect_separator(top, several, options->decimal, &reader->row);
    if (!layout_find(layout, source, top, options, &reader->row, error)) {
        return false;
    }
    reader->notation = options->decimal
                           ? (Notation){options->decimal, true}
                           : dialect_notation(layout->data, layout->column, &reader->row);
    if (!read_values(reader, error)) {
        return false;
    }
    describe(reader, series);
    return true;
}
