#include "input/table.h"

#include <string.h>

#include "core/text.h"
#include "input/dialect.h"
#include "input/layout.h"
#include "input/store.h"

enum {
    NIST_PROSE_LINES = 500
};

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

/* "Total" marks a summary anywhere. "Mean" could name a kind of row, so it counts only at the end.
 */
static bool is_summary(Span cell, bool last)
{
    static const char *const anywhere[] = {"total", "totals", "subtotal", "grand total"};
    static const char *const at_end[] = {"sum", "mean", "average", "avg", "count"};
    if (span_length(cell) < 3 || !g_ascii_isalpha(*cell.start)) {
        return false;
    }
    cell.end -= cell.end[-1] == ':';
    bool found = last && span_starts(cell, "total ");
    for (size_t i = 0; i < G_N_ELEMENTS(anywhere); i++) {
        found = found || span_is(cell, anywhere[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(at_end) && last; i++) {
        found = found || span_is(cell, at_end[i]);
    }
    return found;
}

static bool check_no_summary(const Source *source, const Row *row, bool last, GError **error)
{
    for (size_t i = 0; i < MIN(row->width, LIMIT_COLUMNS); i++) {
        if (is_summary(row->cells[i], last)) {
            return FAIL_AT(source, row->start.line, error,
                           "the '%s' row looks like a summary of the others; delete it, or put # "
                           "before it",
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
                       "stray separator, or put # before the line",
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

static bool read_values(const Source *source, const Layout *layout, Row *row, Numbers *numbers,
                        GError **error)
{
    const Notation notation = dialect_notation(layout->data, row);
    Cursor cursor = layout->data;
    Cursor last = cursor;
    while (rows_next(&cursor, row)) {
        if (!check_no_summary(source, row, false, error) ||
            !check_shape(source, layout, row, error) ||
            !store_add_text(numbers, source, row->start.line, row->cells[layout->column], notation,
                            error)) {
            return false;
        }
        last = row->start;
    }
    rows_next(&last, row);
    return check_no_summary(source, row, true, error);
}

bool table_read(const Source *source, const char *column, Series *series, GError **error)
{
    g_autofree Row *row = g_new0(Row, 1);
    Cursor top = skip_nist_prose((Cursor){.rest = source->content, .line = 1, .comment = '#'});
    size_t number = 0;
    const bool several =
        column && span_whole((Span){column, strchr(column, 0)}, &number) && number > 1;
    top.separator = dialect_separator(top, several, row);
    Layout layout;
    if (!layout_find(&layout, source, top, column, row, error) ||
        !read_values(source, &layout, row, series->numbers, error)) {
        return false;
    }
    if (span_length(layout.name) > 0) {
        g_autofree char *name = g_strndup(layout.name.start, MIN(span_length(layout.name), 200));
        series->column = text_one_line(name);
    }
    return true;
}
