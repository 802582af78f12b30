#include "study/program/printed/label.h"

#include <string.h>

enum {
    LONGEST_LABEL = 120, /* in bytes, that are read... */
    LONGEST_NAME = 48,   /* ...and in characters, that are shown */
    LONGEST_ROW = 1000,
    MOST_ROWS_ABOVE = 40, /* between a number and its table's heading */
};

#define TIME_WORDS "time times timing timings duration t"
#define TIMER_WORDS                                                                                \
    "elapsed walltime wallclock runtime took timer timers latency speedup throughput fom flops "   \
    "mflops gflops tflops mflop gflop tflop mops gops mlups glups mlup gups fps mfu"
/* Results have these too: wall shear, steps taken, a viscosity eta, a kernel's bandwidth. */
#define LOOSE_TIMER_WORDS "wall takes taken eta bandwidth performance perf grind tops"
#define PHASE_WORDS                                                                                \
    "kernel kernels cpu gpu host device execution exec run running compute computation init "      \
    "initialization initialisation setup alloc allocation malloc copy memcpy transfer offload "    \
    "offloading read reading write writing load loading io compile compilation build solve "       \
    "solver user sys system real spent"
#define PLAIN_WORDS                                                                                \
    "min max avg average mean median total overall std stddev dev best per for of in over and "    \
    "the x other"
#define MODEL_WORDS                                                                                \
    "simulation simulated sim physical model final stop end start current initial dt timestep "    \
    "step steps until at reached"
#define RESULT_WORDS                                                                               \
    "error errors err residual res norm sum checksum diff difference loss energy result value "    \
    "mass estimate integral accuracy price rms pressure temperature"
#define COUNT_WORDS                                                                                \
    "iteration iterations iter iters step steps cycle cycles count number num n index hits "       \
    "epoch epochs runs points"
#define BYTE_UNITS "bytes byte kb mb gb tb kib mib gib tib kbyte mbyte gbyte kbytes mbytes gbytes"
#define MEMORY_WORDS "memory mem free used allocated rss heap"
#define WORK_UNITS BYTE_UNITS " b it iter iters iterations steps samples tokens tok images ops"
#define PHYSICAL_UNITS "m km cm mm um nm ft kg g mol l j rad deg rev k c"

/* Takes the next run of letters off a text. kernelTime and kernel_time have two. */
static bool next_word(Span *text, Span *word)
{
    const char *at = text->start;
    while (at < text->end && !g_ascii_isalpha(*at)) {
        at++;
    }
    word->start = at;
    while (at < text->end && g_ascii_isalpha(*at) &&
           (at - word->start < 3 || !g_ascii_isupper(*at) || g_ascii_isupper(at[-1]))) {
        at++;
    }
    text->start = word->end = at;
    return at > word->start;
}

static bool has_any(Span text, const char *list)
{
    for (Span word; next_word(&text, &word);) {
        if (word_is_among(word, list)) {
            return true;
        }
    }
    return false;
}

/* Apart from remarks in parentheses. */
static bool has_only(Span text, const char *list)
{
    const char *start = text.start;
    for (Span word; next_word(&text, &word);) {
        const char *open = memrchr(start, '(', (size_t)(word.start - start));
        const bool is_remark = open && !memchr(open, ')', (size_t)(word.start - open));
        if (!is_remark && !word_is_among(word, list)) {
            return false;
        }
    }
    return true;
}

static bool has_letter(Span text)
{
    Span word;
    return next_word(&text, &word);
}

/* GB/s, ns/day and "steps per second", but not m/s. */
static bool has_rate(Span text)
{
    Span previous = {text.start, text.start};
    for (Span word; next_word(&text, &word); previous = word) {
        const bool is_divided =
            span_length(previous) > 0 && previous.end[strspn(previous.end, " ")] == '/';
        const bool is_clock =
            word_is_among(word, "s sec second") ||
            (word_is_among(word, "day cpu") && word_is_among(previous, "s ns tau"));
        if (is_clock &&
            (is_divided ? !word_is_among(previous, PHYSICAL_UNITS) : span_is(previous, "per"))) {
            return true;
        }
    }
    return false;
}

/* MB and Mbytes; but mb may be millibars, and Tb a temperature, unless the line is about memory. */
static bool has_bytes(Span text, Span line)
{
    for (Span word; next_word(&text, &word);) {
        if (word_is_among(word, BYTE_UNITS) &&
            (span_length(word) > 2 || word.end[-1] == 'B' || has_any(line, MEMORY_WORDS " size"))) {
            return true;
        }
    }
    return false;
}

static double seconds_in(Span unit)
{
    if (!word_is_among(unit, TIME_UNITS)) {
        return 0;
    }
    return span_starts(unit, "s")                                 ? 1
           : span_starts(unit, "u") || span_starts(unit, "micro") ? 1e-6
           : span_starts(unit, "n")                               ? 1e-9
           : span_starts(unit, "min")                             ? 60
           : span_starts(unit, "h")                               ? 3600
                                                                  : 1e-3;
}

/* A label gives its unit last, or in brackets: "time (ms)", "time_ms", "Time in seconds". */
static double seconds_in_label(Span label)
{
    const char *start = label.start;
    for (Span word; next_word(&label, &word);) {
        const int before = word.start > start ? word.start[-1] : ' ';
        const bool is_set_off = strchr("([_", before) || span_length(word) > 1;
        if (is_set_off && before != '/' && seconds_in(word) > 0 && !span_is(word, "second")) {
            return seconds_in(word);
        }
    }
    return 0;
}

/* What follows a number, up to a space, unless that is the next one's label. */
static Span unit_after(const char *at)
{
    at += strspn(at, " \t");
    at += *at == '(' || *at == '[';
    at += strncmp(at, "\xc2\xb5", 2) == 0 || strncmp(at, "\xce\xbc", 2) == 0 ? 2 : 0;
    Span unit = {at, at};
    while (g_ascii_isalpha(*unit.end) || *unit.end == '/' || *unit.end == '%' ||
           (*unit.end == '-' && unit.end > at && g_ascii_isalpha(unit.end[1]))) {
        unit.end++;
    }
    const char *next = unit.end + strspn(unit.end, " ");
    return (*next == '=' && next[1] != '=') || g_ascii_isdigit(*unit.end) || *unit.end == '_'
               ? (Span){at, at}
               : unit;
}

static double seconds_in_unit(Span unit)
{
    const char *slash = memchr(unit.start, '/', span_length(unit));
    const double seconds = seconds_in((Span){unit.start, slash ? slash : unit.end});
    return seconds > 0 && (unit.start[-1] & 0x80) ? 1e-6 : seconds;
}

static bool is_unit(Span unit)
{
    return seconds_in_unit(unit) > 0 || has_rate(unit) ||
           has_any(unit, BYTE_UNITS " " TIMER_WORDS " " LOOSE_TIMER_WORDS);
}

/* The text since the number before, without that one's unit or a progress bar. */
static Span own_label(const Transcript *transcript, const TextLine *line, guint numeral)
{
    Span label = {transcript_span(transcript, line).start,
                  transcript_numeral_text(transcript, numeral).start};
    if (numeral > line->first) {
        label.start = transcript_numeral_text(transcript, numeral - 1).end;
        const Span unit = unit_after(label.start);
        const bool is_own = unit.end[strspn(unit.end, " ")] == ':' && seconds_in_unit(unit) == 0;
        label.start = unit.end <= label.end && is_unit(unit) && !is_own ? unit.end : label.start;
    }
    label.start = label.end - MIN(span_length(label), LONGEST_LABEL);
    const char *bar_end = memmem(label.start, span_length(label), "%|", 2)
                              ? memrchr(label.start, ']', span_length(label))
                              : NULL;
    label.start = bar_end ? bar_end + 1 : label.start;
    return label;
}

static bool has_number(Span line)
{
    LineScanner scanner = {line, line.start, 0};
    for (Piece piece; scanner_next(&scanner, &piece);) {
        if (piece.kind == PIECE_NUMBER && piece.numeral.form != NUMERAL_STARS) {
            return true;
        }
    }
    return false;
}

/* The nearest line above that has words and no numbers, whether or not it matches --match. */
static Span heading_above(const Transcript *transcript, const TextLine *line)
{
    const char *text = transcript->text->str;
    const char *start = text + line->start;
    for (int i = 0; i < MOST_ROWS_ABOVE && start > text; i++) {
        const size_t reach = MIN((size_t)(start - 1 - text), LONGEST_ROW);
        const char *newline = memrchr(start - 1 - reach, '\n', reach);
        const Span above = {newline ? newline + 1 : start - 1 - reach, start - 1};
        if (!newline && above.start > text) {
            break;
        }
        if (has_letter(above) && !has_number(above)) {
            return above;
        }
        start = above.start;
    }
    return (Span){text, text};
}

/* Fields end at a comma, a bar, a tab or `gap` spaces. A unit in parentheses stays with its title.
 */
static GArray *split_fields(Span line, size_t gap)
{
    GArray *fields = g_array_new(FALSE, FALSE, sizeof(Span));
    for (const char *at = line.start + strspn(line.start, "# \t,;|"); at < line.end;) {
        Span field = {at, at};
        while (field.end < line.end && !strchr(",;|\t", *field.end) &&
               (strspn(field.end, " ") < gap || (field.end[1] && strchr("([", field.end[1])))) {
            field.end++;
        }
        g_array_append_val(fields, field);
        at = field.end + strspn(field.end, " \t,;|");
    }
    return fields;
}

/* Columns are counted from the right, since rows often start with a name that has no title. */
static Span column_title(const Transcript *transcript, const TextLine *line, guint numeral,
                         Span heading)
{
    const Span row = transcript_span(transcript, line);
    const Span none = {row.start, row.start};
    if (span_length(row) > LONGEST_ROW || span_length(heading) == 0) {
        return none;
    }
    g_autoptr(GArray) cells = split_fields(row, 1);
    const char *start = transcript_numeral_text(transcript, numeral).start;
    guint from_right = 0;
    FOR_EACH (const Span, cell, cells) {
        from_right += cell->end > start;
    }
    for (size_t gap = 2; gap > 0 && from_right > 0; gap--) {
        g_autoptr(GArray) titles = split_fields(heading, gap);
        if (titles->len >= MAX(from_right, line->count) && titles->len <= cells->len) {
            return g_array_index(titles, Span, titles->len - from_right);
        }
    }
    return none;
}

/* A table's row has only separators between its numbers, though it may start with words. */
static bool is_table_row(const Transcript *transcript, const TextLine *line)
{
    const Span row = transcript_span(transcript, line);
    const char *first = transcript_numeral_text(transcript, line->first).start;
    const Span name = {row.start, first};
    if (span_length(row) > LONGEST_ROW || memchr(row.start, '[', span_length(row)) ||
        memchr(name.start, '=', span_length(name)) || (line->count == 1 && has_letter(name))) {
        return false;
    }
    for (guint i = line->first + 1; i < line->first + line->count; i++) {
        const char *end = transcript_numeral_text(transcript, i - 1).end;
        if (end + strspn(end, " \t,;|%") < transcript_numeral_text(transcript, i).start) {
            return false;
        }
    }
    return true;
}

typedef struct {
    Span label;
    Span unit;
    Span title; /* of its column, if it is in a table */
    Span line;  /* or its start */
    Span heading;
} Context;

static Context context_of(const Transcript *transcript, guint numeral)
{
    const TextLine *line = transcript_line_of(transcript, numeral);
    Context context = {own_label(transcript, line, numeral),
                       unit_after(transcript_numeral_text(transcript, numeral).end),
                       .line = transcript_span(transcript, line),
                       .heading = heading_above(transcript, line)};
    context.line.end = context.line.start + MIN(span_length(context.line), LONGEST_ROW);
    context.title = is_table_row(transcript, line)
                        ? column_title(transcript, line, numeral, context.heading)
                        : (Span){context.line.start, context.line.start};
    return context;
}

static bool speaks_of_timers(Span text)
{
    return has_any(text,
                   "time timing timings ms msec sec seconds " TIMER_WORDS " " LOOSE_TIMER_WORDS) ||
           has_rate(text);
}

/* "Total time (s)" is a timer, but "mean escape time (s)" need not be. */
static LabelHint hint_of_time(Span label, bool has_unit)
{
    const bool has_word = has_any(label, "time timing duration");
    if ((has_unit || has_word) && has_any(label, LOOSE_TIMER_WORDS)) {
        return has_any(label, "simulated physical model") ? HINT_MODEL_TIME : HINT_TIMER;
    }
    if (has_any(label, MODEL_WORDS) && !has_any(label, "per average avg cpu gpu kernel")) {
        return HINT_MODEL_TIME;
    }
    const bool is_plain =
        has_unit && has_word && has_any(label, PLAIN_WORDS) &&
        has_only(label, PLAIN_WORDS " " TIME_WORDS " " TIME_UNITS " " COUNT_WORDS);
    return has_any(label, PHASE_WORDS) || is_plain ? HINT_TIMER
           : has_unit || has_word                  ? HINT_TIME
                                                   : HINT_MODEL_TIME;
}

/* Bytes and iterations a second are surely a speed. Neutrons a second may be a result. */
static LabelHint hint_of_rate(Span label, Span unit)
{
    if (has_any(unit, WORK_UNITS " " TIMER_WORDS)) {
        return HINT_TIMER;
    }
    return has_any(label, WORK_UNITS " " TIMER_WORDS " " LOOSE_TIMER_WORDS) &&
                   !has_any(label, RESULT_WORDS)
               ? HINT_TIMER
               : HINT_RATE;
}

/* Of a label that has no word of time, and no unit. */
static LabelHint hint_of_bare(const Context *context, Span label)
{
    const char *neutral = PLAIN_WORDS " " PHASE_WORDS " " COUNT_WORDS;
    const bool is_count = has_any(label, COUNT_WORDS) || has_any(context->unit, COUNT_WORDS);
    if (has_any(label, "pid process port seed job tid")) {
        return HINT_IDENTIFIER;
    }
    if (has_any(label, "cpuleft") || has_any(context->unit, "tops") ||
        (has_any(label, LOOSE_TIMER_WORDS) && !has_any(label, COUNT_WORDS) &&
         (!has_any(label, "wall eta") || has_only(label, "wall eta clock " PLAIN_WORDS)))) {
        return HINT_TIME;
    }
    const bool is_cpu_share = span_is(context->unit, "%") && has_any(context->line, "cpu") &&
                              has_any(context->line, "use usage load utilization");
    if (is_cpu_share || (has_only(label, neutral) && has_only(context->unit, neutral) &&
                         (speaks_of_timers(context->line) || speaks_of_timers(context->heading)))) {
        return HINT_BY_TIMER;
    }
    return is_count ? HINT_COUNT : HINT_NONE;
}

/* "3 steps took 0.5 s" has a timer, but "time for 3 steps" counts steps. */
static LabelHint hint_of(const Context *context, Span label, bool has_unit)
{
    if (has_rate(context->unit) || has_rate(label) || has_any(context->unit, TIMER_WORDS)) {
        return hint_of_rate(label, context->unit);
    }
    if ((has_bytes(context->unit, context->line) || has_bytes(label, context->line) ||
         has_any(label, "sizeof")) &&
        !has_any(label, "energy entropy pressure temperature")) {
        return has_any(context->line, MEMORY_WORDS) ? HINT_MEMORY : HINT_SIZE;
    }
    const bool is_timed = has_unit || has_any(label, TIME_WORDS " dt timestep");
    if (has_any(label, RESULT_WORDS) && !has_unit && !has_any(label, "time elapsed took")) {
        return HINT_RESULT;
    }
    if (!has_unit && has_any(context->unit, COUNT_WORDS) &&
        has_any(label, "for of in over after")) {
        return HINT_COUNT;
    }
    if (has_any(label, TIMER_WORDS)) {
        return has_any(label, "simulated physical model") ? HINT_MODEL_TIME : HINT_TIMER;
    }
    return is_timed ? hint_of_time(label, has_unit) : hint_of_bare(context, label);
}

Wording label_wording(const Transcript *transcript, guint numeral)
{
    const Context context = context_of(transcript, numeral);
    const bool is_titled = has_letter(context.title) && !speaks_of_timers(context.label);
    const Span label = is_titled ? context.title : context.label;
    const double after = seconds_in_unit(context.unit);
    const double seconds = after > 0 ? after : seconds_in_label(label);
    return (Wording){hint_of(&context, label, seconds > 0), seconds};
}

static char *tidy_name(Span text)
{
    static const char edges[] = " \t\n=:,;|#*-.\"'{}([<>";
    while (text.start < text.end && (strchr(edges, *text.start) || strchr(")]%", *text.start))) {
        text.start++;
    }
    while (text.end > text.start && strchr(edges, text.end[-1])) {
        text.end--;
    }
    text.end -=
        text.end > text.start && text.end[-1] == ')' && !memchr(text.start, '(', span_length(text));
    return transcript_quote(text, LONGEST_NAME);
}

char *label_text(const Transcript *transcript, guint numeral)
{
    const Context context = context_of(transcript, numeral);
    const TextLine *line = transcript_line_of(transcript, numeral);
    const Span start = own_label(transcript, line, line->first);
    if (has_letter(context.title)) {
        g_autofree char *row = tidy_name(start);
        g_autofree char *column = tidy_name(context.title);
        return g_strstrip(g_strjoin(" ", row, column, NULL));
    }
    if (!has_only(context.label, "")) {
        return tidy_name(context.label);
    }
    if (has_letter(start) || has_letter(context.unit)) {
        return tidy_name(has_letter(start) ? start : context.unit);
    }
    const bool is_titled =
        context.heading.end + 1 == context.line.start && has_letter(context.heading);
    return is_titled ? tidy_name(context.heading) : transcript_place(transcript, numeral);
}

bool label_names_thread(Span line)
{
    line.end = line.start + MIN(span_length(line), LONGEST_LABEL);
    return has_any(line, "thread tid rank block warp lane worker task process proc pid stream gpu "
                         "device");
}
