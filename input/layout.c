/*
 * A column is chosen for the user only if it is the one that could be meant: the others hold labels
 * or dates, not values that cannot be read, and it does not itself just number the rows.
 */
#include "input/layout.h"

#include <string.h>

#include "core/text.h"
#include "input/cells.h"
#include "input/heading.h"

enum {
    LISTED_COLUMNS = 12,
    ROWS_EXAMINED = 20, /* for what a column of text holds */
};

static char *list_columns(const Preview *preview)
{
    GString *list = g_string_new(NULL);
    for (size_t i = 0, listed = 0; i < preview->width && listed <= LISTED_COLUMNS; i++) {
        if (preview->numeric[i]) {
            const bool named = i < preview->names.width && span_length(preview->names.cells[i]) > 0;
            g_autofree char *item =
                named
                    ? g_strdup_printf("%zu '%s'", i + 1, span_excerpt(preview->names.cells[i]).text)
                    : g_strdup_printf("%zu", i + 1);
            text_list_add(list, listed++ < LISTED_COLUMNS ? item : "...");
        }
    }
    return g_string_free(list, FALSE);
}

/* Fails if at least half of a column of text is values that cannot be read, or are missing. */
static bool check_is_labels(const Preview *preview, size_t other, size_t column, GError **error)
{
    size_t filled = 0;
    size_t values = 0;
    size_t example = 0;
    for (size_t index = MIN(preview->count, preview->first + ROWS_EXAMINED);
         index-- > preview->first;) {
        const Span cell = row_cell(preview_row(preview, index), other);
        filled += span_length(cell) > 0;
        if (span_length(cell) > 0 && (cell_is_quantity(cell) || cell_is_missing(cell))) {
            values++;
            example = index;
        }
    }
    return values == 0 || 2 * values < filled ||
           FAIL_AT(preview->source, preview->rows[example].line, error,
                   "'%s' in column %zu is not a plain number; write such values with no unit, "
                   "bracket or currency sign, or give --column %zu if that is the one you mean",
                   span_excerpt(row_cell(preview_row(preview, example), other)).text, other + 1,
                   column + 1);
}

/* A first column that is called id or date, or that counts up in ones, with others after it. */
static bool is_index(const Preview *preview, size_t column)
{
    if (column > 0 || MAX(preview->width, preview->names.width) == 1) {
        return false;
    }
    bool counts = preview->count - preview->first > 1;
    for (size_t index = preview->first, last = 0, number = 0; counts && index < preview->count;
         index++, last = number) {
        counts = span_whole(row_cell(preview_row(preview, index), 0), &number) &&
                 (index == preview->first || number == last + 1);
    }
    return counts || cell_matches(row_cell(&preview->names, 0),
                                  "(?i)(^|[ _])(id|index|year|date|timestamp|step|epoch)$");
}

static bool check_is_meant(const Preview *preview, size_t column, GError **error)
{
    for (size_t other = 0; other < preview->width; other++) {
        if (other != column && !check_is_labels(preview, other, column, error)) {
            return false;
        }
    }
    return !is_index(preview, column) ||
           FAIL_AT(preview->source, preview->rows[preview->first].line, error,
                   "only column 1 holds plain numbers in rows such as '%s', and it seems to number "
                   "the rows; mend the other values, or give --column 1",
                   span_excerpt(preview_row(preview, preview->first)->text).text);
}

static bool choose_only_column(const Preview *preview, size_t *column, GError **error)
{
    if (preview->numeric_count == 1) {
        for (*column = 0; !preview->numeric[*column];) {
            ++*column;
        }
        return check_is_meant(preview, *column, error);
    }
    const Row *row = preview_row(preview, preview->first);
    const bool doubt = preview->names.width == 0 && dialect_is_numeric(row->text);
    g_autofree char *list = list_columns(preview);
    return FAIL_AT(preview->source, row->start.line, error,
                   "several columns hold numbers: %s; choose one with --column NAME, or by its "
                   "number%s",
                   list,
                   doubt ? ". If the comma is a decimal mark or separates thousands, write the "
                           "numbers with a decimal point alone"
                         : "");
}

static bool choose_column(const Preview *preview, const char *name, size_t *column, GError **error)
{
    const size_t line = preview->rows[preview->header].line;
    const size_t count = heading_find_name(&preview->names, name, column);
    if (count > 1) {
        return FAIL_AT(preview->source, line, error,
                       "%zu columns are named '%s'; give --column a number", count, name);
    }
    if (count == 1) {
        return true;
    }
    if (preview->header < preview->first &&
        heading_find_name(preview_row(preview, preview->header), name, column)) {
        return FAIL_AT(preview->source, line, error,
                       "the header has %zu cells but the rows have %zu; quote any cell that holds "
                       "the separator, or give --column a number",
                       preview->row->width, preview->width);
    }
    g_autofree char *list = list_columns(preview);
    return FAIL_AT(preview->source, line, error, "no column '%s'; those that hold numbers are %s",
                   name, list);
}

bool layout_find(Layout *layout, const Source *source, Cursor top, const SeriesOptions *options,
                 Row *row, GError **error)
{
    g_autofree Preview *preview = g_new0(Preview, 1);
    preview->source = source;
    preview->row = row;
    preview->top = top;
    if (!preview_take(preview, error)) {
        return false;
    }
    const char *column = options->column;
    size_t number = 0;
    const bool by_number = column && span_whole((Span){column, strchr(column, 0)}, &number) &&
                           number >= 1 && number <= preview->padded_width;
    const char *name = by_number ? NULL : column;
    if (!heading_find(preview, name, options, error)) {
        return false;
    }
    *layout = (Layout){
        .above = preview->header < preview->first && preview->names.width > 0
                     ? preview->rows[preview->header]
                     : top,
        .data = preview->rows[preview->first],
        .width = preview->names.width > 0 ? MAX(preview->width, preview->names.width)
                                          : preview->padded_width,
        .column = number - by_number,
        .labelled = !preview->numeric[0],
    };
    if (!by_number && !(name ? choose_column(preview, name, &layout->column, error)
                             : choose_only_column(preview, &layout->column, error))) {
        return false;
    }
    layout->name = row_cell(&preview->names, layout->column);
    return heading_check(preview, layout->column, error);
}
