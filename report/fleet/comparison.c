/*
 * A row is fast enough if it is within the band even with its noise counted against it, and slower
 * if it is outside even with its noise counted for it. In between it shows nothing, so noise can
 * turn a failure into "not shown", but never into a pass.
 *
 * Healthy cards have a few rows of that kind: one with a wide spread, or an atomic that drifts
 * between runs. They are excused only if they are within their known drift of the band, and if
 * steady rows that use the same unit outnumber them.
 *
 * Two builds of fpmap may run different code for a row, and that is not the card's fault. Then only
 * single instructions and a plain copy can fail it. Rows in ff, dd and mpN are made of those
 * instructions, so they are left out if they differ, unless their results are plainly wrong. Any
 * other difference leaves the card not shown.
 */
#include "report/fleet/comparison.h"

#include <math.h>
#include <string.h>

#include "core/statistics.h"

/* On the same operands errors repeat exactly. On others, the largest of a sample moves. */
#define SAME_OPERANDS_BITS 0.1
#define OTHER_OPERANDS_BITS 1.5
#define OTHER_ORDER_BITS 8.0
#define OTHER_CODE_BITS 8.0

/* A row that is this far past the band is slower, whatever its spread. */
#define NOISE_LIMIT 0.10

/* One healthy node launches a third faster than another. */
#define LAUNCH_BOUND_BAND 0.5

enum {
    DRIFT_AVERAGES_OUT = 10 /* over this many rows */
};

typedef struct {
    Comparison *comparison;
    bool same_rows;    /* a row that only one side has is one that the builds differ in */
    bool same_results; /* the same code ran on the same operands, in the same grid */
    GArray *speeds;
    GArray *doubts; /* Lapses that steady rows may excuse */
    json_t *steady; /* for each limit, how many rows are */
    json_t *proven; /* the units that a row of one instruction found fast enough */
} Scrutiny;

const Mark *lapse_row(const Lapse *lapse)
{
    return lapse->base ? lapse->base : lapse->run;
}

static void add_lapse(Scrutiny *scrutiny, Lapse lapse)
{
    g_array_append_val(scrutiny->comparison->lapses, lapse);
}

static json_int_t count_of(const json_t *counts, GQuark key)
{
    return json_integer_value(json_object_get(counts, g_quark_to_string(key)));
}

static void count_one(json_t *counts, GQuark key)
{
    record_set_integer(counts, g_quark_to_string(key), count_of(counts, key) + 1);
}

/* From the best to the worst. */
typedef enum {
    SPEED_ENOUGH,
    SPEED_DOUBTFUL, /* within the band and its drift, but not shown to be within the band */
    SPEED_NOISY,    /* outside both, by no more than its noise */
    SPEED_SLOWER,
} SpeedClass;

static SpeedClass classify(const Lapse *timing, double band)
{
    const double slow = 1 - timing->speed;
    const double noise = mark_noise(timing->base, timing->run, timing->figure);
    const double room = mark_is_launch_bound(timing->base, timing->run)
                            ? fmax(band, LAUNCH_BOUND_BAND)
                            : band + timing->base->drift / 100.0;
    if (slow > room) {
        return slow > room + fmin(noise, NOISE_LIMIT) ? SPEED_SLOWER : SPEED_NOISY;
    }
    /* A spread is an interquartile range, so half of it lies to each side. */
    return slow + noise / 2 > band ? SPEED_DOUBTFUL : SPEED_ENOUGH;
}

/* Of a row's rate, latency and time, the one that is worst. Its speed is NaN if the row has none.
 */
static SpeedClass find_worst_speed(const Comparison *comparison, Lapse *worst)
{
    SpeedClass worst_class = SPEED_ENOUGH;
    for (MarkFigure figure = MARK_GOPS; figure <= MARK_SECONDS; figure++) {
        const Lapse own = {LAPSE_SLOWER, worst->base, worst->run, figure,
                           mark_speed_by(worst->base, worst->run, figure)};
        const SpeedClass class = classify(&own, comparison->baseline->band);
        if (figure == MARK_COPY && class == SPEED_SLOWER) {
            *worst = own;
            return class; /* whatever else is slow, this is why */
        }
        if (!isnan(own.speed) &&
            (class > worst_class || (class == worst_class && !(own.speed >= worst->speed)))) {
            *worst = own;
            worst_class = class;
        }
    }
    return worst_class;
}

static void compare_speed(Scrutiny *scrutiny, const Mark *base, const Mark *run)
{
    Comparison *comparison = scrutiny->comparison;
    Lapse lapse = {LAPSE_SLOWER, base, run, MARK_COUNT, (double)NAN};
    const SpeedClass class = find_worst_speed(comparison, &lapse);
    const double speed = mark_speed(base, run);
    if (isnan(speed)) {
        return;
    }
    g_array_append_val(scrutiny->speeds, speed);
    comparison->worst = fmin(comparison->worst, lapse.speed);
    if (class >= SPEED_NOISY) {
        lapse.kind = class == SPEED_SLOWER ? LAPSE_SLOWER : LAPSE_NOISY;
        add_lapse(scrutiny, lapse);
    } else if (mark_is_launch_bound(base, run)) {
        comparison->excused += class == SPEED_DOUBTFUL; /* it mostly times the host */
    } else if (class == SPEED_DOUBTFUL) {
        g_array_append_val(scrutiny->doubts, lapse);
    } else {
        comparison->steady++;
        count_one(scrutiny->steady, mark_limit(base));
        if (base->hardware) {
            count_one(scrutiny->proven, base->unit);
        }
    }
}

/* The first measure of error that is worse by more than luck can explain, or MARK_COUNT. */
static MarkFigure find_worse_error(const Mark *base, const Mark *run, bool same_operands)
{
    const double slack = base->unordered ? OTHER_ORDER_BITS
                         : same_operands ? SAME_OPERANDS_BITS
                                         : OTHER_OPERANDS_BITS;
    const bool repeats = same_operands && !base->unordered;
    const double bits = mark_figure(base, MARK_BITS);
    const double ulps = mark_figure(base, MARK_ULPS);
    /* An error of many ulps comes from cancellation, and has no bound that a sample settles on. */
    const bool settled = same_operands || !(ulps > 16);
    const double limits[MARK_COUNT] = {
        [MARK_ULPS] = settled ? ulps * exp2(slack) : HUGE_VAL,
        [MARK_WRONG] = same_operands || mark_figure(base, MARK_WRONG) == 0 ? 0 : HUGE_VAL,
        [MARK_MISROUNDED] = repeats ? 0 : HUGE_VAL,
        [MARK_BROKE_DOWN] = repeats ? 0 : HUGE_VAL,
    };
    if (mark_figure(run, MARK_BITS) < (settled ? bits - slack : bits / 2)) {
        return MARK_BITS;
    }
    for (MarkFigure figure = MARK_ULPS; figure <= MARK_BROKE_DOWN; figure++) {
        const double own = mark_figure(run, figure);
        if (own > mark_figure(base, figure) && own > limits[figure]) {
            return figure;
        }
    }
    const bool lost_all = isnan(mark_figure(run, MARK_BITS)) && bits > slack;
    return lost_all && mark_figure(run, MARK_BROKE_DOWN) > 0 ? MARK_BROKE_DOWN : MARK_COUNT;
}

static void compare_accuracy(Scrutiny *scrutiny, const Mark *base, const Mark *run)
{
    const bool same_operands = scrutiny->comparison->same_operands;
    const MarkFigure surely = find_worse_error(base, run, same_operands);
    const MarkFigure perhaps = find_worse_error(base, run, true);
    const bool differs =
        scrutiny->same_results && base->text && run->text && base->text != run->text;
    if (surely == MARK_COUNT && scrutiny->same_results && base->disputed) {
        add_lapse(scrutiny, (Lapse){LAPSE_DISPUTED, base, run, MARK_COUNT, (double)NAN});
    } else if (surely != MARK_COUNT || differs) {
        add_lapse(scrutiny, (Lapse){LAPSE_LESS_ACCURATE, base, run, surely, (double)NAN});
    } else if (perhaps != MARK_COUNT) {
        add_lapse(scrutiny, (Lapse){LAPSE_OTHER_OPERANDS, base, run, perhaps, (double)NAN});
    }
}

/* LAPSE_COUNT if the row needs no comparing, as when neither side supports it. */
static LapseKind lapse_of_unpaired(const Mark *base, const Mark *run)
{
    if (run && run->status == MARK_FAILED) {
        return LAPSE_FAILED;
    }
    if ((base && base->status == MARK_OK) || (run && run->status == MARK_DISTURBED)) {
        return LAPSE_MISSING;
    }
    const bool is_extra = run && run->status == MARK_OK && !run->host;
    return is_extra && !(base && base->status == MARK_UNSUPPORTED) ? LAPSE_NO_BASELINE
                                                                   : LAPSE_COUNT;
}

/* The host's rows say nothing of the device's speed, and other jobs on the node move them. */
static void compare_row(Scrutiny *scrutiny, const Mark *base, const Mark *run)
{
    if (base && run && base->status == MARK_OK && run->status == MARK_OK) {
        if (!base->host) {
            compare_speed(scrutiny, base, run);
        }
        compare_accuracy(scrutiny, base, run);
        scrutiny->comparison->compared++;
        return;
    }
    const LapseKind kind = lapse_of_unpaired(base, run);
    if (kind != LAPSE_COUNT && kind != LAPSE_FAILED && (!base || !run) && scrutiny->same_rows) {
        scrutiny->comparison->rebuilt++;
    } else if (kind != LAPSE_COUNT) {
        add_lapse(scrutiny, (Lapse){kind, base, run, MARK_COUNT, (double)NAN});
    }
}

/* A row that only this card measured cannot vouch for itself. */
static void compare_rows(Scrutiny *scrutiny, const Baseline *baseline, const Member *member)
{
    const GArray *bases = baseline->marks;
    const GArray *runs = member->marks;
    const bool in_baseline = baseline_includes(baseline, member);
    for (guint i = 0; i < bases->len; i++) {
        const Mark *base = &g_array_index(bases, Mark, i);
        const Mark *run = marks_find(runs, base->id);
        const bool is_its_own = in_baseline && base->lone && run && run->status == MARK_OK;
        compare_row(scrutiny, is_its_own ? NULL : base, run);
    }
    for (guint i = 0; i < runs->len; i++) {
        const Mark *run = &g_array_index(runs, Mark, i);
        if (!marks_find(bases, run->id)) {
            compare_row(scrutiny, NULL, run);
        }
    }
}

/* Drift goes either way, so many rows that are all outside the band have not drifted there. */
static void settle_doubts(Scrutiny *scrutiny)
{
    g_autoptr(json_t) doubtful = json_object();
    for (guint i = 0; i < scrutiny->doubts->len; i++) {
        count_one(doubtful, mark_limit(g_array_index(scrutiny->doubts, Lapse, i).base));
    }
    for (guint i = 0; i < scrutiny->doubts->len; i++) {
        Lapse lapse = g_array_index(scrutiny->doubts, Lapse, i);
        const json_int_t count = count_of(doubtful, mark_limit(lapse.base));
        const double least_slow = 1 - lapse.speed - mark_noise(lapse.base, lapse.run, lapse.figure);
        if (count < count_of(scrutiny->steady, mark_limit(lapse.base))) {
            scrutiny->comparison->excused++;
            continue;
        }
        const bool slower =
            count >= DRIFT_AVERAGES_OUT && least_slow > scrutiny->comparison->baseline->band;
        lapse.kind = slower ? LAPSE_SLOWER : LAPSE_NOISY;
        add_lapse(scrutiny, lapse);
    }
}

static bool may_be_the_codes_doing(const Lapse *lapse)
{
    const bool is_worse = lapse->kind == LAPSE_SLOWER || lapse->kind == LAPSE_LESS_ACCURATE ||
                          lapse->kind == LAPSE_NOISY;
    return is_worse && !lapse->base->hardware && lapse->figure != MARK_COPY;
}

/* Other code may cost a few bits. Wrong results are more likely the card's doing. */
static bool is_grossly_wrong(const Lapse *lapse)
{
    const Mark *base = lapse->base;
    const Mark *run = lapse->run;
    const double bits = mark_figure(base, MARK_BITS);
    return (bits > OTHER_CODE_BITS && !(mark_figure(run, MARK_BITS) >= bits - OTHER_CODE_BITS)) ||
           (mark_figure(base, MARK_WRONG) == 0 && mark_figure(run, MARK_WRONG) > 0);
}

static void allow_for_other_build(const Scrutiny *scrutiny)
{
    GArray *lapses = scrutiny->comparison->lapses;
    const bool words_proven =
        json_object_get(scrutiny->proven, "f32") && json_object_get(scrutiny->proven, "f64");
    for (guint i = lapses->len; i-- > 0;) {
        Lapse *lapse = &g_array_index(lapses, Lapse, i);
        if (may_be_the_codes_doing(lapse) && lapse->base->software && words_proven &&
            !is_grossly_wrong(lapse)) {
            scrutiny->comparison->rebuilt++;
            g_array_remove_index_fast(lapses, i);
        } else if (may_be_the_codes_doing(lapse)) {
            lapse->kind = LAPSE_OTHER_BUILD;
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
    if (lapse_row(a)->point != lapse_row(b)->point) {
        return lapse_row(a)->point - lapse_row(b)->point;
    }
    const double first = fmin(a->speed, HUGE_VAL);
    const double second = fmin(b->speed, HUGE_VAL);
    return (first > second) - (first < second);
}

static void sum_up(const Scrutiny *scrutiny)
{
    Comparison *comparison = scrutiny->comparison;
    g_array_sort(comparison->lapses, compare_lapses);
    for (guint i = 0; i < comparison->lapses->len; i++) {
        comparison->counts[g_array_index(comparison->lapses, Lapse, i).kind]++;
    }
    if (scrutiny->speeds->len > 0) {
        comparison->typical =
            statistics_summarize(&g_array_index(scrutiny->speeds, double, 0), scrutiny->speeds->len)
                .median;
    }
}

/* Sizes follow the memory, and grids the number of multiprocessors. */
static bool are_same_size(const Member *a, const Member *b)
{
    const double memory =
        fleet_device_number(a, "memory_bytes") / fleet_device_number(b, "memory_bytes");
    return strcmp(fleet_device(a, "name"), fleet_device(b, "name")) == 0 &&
           !(fabs(fleet_device_number(a, "units") - fleet_device_number(b, "units")) > 0) &&
           !(fabs(memory - 1) > 0.01);
}

Comparison *comparison_new(Baseline *baseline, const Member *member)
{
    const Member *first = baseline->first;
    Comparison *comparison = g_new(Comparison, 1);
    *comparison = (Comparison){
        member,
        baseline_ref(baseline),
        .alone = !baseline_is_independent_of(baseline, member),
        .same_build = baseline->one_build && fleet_share_build(first, member),
        .same_operands = baseline->one_sample && fleet_share_operands(first, member),
        .lapses = g_array_new(FALSE, FALSE, sizeof(Lapse)),
        .typical = (double)NAN,
        .worst = (double)NAN,
    };
    g_autoptr(GArray) speeds = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) doubts = g_array_new(FALSE, FALSE, sizeof(Lapse));
    g_autoptr(json_t) steady = json_object();
    g_autoptr(json_t) proven = json_object();
    const bool twins = are_same_size(first, member);
    Scrutiny scrutiny = {
        comparison,
        .same_rows = twins && !comparison->same_build && fleet_is_finished(member) &&
                     fleet_share_options(first, member),
        .same_results = twins && comparison->same_build && comparison->same_operands,
        speeds,
        doubts,
        steady,
        proven,
    };
    compare_rows(&scrutiny, baseline, member);
    settle_doubts(&scrutiny);
    if (!comparison->same_build) {
        allow_for_other_build(&scrutiny);
    }
    sum_up(&scrutiny);
    return comparison;
}

void comparison_free(Comparison *comparison)
{
    baseline_unref(comparison->baseline);
    g_array_unref(comparison->lapses);
    g_free(comparison);
}

static bool has_disturbed_row(const Member *member)
{
    for (guint i = 0; i < member->marks->len; i++) {
        if (g_array_index(member->marks, Mark, i).status == MARK_DISTURBED) {
            return true;
        }
    }
    return false;
}

Verdict comparison_verdict(const Comparison *comparison)
{
    const size_t *counts = comparison->counts;
    if (counts[LAPSE_FAILED] + counts[LAPSE_LESS_ACCURATE] + counts[LAPSE_SLOWER] > 0 ||
        (comparison->member->measured == 0 && !has_disturbed_row(comparison->member))) {
        return VERDICT_NOT_MET;
    }
    const bool shown = fleet_is_finished(comparison->member) && !comparison->alone &&
                       comparison->lapses->len == 0 && comparison->steady > 0;
    return shown ? VERDICT_MET : VERDICT_NOT_SHOWN;
}

bool comparison_stands_out(const Comparison *comparison)
{
    return !fleet_is_finished(comparison->member) ||
           comparison->lapses->len > comparison->counts[LAPSE_NO_BASELINE];
}
