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

/* Beyond the band, a row's drift and its noise. */
#define FAR_FASTER 0.15

/* Errors that are nearer than this do not tell which of two results is the right one. */
#define SAME_ERROR_BITS 0.1

/* The marks of one row, from those members that measured it. */
static GPtrArray *gather(const GPtrArray *members, GQuark id)
{
    GPtrArray *same = g_ptr_array_new();
    for (guint i = 0; i < members->len; i++) {
        const Mark *mark = marks_find(((const Member *)members->pdata[i])->marks, id);
        if (mark && mark->status == MARK_OK) {
            g_ptr_array_add(same, (Mark *)mark);
        }
    }
    return same;
}

static int compare_floats(const void *left, const void *right)
{
    const float a = *(const float *)left;
    const float b = *(const float *)right;
    return (a > b) - (a < b);
}

/* The value that is a `share` of the way from the best to the worst. NaN if most marks have none.
 */
static float rank_figure(const GPtrArray *same, MarkFigure figure, double share)
{
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(float));
    for (guint i = 0; i < same->len; i++) {
        const float value = ((const Mark *)same->pdata[i])->figures[figure];
        if (!isnan(value)) {
            g_array_append_val(values, value);
        }
    }
    if (2 * values->len < same->len) {
        return NAN;
    }
    g_array_sort(values, compare_floats);
    const bool more_is_better =
        figure == MARK_GOPS || figure == MARK_COPY || figure == MARK_CLOCK || figure == MARK_BITS;
    const guint place = (guint)(share * (values->len - 1));
    return g_array_index(values, float, more_is_better ? values->len - 1 - place : place);
}

/* The Boyer-Moore vote, which finds the result that most have, if most have one. */
static GQuark commonest_result(const GPtrArray *same)
{
    GQuark result = 0;
    for (guint i = 0, lead = 0; i < same->len; i++) {
        const GQuark own = ((const Mark *)same->pdata[i])->text;
        result = lead == 0 ? own : result;
        lead = own == result ? lead + 1 : lead - 1;
    }
    return result;
}

static void vote_on_result(Mark *mark, const GPtrArray *same)
{
    g_autoptr(GPtrArray) voters = g_ptr_array_new();
    for (guint i = 0; i < same->len; i++) {
        const double bits = mark_figure(same->pdata[i], MARK_BITS);
        if (!(bits < mark_figure(mark, MARK_BITS) - SAME_ERROR_BITS)) {
            g_ptr_array_add(voters, same->pdata[i]);
        }
    }
    mark->text = commonest_result(voters);
    guint votes = 0;
    for (guint i = 0; i < voters->len; i++) {
        votes += ((const Mark *)voters->pdata[i])->text == mark->text;
    }
    mark->disputed = 2 * votes <= voters->len;
}

static Mark combine(const Baseline *baseline, const GPtrArray *same)
{
    Mark mark = *(const Mark *)same->pdata[0];
    for (guint i = 0; i < same->len; i++) {
        mark.unordered |= ((const Mark *)same->pdata[i])->unordered;
    }
    const bool errors_repeat = baseline->one_sample && baseline->one_build && !mark.unordered;
    for (MarkFigure figure = 0; figure < MARK_COUNT; figure++) {
        const bool is_error = figure >= MARK_BITS && figure <= MARK_BROKE_DOWN;
        mark.figures[figure] = rank_figure(same, figure, is_error && errors_repeat ? 0 : 0.5);
    }
    mark.lone = same->len == 1 && baseline->members->len > 1;
    vote_on_result(&mark, same);
    return mark;
}

/* One mark for each id that any member has: one that is not ok, if there is such. */
static GList *list_rows(const GPtrArray *members)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_int_hash, g_int_equal);
    for (guint i = 0; i < members->len; i++) {
        const GArray *marks = ((const Member *)members->pdata[i])->marks;
        for (guint k = 0; k < marks->len; k++) {
            Mark *mark = &g_array_index(marks, Mark, k);
            if (mark->status != MARK_OK || !g_hash_table_contains(by_id, &mark->id)) {
                g_hash_table_insert(by_id, &mark->id, mark);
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
    g_autoptr(GList) rows = list_rows(baseline->members);
    for (const GList *row = rows; row; row = row->next) {
        const Mark *any = row->data;
        g_autoptr(GPtrArray) same = gather(baseline->members, any->id);
        if (same->len > 0 && (2 * same->len >= finished || any->status == MARK_UNSUPPORTED)) {
            const Mark mark = combine(baseline, same);
            g_array_append_val(baseline->marks, mark);
        } else if (any->status != MARK_OK) {
            g_array_append_vals(baseline->marks, any, 1);
        }
    }
    marks_sort(baseline->marks);
}

/* How far the median falls short of one card's row, beyond the band, the drift and the noise. */
static double lead_of(const Baseline *baseline, const Mark *median, const Mark *own)
{
    const double room = baseline->band + median->drift / 100.0;
    return 1 - 1 / mark_speed(median, own) - room - mark_noise(median, own, MARK_GOPS);
}

static void take_speeds(Mark *mark, const GPtrArray *faster)
{
    for (MarkFigure figure = MARK_GOPS; faster->len > 0 && figure <= MARK_CLOCK; figure++) {
        mark->figures[figure] = rank_figure(faster, figure, 0.5);
    }
}

static void raise_row(const Baseline *baseline, Mark *mark)
{
    g_autoptr(GPtrArray) same = gather(baseline->members, mark->id);
    for (guint i = same->len; i-- > 0;) {
        if (!(lead_of(baseline, mark, same->pdata[i]) > FAR_FASTER)) {
            g_ptr_array_remove_index_fast(same, i);
        }
    }
    take_speeds(mark, same);
}

static bool beats_most_rows(const Baseline *baseline, const Member *member, const GPtrArray *rows)
{
    guint beaten = 0;
    for (guint i = 0; i < rows->len; i++) {
        const Mark *median = rows->pdata[i];
        beaten += lead_of(baseline, median, marks_find(member->marks, median->id)) > 0;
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
    for (guint i = 0; i < rows->len; i++) {
        Mark *mark = rows->pdata[i];
        g_autoptr(GPtrArray) same = gather(leaders, mark->id);
        take_speeds(mark, same);
        raise_row(baseline, mark);
    }
}

/* A kind is the rows of one suite that one unit, or memory, limits. */
static void raise_each_kind(Baseline *baseline)
{
    g_autoptr(GHashTable) kinds =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < baseline->marks->len; i++) {
        Mark *mark = &g_array_index(baseline->marks, Mark, i);
        if (mark->host || isnan(mark_speed(mark, mark)) || mark_is_launch_bound(mark, mark)) {
            continue;
        }
        g_autofree char *key =
            g_strdup_printf("%u %u %d", mark->suite, mark_limit(mark), mark->drift);
        if (!g_hash_table_contains(kinds, key)) {
            g_hash_table_insert(kinds, g_strdup(key), g_ptr_array_new());
        }
        g_ptr_array_add(g_hash_table_lookup(kinds, key), mark);
    }
    g_autoptr(GList) all = g_hash_table_get_values(kinds);
    for (const GList *kind = all; kind; kind = kind->next) {
        raise_to_leaders(baseline, kind->data);
    }
}

Baseline *baseline_new(const GPtrArray *members, double band)
{
    Baseline *baseline = g_rc_box_new(Baseline);
    *baseline = (Baseline){
        g_ptr_array_new(), members->pdata[0], g_array_new(FALSE, FALSE, sizeof(Mark)), band, true,
        .one_sample = true};
    g_ptr_array_extend(baseline->members, (GPtrArray *)members, NULL, NULL);
    for (guint i = 0; i < members->len && !fleet_is_finished(baseline->first); i++) {
        baseline->first = members->pdata[i];
    }
    for (guint i = 0; i < members->len; i++) {
        const Member *member = members->pdata[i];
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
    g_array_unref(baseline->marks);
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

bool baseline_is_independent_of(const Baseline *baseline, const Member *member)
{
    for (guint i = 0; i < baseline->members->len; i++) {
        const Member *other = baseline->members->pdata[i];
        if (fleet_is_finished(other) && !fleet_are_one_run(other, member)) {
            return true;
        }
    }
    return false;
}
