#include "report/ops/pareto.h"

#include <math.h>

#define BITS_THAT_MATTER 0.1

static int compare_fastest_first(const void *left, const void *right)
{
    const double a = record_number(*(json_t *const *)left, "gops");
    const double b = record_number(*(json_t *const *)right, "gops");
    return (a < b) - (a > b);
}

GPtrArray *pareto_front(const Rows *rows, const char *name)
{
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    for (guint i = 0; i < rows->rows->len; i++) {
        json_t *row = rows->rows->pdata[i];
        if (record_has(row, "name", name) && record_has(row, "status", "ok") &&
            !rows_is_host(row) && record_number(row, "gops") > 0) {
            g_ptr_array_add(candidates, row);
        }
    }
    g_ptr_array_sort(candidates, compare_fastest_first);

    GPtrArray *front = g_ptr_array_new();
    double best_bits = -HUGE_VAL;
    for (guint i = 0; i < candidates->len; i++) {
        const double bits = record_number(candidates->pdata[i], "bits");
        if (bits > best_bits + BITS_THAT_MATTER) {
            g_ptr_array_add(front, candidates->pdata[i]);
            best_bits = bits;
        }
    }
    return front;
}
