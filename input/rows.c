#include "input/rows.h"

#include <string.h>

static const char no_break_space[] = "\xc2\xa0";

static bool is_line_end(char byte)
{
    return byte == '\n' || byte == '\r';
}

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\f';
}

static bool at_line_end(const Cursor *cursor)
{
    return cursor->rest.start == cursor->rest.end || is_line_end(*cursor->rest.start);
}

/* A tab that separates cells is not padding. */
static void skip_padding(Cursor *cursor)
{
    Span *rest = &cursor->rest;
    while (rest->start < rest->end) {
        if (is_blank(*rest->start) && (*rest->start != '\t' || cursor->separator != '\t')) {
            rest->start++;
        } else if (*rest->start == no_break_space[0] && span_starts(*rest, no_break_space)) {
            rest->start += 2;
        } else {
            break;
        }
    }
}

static Span trim(Span span)
{
    while (span.start < span.end && is_blank(*span.start)) {
        span.start++;
    }
    while (span.start < span.end) {
        if (is_blank(span.end[-1])) {
            span.end--;
        } else if (span_length(span) >= 2 && memcmp(span.end - 2, no_break_space, 2) == 0) {
            span.end -= 2;
        } else {
            break;
        }
    }
    return span;
}

bool rows_next_line(Cursor *cursor, Span *line)
{
    Span *rest = &cursor->rest;
    const Span before = *rest;
    while (!at_line_end(cursor)) {
        rest->start++;
    }
    *line = trim((Span){before.start, rest->start});
    if (rest->start < rest->end) {
        const bool pair = span_length(*rest) > 1 && memcmp(rest->start, "\r\n", 2) == 0;
        rest->start += pair ? 2 : 1;
        cursor->line++;
    }
    return before.start < before.end;
}

static bool separates(const Cursor *cursor, char byte)
{
    return byte == cursor->separator || (cursor->separator == ' ' && is_blank(byte));
}

/* A cell such as #ff0000. Without a letter it could be a number that was commented out. */
static bool at_colour(const Cursor *cursor)
{
    const char *digits = cursor->rest.start + 1;
    const char *next = digits;
    bool lettered = false;
    for (; next < cursor->rest.end && g_ascii_isxdigit(*next); next++) {
        lettered = lettered || g_ascii_isalpha(*next);
    }
    return lettered && (next - digits == 6 || next - digits == 8) && next < cursor->rest.end &&
           separates(cursor, *next);
}

/* Colours and a spreadsheet's errors start as comments do, and passing over one would lose a row.
 */
bool rows_is_comment(const Cursor *cursor)
{
    static const char *const errors[] = {"#N/A",   "#DIV/0", "#VALUE!", "#NUM!",  "#REF!",
                                         "#NAME?", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"};
    if (!cursor->comment || at_line_end(cursor) ||
        (*cursor->rest.start != '#' && *cursor->rest.start != cursor->comment)) {
        return false;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(errors); i++) {
        if (span_starts(cursor->rest, errors[i])) {
            return false;
        }
    }
    return *cursor->rest.start != '#' || !at_colour(cursor);
}

/* A quote that is not closed at the end of a cell is an ordinary character. */
static bool take_quoted(Cursor *cursor, Span *cell)
{
    const char *end = cursor->rest.end;
    const char *next = cursor->rest.start + 1;
    Cursor after = *cursor;
    for (; next < end; next++) {
        if (*next == '"' && (next + 1 == end || next[1] != '"')) {
            break;
        }
        after.line += *next == '\r' || (*next == '\n' && next[-1] != '\r');
        next += *next == '"';
    }
    if (next == end) {
        return false;
    }
    after.rest.start = next + 1;
    if (cursor->separator != ' ') {
        skip_padding(&after);
    }
    if (!at_line_end(&after) && !separates(cursor, *after.rest.start) && !rows_is_comment(&after)) {
        return false;
    }
    *cell = trim((Span){cursor->rest.start + 1, next});
    *cursor = after;
    return true;
}

/* A comment may follow a number and a blank, which leaves "Item #3" a label. */
static Span take_plain(Cursor *cursor)
{
    const char *start = cursor->rest.start;
    const char *next = start;
    for (; next < cursor->rest.end && !is_line_end(*next) && !separates(cursor, *next); next++) {
        if (*next == '#' && cursor->comment && next > start && is_blank(next[-1]) &&
            (g_ascii_isdigit(*start) || strchr("+-.", *start))) {
            break;
        }
    }
    cursor->rest.start = next;
    return trim((Span){start, next});
}

static void split(Cursor *cursor, Row *row)
{
    bool quoted = false;
    for (bool more = true; more;) {
        Span cell;
        quoted = !at_line_end(cursor) && *cursor->rest.start == '"' && take_quoted(cursor, &cell);
        if (!quoted) {
            cell = take_plain(cursor);
        }
        if (row->padded_width < LIMIT_COLUMNS) {
            row->cells[row->padded_width] = cell;
        }
        row->padded_width++;
        row->width = cell.start < cell.end ? row->padded_width : row->width;
        more = !at_line_end(cursor) && separates(cursor, *cursor->rest.start);
        cursor->rest.start += more;
        skip_padding(cursor);
        more =
            more && (cursor->separator != ' ' || !(at_line_end(cursor) || rows_is_comment(cursor)));
    }
    /* A lone "" is how a single column says that a value is missing. */
    if (quoted && row->padded_width == 1) {
        row->width = 1;
    }
}

bool rows_next(Cursor *cursor, Row *row)
{
    while (cursor->rest.start < cursor->rest.end) {
        row->start = *cursor;
        row->width = 0;
        row->padded_width = 0;
        skip_padding(cursor);
        row->text.start = cursor->rest.start;
        if (!rows_is_comment(cursor)) {
            split(cursor, row);
        }
        row->text.end = cursor->rest.start;
        Span remark;
        rows_next_line(cursor, &remark);
        if (row->width > 0) {
            return true;
        }
    }
    return false;
}
