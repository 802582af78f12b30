/*
 * The table follows a line that starts with "Data", and the rest of that line names the columns.
 * The prose has such lines too, so the one that counts is the last before the numbers begin. A
 * later one is then met among the rows and refused, so that no block of values is passed over.
 */
#include "input/nist.h"

#include <string.h>

#include "input/dialect.h"

enum {
    PROSE_LINES = 500
};

static bool is_all_numbers(Span line, Row *row)
{
    Cursor cursor = {.rest = line, .separator = ' '};
    bool numbers = rows_next(&cursor, row);
    for (size_t i = 0; numbers && i < MIN(row->width, LIMIT_COLUMNS); i++) {
        numbers = dialect_is_numeric(row->cells[i]);
    }
    return numbers;
}

static bool is_signature(Span line)
{
    return span_starts(line, "Dataset Name:") || span_starts(line, "NIST/ITL StRD") ||
           span_starts(line, "Certified Values");
}

Cursor nist_skip_prose(Cursor top, Row *row)
{
    Cursor cursor = top;
    Cursor data = top;
    bool nist = false;
    bool after_data = false;
    bool expected = false; /* whether a line of numbers here would be the table, and not a year */
    Span line;
    for (size_t number = 1; number <= PROSE_LINES && rows_next_line(&cursor, &line); number++) {
        const bool numbers = is_all_numbers(line, row);
        const bool rule = span_starts(line, "---");
        if (numbers && expected) {
            break;
        }
        nist = nist || is_signature(line) || (after_data && rule);
        after_data = span_starts(line, "Data:");
        expected = numbers || (expected && (rule || span_length(line) == 0));
        if (after_data || span_is(line, "Data") || span_starts(line, "Data ")) {
            data.rest.start = line.start + strlen("Data") + after_data;
            data.line = number;
            expected = true;
        }
    }
    return nist ? data : top;
}
