#include "report/draw/front.h"

#include "report/draw/style.h"

enum {
    FRONT_GREY = 0xaaaaaa
};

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
