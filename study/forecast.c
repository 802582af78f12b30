#include "study/forecast.h"

#include <math.h>

#include "study/settings.h"

/* The usual time counts for this many rows of a kind, and the usual pace for this many seconds. */
#define USUAL_ROWS 6.0
#define USUAL_SECONDS 20.0

/* A row's seconds at standard effort, as on an H100. They are first guesses, and in no record. */
static const struct {
    const char *name;
    double seconds;
} usual[] = {
    {"sweep", 0.02},   {"ops", 0.14},       {"instructions", 0.03},
    {"math", 0.045},   {"composite", 0.05}, {"apps", 0.2},
    {"stencil", 0.25}, {"energy", 4},       {"other", 0.2},
};

G_STATIC_ASSERT(G_N_ELEMENTS(usual) == FORECAST_KINDS);

/* The points of all sweeps are one kind, and the other rows of each suite another. */
static size_t kind_of(const json_t *record)
{
    const char *name = record_has(record, "sweep", "") ? record_text(record, "suite") : "sweep";
    size_t kind = 0;
    while (kind + 1 < FORECAST_KINDS && !g_str_equal(usual[kind].name, name)) {
        kind++;
    }
    return kind;
}

Forecast forecast_new(const json_t *header)
{
    const json_t *options = json_object_get(header, "options");
    const Effort *effort = record_has(options, "effort", effort_quick.name)  ? &effort_quick
                           : record_has(options, "effort", effort_full.name) ? &effort_full
                                                                             : &effort_standard;
    const double scale = effort->sample_seconds / effort_standard.sample_seconds;
    return (Forecast){.scale = json_object_get(header, "planned") ? scale : (double)NAN};
}

void forecast_add(Forecast *forecast, const json_t *record)
{
    forecast->kinds[kind_of(record)].waiting += record_has(record, "status", "");
}

void forecast_learn(Forecast *forecast, const json_t *record, double seconds)
{
    if (record_has(record, "status", "")) {
        const size_t kind = kind_of(record);
        forecast->kinds[kind].waiting--;
        forecast->kinds[kind].done++;
        forecast->kinds[kind].seconds += seconds;
    }
}

double forecast_left(const Forecast *forecast)
{
    double taken = USUAL_SECONDS;
    double expected = USUAL_SECONDS;
    for (size_t i = 0; i < FORECAST_KINDS; i++) {
        taken += forecast->kinds[i].seconds;
        expected += forecast->kinds[i].done * forecast->scale * usual[i].seconds;
    }
    double left = 0;
    for (size_t i = 0; i < FORECAST_KINDS; i++) {
        const double guess = forecast->scale * usual[i].seconds * taken / expected;
        left += forecast->kinds[i].waiting * (USUAL_ROWS * guess + forecast->kinds[i].seconds) /
                (USUAL_ROWS + forecast->kinds[i].done);
    }
    return left;
}
