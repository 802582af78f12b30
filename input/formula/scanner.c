#include "input/formula/scanner.h"

#include <string.h>

/* Longer ones first. The last are what a formula has when it is pasted from a page. */
static const char *const marks[][2] = {
    {"**", "^"},      {"<=", "<="},     {">=", ">="},    {"==", "=="},    {"!=", "!="},
    {"&&", "&&"},     {"||", "||"},     {"+", "+"},      {"-", "-"},      {"*", "*"},
    {"/", "/"},       {"^", "^"},       {"(", "("},      {")", ")"},      {"[", "["},
    {"]", "]"},       {",", ","},       {"=", "="},      {"<", "<"},      {">", ">"},
    {"!", "!"},       {"?", "?"},       {":", ":"},      {"\u2212", "-"}, {"\u2013", "-"},
    {"\u00d7", "*"},  {"\u00b7", "*"},  {"\u22c5", "*"}, {"\u00f7", "/"}, {"\u2264", "<="},
    {"\u2265", ">="}, {"\u2260", "!="},
};

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

static bool is_blank(gunichar c)
{
    return g_unichar_isspace(c) || g_unichar_type(c) == G_UNICODE_FORMAT || c == '\\' || c == 0x1a;
}

/* Up to the next symbol, or the next end of a line. */
static const char *skip_blanks(Span rest)
{
    bool comment = false;
    while (rest.start < rest.end && !is_line_end(*rest.start)) {
        comment = comment || *rest.start == '#' || span_starts(rest, "//");
        if (!comment && !is_blank(g_utf8_get_char(rest.start))) {
            break;
        }
        rest.start = g_utf8_next_char(rest.start);
    }
    return rest.start;
}

/* As C takes a number: with any letters that follow, so that 2x is one bad word. */
static const char *end_of_number(Span rest)
{
    const char *exponents = span_starts(rest, "0x") ? "pP" : "eEdD";
    const char *end = rest.start + 1;
    while (end < rest.end && (g_ascii_isalnum(*end) || *end == '.' || *end == '_' ||
                              ((*end == '+' || *end == '-') && strchr(exponents, end[-1])))) {
        end++;
    }
    return end;
}

static bool is_in_name(const char *at)
{
    const gunichar c = g_utf8_get_char(at);
    return g_unichar_isalpha(c) || g_ascii_isdigit(*at) || c == '_';
}

/* A name keeps its module, since np.round is not C's round, and math.e is no variable. */
static size_t length_of_module(Span rest)
{
    static const char *const modules[] = {"np.", "numpy.", "math."};
    for (size_t i = 0; i < G_N_ELEMENTS(modules); i++) {
        if (span_starts(rest, modules[i])) {
            return strlen(modules[i]);
        }
    }
    return 0;
}

static Symbol next_symbol(Span rest)
{
    if (is_line_end(*rest.start) || *rest.start == ';') {
        return (Symbol){SYMBOL_BREAK, {rest.start, rest.start + 1}, ""};
    }
    if (g_ascii_isdigit(*rest.start) || *rest.start == '.') {
        return (Symbol){SYMBOL_NUMBER, {rest.start, end_of_number(rest)}, ""};
    }
    const char *end = rest.start + length_of_module(rest);
    while (end < rest.end && is_in_name(end)) {
        end = g_utf8_next_char(end);
    }
    if (end > rest.start) {
        return (Symbol){SYMBOL_NAME, {rest.start, end}, ""};
    }
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        if (span_starts(rest, marks[i][0])) {
            return (Symbol){SYMBOL_MARK, {end, end + strlen(marks[i][0])}, marks[i][1]};
        }
    }
    return (Symbol){SYMBOL_MARK, {end, g_utf8_next_char(end)}, ""};
}

/* What a formula brings along from a program, and that means nothing: std::sqrt, double t = ... */
static size_t length_of_noise(Span rest, bool starts_statement)
{
    static const char *const words[] = {"double ", "float ", "const ", "auto ", "return "};
    if (span_starts(rest, "std::")) {
        return strlen("std::");
    }
    for (size_t i = 0; starts_statement && i < G_N_ELEMENTS(words); i++) {
        if (span_starts(rest, words[i])) {
            return strlen(words[i]);
        }
    }
    return 0;
}

GArray *scanner_symbols(Span text, bool assignments)
{
    GArray *symbols = g_array_new(FALSE, FALSE, sizeof(Symbol));
    int open = 0;
    bool complete = false;
    while ((text.start = skip_blanks(text)) < text.end) {
        const size_t noise = length_of_noise(
            text, symbols->len == 0 ||
                      g_array_index(symbols, Symbol, symbols->len - 1).kind == SYMBOL_BREAK);
        if (noise > 0) {
            text.start += noise;
            continue;
        }
        const Symbol symbol = next_symbol(text);
        const bool closes = *symbol.mark == ')' || *symbol.mark == ']';
        text.start = symbol.text.end;
        open += (*symbol.mark == '(' || *symbol.mark == '[') - closes;
        if (symbols->len > 0 && *symbol.mark &&
            strchr(assignments ? "+-*/^" : "*/^", *symbol.mark)) {
            const Symbol *last = &g_array_index(symbols, Symbol, symbols->len - 1);
            g_array_set_size(symbols, symbols->len - is_line_end(*last->text.start));
        }
        /* A line goes on inside brackets, and round an operator. */
        if (!is_line_end(*symbol.text.start) || (open <= 0 && complete)) {
            g_array_append_val(symbols, symbol);
            complete = closes || symbol.kind == SYMBOL_NUMBER || symbol.kind == SYMBOL_NAME;
        }
    }
    const Symbol end = {SYMBOL_END, {text.end, text.end}, ""};
    return g_array_append_val(symbols, end);
}

char *scanner_place(Span text, const char *at)
{
    size_t line = 1;
    const char *line_start = text.start;
    for (const char *next = text.start; next < at; next++) {
        if (is_line_end(*next)) {
            line += *next == '\r' || next == text.start || next[-1] != '\r';
            line_start = next + 1;
        }
    }
    const long column = g_utf8_pointer_to_offset(line_start, at) + 1;
    return line > 1 || memchr(text.start, '\n', span_length(text))
               ? g_strdup_printf("line %zu, column %ld", line, column)
               : g_strdup_printf("column %ld", column);
}
