#include "study/program/printed/transcript.h"

#include <string.h>

#include "core/text.h"

/* Past ESC [ ... m, ESC ] ... BEL, or ESC and one or two characters. */
static const char *skip_escape(const char *at, const char *end)
{
    const int kind = ++at < end ? *at++ : '\0';
    if (kind == '[') {
        while (at < end && *at >= ' ' && *at < '@') {
            at++;
        }
    } else if (kind == ']') {
        while (at < end && *at != '\a' && *at != '\n' && (*at != '\\' || at[-1] != '\033')) {
            at++;
        }
    } else if (kind != '(') {
        return at - (kind == '\n');
    }
    return at + (at < end && *at != '\n');
}

/* After a carriage return, the next character that is printed starts the line anew. */
static GString *as_shown(Span printed)
{
    GString *text = g_string_sized_new(span_length(printed));
    size_t line_start = 0;
    bool returned = false;
    for (const char *at = printed.start; at < printed.end;) {
        const char c = *at;
        at = c == '\033' ? skip_escape(at, printed.end) : at + 1;
        if (c == '\n') {
            line_start = g_string_append_c(text, c)->len;
            returned = false;
        } else if (c == '\b') {
            g_string_truncate(text, text->len - (text->len > line_start));
        } else if (c == '\r' || c == '\033') {
            returned |= c == '\r';
        } else {
            if (returned) {
                g_string_truncate(text, line_start);
            }
            g_string_append_c(text, g_ascii_iscntrl(c) && c != '\t' ? ' ' : c);
            returned = false;
        }
    }
    return text;
}

static int depth_after(Span text, int depth)
{
    for (const char *at = text.start; at < text.end; at++) {
        depth += (*at == '[' || *at == '(') - (depth > 0 && (*at == ']' || *at == ')'));
    }
    return depth;
}

/* Whether a line can be the rest of an array's repr: it has numbers, and no words but a repr's. */
static bool continues_array(Span line)
{
    LineScanner scanner = {line, line.start, 1};
    bool has_number = false;
    for (Piece piece; scanner_next(&scanner, &piece) && scanner.depth > 0;) {
        if (piece.kind == PIECE_WORD && !word_is_among(piece.text, "j")) {
            return word_is_among(piece.text, "dtype device shape grad_fn requires_grad weak_type");
        }
        has_number |= piece.kind == PIECE_NUMBER;
    }
    return has_number || scanner.at - line.start <= (long)strspn(line.start, " \t.,[])");
}

static Span physical_line(const char *start)
{
    return (Span){start, strchrnul(start, '\n')};
}

/* Adds the lines that it joins on to `number`. */
static Span logical_line(const char *start, guint32 *number)
{
    Span line = physical_line(start);
    const bool has_bracket = memchr(start, '[', span_length(line)) != NULL;
    for (int depth = has_bracket ? depth_after(line, 0) : 0;
         depth > 0 && *line.end && line.end[1];) {
        const Span next = physical_line(line.end + 1);
        if (!continues_array(next)) {
            break;
        }
        depth = depth_after(next, depth);
        line.end = next.end;
        ++*number;
    }
    return line;
}

static guint64 hash_in(guint64 hash, Span text)
{
    for (const char *at = text.start; at < text.end; at++) {
        hash = (hash ^ (guchar)*at) * 0x100000001b3;
    }
    return hash;
}

/* The blocks of a progress bar, and the length of a table's rules, which follows its numbers'. */
static bool is_decoration(const Piece *piece, Span previous)
{
    const Span text = piece->text;
    const bool repeats = span_length(previous) == span_length(text) &&
                         memcmp(previous.start, text.start, span_length(text)) == 0;
    return strncmp(text.start, "\xe2\x96", 2) == 0 ||
           (repeats && (*text.start == '-' || *text.start == '=' || *text.start == '\xe2'));
}

/* A duration may be printed in whatever unit suits its size. */
static bool is_unit(const Piece *piece, bool follows_number)
{
    return follows_number &&
           (piece->kind == PIECE_WORD ? word_is_among(piece->text, TIME_UNITS " it")
                                      : *piece->text.start == '/' || *piece->text.start == '\xc2');
}

typedef struct {
    guint64 shape;
    Span previous;
    bool follows_number;
    bool in_list;
    int brackets;
} LineState;

static void add_numeral(Transcript *transcript, const Piece *piece, LineState *state)
{
    static const char mark[] = "\1";
    Numeral numeral = piece->numeral;
    numeral.start = (guint32)(piece->text.start - transcript->text->str);
    numeral.continues_list = state->in_list;
    g_array_append_val(transcript->numerals, numeral);
    state->shape = hash_in(state->shape, (Span){mark, mark + 1});
    state->follows_number = true;
    state->in_list = state->brackets > 0;
}

static void add_text(const Piece *piece, LineState *state)
{
    const char first = *piece->text.start;
    const bool is_one_letter = span_length(piece->text) == 1;
    state->brackets += (first == '[') - (first == ']' && state->brackets > 0);
    state->in_list &= state->brackets > 0 && is_one_letter && strchr(",.[]j", first);
    state->follows_number = is_unit(piece, state->follows_number);
    if (!state->follows_number && piece->kind != PIECE_INCIDENTAL &&
        !is_decoration(piece, state->previous)) {
        state->shape = hash_in(state->shape, piece->text);
    }
}

static void add_line(Transcript *transcript, Span text, guint32 number)
{
    const guint first = transcript->numerals->len;
    LineScanner scanner = {text, text.start, 0};
    LineState state = {.shape = 0xcbf29ce484222325, .previous = {text.start, text.start}};
    for (Piece piece; scanner_next(&scanner, &piece);) {
        if (piece.kind == PIECE_NUMBER) {
            add_numeral(transcript, &piece, &state);
        } else if (piece.kind != PIECE_SPACE) {
            add_text(&piece, &state);
        }
        state.previous = piece.kind == PIECE_SPACE ? state.previous : piece.text;
    }
    if (span_length(state.previous) > 0) {
        const TextLine line = {state.shape,
                               (guint32)(text.start - transcript->text->str),
                               (guint32)span_length(text),
                               number,
                               first,
                               transcript->numerals->len - first};
        g_array_append_val(transcript->lines, line);
    }
}

Transcript *transcript_new(const char *name, Span printed, const GRegex *match)
{
    Transcript *transcript = g_new(Transcript, 1);
    *transcript = (Transcript){text_one_line(name), as_shown(printed),
                               g_array_new(FALSE, FALSE, sizeof(TextLine)),
                               g_array_new(FALSE, FALSE, sizeof(Numeral))};
    guint32 number = 0;
    for (const char *at = transcript->text->str; *at;) {
        const guint32 first_number = ++number;
        const Span line = logical_line(at, &number);
        if (!match || g_regex_match_full(match, at, (gssize)span_length(line), 0, 0, NULL, NULL)) {
            add_line(transcript, line, first_number);
        }
        at = line.end + (*line.end == '\n');
    }
    return transcript;
}

const TextLine *transcript_line_of(const Transcript *transcript, guint numeral)
{
    guint low = 0;
    for (guint high = transcript->lines->len; high - low > 1;) {
        const guint middle = low + (high - low) / 2;
        *(transcript_line(transcript, middle)->first <= numeral ? &low : &high) = middle;
    }
    return transcript_line(transcript, low);
}

char *transcript_place(const Transcript *transcript, guint numeral)
{
    const TextLine *line = transcript_line_of(transcript, numeral);
    const char *end = transcript_numeral_text(transcript, numeral).start;
    guint number = line->number;
    guint column = 1;
    for (const char *at = transcript_span(transcript, line).start; at < end; at++) {
        number += *at == '\n';
        column = *at == '\n' ? 1 : column + ((*at & 0xc0) != 0x80);
    }
    return line->count > 1
               ? g_strdup_printf("line %u, column %u of %s", number, column, transcript->name)
               : g_strdup_printf("line %u of %s", number, transcript->name);
}

char *transcript_quote(Span text, size_t most)
{
    g_autofree char *start = g_strndup(text.start, MIN(span_length(text), 16 * most));
    g_autofree char *clean = text_one_line(start);
    GString *quote = g_string_new(NULL);
    size_t count = 0;
    const char *at = g_strstrip(clean);
    for (; *at && count < most; at = g_utf8_next_char(at)) {
        if ((*at != ' ' || at[1] != ' ') && g_unichar_isprint(g_utf8_get_char(at))) {
            g_string_append_unichar(quote, g_utf8_get_char(at));
            count++;
        }
    }
    return g_string_free(g_string_append(quote, *at ? "..." : ""), FALSE);
}

void transcript_free(Transcript *transcript)
{
    if (transcript) {
        g_free(transcript->name);
        g_string_free(transcript->text, TRUE);
        g_array_unref(transcript->lines);
        g_array_unref(transcript->numerals);
        g_free(transcript);
    }
}
