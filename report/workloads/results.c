#include "report/workloads/results.h"

#include <math.h>

#include "core/text.h"
#include "study/front.h"

char *result_method(const json_t *row)
{
    GString *method =
        g_string_new(record_has(row, "variant", "default") ? "" : record_text(row, "variant"));
    if (*record_param(row, "accum")) {
        g_string_append_printf(method, "%sin %s", method->len > 0 ? " " : "",
                               record_param(row, "accum"));
    }
    if (*record_param(row, "range")) {
        g_string_append_printf(method, " on %s", record_param(row, "range"));
    }
    return g_string_free(method, FALSE);
}

char *result_label(const json_t *row)
{
    g_autofree char *method = result_method(row);
    return g_strjoin(" ", record_text(row, "format"), *method ? method : NULL, NULL);
}

double result_nanoseconds(const json_t *row)
{
    return 1 / record_number(row, "gops");
}

bool result_has_answer(const json_t *row)
{
    return record_number(row, "gops") > 0 && record_number(row, "bits") >= 0;
}

/* Where ranges are different problems, the front is that of the hardest, which comes last. */
GPtrArray *results_front(const Rows *rows, const char *name)
{
    g_autoptr(GPtrArray) answers = results_answers(rows, name);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    FOR_EACH (json_t, row, answers) {
        const char *hardest = record_param(answers->pdata[answers->len - 1], "range");
        if (g_str_equal(record_param(row, "range"), hardest)) {
            g_ptr_array_add(candidates, row);
        }
    }
    return front_of(candidates, (Merit){rows_gops, rows_bits, .step = 0.5, .least = 0.5});
}

GPtrArray *result_sweep(const Rows *rows, const json_t *row, const char *parameter)
{
    GPtrArray *sweep = g_ptr_array_new();
    FOR_EACH (json_t, point, rows->points) {
        if (rows_match(point, record_text(row, "name"), record_text(row, "format"),
                       record_text(row, "variant")) &&
            record_has(point, "sweep", parameter) &&
            g_str_equal(record_param(point, "accum"), record_param(row, "accum"))) {
            g_ptr_array_add(sweep, point);
        }
    }
    if (sweep->len > 0 && record_has(row, "status", "ok")) {
        g_ptr_array_add(sweep, (json_t *)row);
    }
    rows_sort(sweep, parameter);
    return sweep;
}

const json_t *result_nearest(const Rows *rows, const json_t *row, const json_t *other)
{
    g_autoptr(GPtrArray) sweep = result_sweep(rows, row, "size");
    const double size = rows_number(other, "size");
    const json_t *nearest = row;
    FOR_EACH (const json_t, point, sweep) {
        if (fabs(log2(rows_number(point, "size") / size)) <
            fabs(log2(rows_number(nearest, "size") / size))) {
            nearest = point;
        }
    }
    return nearest;
}

GPtrArray *results_answers(const Rows *rows, const char *name)
{
    GPtrArray *answers = g_ptr_array_new();
    g_autoptr(GPtrArray) own = rows_with(rows->rows, "name", name);
    for (guint i = 0; i < own->len; i++) {
        const json_t *nearest = result_nearest(rows, own->pdata[i], own->pdata[0]);
        if (result_has_answer(nearest)) {
            g_ptr_array_add(answers, (json_t *)nearest);
        }
    }
    return answers;
}
