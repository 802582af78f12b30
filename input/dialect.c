#include "input/dialect.h"

#include <string.h>

bool dialect_is_numeric(Span cell)
{
    return literal_is_numeric(cell, (Notation){'.', true}) ||
           literal_is_numeric(cell, (Notation){',', true});
}

/* What splitting "1,5 2,5" at its commas leaves in the middle. */
static bool is_two_numbers(Span cell)
{
    const char *first = memchr(cell.start, ' ', span_length(cell));
    const char *last = memrchr(cell.start, ' ', span_length(cell));
    return first && last && dialect_is_numeric((Span){cell.start, first}) &&
           dialect_is_numeric((Span){last + 1, cell.end});
}

static bool splits_well(const Row *row, char separator)
{
    bool numeric = false;
    for (size_t i = 0; i < MIN(row->width, LIMIT_COLUMNS); i++) {
        if (separator == ',' && is_two_numbers(row->cells[i])) {
            return false;
        }
        numeric = numeric || dialect_is_numeric(row->cells[i]);
    }
    return numeric && (row->padded_width > 1 || separator == ' ');
}

static size_t count_good_rows(Cursor cursor, char separator, Row *row)
{
    size_t count = 0;
    cursor.separator = separator;
    for (size_t i = 0; i < DIALECT_SAMPLE_ROWS && rows_next(&cursor, row); i++) {
        count += splits_well(row, separator);
    }
    return count;
}

/* Whether 1,5 is one value: so it is if every row is a number, under a heading with no comma. */
static bool is_one_column(Cursor cursor, Row *row)
{
    bool headed = false;
    bool started = false;
    cursor.separator = ';';
    for (size_t i = 0; i < DIALECT_SAMPLE_ROWS && rows_next(&cursor, row); i++) {
        const bool comma = memchr(row->text.start, ',', span_length(row->text)) != NULL;
        const bool numeric = dialect_is_numeric(row->text) && row->text.end[-1] != ',';
        if (!numeric && started && comma) {
            return false;
        }
        headed = numeric || started ? headed : !comma && g_ascii_isalpha(*row->text.start);
        started = started || numeric;
    }
    return headed && started;
}

char dialect_separator(Cursor cursor, bool several, Row *row)
{
    /* In this order because the cells between one of them may well hold those after it. */
    static const char separators[] = {';', '\t', '|', ',', ' '};
    size_t counts[sizeof separators];
    size_t best = 0;
    for (size_t i = 0; i < sizeof separators; i++) {
        counts[i] = count_good_rows(cursor, separators[i], row);
        best = MAX(best, counts[i]);
    }
    for (size_t i = 0; i < sizeof separators; i++) {
        if (2 * counts[i] > best) {
            const bool decimal = separators[i] == ',' && !several && is_one_column(cursor, row);
            return decimal ? (char)' ' : separators[i];
        }
    }
    return ' ';
}

/* How many cells can be read in one way only. */
typedef struct {
    size_t cells;
    bool grouped; /* whether one of them has thousands separators */
} Evidence;

Notation dialect_notation(Cursor cursor, Row *row)
{
    Evidence points = {0};
    Evidence commas = {0};
    bool any_comma = false;
    for (size_t i = 0; i < DIALECT_SAMPLE_ROWS && rows_next(&cursor, row); i++) {
        for (size_t column = 0; column < MIN(row->width, LIMIT_COLUMNS); column++) {
            const Span cell = row->cells[column];
            const bool point = literal_is_numeric(cell, (Notation){'.', true});
            const bool comma = literal_is_numeric(cell, (Notation){',', true});
            if (point != comma) {
                Evidence *evidence = point ? &points : &commas;
                evidence->cells++;
                evidence->grouped |=
                    !literal_is_numeric(cell, (Notation){point ? '.' : ',', false});
            }
            any_comma |= comma && memchr(cell.start, ',', span_length(cell));
        }
    }
    /* Spreadsheets separate with semicolons where the comma is the decimal mark. */
    if (commas.cells > points.cells ||
        (points.cells == 0 && any_comma && cursor.separator == ';')) {
        return (Notation){',', commas.grouped};
    }
    return (Notation){'.', points.grouped};
}
