#include "study/program/printed/numeral.h"

#include <math.h>
#include <string.h>

enum {
    MOST_DIGITS = 19, /* that 64 bits hold; any more are not read */
    LONGEST = 1000,   /* characters of a number */
    MOST_EXPONENT = 4900,
};

#define MONTHS "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
#define CLOCK "\\d\\d?:\\d\\d:\\d\\d(?:[.,]\\d+)?"

/* Dates, clock times, versions, addresses and UUIDs. may_be_incidental must let each through. */
static const char INCIDENTAL[] =
    "(?:\\d{4}([-/])\\d\\d\\1\\d\\d(?:[T_ ]\\d\\d[-:]\\d\\d(?:[-:]\\d\\d(?:[.,]\\d+)?)?"
    "(?:Z|[-+]\\d\\d:?\\d\\d)?)?"
    "|\\d\\d?([-/])\\d\\d?\\2(?:19|20)\\d\\d"
    "|" CLOCK "(?: [AP]M)?"
    "|(?<!\\d )\\d\\d:[0-5]\\d(?![.:]\\d| +\\d+:)"
    "|\\d{1,4}(?:\\.\\d{1,3})+\\.\\d+"
    "|[IWEF]\\d{4} \\d\\d:\\d\\d:\\d+\\.\\d+(?: +\\d+)?" /* glog's time and thread */
    "|0x(?:0000)?[0-9a-fA-F]{9,12}"
    "|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    "|(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? +)?"
    "(?:" MONTHS " +\\d\\d?,?|\\d\\d?[- ]" MONTHS ")"
    "(?: +" CLOCK "(?: [A-Z]{3,4})?)?[- ]+(?:19|20)\\d\\d"
    ")(?![0-9A-Za-z]|\\.\\d)";

bool word_is_among(Span word, const char *list)
{
    const size_t length = span_length(word);
    for (const char *at = list; length > 0 && *at;) {
        const char *end = strchrnul(at, ' ');
        if ((size_t)(end - at) == length && g_ascii_strncasecmp(at, word.start, length) == 0) {
            return true;
        }
        at = end + (*end == ' ');
    }
    return false;
}

static bool is_name_part(char c)
{
    return g_ascii_isalnum(c) || c == '_';
}

static const char *skip_digits(const char *at)
{
    while (g_ascii_isdigit(*at)) {
        at++;
    }
    return at;
}

static const char *skip_name(const char *at)
{
    while (is_name_part(*at)) {
        at++;
    }
    return at;
}

static int before(const LineScanner *scanner, const char *at)
{
    return at > scanner->line.start ? at[-1] : ' ';
}

/* The word that ends just before a place, apart from a few spaces, colons and equals signs. */
static Span word_before(const LineScanner *scanner, const char *at)
{
    const char *limit = at - MIN(at - scanner->line.start, 24);
    while (at > limit && strchr(" :=", at[-1])) {
        at--;
    }
    Span word = {at, at};
    while (word.start > limit && g_ascii_isalpha(word.start[-1])) {
        word.start--;
    }
    return word;
}

/* A cheap test that spares nearly every number and word the regular expression. */
static bool may_be_incidental(const LineScanner *scanner)
{
    const char *at = scanner->at;
    const char *end = skip_name(at);
    if ((end - at == 8 && *end == '-') ||
        (end - at == 5 && g_ascii_isupper(*at) && skip_digits(at + 1) == end)) {
        return true;
    }
    if (!g_ascii_isdigit(*at)) {
        return g_ascii_isupper(*at) && end - at >= 3 && (*end == ' ' || *end == ',') &&
               word_is_among((Span){at, at + 3}, "mon tue wed thu fri sat sun jan feb mar apr may "
                                                 "jun jul aug sep oct nov dec");
    }
    end = skip_digits(at);
    return *end == '.' ? *skip_digits(end + 1) == '.'
                       : *end && (strchr("-/:x", *end) || (*end == ' ' && g_ascii_isupper(end[1])));
}

static const char *skip_incidental(const LineScanner *scanner)
{
    static GRegex *regex;
    if (g_once_init_enter(&regex)) {
        g_once_init_leave(&regex, g_regex_new(INCIDENTAL, G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL));
    }
    g_autoptr(GMatchInfo) match = NULL;
    int end = 0;
    const bool found =
        g_regex_match_full(regex, scanner->line.start, (gssize)span_length(scanner->line),
                           (int)(scanner->at - scanner->line.start), 0, &match, NULL);
    return found && g_match_info_fetch_pos(match, 0, NULL, &end) ? scanner->line.start + end : NULL;
}

/*
 * A progress bar that other text interrupts: "40%|####  | 2/5 [00:01<00:02, 1.9it/s]INFO saved".
 * How far it had been redrawn by then depends on the speed.
 */
static const char *skip_interrupted_bar(const LineScanner *scanner)
{
    const char *at = skip_digits(scanner->at);
    if (at == scanner->at || strncmp(at, "%|", 2) != 0) {
        return NULL;
    }
    const char *end = memchr(at, ']', MIN((size_t)(scanner->line.end - at), LONGEST));
    return end && end + 1 + strspn(end + 1, " ") < scanner->line.end ? end + 1 : NULL;
}

static long double power_of_ten(int exponent)
{
    long double power = 1;
    long double square = 10;
    for (; exponent > 0; exponent /= 2) {
        power *= exponent % 2 ? square : 1;
        square *= exponent > 1 ? square : 1;
    }
    return power;
}

/* Zeros at the end are taken off first, so that 0.5 and 0.500 get the very same value. */
static void set_value(Numeral *numeral, Span mantissa, const char *point, int exponent)
{
    guint64 whole = 0;
    int place = exponent;
    bool in_fraction = false;
    for (const char *at = mantissa.start; at < mantissa.end; at++) {
        in_fraction |= at == point;
        if (g_ascii_isdigit(*at) && numeral->digits < MOST_DIGITS) {
            whole = whole * 10 + (guint64)(*at - '0');
            numeral->digits = (guint8)(numeral->digits + (whole > 0));
            place -= in_fraction;
        } else {
            place += g_ascii_isdigit(*at) && !in_fraction;
        }
    }
    numeral->place = (gint16)CLAMP(place, -MOST_EXPONENT, MOST_EXPONENT);
    numeral->zeros = whole == 0 ? (guint8)CLAMP(exponent - place, 0, MOST_DIGITS) : 0;
    for (; whole > 0 && whole % 10 == 0; whole /= 10) {
        numeral->zeros++;
    }
    place = numeral->place + (whole > 0 ? numeral->zeros : 0);
    numeral->value = place < 0 ? whole / power_of_ten(-place) : whole * power_of_ten(place);
}

/* 1,234,567 is one number among words, but three in a row of CSV or in brackets. */
static const char *skip_thousands(const LineScanner *scanner, const char *start, const char *end)
{
    const char *at = end;
    while (*at == ',' && skip_digits(at + 1) == at + 4) {
        at += 4;
    }
    const char *after = *at == '.' ? skip_digits(at + 1) : at;
    const bool is_among_words = scanner->at > scanner->line.start
                                    ? strchr(" \t=:$\"", scanner->at[-1]) != NULL
                                    : *after == ' ' && g_ascii_isalpha(after[1]);
    const bool row_goes_on = *after == ',' && after[1] && !g_ascii_isspace(after[1]);
    const bool is_grouped = end - start <= 3 && *start != '0' && is_among_words && !row_goes_on;
    return is_grouped && scanner->depth == 0 ? at : end;
}

/* Fortran leaves the letter out of an exponent of three digits. */
static const char *skip_exponent(Span mantissa, int *exponent)
{
    const char *at = mantissa.end;
    const bool has_letter = *at && strchr("eEdDqQ", *at);
    const char *sign = at + has_letter;
    const char *digits = sign + (*sign == '-' || *sign == '+');
    const char *end = skip_digits(digits);
    const char *point = memchr(mantissa.start, '.', span_length(mantissa));
    const bool is_bare = point && point - mantissa.start <= 1 && at - point > 1 && digits > sign &&
                         end - digits == 3 && *digits != '0' && *end != '.' && !is_name_part(*end);
    const bool is_lettered =
        has_letter && end > digits && end - digits <= 4 && (point || g_ascii_tolower(*at) == 'e');
    if (!is_bare && !is_lettered) {
        return at;
    }
    *exponent = (int)g_ascii_strtoll(sign, NULL, 10);
    return end;
}

/* Fields that are full run together: 1250.0003666.667. Each is given the decimals of the last. */
static const char *skip_decimals(const char *start)
{
    const char *end = skip_digits(start);
    long decimals = 0;
    for (const char *at = end; *at == '.' && g_ascii_isdigit(at[1]) && at - start < LONGEST;
         at += 1 + decimals) {
        decimals = skip_digits(at + 1) - (at + 1);
    }
    return decimals > 0 && decimals < end - start ? start + decimals : end;
}

/* 0,25 between semicolons, or 0,2512 among words. Elsewhere the comma separates two numbers. */
static bool is_decimal_comma(const LineScanner *scanner, const char *at)
{
    if (*at != ',' || !g_ascii_isdigit(at[1]) || scanner->depth > 0) {
        return false;
    }
    const char *digits_end = skip_digits(at + 1);
    const char *end = digits_end + strspn(digits_end, "eE+-0123456789");
    const int previous = scanner->at > scanner->line.start ? scanner->at[-1] : ';';
    const bool is_alone = scanner->at == scanner->line.start && end == scanner->line.end;
    const bool is_field = !is_alone && strchr(";\t", previous) && strchr(";\t\n", *end);
    return is_field || (strchr(" =", previous) && digits_end - at > 4 && strchr(" \n", *end));
}

/* "3." is a real number in a repr, and elsewhere an integer at the end of a sentence. */
static const char *skip_fraction(const LineScanner *scanner, const char *at)
{
    const bool has_point = *at == '.' && at[1] != '.' &&
                           (g_ascii_isdigit(at[1]) || scanner->depth > 0 ||
                            (g_ascii_tolower(at[1]) == 'e' && (at[2] == '+' || at[2] == '-')));
    return has_point || is_decimal_comma(scanner, at) ? skip_decimals(at + 1) : at;
}

static const char *read_decimal(const LineScanner *scanner, const char *start, Numeral *numeral)
{
    const char *whole = skip_digits(start);
    whole = *whole == ',' && whole > start ? skip_thousands(scanner, start, whole) : whole;
    const Span mantissa = {start, skip_fraction(scanner, whole)};
    int exponent = 0;
    const char *end = skip_exponent(mantissa, &exponent);
    numeral->form = end > mantissa.end     ? NUMERAL_SCIENTIFIC
                    : mantissa.end > whole ? NUMERAL_FIXED
                                           : NUMERAL_INTEGER;
    /* A unit may follow a number at once, but digits after that make it a name: 3fa85f64, 64x64. */
    const char *unit_end = end;
    while (g_ascii_isalpha(*unit_end)) {
        unit_end++;
    }
    const bool is_name = mantissa.end == whole && is_name_part(*unit_end);
    const bool is_too_long = numeral->form == NUMERAL_INTEGER && end - start > MOST_DIGITS;
    if (is_name || is_too_long || end - start > LONGEST) {
        return NULL;
    }
    set_value(numeral, mantissa, whole, exponent);
    return end;
}

static const char *read_hex(const char *start, Numeral *numeral)
{
    const char *letter = start + 2 + strspn(start + 2, "0123456789abcdefABCDEF.");
    char *end = NULL;
    if (g_ascii_tolower(*letter) != 'p' || letter - start > 64) {
        return NULL;
    }
    numeral->form = NUMERAL_HEX;
    numeral->value = (long double)g_ascii_strtod(start, &end);
    return end > letter ? end : NULL;
}

/* Not where it is part of a label: "inf norm", "NaN count:", "no NaN". */
static const char *read_special(const LineScanner *scanner, const char *start, Numeral *numeral)
{
    const Span word = {start, skip_name(start)};
    if (!word_is_among(word, "nan nanj nanq inf infj infinity")) {
        return NULL;
    }
    const char *next = word.end + (*word.end == ' ' || *word.end == '-');
    const Span next_word = {next, skip_name(next)};
    const Span previous = word_before(scanner, scanner->at);
    const bool is_assigned = memchr(previous.end, '=', (size_t)(scanner->at - previous.end));
    const bool is_label =
        word_is_among(next_word, "check checks count values test") ||
        (g_ascii_tolower(*start) == 'i' && word_is_among(next_word, "norm error")) ||
        *next == ':' || *next == '=' || word_is_among(previous, "no for without");
    if (is_label && !is_assigned) {
        return NULL;
    }
    numeral->form = NUMERAL_SPECIAL;
    numeral->value = g_ascii_tolower(*start) == 'n' ? (long double)NAN : HUGE_VALL;
    const char *payload_end = *word.end == '(' ? skip_name(word.end + 1) : word.end;
    return payload_end > word.end && *payload_end == ')' ? payload_end + 1
                                                         : word.end - (word.end[-1] == 'j');
}

/* The imaginary part of "1.5 - 2.5i" has its sign before a space. */
static const char *skip_sign(const LineScanner *scanner)
{
    const char *at = scanner->at;
    if (*at != '-' && *at != '+') {
        return at;
    }
    if (at[1] == ' ' && g_ascii_isdigit(at[2])) {
        const char *end = at + 2 + strspn(at + 2, "0123456789.eE+-");
        return (*end == 'i' || *end == 'j') && !is_name_part(end[1]) ? at + 2 : at;
    }
    return at + 1;
}

static const char *read_number(const LineScanner *scanner, Numeral *numeral)
{
    const char *at = skip_sign(scanner);
    const int previous = before(scanner, scanner->at);
    const char *end = NULL;
    if (at[0] == '0' && g_ascii_tolower(at[1]) == 'x') {
        end = read_hex(at, numeral);
    } else if (g_ascii_isdigit(*at) || (*at == '.' && g_ascii_isdigit(at[1]) && previous != '.')) {
        end = read_decimal(scanner, at, numeral);
    } else if (g_ascii_tolower(*at) == 'n' || g_ascii_tolower(*at) == 'i') {
        end = read_special(scanner, at, numeral);
    } else if (at == scanner->at && strncmp(at, "***", 3) == 0) {
        end = at + strspn(at, "*");
        *numeral = (Numeral){.value = (long double)NAN, .form = NUMERAL_STARS};
    }
    numeral->value *= end && *scanner->at == '-' ? -1 : 1;
    return end;
}

/* A name goes on through v1.2, A100-SXM4-80GB and cuda:0, but not into "residual1.2345e-05". */
static const char *skip_word(const char *start)
{
    const char *end = skip_name(start);
    if (*end == '.' && g_ascii_isalpha(*start) && g_ascii_isdigit(end[-1]) &&
        skip_digits(end + 1) - end > 3 && *skip_digits(end + 1) != '.') {
        while (g_ascii_isdigit(end[-1])) {
            end--;
        }
        return end;
    }
    const bool is_device = word_is_among((Span){start, end}, "cuda hip gpu cpu xpu localhost");
    while (*end && g_ascii_isalnum(end[1])) {
        const bool has_fraction = *skip_digits(end + 1) == '.';
        const bool joins = *end == '-'   ? !has_fraction && (g_ascii_isdigit(end[1]) ||
                                                           span_length((Span){start, end}) == 1)
                           : *end == ':' ? is_device && !has_fraction && g_ascii_isdigit(end[1])
                                         : *end == '.' && g_ascii_isdigit(end[1]);
        if (!joins) {
            break;
        }
        end = skip_name(end + 1);
    }
    return end;
}

static bool is_version(const LineScanner *scanner, const Piece *piece)
{
    return piece->numeral.form == NUMERAL_FIXED && piece->numeral.place >= -2 &&
           word_is_among(word_before(scanner, scanner->at), "version release capability");
}

/* A build in another precision may say so. */
static bool is_type_name(Span word)
{
    return strchr("dfsDFS", *word.start) &&
           word_is_among(word, "double float single float64 float32 fp64 fp32 f64 f32");
}

static Piece next_piece(const LineScanner *scanner)
{
    const char *at = scanner->at;
    Piece piece = {PIECE_SYMBOL, .text = {at, at + 1}};
    const char *end = NULL;
    if (g_ascii_isspace(*at)) {
        piece.kind = PIECE_SPACE;
    } else if ((end = skip_interrupted_bar(scanner)) ||
               (g_ascii_isalnum(*at) && may_be_incidental(scanner) &&
                (end = skip_incidental(scanner)))) {
        piece.kind = PIECE_INCIDENTAL;
    } else if ((end = read_number(scanner, &piece.numeral))) {
        piece.kind = is_version(scanner, &piece) ? PIECE_INCIDENTAL : PIECE_NUMBER;
        piece.numeral.length = (guint16)MIN(end - at, G_MAXUINT16);
    } else if (is_name_part(*at)) {
        end = skip_word(at);
        piece.kind = is_type_name((Span){at, end}) ? PIECE_INCIDENTAL : PIECE_WORD;
    } else {
        for (end = at + 1; (*end & 0xc0) == 0x80;) {
            end++;
        }
    }
    piece.text.end = end ? end : piece.text.end;
    return piece;
}

bool scanner_next(LineScanner *scanner, Piece *piece)
{
    if (scanner->at >= scanner->line.end) {
        return false;
    }
    *piece = next_piece(scanner);
    const char first = *scanner->at;
    scanner->depth +=
        (first == '[' || first == '(') - (scanner->depth > 0 && (first == ']' || first == ')'));
    scanner->at = piece->text.end;
    return true;
}
