/*
 * A label such as "Total" or "Page" shows anywhere that its row is not data. One such as "Mean" or
 * "All" could also name a kind of row, so it counts only in the last row, or near either end where
 * the row's value bears it out. Such a row is refused, and never dropped.
 */
#include "input/footer.h"

#include <math.h>

#include "formats/scoped.h"
#include "input/cells.h"
#include "input/dialect.h"

/* How far a total may be from the sum of the other rows, since all of them were rounded. */
#define TOTAL_TOLERANCE 1e-3

static bool refuse_label(const Footer *footer, const Row *row, Span label, GError **error)
{
    return FAIL_AT(footer->source, row->start.line, error,
                   "the '%s' row looks like a summary of the others; put '# ' before it, or if it "
                   "is data give it another label",
                   span_excerpt(label).text);
}

static bool refuse_row(const Footer *footer, const Row *row, const char *kind, GError **error)
{
    return FAIL_AT(footer->source, row->start.line, error,
                   "'%s' looks like %s; put '# ' before it, or if it is data give it another label",
                   span_excerpt(row->text).text, kind);
}

bool footer_check_row(Footer *footer, const Row *row, GError **error)
{
    const size_t index = numbers_count(footer->numbers);
    footer->tail[index % FOOTER_ROWS] = row->start;
    for (size_t i = 0; i < MIN(row->width, LIMIT_COLUMNS); i++) {
        if (cell_is_summary(row->cells[i], false)) {
            return refuse_label(footer, row, row->cells[i], error);
        }
    }
    /* Page is also a name, but hardly one with nothing else on its line but a small number. */
    return !span_starts(row->text, "page") ||
           !cell_matches(row->text, "(?i)^page[ :]+\\d{1,3}( *(of|/) *\\d+)?[\\s,;]*$") ||
           refuse_row(footer, row, "a page number", error);
}

/* The first row or one of the last, read into `row`. */
static const Row *read_row(const Footer *footer, size_t index, Row *row)
{
    Cursor cursor = index == 0 ? footer->layout->data : footer->tail[index % FOOTER_ROWS];
    rows_next(&cursor, row);
    return row;
}

static double value_at(const Footer *footer, size_t index)
{
    MPFR_DECL_INIT(value, 53);
    numbers_get(footer->numbers, index, value);
    return mpfr_get_d(value, MPFR_RNDN);
}

static double sum_of_first(const Footer *footer, size_t count)
{
    SCOPED_MPQ(exact);
    SCOPED_MPQ(squares);
    numbers_moments(footer->numbers, exact, squares);
    double sum = mpq_get_d(exact);
    for (size_t index = count; index < numbers_count(footer->numbers); index++) {
        sum -= value_at(footer, index);
    }
    return sum;
}

static bool is_near(double value, double target)
{
    return value != 0 && fabs(value - target) <= TOTAL_TOLERANCE * fabs(value);
}

/* A row's label if that may name a summary. One that the row `other` has too is a category. */
static bool find_label(Footer *footer, size_t index, size_t other, Span *label)
{
    const Row *row = read_row(footer, index, &footer->row);
    read_row(footer, other, &footer->other);
    for (size_t i = 0; i < MIN(row->width, LIMIT_COLUMNS); i++) {
        const Span same = row_cell(&footer->other, i);
        *label = row->cells[i];
        if (cell_is_summary(*label, true) &&
            (other == index || !span_is(same, span_excerpt(*label).text))) {
            return true;
        }
    }
    return false;
}

/* As in Sum followed by Max, or All above the rows that it adds up. */
static bool check_borne_out(Footer *footer, size_t count, GError **error)
{
    Span label;
    if (find_label(footer, 0, count - 1, &label) &&
        is_near(2 * value_at(footer, 0), sum_of_first(footer, count))) {
        return refuse_label(footer, &footer->row, label, error);
    }
    for (size_t index = MAX(count, FOOTER_ROWS + 2) - FOOTER_ROWS; index < count; index++) {
        if (find_label(footer, index, 0, &label)) {
            const double value = value_at(footer, index);
            const double sum = sum_of_first(footer, index);
            if (is_near(value, sum) || is_near(value, sum / (double)index)) {
                return refuse_label(footer, &footer->row, label, error);
            }
        }
    }
    return true;
}

/* "Page,1", or "3 rows" below three. */
static bool is_tally(const Footer *footer, const Row *row, size_t count)
{
    const double value = value_at(footer, count - 1);
    return (value == 1 && span_is(row->cells[0], "page")) ||
           (value == (double)(count - 1) &&
            cell_matches(row->text, "(?i)\\b(rows|records|lines|entries|items|samples|values|"
                                    "observations)\\b|^n *[=:]"));
}

/* A summary that has no known label starts unlike the first row: with a word, or with nothing. */
static bool stands_out(Footer *footer, size_t count)
{
    const Span start = read_row(footer, count - 1, &footer->row)->cells[0];
    const Span first = read_row(footer, 0, &footer->other)->cells[0];
    if (span_length(start) == 0) {
        return span_length(first) > 0 &&
               is_near(value_at(footer, count - 1), sum_of_first(footer, count - 1));
    }
    if (!footer->layout->labelled) {
        return dialect_is_numeric(first) && !dialect_is_numeric(start) &&
               cell_matches(start, "^\\pL{3}\\PN*$") && !cell_is_missing(start);
    }
    /* Max alone may be a name. */
    const Span above = read_row(footer, count - 2, &footer->other)->cells[0];
    return (cell_matches(start, ":$") && !cell_matches(first, ":$") &&
            !cell_matches(above, ":$")) ||
           (cell_is_extreme(start) && !cell_is_extreme(first) &&
            (cell_is_extreme(above) || cell_is_summary(above, true)) && count > 3);
}

bool footer_check_ends(Footer *footer, GError **error)
{
    const size_t count = numbers_count(footer->numbers);
    Span label;
    if (find_label(footer, count - 1, count - 1 - (count > 1), &label)) {
        return refuse_label(footer, &footer->row, label, error);
    }
    if (count > 1 && is_tally(footer, &footer->row, count)) {
        return refuse_row(footer, &footer->row, "a footer", error);
    }
    if (count > 2 && stands_out(footer, count)) {
        return refuse_row(footer, &footer->row, "a summary of the other rows", error);
    }
    return count <= 2 || check_borne_out(footer, count, error);
}
