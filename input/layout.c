/*
 * The first rows vote on the table's width and on which columns hold numbers. The data start at the
 * first row that fits, and what is above it is titles and a header. The hazard is a damaged first
 * value that passes for a header and so is lost, and check_heading looks for that.
 */
#include "input/layout.h"

#include <string.h>

#include "core/progress.h"
#include "core/text.h"
#include "input/dialect.h"

enum {
    LISTED_COLUMNS = 12
};

typedef struct {
    const Source *source;
    Row *row;
    Cursor rows[DIALECT_SAMPLE_ROWS];
    size_t count;
    size_t width; /* the usual one */
    size_t padded_width;
    bool numeric[LIMIT_COLUMNS];
    size_t first;  /* the first row of data */
    size_t header; /* the row of names; `first` if that is a comment or there is none */
    Row names;     /* of width 0 if there are none */
} Survey;

static const Row *read_row(const Survey *survey, size_t index)
{
    Cursor cursor = survey->rows[index];
    rows_next(&cursor, survey->row);
    return survey->row;
}

static bool is_rule(Span text)
{
    const char *next = text.start;
    while (next < text.end && strchr("-=_+:|,; \t", *next)) {
        next++;
    }
    return next == text.end && (memmem(text.start, span_length(text), "---", 3) ||
                                memmem(text.start, span_length(text), "===", 3));
}

/* A tie goes to the later row, since titles come first. */
static void vote(size_t *votes, size_t choice, size_t *winner)
{
    choice = MIN(choice, LIMIT_COLUMNS);
    *winner = ++votes[choice] >= votes[*winner] ? choice : *winner;
}

static bool take_sample(Survey *survey, Cursor cursor, GError **error)
{
    g_autofree size_t *widths = g_new0(size_t, LIMIT_COLUMNS + 1);
    g_autofree size_t *padded_widths = g_new0(size_t, LIMIT_COLUMNS + 1);
    g_autofree long *balance = g_new0(long, LIMIT_COLUMNS);
    Row *row = survey->row;
    while (survey->count < DIALECT_SAMPLE_ROWS && rows_next(&cursor, row)) {
        if (row->width > LIMIT_COLUMNS) {
            return FAIL_AT(survey->source, row->start.line, error,
                           "past the limit of %d columns; write one value a line", LIMIT_COLUMNS);
        }
        if (!is_rule(row->text)) {
            survey->rows[survey->count++] = row->start;
        }
        bool any = false;
        for (size_t i = 0; i < row->width && !any; i++) {
            any = dialect_is_numeric(row->cells[i]);
        }
        if (any) {
            vote(widths, row->width, &survey->width);
            vote(padded_widths, row->padded_width, &survey->padded_width);
        }
    }
    for (size_t index = 0; index < survey->count; index++) {
        read_row(survey, index);
        for (size_t i = 0; i < survey->width && row->width == survey->width; i++) {
            /* A number outweighs some text, which may be titles or marks for missing values. */
            balance[i] += dialect_is_numeric(row->cells[i]) ? 4
                          : span_length(row->cells[i])      ? -1
                                                            : 0;
            survey->numeric[i] = balance[i] > 0;
        }
    }
    return true;
}

/* How many of the numeric columns have a number in a row. */
static size_t count_numbers(const Survey *survey, size_t index)
{
    const Row *row = read_row(survey, index);
    size_t count = 0;
    for (size_t i = 0; i < survey->width; i++) {
        count += survey->numeric[i] && dialect_is_numeric(row_cell(row, i));
    }
    return count;
}

/* pandas names unnamed columns 0, 1, 2 and so on, and leaves its index without a name. */
static bool is_pandas_header(const Row *row)
{
    size_t name = 0;
    for (size_t i = 1; i < row->width; i++) {
        if (!span_whole(row->cells[i], &name) || name != i - 1) {
            return false;
        }
    }
    return row->start.separator == ',' && span_length(row->cells[0]) == 0;
}

static bool find_data(Survey *survey, GError **error)
{
    size_t most = 0;
    for (size_t index = 0; index < survey->count; index++) {
        const size_t count = count_numbers(survey, index);
        if (count > most && survey->row->width == survey->width) {
            most = count;
            survey->first = index;
        }
    }
    if (most == 0) {
        return survey->count == 0
                   ? FAIL_AT(survey->source, 0, error, "the file holds no numbers")
                   : FAIL_AT(survey->source, survey->rows[survey->count - 1].line, error,
                             "found no numbers in rows such as '%s'; write plain ones, with no "
                             "units, one a line or in columns",
                             span_excerpt(read_row(survey, survey->count - 1)->text).text);
    }
    while (survey->first > 0 && count_numbers(survey, survey->first - 1) > 0) {
        survey->first--;
    }
    survey->first +=
        survey->first + 1 < survey->count && is_pandas_header(read_row(survey, survey->first));
    return true;
}

/* How many cells have a name, and one of them. An exact match beats one in another letter case. */
static size_t find_name(const Row *row, const char *name, size_t *column)
{
    size_t count = 0;
    for (int exact = 1; exact >= 0 && count == 0; exact--) {
        for (size_t i = 0; i < MIN(row->width, LIMIT_COLUMNS); i++) {
            if (span_is(row->cells[i], name) &&
                (!exact || memcmp(row->cells[i].start, name, strlen(name)) == 0)) {
                *column = i;
                count++;
            }
        }
    }
    return count;
}

/* numpy.savetxt and gnuplot's users put the names in a comment just above the data. */
static void take_commented_names(Survey *survey, Cursor cursor)
{
    Span comment = {NULL, NULL};
    Span line;
    while (cursor.line < survey->rows[survey->first].line && rows_next_line(&cursor, &line)) {
        comment = span_starts(line, "#") ? (Span){line.start + 1, line.end} : comment;
    }
    cursor.rest = comment;
    if (!rows_next(&cursor, &survey->names) || survey->names.width != survey->width) {
        survey->names.width = 0;
    }
}

static void find_header(Survey *survey, Cursor top, const char *name)
{
    size_t column = 0;
    survey->header = survey->first - (survey->first > 0);
    for (size_t index = 0; name && index <= survey->first; index++) {
        if (find_name(read_row(survey, index), name, &column) > 0) {
            survey->header = index;
            /* The user has shown that a row with numbers in it, such as years, is the header. */
            survey->first += index == survey->first && index + 1 < survey->count;
            break;
        }
    }
    if (survey->header == survey->first) {
        take_commented_names(survey, top);
        return;
    }
    Row *names = &survey->names;
    *names = *read_row(survey, survey->header);
    if (top.separator == ' ' && survey->width == 1 && names->width > 1) {
        names->cells[0] = names->text;
        names->width = 1;
    } else if (top.separator == ' ' ? names->width != survey->width
                                    : names->padded_width < survey->width) {
        names->width = 0;
    }
}

static char *list_columns(const Survey *survey)
{
    GString *list = g_string_new(NULL);
    for (size_t i = 0, listed = 0; i < survey->width && listed <= LISTED_COLUMNS; i++) {
        if (survey->numeric[i]) {
            const bool named = i < survey->names.width && span_length(survey->names.cells[i]) > 0;
            g_autofree char *item =
                named
                    ? g_strdup_printf("%zu '%s'", i + 1, span_excerpt(survey->names.cells[i]).text)
                    : g_strdup_printf("%zu", i + 1);
            text_list_add(list, listed++ < LISTED_COLUMNS ? item : "...");
        }
    }
    return g_string_free(list, FALSE);
}

static bool choose_only_column(const Survey *survey, size_t *column, GError **error)
{
    size_t count = 0;
    for (size_t i = 0; i < survey->width; i++) {
        *column = survey->numeric[i] ? i : *column;
        count += survey->numeric[i];
    }
    const Row *row = read_row(survey, survey->first);
    const bool doubt = survey->names.width == 0 && dialect_is_numeric(row->text);
    g_autofree char *list = list_columns(survey);
    return count == 1 ||
           FAIL_AT(survey->source, row->start.line, error,
                   "several columns hold numbers: %s; choose one with --column NAME, or by its "
                   "number%s",
                   list,
                   doubt ? ". If the comma is a decimal mark or separates thousands, write the "
                           "numbers with a decimal point alone"
                         : "");
}

static bool choose_column(const Survey *survey, const char *name, size_t *column, GError **error)
{
    const size_t line = survey->rows[survey->header].line;
    const size_t matches = find_name(&survey->names, name, column);
    if (matches > 1) {
        return FAIL_AT(survey->source, line, error,
                       "%zu columns are named '%s'; give --column a number", matches, name);
    }
    if (matches == 1) {
        return true;
    }
    if (survey->header < survey->first &&
        find_name(read_row(survey, survey->header), name, column)) {
        return FAIL_AT(survey->source, line, error,
                       "the header has %zu cells but the rows have %zu; quote any cell that holds "
                       "the separator, or give --column a number",
                       survey->row->width, survey->width);
    }
    g_autofree char *list = list_columns(survey);
    return FAIL_AT(survey->source, line, error, "no column '%s'; those that hold numbers are %s",
                   name, list);
}

/* A mark for a missing value, or something with a digit and no word: 1.2.3 or 12x, not x1. */
static bool is_damaged_value(Span cell)
{
    static const char *const missing[] = {"NA", "N/A", "null", "none", "missing", "-", "--", "?"};
    for (size_t i = 0; i < G_N_ELEMENTS(missing); i++) {
        if (span_is(cell, missing[i])) {
            return true;
        }
    }
    g_autofree char *text = g_strndup(cell.start, MIN(span_length(cell), 200));
    return g_regex_match_simple("^#[A-Z/0]+[!?A]$|^[^A-Za-z]*[0-9](?!.*[A-Za-z]{3})", text,
                                G_REGEX_RAW, 0);
}

/* Looks at the rows from the header down to the data, which are about to be passed over. */
static bool check_heading(const Survey *survey, size_t column, bool by_name, GError **error)
{
    for (size_t index = survey->header + by_name; index < survey->first; index++) {
        const bool below_names = index > survey->header ||
                                 (index > 0 && read_row(survey, index - 1)->width >= survey->width);
        const Row *row = read_row(survey, index);
        const Span cell = row_cell(row, column);
        if (is_pandas_header(row)) {
            continue;
        }
        if (is_damaged_value(cell) || (below_names && span_length(cell) == 0)) {
            return FAIL_AT(survey->source, row->start.line, error,
                           "'%s' is not a number, nor a likely name for column %zu; mend it, or "
                           "put # before the line",
                           span_excerpt(cell).text, column + 1);
        }
        if (below_names && (by_name || survey->width > 1)) {
            progress_warn("%s:%zu: taking '%s' for a heading, not a value", survey->source->path,
                          row->start.line, span_excerpt(cell).text);
        }
    }
    return true;
}

bool layout_find(Layout *layout, const Source *source, Cursor top, const char *column, Row *row,
                 GError **error)
{
    g_autofree Survey *survey = g_new0(Survey, 1);
    survey->source = source;
    survey->row = row;
    if (!take_sample(survey, top, error) || !find_data(survey, error)) {
        return false;
    }
    size_t number = 0;
    const bool by_number = column && span_whole((Span){column, strchr(column, 0)}, &number) &&
                           number >= 1 && number <= survey->padded_width;
    const char *name = by_number ? NULL : column;
    find_header(survey, top, name);
    *layout = (Layout){survey->rows[survey->first], survey->padded_width, number - by_number, {0}};
    if (survey->names.width > 0) {
        layout->width = MAX(survey->width, survey->names.width);
    }
    if (!by_number && !(name ? choose_column(survey, name, &layout->column, error)
                             : choose_only_column(survey, &layout->column, error))) {
        return false;
    }
    layout->name = row_cell(&survey->names, layout->column);
    return check_heading(survey, layout->column, name != NULL, error);
}
