#include "report/fleet/breakdown.h"

#include <math.h>

#include "core/statistics.h"
#include "report/fleet/comparison.h"

static size_t count_slower(const Comparison *comparison, GQuark kind)
{
    size_t count = 0;
    FOR_EACH (const Regression, regression, comparison->regressions) {
        count += regression->kind == REGRESSION_SLOWER && regression->base->kind == kind;
    }
    return count;
}

static void add_line(Table *table, const Comparison *comparison, GQuark kind)
{
    const GArray *metrics = comparison->baseline->metrics;
    g_autoptr(GArray) speeds = g_array_new(FALSE, FALSE, sizeof(double));
    double least = HUGE_VAL;
    double greatest = 0;
    FOR_EACH (const Metrics, base, metrics) {
        if (base->kind != kind || base->host) {
            continue;
        }
        const double speed =
            metrics_speed(base, metrics_find(comparison->member->metrics, base->id));
        if (!isnan(speed)) {
            g_array_append_val(speeds, speed);
            least = fmin(least, speed);
            greatest = fmax(greatest, speed);
        }
    }
    if (speeds->len == 0) {
        return;
    }
    table_begin_line(table, "", false);
    table_text(table, comparison->member->path);
    table_text(table, g_quark_to_string(kind));
    table_cell(table, "%u", speeds->len);
    table_tenths(table, 100 * least, "%");
    table_tenths(table, 100 * statistics_median(speeds), "%");
    table_tenths(table, 100 * greatest, "%");
    table_cell(table, "%zu", count_slower(comparison, kind));
}

Table *breakdown_table(const GPtrArray *comparisons)
{
    const GArray *metrics = ((const Comparison *)comparisons->pdata[0])->baseline->metrics;
    static const Column columns[] = {
        {"run", CELL_TEXT},       {"work", CELL_TEXT},
        {"rows", CELL_NUMBER},    {"worst", CELL_NUMBER},
        {"typical", CELL_NUMBER}, {"best", CELL_NUMBER},
        {"slower", CELL_NUMBER},  {0},
    };
    Table *table = table_new("Speed over the base's, by kind of work", "", columns);
    g_autoptr(GPtrArray) kinds = g_ptr_array_new();
    FOR_EACH (const Metrics, row, metrics) {
        const char *kind = g_quark_to_string(row->kind);
        if (row->status == ROW_OK && !g_ptr_array_find(kinds, kind, NULL)) {
            g_ptr_array_add(kinds, (char *)kind);
        }
    }
    for (guint i = 0; kinds->len > 1 && i < comparisons->len; i++) {
        for (guint k = 0; k < kinds->len; k++) {
            add_line(table, comparisons->pdata[i], g_quark_from_string(kinds->pdata[k]));
        }
    }
    return table;
}
