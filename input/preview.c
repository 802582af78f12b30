/*
 * The rows vote on the table's width and on which columns hold numbers. The data start at the first
 * row that fits, and what is above it is titles and a header.
 */
#include "input/preview.h"

#include "input/cells.h"

const Row *preview_row(const Preview *preview, size_t index)
{
    Cursor cursor = preview->rows[index];
    rows_next(&cursor, preview->row);
    return preview->row;
}

/* A tie goes to the later row, since titles come first. */
static void vote(size_t *votes, size_t choice, size_t *winner)
{
    choice = MIN(choice, LIMIT_COLUMNS);
    *winner = ++votes[choice] >= votes[*winner] ? choice : *winner;
}

static bool take_votes(Preview *preview, GError **error)
{
    Cursor cursor = preview->top;
    g_autofree size_t *widths = g_new0(size_t, LIMIT_COLUMNS + 1);
    g_autofree size_t *padded_widths = g_new0(size_t, LIMIT_COLUMNS + 1);
    g_autofree long *balance = g_new0(long, LIMIT_COLUMNS);
    Row *row = preview->row;
    while (preview->count < DIALECT_SAMPLE_ROWS && rows_next(&cursor, row)) {
        if (row->width > LIMIT_COLUMNS) {
            return FAIL_AT(preview->source, row->start.line, error,
                           "past the limit of %d columns; write one value a line", LIMIT_COLUMNS);
        }
        if (!cell_is_rule(row->text)) {
            preview->rows[preview->count++] = row->start;
        }
        bool any = false;
        for (size_t i = 0; i < row->width && !any; i++) {
            any = dialect_is_numeric(row->cells[i]);
        }
        if (any) {
            vote(widths, row->width, &preview->width);
            vote(padded_widths, row->padded_width, &preview->padded_width);
        }
    }
    for (size_t index = 0; index < preview->count; index++) {
        preview_row(preview, index);
        for (size_t i = 0; i < preview->width && row->width == preview->width; i++) {
            /* A number outweighs some text, which may be titles or marks for missing values. */
            balance[i] += dialect_is_numeric(row->cells[i]) ? 4
                          : span_length(row->cells[i])      ? -1
                                                            : 0;
            preview->numeric[i] = balance[i] > 0;
        }
    }
    return true;
}

/* How many of the numeric columns have a number in a row. */
static size_t count_numbers(const Preview *preview, size_t index)
{
    const Row *row = preview_row(preview, index);
    size_t count = 0;
    for (size_t i = 0; i < preview->width; i++) {
        count += preview->numeric[i] && dialect_is_numeric(row_cell(row, i));
    }
    return count;
}

static bool find_data(Preview *preview, GError **error)
{
    size_t most = 0;
    for (size_t index = 0; index < preview->count; index++) {
        const size_t count = count_numbers(preview, index);
        if (count > most && preview->row->width == preview->width) {
            most = count;
            preview->first = index;
        }
    }
    if (most == 0) {
        return preview->count == 0
                   ? FAIL_AT(preview->source, 0, error,
                             "the file holds no numbers outside # comments; take the # off any "
                             "that are data") ||
                         source_offer(preview->source, error, "--comments no")
                   : FAIL_AT(preview->source, preview->rows[preview->count - 1].line, error,
                             "found no numbers in rows such as '%s'; write plain ones, with no "
                             "units, one a line or in columns",
                             span_excerpt(preview_row(preview, preview->count - 1)->text).text);
    }
    while (preview->first > 0 && count_numbers(preview, preview->first - 1) > 0) {
        preview->first--;
    }
    return true;
}

bool preview_take(Preview *preview, GError **error)
{
    if (!take_votes(preview, error)) {
        return false;
    }
    for (size_t i = 0; i < preview->width; i++) {
        preview->numeric_count += preview->numeric[i];
    }
    return find_data(preview, error);
}
