#include "input/literal.h"

#include <stdlib.h>
#include <string.h>

#include "input/bounds.h"

static const char unicode_minus[] = "\xe2\x88\x92";

static char peek(Span text)
{
    return (char)(text.start < text.end ? *text.start : 0);
}

/* True for a minus. */
static bool take_sign(Span *text)
{
    const char first = peek(*text);
    if (first == unicode_minus[0] && span_starts(*text, unicode_minus)) {
        text->start += strlen(unicode_minus);
        return true;
    }
    text->start += first == '-' || first == '+';
    return first == '-';
}

/* Passes over a run of digits, and returns how many there were. */
static long take_digits(Span *text, Literal *literal, long *significant)
{
    const char *next = text->start;
    const unsigned base = literal->base;
    uint64_t whole = literal->whole;
    long count = *significant;
    for (; next < text->end; next++) {
        unsigned digit = (unsigned)(*next - '0');
        if (digit > 9) {
            if (base == 10 || !g_ascii_isxdigit(*next)) {
                break;
            }
            digit = (unsigned)g_ascii_xdigit_value(*next);
        }
        whole = whole * base + digit;
        count += count > 0 || digit > 0;
    }
    literal->whole = whole;
    *significant = count;
    const long taken = next - text->start;
    text->start = next;
    return taken;
}

/* The digits before the point, in threes if they are grouped. Negative for a bad group. */
static long take_integer(Span *text, Notation notation, Literal *literal, long *significant)
{
    const char mark = notation.point == '.' ? ',' : '.';
    const long count = take_digits(text, literal, significant);
    if (notation.grouped && count >= 1 && count <= 3 && *significant == count) {
        while (peek(*text) == mark) {
            text->start++;
            if (take_digits(text, literal, significant) != 3) {
                return -1;
            }
        }
    }
    return count;
}

/* All that is left of the text must be an exponent, or nothing. */
static bool take_exponent(Span text, Literal *literal)
{
    if (text.start == text.end) {
        return true;
    }
    if (!strchr(literal->base == 10 ? "eEdDqQ" : "pP", *text.start++)) {
        return false;
    }
    size_t size = 0;
    /* 2024Q1 is a quarter of a year, and not Fortran's 2024 * 10. */
    if (span_length(literal->digits) == 4 && span_length(text) == 1 &&
        g_ascii_tolower(text.start[-1]) == 'q' && span_whole(literal->digits, &size)) {
        return false;
    }
    const bool negative = take_sign(&text);
    const bool whole = span_whole(text, &size);
    literal->exponent += negative ? -(long)size : (long)size;
    return whole;
}

static bool is_not_finite(Span text)
{
    return span_is(text, "inf") || span_is(text, "infinity") || span_is(text, "nan") ||
           span_starts(text, "nan(") || span_starts(text, "1.#") || span_is(text, "\xe2\x88\x9e");
}

LiteralKind literal_scan(Span text, Notation notation, Literal *literal)
{
    *literal = (Literal){.negative = take_sign(&text), .base = 10};
    const Span unsigned_text = text;
    if (span_length(text) > 2 && text.start[0] == '0' && (text.start[1] | ' ') == 'x') {
        literal->base = 16;
        text.start += 2;
    }
    const bool decimal = literal->base == 10;
    long significant = 0;
    long fraction = 0;
    literal->digits.start = text.start;
    const long integer = take_integer(&text, notation, literal, &significant);
    if (peek(text) == notation.point) {
        text.start++;
        fraction = take_digits(&text, literal, &significant);
    }
    literal->digits.end = text.start;
    literal->fits = significant <= (decimal ? 19 : 16);
    literal->exponent = decimal ? -fraction : -4 * fraction;
    if (integer < 0 || integer + fraction == 0 || !take_exponent(text, literal)) {
        return is_not_finite(unsigned_text) ? LITERAL_NOT_FINITE : LITERAL_TEXT;
    }
    if (significant > LIMIT_DIGITS) {
        return LITERAL_TOO_LONG;
    }
    const long leading = literal->exponent + (significant - 1) * (decimal ? 1 : 4);
    return significant > 0 && labs(leading) > (decimal ? LIMIT_EXPONENT : LIMIT_HEX_EXPONENT)
               ? LITERAL_OUT_OF_RANGE
               : LITERAL_NUMBER;
}

bool literal_is_numeric(Span text, Notation notation)
{
    Literal literal;
    return literal_scan(text, notation, &literal) != LITERAL_TEXT;
}

static bool is_ambiguous(Span text, Notation notation)
{
    return literal_is_numeric(text, (Notation){notation.point == '.' ? ',' : '.', false}) &&
           literal_is_numeric(text, (Notation){notation.point, true});
}

static const char *explain_text(Span text, Notation notation)
{
    const Notation other = {notation.point == '.' ? ',' : '.', false};
    if (is_ambiguous(text, notation)) {
        return "is ambiguous: its mark may be a decimal one or separate thousands; write the "
               "numbers as 1234 or 1.2340";
    }
    if (literal_is_numeric(text, (Notation){other.point, true})) {
        return other.point == ',' ? "has a decimal comma where points are expected; write a point"
                                  : "has a decimal point among decimal commas; use one of the two";
    }
    return "is not a number; write a plain one, with no unit or thousands separator, or put '# ' "
           "before the line";
}

void literal_blame(const Source *source, size_t line, Span text, Notation notation, GError **error)
{
    const Excerpt excerpt = span_excerpt(text);
    Literal literal;
    switch (literal_scan(text, notation, &literal)) {
    case LITERAL_NOT_FINITE:
        source_blame(source, line, error, "'%s' is not a finite number; remove or replace it",
                     excerpt.text);
        break;
    case LITERAL_TOO_LONG:
        source_blame(source, line, error, "'%s' is past the limit of %d digits", excerpt.text,
                     LIMIT_DIGITS);
        break;
    case LITERAL_OUT_OF_RANGE:
        source_blame(source, line, error, "'%s' is past the limit of %d for an exponent",
                     excerpt.text, literal.base == 10 ? LIMIT_EXPONENT : LIMIT_HEX_EXPONENT);
        break;
    default:
        source_blame(source, line, error, "'%s' %s", excerpt.text, explain_text(text, notation));
        if (is_ambiguous(text, notation)) {
            source_offer(source, error, "--decimal point or comma");
        }
        break;
    }
}
