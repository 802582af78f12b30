/*
 * A row that works on arrays may be slow for its memory or for its arithmetic, so each goes to the
 * one that is slow in many other rows too. A lower clock slows every unit alike: it is named first,
 * and the rows that it explains are not put down to anything else.
 */
#include "report/fleet/slowness.h"

#include <math.h>

#include "core/statistics.h"
#include "core/text.h"

#define CLOCK_FELL_BELOW 0.97
#define WIDESPREAD_FROM 0.3 /* of the rows that one thing limits */

enum {
    CAUSES_NAMED = 4
};

typedef struct {
    GQuark name;
    guint rows;     /* that it limits */
    guint slower;   /* of those */
    GArray *speeds; /* of the rows that are put down to it */
} Cause;

static void clear_cause(void *pointer)
{
    g_array_unref(((Cause *)pointer)->speeds);
}

/* It is valid until another is added. */
static Cause *find_cause(GArray *causes, GQuark name)
{
    FOR_EACH (Cause, cause, causes) {
        if (cause->name == name) {
            return cause;
        }
    }
    const Cause cause = {name, .speeds = g_array_new(FALSE, FALSE, sizeof(double))};
    g_array_append_val(causes, cause);
    return &g_array_index(causes, Cause, causes->len - 1);
}

static bool is_widespread(const Cause *cause)
{
    return cause->slower > WIDESPREAD_FROM * cause->rows;
}

static GQuark blame(GArray *causes, const Regression *regression)
{
    const GQuark memory = g_quark_from_static_string(LIMIT_MEMORY);
    const Metrics *row = regression->base;
    const bool unit_is_slow = is_widespread(find_cause(causes, row->unit));
    if (regression->metric == METRIC_COPY ||
        (row->moves_data && is_widespread(find_cause(causes, memory)))) {
        return memory;
    }
    return unit_is_slow ? row->unit : metrics_limit(row);
}

/* Says so if the clock fell in most of the slower rows that have one, and returns its ratio; or 1.
 */
static double describe_clock(GString *text, const GPtrArray *slower)
{
    g_autoptr(GArray) now = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) before = g_array_new(FALSE, FALSE, sizeof(double));
    FOR_EACH (const Regression, regression, slower) {
        const double clocks[] = {metrics_value(regression->run, METRIC_CLOCK),
                                 metrics_value(regression->base, METRIC_CLOCK)};
        if (clocks[0] > 0 && clocks[1] > 0) {
            g_array_append_val(now, clocks[0]);
            g_array_append_val(before, clocks[1]);
        }
    }
    if (now->len == 0 || statistics_median(now) > CLOCK_FELL_BELOW * statistics_median(before)) {
        return 1;
    }
    g_string_append_printf(text, "clock fell to %s MHz from %s",
                           text_count(round(statistics_median(now))).text,
                           text_count(round(statistics_median(before))).text);
    return statistics_median(now) / statistics_median(before);
}

static void count_rows(GArray *causes, const Comparison *comparison, const GPtrArray *slower)
{
    const GArray *metrics = comparison->baseline->metrics;
    FOR_EACH (const Metrics, base, metrics) {
        if (!base->host &&
            !isnan(metrics_speed(base, metrics_find(comparison->member->metrics, base->id)))) {
            find_cause(causes, metrics_limit(base))->rows++;
        }
    }
    FOR_EACH (const Regression, regression, slower) {
        find_cause(causes, metrics_limit(regression->base))->slower++;
    }
}

/* When that many units are slow, they have a cause in common, such as fewer multiprocessors. */
static bool is_all_arithmetic(const GArray *causes)
{
    guint units = 0;
    FOR_EACH (const Cause, cause, causes) {
        units += is_widespread(cause);
    }
    return units > CAUSES_NAMED;
}

static int compare_most_rows_first(const void *left, const void *right)
{
    return (int)((const Cause *)right)->speeds->len - (int)((const Cause *)left)->speeds->len;
}

static void describe_causes(GString *text, GArray *causes)
{
    g_array_sort(causes, compare_most_rows_first);
    for (guint i = 0; i < causes->len && g_array_index(causes, Cause, i).speeds->len > 0; i++) {
        const Cause *cause = &g_array_index(causes, Cause, i);
        if (i == CAUSES_NAMED) {
            text_list_add(text, "and more");
            return;
        }
        text_list_add(text, g_quark_to_string(cause->name));
        const double percent = 100 * (1 - statistics_median(cause->speeds));
        g_string_append_printf(text, " %.*f%% slow", percent < 1, percent);
        if (cause->speeds->len < WIDESPREAD_FROM * cause->rows) {
            g_string_append_printf(text, " in %u of %u rows", cause->speeds->len, cause->rows);
        }
    }
}

char *slowness_describe(const Comparison *comparison)
{
    g_autoptr(GPtrArray) slower = g_ptr_array_new();
    FOR_EACH (Regression, regression, comparison->regressions) {
        if (regression->kind == REGRESSION_SLOWER) {
            g_ptr_array_add(slower, regression);
        }
    }
    g_autoptr(GArray) causes = g_array_new(FALSE, FALSE, sizeof(Cause));
    g_array_set_clear_func(causes, clear_cause);
    count_rows(causes, comparison, slower);
    const bool all_arithmetic = is_all_arithmetic(causes);

    GString *text = g_string_new(NULL);
    const double clock = describe_clock(text, slower);
    FOR_EACH (const Regression, regression, slower) {
        GQuark name = blame(causes, regression);
        if (all_arithmetic && name != g_quark_from_static_string(LIMIT_MEMORY)) {
            name = g_quark_from_static_string("arithmetic");
        }
        const double room = comparison->baseline->band + regression->base->drift / 100.0;
        if (clock == 1 || regression->speed < clock * (1 - room)) {
            g_array_append_vals(find_cause(causes, name)->speeds, &regression->speed, 1);
        }
    }
    describe_causes(text, causes);
    return g_string_free(text, FALSE);
}
