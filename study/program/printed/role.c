#include "study/program/printed/role.h"

#include <math.h>

/* Two readings of a clock seldom agree so well, and two orders of a sum seldom differ by so much.
 */
#define CLOCK_NOISE 1e-4

/* With no unit, anything smaller is a residual rather than a time. */
#define LEAST_READING 1e-7

/* By more than this, no mode changes a time or a rate. */
#define MOST_SLOWING 1000

/* Digits, without zeros at their end, in which a timer may well repeat itself; and never does. */
enum {
    FEW_DIGITS = 3,
    MANY_DIGITS = 6,
};

static double change_of(const Readings *readings)
{
    const double first = (double)readings->first->value;
    const double change = fmax(fabs(readings->slowed - first), fabs(readings->again - first));
    return change > 0 ? change / fabs(first) : 0;
}

/* Whether it grew by about the time slept, in some unit in which it fits the run. */
static bool gained_the_sleep(double first, double slowed, const RunTimes *times)
{
    static const double units[] = {1, 1e-3, 1e-6, 1e-9};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        const double gain = (slowed - first) * units[i];
        if (first >= 0 && first * units[i] <= times->seconds && gain > 0.7 * times->seconds_added &&
            gain < 1.5 * times->seconds_added) {
            return true;
        }
    }
    return false;
}

/* A seed from the clock moves a result as far in a plain run as in a slowed one. */
static bool follows_the_sleep(const Readings *readings, const RunTimes *times)
{
    const double first = (double)readings->first->value;
    if (gained_the_sleep(first, readings->slowed, times)) {
        return !(fabs(readings->again - first) > fabs(readings->slowed - first) / 4);
    }
    const double slowing = fabs(log(readings->slowed / first));
    const double noise = fabs(log(readings->again / first));
    const double expected = log1p(times->seconds_added / times->seconds);
    return first > LEAST_READING && isfinite(slowing) && slowing > fmax(expected / 2, log(1.1)) &&
           noise < log(1.25) && slowing > 8 * noise;
}

/* Seconds since 1970, or finer. */
static bool is_timestamp(double value)
{
    const double now = (double)g_get_real_time() / G_USEC_PER_SEC;
    const double unit = pow(1000, round(log10(value / now) / 3));
    return unit >= 1 && fabs(value / unit - now) < 86400;
}

static NumberRole role_of_moved(Wording wording, const Readings *readings, const RunTimes *times)
{
    const double first = (double)readings->first->value;
    const double change = change_of(readings);
    const bool is_real = readings->first->form != NUMERAL_INTEGER;
    bool is_suggested = wording.seconds > 0;
    if (wording.hint != HINT_RESULT && is_timestamp(first)) {
        return ROLE_SET_ASIDE;
    }
    switch (wording.hint) {
    case HINT_RESULT:
        return ROLE_ANSWER;
    case HINT_SIZE:
    case HINT_MEMORY:
        return ROLE_SET_ASIDE;
    case HINT_IDENTIFIER:
        return is_real ? ROLE_ANSWER : ROLE_SET_ASIDE;
    case HINT_TIMER:
        return change > CLOCK_NOISE / 100 ? ROLE_SET_ASIDE : ROLE_MAYBE_TIMER;
    case HINT_TIME:
    case HINT_RATE:
        return change > CLOCK_NOISE ? ROLE_SET_ASIDE : ROLE_MAYBE_TIMER;
    case HINT_BY_TIMER:
        is_suggested = is_real && (first > LEAST_READING || first == 0);
        break;
    default:
        break;
    }
    return (is_suggested && change > CLOCK_NOISE) || follows_the_sleep(readings, times)
               ? ROLE_SET_ASIDE
               : ROLE_ANSWER;
}

static NumberRole role_of_steady(Wording wording, const Readings *readings, const RunTimes *times)
{
    const Numeral *numeral = readings->first;
    const int digits = numeral->value == 0 ? 0 : numeral->digits - numeral->zeros;
    const double most_seconds = 1 + times->seconds * g_get_num_processors();
    const bool is_no_clock = digits >= MANY_DIGITS ||
                             (readings->column_digits >= MANY_DIGITS && !readings->column_moved) ||
                             (double)numeral->value * wording.seconds > most_seconds;
    switch (wording.hint) {
    case HINT_MEMORY:
        return ROLE_SET_ASIDE;
    case HINT_SIZE:
        return times->rebuilt ? ROLE_SET_ASIDE : ROLE_ANSWER;
    case HINT_TIMER:
        return readings->column_moved || (digits <= FEW_DIGITS && !is_no_clock) ? ROLE_SET_ASIDE
               : is_no_clock                                                    ? ROLE_ANSWER
                                                                                : ROLE_MAYBE_TIMER;
    case HINT_TIME:
    case HINT_RATE:
        return is_no_clock                                                      ? ROLE_ANSWER
               : readings->column_moved || (digits == 0 && wording.seconds > 0) ? ROLE_SET_ASIDE
                                                                                : ROLE_MAYBE_TIMER;
    case HINT_BY_TIMER:
        return numeral->form != NUMERAL_INTEGER && digits <= FEW_DIGITS ? ROLE_MAYBE_TIMER
                                                                        : ROLE_ANSWER;
    default:
        return ROLE_ANSWER;
    }
}

/* A rate is infinite when its timer reads 0. */
bool role_excuses(Wording wording, long double value)
{
    return (wording.hint == HINT_TIMER && !isfinite(value)) ||
           (wording.hint == HINT_RATE && isinf(value));
}

bool role_may_be_clock(Wording wording, double first, double jitter, double value)
{
    return wording.hint != HINT_RESULT && first > LEAST_READING && isfinite(jitter) &&
           jitter > CLOCK_NOISE * first && value > first / MOST_SLOWING &&
           value < first * MOST_SLOWING;
}

NumberRole role_of(Wording wording, const Readings *readings, const RunTimes *times)
{
    return role_excuses(wording, readings->first->value) ? ROLE_SET_ASIDE
           : change_of(readings) > 0                     ? role_of_moved(wording, readings, times)
                                                         : role_of_steady(wording, readings, times);
}
