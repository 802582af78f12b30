#include "study/timing.h"

#include <math.h>

enum {
    TRIP_LIMIT = 1 << 29,
    GROWTH_LIMIT = 32,
    SLOPE_ATTEMPTS = 3,

    FEW_LAUNCHES = 5,
    ENOUGH_LAUNCHES = 15,
    MOST_LAUNCHES = 101,
    WARMING_MICROSECONDS = 30000,
    LAUNCHING_MICROSECONDS = 300000,
};

#define STABLE_SPREAD 0.003
#define SAMPLING_BUDGET_SECONDS 2.0
#define STEADY_LAUNCH_SPREAD 0.02
#define LONG_LAUNCH_SECONDS 0.5
#define BOUND_MARGIN 1.01

bool timing_calibrate(Timed timed, double target, int *trips, double *seconds, GError **error)
{
    *trips = 1;
    while (timed.run(timed.data, *trips, seconds, error)) {
        /* A cold start or another process can make a short run look long enough. Ask again. */
        double again = *seconds;
        if (*seconds >= 0.7 * target && !timed.run(timed.data, *trips, &again, error)) {
            return false;
        }
        *seconds = fmin(*seconds, again);
        if (*seconds >= 0.7 * target) {
            return true;
        }
        const double wanted = ceil(*trips * fmin(target / *seconds, GROWTH_LIMIT));
        if (wanted > TRIP_LIMIT) {
            return FAIL(error, FAULT_CHECK, "the time does not grow with the length of the loop");
        }
        *trips = (int)wanted;
    }
    return false;
}

bool timing_sample(Timed timed, int trips, const Effort *effort, Summary *summary, GError **error)
{
    g_autoptr(GArray) taken = g_array_new(FALSE, FALSE, sizeof(double));
    double total = 0;
    for (int count = 1; count <= effort->max_samples && total < SAMPLING_BUDGET_SECONDS; count++) {
        double seconds = 0;
        if (!timed.run(timed.data, trips, &seconds, error)) {
            return false;
        }
        g_array_append_val(taken, seconds);
        total += seconds;
        if (count >= effort->min_samples) {
            const double *latest = &g_array_index(taken, double, count - effort->min_samples);
            *summary = statistics_summarize(latest, (size_t)effort->min_samples);
            if (summary->spread <= STABLE_SPREAD) {
                return true;
            }
        }
    }
    *summary = statistics_summarize(&g_array_index(taken, double, 0), taken->len);
    return true;
}

bool timing_launches(Timed timed, double seconds, Summary *summary, GError **error)
{
    /* A GPU's clock has dropped while the host was judging, which a long kernel does not feel. */
    const gint64 warm = g_get_monotonic_time() + WARMING_MICROSECONDS;
    while (seconds < LONG_LAUNCH_SECONDS && g_get_monotonic_time() < warm) {
        if (!timed.run(timed.data, 1, &seconds, error)) {
            return false;
        }
    }
    double times[MOST_LAUNCHES];
    const gint64 deadline = g_get_monotonic_time() + LAUNCHING_MICROSECONDS;
    for (size_t count = 1; count <= MOST_LAUNCHES; count++) {
        if (!timed.run(timed.data, 1, &times[count - 1], error)) {
            return false;
        }
        *summary = statistics_summarize(times, count);
        const size_t fewest = summary->median < LONG_LAUNCH_SECONDS ? FEW_LAUNCHES : 1;
        if ((count >= ENOUGH_LAUNCHES && summary->spread <= STEADY_LAUNCH_SPREAD) ||
            (count >= fewest && g_get_monotonic_time() > deadline)) {
            break;
        }
    }
    return true;
}

bool timing_slope(Timed timed, int trips, const Effort *effort, double *slope, GError **error)
{
    double least[2] = {HUGE_VAL, HUGE_VAL};
    for (int round = 1; round <= SLOPE_ATTEMPTS * effort->max_samples; round++) {
        for (int end = 0; end < 2; end++) {
            double seconds = 0;
            if (!timed.run(timed.data, trips << end, &seconds, error)) {
                return false;
            }
            least[end] = fmin(least[end], seconds);
        }
        /* Twice the work takes at most twice the time. If not, one end has had no quiet run yet. */
        const double ratio = least[1] / least[0];
        if (round >= effort->min_samples && ratio > 1.8 && ratio < 2.05) {
            break;
        }
    }
    *slope = (least[1] - least[0]) / trips;
    return *slope > 0 || FAIL(error, FAULT_CHECK, "a longer chain took no longer than a short one");
}

bool timing_record_rate(json_t *record, double rate, double bound, GError **error)
{
    if (rate > BOUND_MARGIN * bound) {
        return FAIL(error, FAULT_CHECK,
                    "%.0f Gop/s is above the hardware's bound of %.0f, so the timed loop is not "
                    "what it claims to be",
                    rate * 1e-9, bound * 1e-9);
    }
    record_set_number(record, "gops", rate * 1e-9);
    record_set_number(record, "peak_fraction", rate / bound);
    return true;
}
