#include "study/front.h"

#include <math.h>

#include "core/statistics.h"

static int compare_fastest_first(const void *left, const void *right, void *data)
{
    const Merit *merit = data;
    return order_of(merit->speed(*(json_t *const *)right), merit->speed(*(json_t *const *)left));
}

GPtrArray *front_of(const GPtrArray *records, Merit merit)
{
    g_autoptr(GPtrArray) timed = g_ptr_array_new();
    for (guint i = 0; i < records->len; i++) {
        if (merit.speed(records->pdata[i]) > 0) {
            g_ptr_array_add(timed, records->pdata[i]);
        }
    }
    g_ptr_array_sort_with_data(timed, compare_fastest_first, &merit);

    GPtrArray *front = g_ptr_array_new();
    double needed = merit.least;
    for (guint i = 0; i < timed->len && needed < HUGE_VAL; i++) {
        const double bits = merit.bits(timed->pdata[i]);
        if (bits >= needed) {
            g_ptr_array_add(front, timed->pdata[i]);
            needed = bits + merit.step;
        }
    }
    return front;
}
