#include "report/ops/pareto.h"

#include "study/front.h"

GPtrArray *pareto_front(const Rows *rows, const char *name)
{
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    FOR_EACH (json_t, row, rows->rows) {
        if (record_has(row, "name", name) && record_has(row, "status", "ok") &&
            !rows_is_host(row)) {
            g_ptr_array_add(candidates, row);
        }
    }
    return front_of(candidates, (Merit){rows_gops, rows_bits, .step = 0.1, .least = 0});
}
