#include "study/program/marks.h"

#include <string.h>

#include "study/program/contents.h"
#include "study/program/printed/compare.h"

enum {
    WIDEST = 200, /* columns of a line */
    TAB_STOP = 8,
    TABLE_ENDS = 3, /* rows at each end of a run of like lines that rank with other lines */
};

/* A line as the terminal had it. One of a transcript's may be several. */
typedef struct {
    guint channel;
    Span text;
    size_t number;
    size_t position; /* among all the rows */
    guint first;     /* of its numerals */
    guint count;
    int rank; /* the highest are shown */
} Row;

typedef enum {
    RANK_PLAIN,
    RANK_TIMER,
    RANK_DEPENDS,
    RANK_NOISE,
    RANK_COUNT,
} Rank;

static Rank rank_of(const PrintedFacts *facts, const guint8 *digits, const Row *row)
{
    Rank rank = RANK_PLAIN;
    for (guint i = row->first; i < row->first + row->count; i++) {
        const NumberFacts *number = &facts->numbers[i];
        const Rank own = digits[i] != ALL_DIGITS                  ? RANK_NOISE
                         : number->role == ROLE_SET_ASIDE         ? RANK_TIMER
                         : number->dependence == DEPENDENCE_SHOWN ? RANK_DEPENDS
                                                                  : RANK_PLAIN;
        rank = MAX(rank, own);
    }
    return rank;
}

/* The middle of a table or an array ranks below everything else. */
static void add_rows(GArray *rows, guint channel, const PrintedFacts *facts, const guint8 *digits,
                     guint index)
{
    const Transcript *transcript = facts->transcript;
    const TextLine *line = transcript_line(transcript, index);
    const Span text = transcript_span(transcript, line);
    const guint column = line->count > 0 ? facts_column(facts, line->first)->first : 0;
    const bool is_mid_table = line->count > 0 && index >= TABLE_ENDS &&
                              index + TABLE_ENDS < transcript->lines->len &&
                              transcript_line(transcript, index - TABLE_ENDS)->first >= column &&
                              transcript_line(transcript, index + TABLE_ENDS)->shape == line->shape;
    const guint first_row = rows->len;
    Row row = {channel, {text.start, text.start}, line->number, .first = line->first};
    for (; row.text.start < text.end; row.text.start = row.text.end + 1, row.number++) {
        row.text.end = strchrnul(row.text.start, '\n');
        row.first += row.count;
        for (row.count = 0;
             row.first + row.count < line->first + line->count &&
             transcript_numeral_text(transcript, row.first + row.count).start < row.text.end;) {
            row.count++;
        }
        row.position = rows->len;
        row.rank = (int)rank_of(facts, digits, &row) - (is_mid_table ? RANK_COUNT : 0);
        g_array_append_val(rows, row);
    }
    for (guint i = first_row + TABLE_ENDS; i + TABLE_ENDS < rows->len && !is_mid_table; i++) {
        g_array_index(rows, Row, i).rank -= RANK_COUNT;
    }
}

/* A table's heading goes with it. Of equals, later lines are nearer to the answer. */
static GArray *all_rows(const Baseline *baseline, const Judgement *judgement)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));
    FOR_EACH (const guint8, digits, judgement->significance->digits) {
        const PrintedFacts *facts = baseline->channels[digits_index].printed;
        for (guint i = 0; facts && i < facts->transcript->lines->len; i++) {
            add_rows(rows, digits_index, facts, digits, i);
        }
    }
    for (guint i = 0; i + 1 < rows->len; i++) {
        Row *row = &g_array_index(rows, Row, i);
        if (row->count == 0 && row[1].count > 0 && row[1].rank >= RANK_DEPENDS) {
            row->rank = RANK_DEPENDS;
        }
    }
    return rows;
}

static int by_rank(const void *first, const void *second)
{
    const Row *a = first;
    const Row *b = second;
    return a->rank != b->rank ? b->rank - a->rank : a->position < b->position ? 1 : -1;
}

static int by_position(const void *first, const void *second)
{
    return ((const Row *)first)->position < ((const Row *)second)->position ? -1 : 1;
}

/* From the first digit that is not significant to the last before any exponent. */
static Span noise_in(Span text, const Numeral *numeral, guint8 digits)
{
    const bool is_hex = numeral->form == NUMERAL_HEX;
    const char *at = text.start + strcspn(text.start, is_hex ? "xX" : "123456789") + is_hex;
    if (digits == 0 || at >= text.end) {
        return text;
    }
    const char *end = at + strspn(at, is_hex ? "0123456789abcdefABCDEF." : "0123456789.,");
    end = MIN(end, text.end);
    for (guint passed = 0; at < end && (passed < digits || !g_ascii_isxdigit(*at)); at++) {
        passed += g_ascii_isxdigit(*at) != 0;
    }
    return (Span){at, end};
}

typedef struct {
    GString *text;
    size_t columns;
} Clean;

static size_t width_of(gunichar c)
{
    return g_unichar_iszerowidth(c) ? 0 : g_unichar_iswide(c) ? 2 : 1;
}

/* What is not printable, or not UTF-8, becomes a question mark. */
static void append_clean(Clean *clean, Span text)
{
    for (const char *at = text.start; at < text.end && clean->columns < WIDEST;) {
        const gunichar c = g_utf8_get_char_validated(at, text.end - at);
        const bool is_valid = g_unichar_validate(c);
        at = is_valid ? g_utf8_next_char(at) : at + 1;
        if (c == '\t') {
            const size_t spaces = TAB_STOP - clean->columns % TAB_STOP;
            g_string_append_printf(clean->text, "%*s", (int)spaces, "");
            clean->columns += spaces;
        } else {
            const gunichar shown = is_valid && g_unichar_isprint(c) ? c : '?';
            g_string_append_unichar(clean->text, shown);
            clean->columns += width_of(shown);
        }
    }
}

static MarkedLine mark_row(const PrintedFacts *facts, const guint8 *digits, const Row *row)
{
    MarkedLine line = {facts->transcript->name, row->number,
                       .marks = g_array_new(FALSE, FALSE, sizeof(Mark))};
    Clean clean = {g_string_new(NULL), 0};
    const char *done = row->text.start;
    for (guint i = row->first; i < row->first + row->count && clean.columns < WIDEST; i++) {
        const bool is_aside = facts->numbers[i].role == ROLE_SET_ASIDE;
        if (!is_aside && digits[i] == ALL_DIGITS) {
            continue;
        }
        const Span whole = transcript_numeral_text(facts->transcript, i);
        const Span span =
            is_aside ? whole : noise_in(whole, transcript_numeral(facts->transcript, i), digits[i]);
        append_clean(&clean, (Span){done, span.start});
        Mark mark = {is_aside ? MARK_SET_ASIDE : MARK_NOISE, clean.text->len, 0};
        append_clean(&clean, span);
        mark.length = clean.text->len - mark.start;
        g_array_append_vals(line.marks, &mark, mark.length > 0);
        done = span.end;
    }
    append_clean(&clean, (Span){done, row->text.end});
    line.text =
        g_string_free(g_string_append(clean.text, clean.columns >= WIDEST ? "..." : ""), FALSE);
    return line;
}

static void clear_line(void *data)
{
    MarkedLine *line = data;
    g_free(line->text);
    g_array_unref(line->marks);
}

/* A line with noise takes `noise_rows` of the room. The middle of a table is shown whole or not at
 * all. */
static GArray *choose_lines(const Baseline *baseline, const Judgement *judgement, size_t room,
                            size_t noise_rows)
{
    g_autoptr(GArray) rows = all_rows(baseline, judgement);
    g_array_sort(rows, by_rank);
    guint kept = 0;
    guint worthy = 0;
    FOR_EACH (const Row, row, rows) {
        const size_t height = (row->rank + RANK_COUNT) % RANK_COUNT == RANK_NOISE ? noise_rows : 1;
        if (height > room) {
            break;
        }
        room -= height;
        kept++;
        worthy += row->rank >= 0;
    }
    g_array_sort(g_array_set_size(rows, kept == rows->len ? kept : worthy), by_position);
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(MarkedLine));
    g_array_set_clear_func(lines, clear_line);
    FOR_EACH (const Row, row, rows) {
        MarkedLine line = mark_row(baseline->channels[row->channel].printed,
                                   judgement->significance->digits->pdata[row->channel], row);
        line.skipped = row->position - (row_index > 0 ? row[-1].position + 1 : 0);
        g_array_append_val(lines, line);
    }
    return lines;
}

GArray *marks_find(const Baseline *baseline, const Judgement *judgement, size_t most_lines)
{
    return choose_lines(baseline, judgement, most_lines, 1);
}

static void render_in_colour(GString *text, const MarkedLine *line)
{
    size_t done = 0;
    FOR_EACH (const Mark, mark, line->marks) {
        g_string_append_printf(text, "%.*s\033[%sm%.*s\033[0m", (int)(mark->start - done),
                               line->text + done, mark->kind == MARK_NOISE ? "31" : "2",
                               (int)mark->length, line->text + mark->start);
        done = mark->start + mark->length;
    }
    g_string_append_printf(text, "%s\n", line->text + done);
}

static void render_with_carets(GString *text, const MarkedLine *line)
{
    g_string_append_printf(text, "%s\n", line->text);
    const char *at = line->text;
    FOR_EACH (const Mark, mark, line->marks) {
        for (; mark->kind == MARK_NOISE && at < line->text + mark->start + mark->length;
             at = g_utf8_next_char(at)) {
            g_string_append_len(text, at < line->text + mark->start ? "  " : "^^",
                                (gssize)width_of(g_utf8_get_char(at)));
        }
    }
    g_string_append(text, at > line->text ? "\n" : "");
}

char *marks_render(const Baseline *baseline, const Judgement *judgement, size_t rows, bool colour)
{
    g_autoptr(GArray) lines = choose_lines(baseline, judgement, rows - rows / 8, colour ? 1 : 2);
    GString *text = g_string_new(NULL);
    const char *source = answer_channel(baseline->first, 0)->transcript->name;
    FOR_EACH (const MarkedLine, line, lines) {
        if (line->skipped > 0) {
            g_string_append_printf(text, "[%s more line%s]\n",
                                   text_count((double)line->skipped).text,
                                   line->skipped > 1 ? "s" : "");
        }
        if (line->source != source) {
            g_string_append_printf(text, "[%s]\n", source = line->source);
        }
        (colour ? render_in_colour : render_with_carets)(text, line);
    }
    return g_string_free(text, FALSE);
}
