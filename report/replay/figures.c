#include <math.h>
#include <string.h>

#include "report/draw/style.h"
#include "report/replay/launches.h"
#include "report/replay/replay.h"

enum {
    MOST_BITS = 64
};

/* A plot takes only positive numbers. */
#define NEARLY_NONE 1e-9

static const LaunchResults *first_launch(const GPtrArray *launches, const char *name)
{
    FOR_EACH (const LaunchResults, launch, launches) {
        if (strcmp(launch->name, name) == 0) {
            return launch;
        }
    }
    return NULL;
}

/* Returns how many bars it has. */
static size_t add_histogram(Plot *plot, const json_t *record)
{
    const json_t *histogram = json_object_get(record, "histogram");
    const size_t bars = MIN(json_array_size(histogram), MOST_BITS + 1);
    for (size_t bits = 0; bits < bars; bits++) {
        const double share =
            json_number_value(json_array_get(histogram, bits)) / record_number(record, "elements");
        plot_point(plot, (double)bits + 0.5, fmax(100 * share, NEARLY_NONE));
    }
    return bars;
}

static void draw_histograms(Plot *plot, const Rows *rows, const char *name)
{
    g_autoptr(GPtrArray) launches = launches_of(rows);
    const LaunchResults *launch = first_launch(launches, name);
    size_t bars = 1;
    for (guint i = 0, drawn = 0; launch && i < launch->results->len; i++) {
        const ModeResult *result = launch->results->pdata[i];
        const Style style = style_of("histeps linewidth 2", style_nth_colour(drawn));
        const size_t own =
            record_flag(result->worst, "error_free") ? 0 : add_histogram(plot, result->worst);
        bars = MAX(bars, own);
        if (plot_series(plot, result->mode, style.text)) {
            plot_key(plot, result->mode,
                     style_of("lines linewidth 2", style_nth_colour(drawn++)).text);
        }
    }
    plot_label(plot, AXIS_X, "an element's correct or significant bits");
    plot_label(plot, AXIS_Y, "elements (%)");
    plot_set(plot, "set xrange [0:%zu]", bars);
    plot_set(plot, "set yrange [0:*]");
}

static void add_format(Plot *plot, const ModeResult *result)
{
    plot_point(plot, record_number(result->worst, "fraction_bits"),
               record_number(result->worst, "rel_error"));
}

static void draw_keyed(Plot *plot, const char *text, const char *kind, unsigned colour)
{
    plot_keyed_series(plot, text, style_of(kind, colour).text);
}

static void draw_search(Plot *plot, const Rows *rows, const char *name)
{
    g_autoptr(GPtrArray) launches = launches_of(rows);
    const LaunchResults *launch = first_launch(launches, name);
    const ModeResult *fewest = launch ? launches_fewest(launch) : NULL;
    if (!fewest) {
        return;
    }
    FOR_EACH (const ModeResult, result, launch->tried) {
        if (strcmp(result->search, "fraction_bits") == 0) {
            add_format(plot, result);
        }
    }
    draw_keyed(plot, "tried", "points pointtype 7 pointsize 0.8", style_nth_colour(0));
    if (plot->blocks == 0) {
        return;
    }
    if (result_has_no_miss(fewest)) {
        add_format(plot, fewest);
        draw_keyed(plot, fewest->mode, "points pointtype 4 pointsize 2 linewidth 1.5",
                   STYLE_ALARM_RED);
    }
    const double ends[] = {plot->least[AXIS_X] - 0.9, plot->greatest[AXIS_X] + 0.9};
    plot_point(plot, ends[0], record_number(fewest->worst, "tolerance"));
    plot_point(plot, ends[1], record_number(fewest->worst, "tolerance"));
    draw_keyed(plot, "tolerance", "lines linewidth 1.5 dashtype 2", STYLE_KEY_GREY);
    plot_label(plot, AXIS_X, "bits of fraction");
    plot_set(plot, "set xrange [%g:%g]", ends[0], ends[1]);
    plot_set(plot, "set xtics %g", ceil((ends[1] - ends[0]) / 12));
    plot_log_axis(plot, AXIS_Y, "relative error", 10);
}

const FigureKind replay_figures[] = {
    {"replay-bits", "How many bits the elements keep",
     "For each mode, its worst output in the kernel's first launch. Further right is more "
     "accurate, and the last bar has the elements that are exact.",
     true, draw_histograms},
    {"replay-search", "Error against the bits of the fraction",
     "The formats that the search tried on the kernel's first launch, with the widest exponent. "
     "Those with no error, or with results that are not finite, are left out.",
     true, draw_search},
    {0},
};
