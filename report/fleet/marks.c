#include "report/fleet/marks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/statistics.h"
#include "report/rows.h"

#define PLACEMENT_SPREAD 0.07
#define FUNCTION_SPREAD 0.025

static double wrong_results(const json_t *record)
{
    const char *name = NULL;
    json_t *errors = NULL;
    double wrong = (double)NAN;
    json_object_foreach (json_object_get(record, "classes"), name, errors) {
        wrong = fmax(wrong, 0) + fmax(record_number(errors, "wrong"), 0);
    }
    wrong = json_object_get(record, "faults") ? 0 : wrong;
    json_object_foreach (json_object_get(record, "faults"), name, errors) {
        wrong += fmax(record_number(errors, "count"), 0);
    }
    return wrong;
}

static double flushes(const json_t *record)
{
    static const char *const fields[] = {"subnormal_operands", "subnormal_results"};
    double count = (double)NAN;
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (json_object_get(record, fields[i])) {
            count = fmax(count, 0) + !record_has(record, fields[i], "kept");
        }
    }
    return count;
}

static bool has_no_fixed_order(const json_t *record)
{
    return json_object_get(record, "distinct") &&
           json_is_false(json_object_get(record, "repeatable"));
}

/*
 * Some rows are steady within a run, and still move between runs on healthy cards: on H100s,
 * atomics and the points of a sweep over threads by up to a tenth, and math functions by 6%.
 */
static double least_spread(const json_t *record)
{
    const bool global = record_has(record, "suite", "instructions") &&
                        strstr(record_text(record, "name"), "global");
    const bool partial = record_has(record, "suite", "ops") && !record_has(record, "sweep", "");
    if (global || partial || has_no_fixed_order(record)) {
        return PLACEMENT_SPREAD;
    }
    return record_has(record, "suite", "math") ? FUNCTION_SPREAD : (double)NAN;
}

static Mark mark_of(const json_t *record)
{
    const bool workload = json_object_get(record, "work") || json_object_get(record, "gcells");
    const double figures[MARK_COUNT] = {
        [MARK_GOPS] = fmax(record_number(record, "gops"), record_number(record, "gcells")),
        [MARK_LATENCY] = record_number(record, "latency_ns"),
        [MARK_SECONDS] = record_number(record, "seconds"),
        [MARK_BITS] = record_number(record, "bits"),
        [MARK_ULPS] = record_number(record, "max_ulp"),
        [MARK_WRONG] = wrong_results(record),
        [MARK_FLUSHES] = flushes(record),
        [MARK_UNFUSED] =
            json_object_get(record, "fused") ? !record_flag(record, "fused") : (double)NAN,
        [MARK_SPREAD] = fmax(record_number(record, "spread"), least_spread(record)),
        [MARK_LATENCY_SPREAD] = record_number(record, "latency_spread"),
        [MARK_LAUNCH_BOUND] = record_flag(record, "launch_bound"),
    };
    Mark mark = {
        .id = g_quark_from_string(record_text(record, "id")),
        .kind = g_quark_from_string(record_text(record, workload ? "name" : "suite")),
        .ok = record_has(record, "status", "ok"),
        .failed = record_has(record, "status", "failed"),
        .point = !record_has(record, "sweep", ""),
        .host = rows_is_host(record),
        .unordered = has_no_fixed_order(record),
    };
    for (int i = 0; i < MARK_COUNT; i++) {
        mark.figures[i] = (float)(isnan(figures[i]) ? figures[i] : CLAMP(figures[i], -1e38, 1e38));
    }
    return mark;
}

static int compare_ids(const void *left, const void *right)
{
    const GQuark a = ((const Mark *)left)->id;
    const GQuark b = ((const Mark *)right)->id;
    return (a > b) - (a < b);
}

GArray *marks_of(const Run *run)
{
    g_autoptr(GPtrArray) results = run_results(run);
    GArray *marks = g_array_sized_new(FALSE, FALSE, sizeof(Mark), results->len);
    for (guint i = 0; i < results->len; i++) {
        const Mark mark = mark_of(results->pdata[i]);
        g_array_append_val(marks, mark);
    }
    g_array_sort(marks, compare_ids);
    return marks;
}

const Mark *marks_find(const GArray *marks, GQuark id)
{
    const Mark key = {.id = id};
    return marks->len > 0 ? bsearch(&key, marks->data, marks->len, sizeof key, compare_ids) : NULL;
}

static Mark median_of(const GPtrArray *same)
{
    Mark median = *(const Mark *)same->pdata[0];
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
    for (int figure = 0; figure < MARK_COUNT; figure++) {
        g_array_set_size(values, 0);
        for (guint i = 0; i < same->len; i++) {
            const double value = (double)((const Mark *)same->pdata[i])->figures[figure];
            if (!isnan(value)) {
                g_array_append_val(values, value);
            }
        }
        median.figures[figure] =
            2 * values->len >= same->len
                ? (float)statistics_summarize(&g_array_index(values, double, 0), values->len).median
                : NAN;
    }
    return median;
}

GArray *marks_median(const GPtrArray *all)
{
    g_autoptr(GHashTable) by_id =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < all->len; i++) {
        const GArray *marks = all->pdata[i];
        for (guint k = 0; k < marks->len; k++) {
            Mark *mark = &g_array_index(marks, Mark, k);
            void *id = GUINT_TO_POINTER(mark->id); /* NOLINT(performance-no-int-to-ptr): a key */
            if (mark->ok && !g_hash_table_contains(by_id, id)) {
                g_hash_table_insert(by_id, id, g_ptr_array_new());
            }
            if (mark->ok) {
                g_ptr_array_add(g_hash_table_lookup(by_id, id), mark);
            }
        }
    }
    GArray *medians = g_array_new(FALSE, FALSE, sizeof(Mark));
    g_autoptr(GList) rows = g_hash_table_get_values(by_id);
    for (const GList *row = rows; row; row = row->next) {
        const GPtrArray *same = row->data;
        if (2 * same->len >= all->len) {
            const Mark median = median_of(same);
            g_array_append_val(medians, median);
        }
    }
    g_array_sort(medians, compare_ids);
    return medians;
}
