/*
 * A batch of cards can be its own baseline, but bad cards must not lower it. A fault makes a card
 * slower or less accurate, and never the reverse. So:
 *
 * - A speed is the median, and of two middle values the better. A pair is held to its faster card.
 * - If some cards beat that by more than the band in most rows of one kind, such as the f64 rows of
 *   ops, then most of the batch is slow. Those rows take the median of the faster cards alone.
 * - So does a single row, if they beat it by far more than any timing varies.
 * - An error is the least that any card had, since on the same operands errors repeat exactly.
 * - A result is the one that most of the most accurate cards have. If none has most, it is
 * disputed.
 */
#include "report/fleet/baseline.h"

#include <math.h>

#include "core/statistics.h"

/* Beyond the band, a row's drift and its noise. */
#define FAR_FASTER 0.15

/* Errors that are nearer than this do not tell which of two results is the right one. */
#define SAME_ERROR_BITS 0.1

/* The metrics of one row, from those members that measured it. */
static GPtrArray *gather(const GPtrArray *members, GQuark id)
{
    GPtrArray *same = g_ptr_array_new();
    FOR_EACH (const Member, member, members) {
        const Metrics *row = metrics_find(member->metrics, id);
        if (row && row->status == ROW_OK) {
            g_ptr_array_add(same, (Metrics *)row);
        }
    }
    return same;
}

static int compare_floats(const void *left, const void *right)
{
    return order_of((double)*(const float *)left, (double)*(const float *)right);
}

/* The value that is a `share` of the way from the best to the worst. NaN if most rows have none.
 */
static float rank_metric(const GPtrArray *same, Metric metric, double share)
{
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(float));
    FOR_EACH (const Metrics, row, same) {
        const float value = row->values[metric];
        if (!isnan(value)) {
            g_array_append_val(values, value);
        }
    }
    if (2 * values->len < same->len) {
        return NAN;
    }
    g_array_sort(values, compare_floats);
    const bool more_is_better = metric == METRIC_GOPS || metric == METRIC_COPY ||
                                metric == METRIC_CLOCK || metric == METRIC_BITS;
    const guint place = (guint)(share * (values->len - 1));
    return g_array_index(values, float, more_is_better ? values->len - 1 - place : place);
}

/* The Boyer-Moore vote, which finds the result that most have, if most have one. */
static GQuark commonest_result(const GPtrArray *same)
{
    GQuark result = 0;
    for (guint i = 0, lead = 0; i < same->len; i++) {
        const GQuark own = ((const Metrics *)same->pdata[i])->text;
        result = lead == 0 ? own : result;
        lead = own == result ? lead + 1 : lead - 1;
    }
    return result;
}

static void vote_on_result(Metrics *row, const GPtrArray *same)
{
    g_autoptr(GPtrArray) voters = g_ptr_array_new();
    for (guint i = 0; i < same->len; i++) {
        const double bits = metrics_value(same->pdata[i], METRIC_BITS);
        if (!(bits < metrics_value(row, METRIC_BITS) - SAME_ERROR_BITS)) {
            g_ptr_array_add(voters, same->pdata[i]);
        }
    }
    row->text = commonest_result(voters);
    guint votes = 0;
    for (guint i = 0; i < voters->len; i++) {
        votes += ((const Metrics *)voters->pdata[i])->text == row->text;
    }
    row->disputed = 2 * votes <= voters->len;
}

static Metrics combine(const Baseline *baseline, const GPtrArray *same)
{
    Metrics row = *(const Metrics *)same->pdata[0];
    for (guint i = 0; i < same->len; i++) {
        row.unordered |= ((const Metrics *)same->pdata[i])->unordered;
    }
    const bool errors_repeat = baseline->one_sample && baseline->one_build && !row.unordered;
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        const bool is_error = metric >= METRIC_BITS && metric <= METRIC_BROKE_DOWN;
        row.values[metric] = rank_metric(same, metric, is_error && errors_repeat ? 0 : 0.5);
    }
    row.lone = same->len == 1 && baseline->members->len > 1;
    vote_on_result(&row, same);
    return row;
}

/* One row for each id that any member has: one that is not ok, if there is such. */
static GList *list_rows(const GPtrArray *members)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_int_hash, g_int_equal);
    FOR_EACH (const Member, member, members) {
        const GArray *metrics = member->metrics;
        FOR_EACH (Metrics, row, metrics) {
            if (row->status != ROW_OK || !g_hash_table_contains(by_id, &row->id)) {
                g_hash_table_insert(by_id, &row->id, row);
            }
        }
    }
    return g_hash_table_get_values(by_id);
}

/*
 * A row counts if half of the finished runs measured it, or if one did and others could not.
 * Otherwise it is kept only to say why not.
 */
static void add_rows(Baseline *baseline)
{
    guint finished = 0;
    for (guint i = 0; i < baseline->members->len; i++) {
        finished += fleet_is_finished(baseline->members->pdata[i]);
    }
    g_autoptr(GList) all = list_rows(baseline->members);
    for (const GList *each = all; each; each = each->next) {
        const Metrics *any = each->data;
        g_autoptr(GPtrArray) same = gather(baseline->members, any->id);
        if (same->len > 0 && (2 * same->len >= finished || any->status == ROW_UNSUPPORTED)) {
            const Metrics row = combine(baseline, same);
            g_array_append_val(baseline->metrics, row);
        } else if (any->status != ROW_OK) {
            g_array_append_vals(baseline->metrics, any, 1);
        }
    }
    metrics_sort(baseline->metrics);
}

/* How far the median falls short of one card's row, beyond the band, the drift and the noise. */
static double lead_of(const Baseline *baseline, const Metrics *median, const Metrics *own)
{
    const double room = baseline->band + median->drift / 100.0;
    return 1 - 1 / metrics_speed(median, own) - room - metrics_noise(median, own, METRIC_GOPS);
}

static void take_speeds(Metrics *row, const GPtrArray *faster)
{
    for (Metric metric = METRIC_GOPS; faster->len > 0 && metric <= METRIC_CLOCK; metric++) {
        row->values[metric] = rank_metric(faster, metric, 0.5);
    }
}

static void raise_row(const Baseline *baseline, Metrics *row)
{
    g_autoptr(GPtrArray) same = gather(baseline->members, row->id);
    for (guint i = same->len; i-- > 0;) {
        if (!(lead_of(baseline, row, same->pdata[i]) > FAR_FASTER)) {
            g_ptr_array_remove_index_fast(same, i);
        }
    }
    take_speeds(row, same);
}

static bool beats_most_rows(const Baseline *baseline, const Member *member, const GPtrArray *rows)
{
    guint beaten = 0;
    FOR_EACH (const Metrics, median, rows) {
        beaten += lead_of(baseline, median, metrics_find(member->metrics, median->id)) > 0;
    }
    return 2 * beaten > rows->len;
}

static void raise_to_leaders(Baseline *baseline, const GPtrArray *rows)
{
    g_autoptr(GPtrArray) leaders = g_ptr_array_new();
    for (guint i = 0; i < baseline->members->len; i++) {
        if (beats_most_rows(baseline, baseline->members->pdata[i], rows)) {
            g_ptr_array_add(leaders, baseline->members->pdata[i]);
        }
    }
    FOR_EACH (Metrics, row, rows) {
        g_autoptr(GPtrArray) same = gather(leaders, row->id);
        take_speeds(row, same);
        raise_row(baseline, row);
    }
}

/* A kind is the rows of one suite that one unit, or memory, limits. */
static void raise_each_kind(Baseline *baseline)
{
    g_autoptr(GHashTable) kinds =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    FOR_EACH (Metrics, row, baseline->metrics) {
        if (row->host || isnan(metrics_speed(row, row)) || metrics_is_launch_bound(row, row)) {
            continue;
        }
        g_autofree char *key =
            g_strdup_printf("%u %u %d", row->suite, metrics_limit(row), row->drift);
        if (!g_hash_table_contains(kinds, key)) {
            g_hash_table_insert(kinds, g_strdup(key), g_ptr_array_new());
        }
        g_ptr_array_add(g_hash_table_lookup(kinds, key), row);
    }
    g_autoptr(GList) all = g_hash_table_get_values(kinds);
    for (const GList *kind = all; kind; kind = kind->next) {
        raise_to_leaders(baseline, kind->data);
    }
}

Baseline *baseline_from(const GPtrArray *members, double band)
{
    Baseline *baseline = g_rc_box_new(Baseline);
    *baseline = (Baseline){g_ptr_array_new(),
                           members->pdata[0],
                           g_array_new(FALSE, FALSE, sizeof(Metrics)),
                           band,
                           true,
                           .one_sample = true};
    g_ptr_array_extend(baseline->members, (GPtrArray *)members, NULL, NULL);
    for (guint i = 0; i < members->len && !fleet_is_finished(baseline->first); i++) {
        baseline->first = members->pdata[i];
    }
    FOR_EACH (const Member, member, members) {
        baseline->one_build &= member->measured == 0 || fleet_share_build(baseline->first, member);
        baseline->one_sample &=
            member->measured == 0 || fleet_share_operands(baseline->first, member);
    }
    add_rows(baseline);
    raise_each_kind(baseline);
    return baseline;
}

Baseline *baseline_ref(Baseline *baseline)
{
    return g_rc_box_acquire(baseline);
}

static void clear(void *pointer)
{
    Baseline *baseline = pointer;
    g_ptr_array_unref(baseline->members);
    g_array_unref(baseline->metrics);
}

void baseline_unref(Baseline *baseline)
{
    g_rc_box_release_full(baseline, clear);
}

bool baseline_includes(const Baseline *baseline, const Member *member)
{
    for (guint i = 0; i < baseline->members->len; i++) {
        if (fleet_are_one_run(baseline->members->pdata[i], member)) {
            return true;
        }
    }
    return false;
}
