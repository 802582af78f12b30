#include "report/front.h"

#include <math.h>

#include "report/style.h"

enum {
    FRONT_GREY = 0xaaaaaa
};

static int compare_fastest_first(const void *left, const void *right, void *data)
{
    const Merit *merit = data;
    const double a = merit->speed(*(json_t *const *)left);
    const double b = merit->speed(*(json_t *const *)right);
    return (a < b) - (a > b);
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

double front_place(const json_t *row)
{
    const double bits = record_number(row, "bits");
    return bits < 1 ? 1 : bits;
}

bool front_draw(Plot *plot)
{
    return plot_series(plot, "Pareto front", style_of("fsteps linewidth 1.5", FRONT_GREY).text);
}

void front_key(Plot *plot)
{
    plot_key(plot, "Pareto front", style_of("lines linewidth 1.5", FRONT_GREY).text);
}
