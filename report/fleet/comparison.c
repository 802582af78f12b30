#include "report/fleet/comparison.h"

#include <math.h>

#include "core/statistics.h"
#include "core/text.h"

/* On the same operands errors repeat exactly. On others, the largest of a sample moves. */
#define SAME_OPERANDS_BITS 0.1
#define OTHER_OPERANDS_BITS 1.5
#define OTHER_ORDER_BITS 8.0

/* One healthy node launches a third faster than another. */
#define LAUNCH_BOUND_BAND 0.5

const char *const comparison_lapse_names[LAPSE_COUNT] = {"slower", "less accurate", "missing"};

static const struct {
    MarkFigure figure;
    const char *field;
    bool is_time;
} speeds[] = {
    {MARK_GOPS, "gops", false},
    {MARK_LATENCY, "latency_ns", true},
    {MARK_SECONDS, "seconds", true},
};

static double figure_of(const Mark *mark, MarkFigure figure)
{
    return (double)mark->figures[figure];
}

static void add_lapse(Comparison *comparison, Lapse lapse)
{
    g_array_append_val(comparison->lapses, lapse);
    comparison->counts[lapse.kind]++;
}

static double spread_of(const Mark *mark, MarkFigure figure)
{
    const double own = figure == MARK_LATENCY ? figure_of(mark, MARK_LATENCY_SPREAD) : 0;
    return fmax(fmax(own, figure_of(mark, MARK_SPREAD)), 0);
}

/* By one of `speeds`. A row that has lost its rate has none; one that has lost a time, NaN. */
static double speed_by(size_t way, const Mark *base, const Mark *run)
{
    const double before = figure_of(base, speeds[way].figure);
    const double now = figure_of(run, speeds[way].figure);
    if (!(before > 0)) {
        return (double)NAN;
    }
    return speeds[way].is_time ? before / now : fmax(now, 0) / before;
}

double comparison_speed(const Mark *base, const Mark *run)
{
    double speed = (double)NAN;
    for (size_t i = 0; run && run->ok && isnan(speed) && i < G_N_ELEMENTS(speeds); i++) {
        speed = speed_by(i, base, run);
    }
    return speed;
}

static void compare_speed(Comparison *comparison, const Mark *base, const Mark *run, double band)
{
    Lapse slowest = {LAPSE_SLOWER, base->id, .speed = HUGE_VAL};
    bool excused = false;
    for (size_t i = 0; i < G_N_ELEMENTS(speeds); i++) {
        const MarkFigure figure = speeds[i].figure;
        const double speed = speed_by(i, base, run);
        if (isnan(speed)) {
            continue;
        }
        const double spread = hypot(spread_of(base, figure), spread_of(run, figure));
        if (1 - speed > band + fmin(spread, COMPARISON_SPREAD_LIMIT) && speed < slowest.speed) {
            slowest = (Lapse){LAPSE_SLOWER,           base->id,
                              speeds[i].field,        figure_of(base, figure),
                              figure_of(run, figure), .speed = speed};
        }
        excused |= 1 - speed > band;
        comparison->worst = fmin(comparison->worst, speed);
    }
    if (slowest.field) {
        add_lapse(comparison, slowest);
    }
    comparison->excused += excused && !slowest.field;
}

static void compare_accuracy(Comparison *comparison, const Mark *base, const Mark *run,
                             bool same_operands)
{
    const double slack = base->unordered ? OTHER_ORDER_BITS
                         : same_operands ? SAME_OPERANDS_BITS
                                         : OTHER_OPERANDS_BITS;
    const double bits = figure_of(base, MARK_BITS);
    const double ulps = figure_of(base, MARK_ULPS);
    const double wrong = figure_of(base, MARK_WRONG);
    /* An error of many ulps comes from cancellation, and has no bound that a sample settles on. */
    const bool settled = same_operands || !(ulps > 16);
    const struct {
        MarkFigure figure;
        const char *field;
        bool worse;
    } tests[] = {
        {MARK_BITS, "bits", figure_of(run, MARK_BITS) < (settled ? bits - slack : bits / 2)},
        {MARK_ULPS, "max_ulp", settled && figure_of(run, MARK_ULPS) > ulps * exp2(slack)},
        {MARK_WRONG, "wrong results",
         figure_of(run, MARK_WRONG) > wrong && (same_operands || wrong == 0)},
        {MARK_FLUSHES, "flushes", figure_of(run, MARK_FLUSHES) > figure_of(base, MARK_FLUSHES)},
        {MARK_UNFUSED, "unfused", figure_of(run, MARK_UNFUSED) > figure_of(base, MARK_UNFUSED)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tests); i++) {
        if (tests[i].worse) {
            add_lapse(comparison, (Lapse){LAPSE_LESS_ACCURATE, base->id, tests[i].field,
                                          figure_of(base, tests[i].figure),
                                          figure_of(run, tests[i].figure), .speed = 1});
            return;
        }
    }
}

static int compare_lapses(const void *left, const void *right)
{
    const Lapse *a = left;
    const Lapse *b = right;
    if (a->kind != b->kind) {
        return (int)a->kind - (int)b->kind;
    }
    return a->point != b->point ? a->point - b->point
                                : (a->speed > b->speed) - (a->speed < b->speed);
}

static double band_of(const Baseline *baseline, const Mark *base, const Mark *run)
{
    const bool brief =
        figure_of(base, MARK_LAUNCH_BOUND) > 0 || figure_of(run, MARK_LAUNCH_BOUND) > 0;
    return brief ? fmax(baseline->band, LAUNCH_BOUND_BAND) : baseline->band;
}

/* The host's rows say nothing of the device's speed, and other jobs on the node move them. */
Comparison *comparison_new(const Baseline *baseline, const Member *member)
{
    Comparison *comparison = g_new(Comparison, 1);
    *comparison = (Comparison){member, g_array_new(FALSE, FALSE, sizeof(Lapse)),
                               .typical = (double)NAN, .worst = (double)NAN};
    g_autoptr(GArray) ratios = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < baseline->marks->len; i++) {
        const Mark *base = &g_array_index(baseline->marks, Mark, i);
        const Mark *run = marks_find(member->marks, base->id);
        if (base->ok && run && run->ok) {
            const double speed = comparison_speed(base, run);
            if (!base->host && !isnan(speed)) {
                compare_speed(comparison, base, run, band_of(baseline, base, run));
                g_array_append_val(ratios, speed);
            }
            compare_accuracy(comparison, base, run, baseline->same_operands);
            comparison->compared++;
        } else if (base->ok) {
            const char *state = !run ? "absent" : run->failed ? "failed" : "unsupported";
            add_lapse(comparison, (Lapse){LAPSE_MISSING, base->id, state, (double)NAN, (double)NAN,
                                          1, base->point});
        }
    }
    if (ratios->len > 0) {
        comparison->typical =
            statistics_summarize(&g_array_index(ratios, double, 0), ratios->len).median;
    }
    g_array_sort(comparison->lapses, compare_lapses);
    return comparison;
}

void comparison_free(Comparison *comparison)
{
    g_array_unref(comparison->lapses);
    g_free(comparison);
}

bool comparison_passes(const Comparison *comparison)
{
    return comparison->member->measured > 0 && comparison->lapses->len == 0;
}

char *comparison_verdict(const Comparison *comparison)
{
    static const char *const phrases[LAPSE_COUNT] = {"slower in", "less accurate in", "lacks"};
    if (comparison->member->measured == 0) {
        return g_strdup("measured nothing");
    }
    GString *verdict = g_string_new(comparison_passes(comparison) ? "passes" : "");
    for (int kind = 0; kind < LAPSE_COUNT; kind++) {
        const size_t count = comparison->counts[kind];
        g_autofree char *phrase =
            g_strdup_printf("%s %zu row%s", phrases[kind], count, count == 1 ? "" : "s");
        if (count > 0) {
            text_list_add(verdict, phrase);
        }
    }
    return g_string_free(verdict, FALSE);
}

char *comparison_describe(const Lapse *lapse)
{
    if (lapse->kind == LAPSE_MISSING) {
        return g_strdup(lapse->field);
    }
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s %s against %s", lapse->field, text_figure(lapse->run).text,
                    text_figure(lapse->base).text);
    if (lapse->kind == LAPSE_SLOWER) {
        g_string_append_printf(text, ", %.1f%% slower", 100 * (1 - lapse->speed));
    }
    return g_string_free(text, FALSE);
}

json_t *comparison_to_json(const Comparison *comparison)
{
    const Member *member = comparison->member;
    g_autofree char *verdict = comparison_verdict(comparison);
    json_t *record = json_object();
    record_set_text(record, "kind", "comparison");
    record_set_text(record, "run", member->path);
    record_set_text(record, "device", fleet_device(member, "name"));
    record_set_text(record, "uuid", fleet_device(member, "uuid"));
    record_set_text(record, "host", record_text(member->header, "host"));
    json_object_set_new(record, "passes", json_boolean(comparison_passes(comparison)));
    record_set_text(record, "verdict", verdict);
    if (member->loss) {
        record_set_text(record, "reason", member->loss);
    }
    record_set_integer(record, "compared", (long long)comparison->compared);
    record_set_integer(record, "within_spread", (long long)comparison->excused);
    record_set_number(record, "typical_speed", comparison->typical);
    record_set_number(record, "worst_speed", comparison->worst);
    json_t *lapses = json_array();
    for (guint i = 0; i < comparison->lapses->len; i++) {
        const Lapse *lapse = &g_array_index(comparison->lapses, Lapse, i);
        json_t *entry = json_object();
        record_set_text(entry, "id", g_quark_to_string(lapse->id));
        record_set_text(entry, "lapse", comparison_lapse_names[lapse->kind]);
        record_set_text(entry, lapse->kind == LAPSE_MISSING ? "status" : "field", lapse->field);
        record_set_number(entry, "base", lapse->base);
        record_set_number(entry, "run", lapse->run);
        json_array_append_new(lapses, entry);
    }
    json_object_set_new(record, "lapses", lapses);
    return record;
}
