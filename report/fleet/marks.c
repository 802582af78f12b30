#include "report/fleet/marks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/format.h"
#include "report/rows.h"

enum {
    PLACEMENT_DRIFT = 10,
    CODE_DRIFT = 3,
};

/* In GB/s. A run whose best rate is below this has no row that a GPU's memory limits. */
#define LEAST_BANDWIDTH 100.0

/* NaN if the record has no such group. */
static double total_of(const json_t *record, const char *group, const char *field)
{
    const char *name = NULL;
    json_t *counts = NULL;
    double total = json_object_get(record, group) ? 0 : (double)NAN;
    json_object_foreach (json_object_get(record, group), name, counts) {
        total += fmax(record_number(counts, field), 0);
    }
    return total;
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
 * Some rows are steady within a run, and still move between runs on healthy cards. On H100s and
 * H200s, atomics and the points of a sweep over threads moved by up to 14%, math functions by 6%,
 * and a stencil, whose kernel is searched for afresh, by 7%.
 */
static unsigned drift_of(const json_t *record)
{
    const bool global = record_has(record, "suite", "instructions") &&
                        strstr(record_text(record, "name"), "global");
    const bool partial = record_has(record, "suite", "ops") && !record_has(record, "sweep", "");
    if (global || partial || has_no_fixed_order(record)) {
        return PLACEMENT_DRIFT;
    }
    return record_has(record, "suite", "math") || json_object_get(record, "gcells") ? CODE_DRIFT
                                                                                    : 0;
}

static MarkStatus status_of(const json_t *record)
{
    if (record_has(record, "status", "failed")) {
        return record_flag(record, "disturbed") ? MARK_DISTURBED : MARK_FAILED;
    }
    return record_has(record, "status", "ok") ? MARK_OK : MARK_UNSUPPORTED;
}

static GQuark text_of(const json_t *record)
{
    const char *field = status_of(record) != MARK_OK        ? "reason"
                        : record_flag(record, "repeatable") ? "value"
                                                            : "checksum";
    return record_has(record, field, "") ? 0 : g_quark_from_string(record_text(record, field));
}

static bool is_software(const char *name)
{
    Format format;
    return *name && format_find(name, &format, NULL) && !format_is_word(&format);
}

static bool uses_software(const json_t *record)
{
    return is_software(record_text(record, "format")) ||
           is_software(record_text(json_object_get(record, "params"), "accum"));
}

static bool times_one_instruction(const json_t *record)
{
    static const char *const operations[] = {"add", "mul", "fma", NULL};
    return record_has(record, "suite", "instructions") ||
           (record_has(record, "suite", "ops") && !uses_software(record) &&
            g_strv_contains(operations, record_text(record, "name")));
}

/* A stencil's pass does several steps, and moves each array once. A copy moves two. */
static bool streams(const json_t *record, double bandwidth)
{
    const double passes =
        record_number(record, "gcells") / fmax(record_number(record, "fused_steps"), 1);
    return record_number(record, "gbytes") > fmax(bandwidth, LEAST_BANDWIDTH) / 2 ||
           passes * fmax(record_number(record, "arrays"), 2) > record_number(record, "copy_gcells");
}

static void take_figures(Mark *mark, const json_t *record)
{
    const double figures[MARK_COUNT] = {
        [MARK_GOPS] = fmax(record_number(record, "gops"), record_number(record, "gcells")),
        [MARK_COPY] = record_number(record, "copy_gcells"),
        [MARK_LATENCY] = record_number(record, "latency_ns"),
        [MARK_SECONDS] = record_number(record, "seconds"),
        [MARK_CLOCK] = record_number(record, "clock_mhz"),
        [MARK_BITS] = record_number(record, "bits"),
        [MARK_ULPS] = record_number(record, "max_ulp"),
        [MARK_WRONG] =
            fmax(total_of(record, "classes", "wrong"), total_of(record, "faults", "count")),
        [MARK_MISROUNDED] =
            fmax(total_of(record, "classes", "misrounded"), record_number(record, "misrounded")),
        [MARK_FLUSHES] = flushes(record),
        [MARK_UNFUSED] =
            json_object_get(record, "fused") ? !record_flag(record, "fused") : (double)NAN,
        [MARK_BROKE_DOWN] = !record_has(record, "outcome", "") ||
                            json_is_false(json_object_get(record, "tolerance_met")),
        [MARK_SPREAD] = record_number(record, "spread"),
        [MARK_LATENCY_SPREAD] = record_number(record, "latency_spread"),
        [MARK_LAUNCH_BOUND] = record_flag(record, "launch_bound"),
    };
    for (int i = 0; i < MARK_COUNT; i++) {
        mark->figures[i] = (float)(isnan(figures[i]) ? figures[i] : CLAMP(figures[i], -1e38, 1e38));
    }
}

/* `bandwidth` is the most that any row of the run reached. */
static Mark mark_of(const json_t *record, double bandwidth)
{
    const bool workload = json_object_get(record, "work") || json_object_get(record, "gcells");
    const bool tensor = record_has(record, "operation", "mma");
    Mark mark = {
        .id = g_quark_from_string(record_text(record, "id")),
        .suite = g_quark_from_string(record_text(record, "suite")),
        .kind = g_quark_from_string(record_text(record, workload ? "name" : "suite")),
        .unit = g_quark_from_string(tensor ? "tensor cores" : record_text(record, "format")),
        .text = text_of(record),
        .status = status_of(record) & 3,
        .drift = drift_of(record) & 15,
        .point = !record_has(record, "sweep", ""),
        .host = rows_is_host(record),
        .unordered = has_no_fixed_order(record),
        .moves_data = json_object_get(record, "gbytes") || json_object_get(record, "gcells"),
        .streams = streams(record, bandwidth),
        .hardware = times_one_instruction(record),
        .software = uses_software(record),
    };
    take_figures(&mark, record);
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
    double bandwidth = 0;
    for (guint i = 0; i < results->len; i++) {
        bandwidth = fmax(bandwidth, record_number(results->pdata[i], "gbytes"));
    }
    GArray *marks = g_array_new(FALSE, FALSE, sizeof(Mark));
    g_array_set_size(marks, results->len);
    for (guint i = 0; i < results->len; i++) {
        g_array_index(marks, Mark, i) = mark_of(results->pdata[i], bandwidth);
    }
    marks_sort(marks);
    return marks;
}

void marks_sort(GArray *marks)
{
    g_array_sort(marks, compare_ids);
}

const Mark *marks_find(const GArray *marks, GQuark id)
{
    const Mark key = {.id = id};
    return marks->len > 0 ? bsearch(&key, marks->data, marks->len, sizeof key, compare_ids) : NULL;
}

double mark_figure(const Mark *mark, MarkFigure figure)
{
    return mark && mark->status == MARK_OK ? (double)mark->figures[figure] : (double)NAN;
}

/* A row that has lost its rate has a speed of 0. One that has lost another figure has none by it.
 */
double mark_speed_by(const Mark *base, const Mark *run, MarkFigure figure)
{
    const double before = mark_figure(base, figure);
    const double now = mark_figure(run, figure);
    if (!(before > 0) || !run || run->status != MARK_OK) {
        return (double)NAN;
    }
    if (figure == MARK_LATENCY || figure == MARK_SECONDS) {
        return before / now;
    }
    return (figure == MARK_GOPS ? fmax(now, 0) : now) / before;
}

double mark_speed(const Mark *base, const Mark *run)
{
    double speed = (double)NAN;
    for (MarkFigure figure = MARK_GOPS; isnan(speed) && figure <= MARK_SECONDS; figure++) {
        speed = mark_speed_by(base, run, figure);
    }
    return speed;
}

static double spread_of(const Mark *mark, MarkFigure figure)
{
    const double own = figure == MARK_LATENCY ? mark_figure(mark, MARK_LATENCY_SPREAD) : 0;
    return fmax(fmax(own, mark_figure(mark, MARK_SPREAD)), 0);
}

double mark_noise(const Mark *base, const Mark *run, MarkFigure figure)
{
    return hypot(spread_of(base, figure), spread_of(run, figure));
}

bool mark_is_launch_bound(const Mark *base, const Mark *run)
{
    return mark_figure(base, MARK_LAUNCH_BOUND) > 0 || mark_figure(run, MARK_LAUNCH_BOUND) > 0;
}

GQuark mark_limit(const Mark *mark)
{
    return mark->streams ? g_quark_from_static_string(MARK_MEMORY) : mark->unit;
}
