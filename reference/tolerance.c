#include "reference/tolerance.h"

#include <float.h>
#include <math.h>

#include "reference/judge.h"

/*
 * Any format loses the odd tiny update. It stagnates once the lost ones make up this share of the
 * total movement, or, since a few large moves can dwarf the rest, this share of the count.
 */
#define STAGNANT_SHARE_OF_MOVEMENT 0.01L
#define STAGNANT_SHARE_OF_UPDATES 0.9L

/* Well inside a long double's range of exponents, and far outside that of any --atol. */
enum {
    EXPONENT_LIMIT = 8000
};

bool tolerance_is_given(const Tolerance *tolerance)
{
    return tolerance->relative > 0 || tolerance->absolute > 0;
}

void tolerance_record(const Tolerance *tolerance, json_t *record)
{
    if (tolerance->relative > 0) {
        record_set_number(record, "tolerance", tolerance->relative);
    }
    if (tolerance->absolute > 0) {
        record_set_number(record, "atol", tolerance->absolute);
    }
    record_set_flag(record, "norm", tolerance->normwise);
}

Tolerance tolerance_of(const json_t *record)
{
    return (Tolerance){fmax(record_number(record, "tolerance"), 0),
                       fmax(record_number(record, "atol"), 0), record_flag(record, "norm")};
}

ToleranceText tolerance_text(const Tolerance *tolerance)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (tolerance->relative > 0) {
        g_string_printf(text, "%g%s", tolerance->relative, tolerance->normwise ? " normwise" : "");
    }
    if (tolerance->absolute > 0) {
        g_string_append_printf(text, "%s%g absolute", text->len > 0 ? " + " : "",
                               tolerance->absolute);
    }
    ToleranceText whole;
    g_strlcpy(whole.text, text->str, sizeof whole.text);
    return whole;
}

/* Of equal errors the first is kept, so that the order of threads does not matter. */
static void keep_if_worse(Deviation *deviation, const Witness *miss)
{
    const Witness *worst = &deviation->worst_miss;
    if (deviation->misses == 0 || miss->error > worst->error ||
        (miss->error == worst->error && miss->index < worst->index)) {
        deviation->worst_miss = *miss;
    }
}

static void add_miss(Deviation *deviation, Witness miss)
{
    keep_if_worse(deviation, &miss);
    deviation->misses++;
}

static void raise_to(long double *largest, long double value)
{
    *largest = value > *largest ? value : *largest;
}

static void add_not_finite(Deviation *deviation, Witness value)
{
    if (value.result != value.reference && !(isnan(value.result) && isnan(value.reference))) {
        value.error = HUGE_VALL;
        deviation->not_finite++;
        add_miss(deviation, value);
    }
}

static void add_finite(Deviation *deviation, Witness value, long double difference)
{
    const long double size = fabsl(value.reference);
    raise_to(&deviation->largest_reference, size);
    if (difference == 0) {
        return;
    }
    const long double relative = (long double)deviation->tolerance.relative;
    const long double absolute = (long double)deviation->tolerance.absolute;
    const long double excess = difference - relative * size;
    value.error = difference / (size + (relative > 0 ? absolute / relative : 0));
    raise_to(&deviation->largest_difference, difference);
    raise_to(&deviation->largest_error, value.error);
    raise_to(&deviation->largest_excess, excess);
    if (deviation->integers || excess > absolute) {
        add_miss(deviation, value);
    }
}

void deviation_add(Deviation *deviation, size_t index, long double result, long double reference)
{
    const Witness value = {index, result, reference, 0};
    deviation->count++;
    if (isfinite(result) && isfinite(reference)) {
        add_finite(deviation, value, fabsl(result - reference));
    } else {
        add_not_finite(deviation, value);
    }
}

void deviation_add_integer(Deviation *deviation, size_t index, long double result,
                           long double reference)
{
    deviation->integers = true;
    deviation_add(deviation, index, result, reference);
}

/* value * 2^shift, which stays finite, and stays 0 or not 0, whatever its exponent. */
static long double scaled(mpfr_srcptr value, long shift)
{
    long exponent = 0;
    const long double fraction = mpfr_get_ld_2exp(&exponent, value, MPFR_RNDN);
    return scalblnl(fraction, CLAMP(exponent + shift, -2L * EXPONENT_LIMIT, 2L * EXPONENT_LIMIT));
}

void deviation_add_mpfr(Deviation *deviation, size_t index, mpfr_srcptr result,
                        mpfr_srcptr reference)
{
    /* An extreme reference is scaled into range with its result, which keeps the relative error. */
    const long exponent = mpfr_regular_p(reference) ? mpfr_get_exp(reference) : 0;
    const long shift = CLAMP(exponent, -EXPONENT_LIMIT, EXPONENT_LIMIT) - exponent;
    const Witness value = {index, scaled(result, shift), scaled(reference, shift), 0};
    deviation->count++;
    if (mpfr_number_p(result) && mpfr_number_p(reference)) {
        MPFR_DECL_INIT(difference, 64);
        mpfr_sub(difference, result, reference, MPFR_RNDA);
        add_finite(deviation, value, fabsl(scaled(difference, shift)));
    } else {
        add_not_finite(deviation, value);
    }
}

void deviation_add_update(Deviation *deviation, long double update, bool lost)
{
    const long double size = fabsl(update);
    if (!isfinite(size) || size <= (long double)deviation->tolerance.absolute) {
        return;
    }
    deviation->updates++;
    deviation->movement += size;
    if (lost) {
        deviation->lost_updates++;
        deviation->lost_movement += size;
        raise_to(&deviation->largest_lost_update, size);
    }
}

void deviation_merge(Deviation *deviation, const Deviation *other)
{
    if (other->misses > 0) {
        keep_if_worse(deviation, &other->worst_miss);
    }
    deviation->count += other->count;
    deviation->misses += other->misses;
    deviation->not_finite += other->not_finite;
    deviation->integers |= other->integers;
    raise_to(&deviation->largest_difference, other->largest_difference);
    raise_to(&deviation->largest_reference, other->largest_reference);
    raise_to(&deviation->largest_error, other->largest_error);
    raise_to(&deviation->largest_excess, other->largest_excess);
    deviation->updates += other->updates;
    deviation->lost_updates += other->lost_updates;
    deviation->movement += other->movement;
    deviation->lost_movement += other->lost_movement;
    raise_to(&deviation->largest_lost_update, other->largest_lost_update);
}

bool deviation_stagnates(const Deviation *deviation)
{
    return deviation->lost_updates > 0 &&
           (deviation->lost_movement >= STAGNANT_SHARE_OF_MOVEMENT * deviation->movement ||
            (long double)deviation->lost_updates >=
                STAGNANT_SHARE_OF_UPDATES * (long double)deviation->updates);
}

static long double norm_error(const Deviation *deviation)
{
    return deviation->largest_difference == 0
               ? 0
               : deviation->largest_difference / deviation->largest_reference;
}

long double deviation_error(const Deviation *deviation)
{
    if (deviation->not_finite > 0) {
        return HUGE_VALL;
    }
    if (deviation->integers) {
        return (long double)deviation->misses / (long double)deviation->count;
    }
    const Tolerance *tolerance = &deviation->tolerance;
    const bool only_absolute = tolerance->relative == 0 && tolerance->absolute > 0;
    return tolerance->normwise || only_absolute ? norm_error(deviation) : deviation->largest_error;
}

/* The least absolute tolerance that admits every finite value. */
static long double excess_of(const Deviation *deviation)
{
    const Tolerance *tolerance = &deviation->tolerance;
    return tolerance->normwise ? deviation->largest_difference -
                                     (long double)tolerance->relative * deviation->largest_reference
                               : deviation->largest_excess;
}

static bool values_are_within(const Deviation *deviation)
{
    const Tolerance *tolerance = &deviation->tolerance;
    if (deviation->integers) {
        return deviation_error(deviation) <=
               (long double)(tolerance->normwise ? tolerance->relative : 0);
    }
    return deviation->not_finite == 0 && excess_of(deviation) <= (long double)tolerance->absolute;
}

bool deviation_is_within(const Deviation *deviation)
{
    return values_are_within(deviation) && !deviation_stagnates(deviation);
}

bool deviation_is_worse(const Deviation *deviation, const Deviation *other)
{
    if (tolerance_is_given(&deviation->tolerance) &&
        deviation_is_within(deviation) != deviation_is_within(other)) {
        return deviation_is_within(other);
    }
    return deviation_stagnates(deviation) != deviation_stagnates(other)
               ? deviation_stagnates(deviation)
               : deviation_error(deviation) > deviation_error(other);
}

/* Strictly above the value, so that reading the digits back cannot fall short of it. */
static double round_up_to_two_digits(long double value)
{
    MPFR_DECL_INIT(above, 24);
    char digits[32];
    mpfr_set_ld(above, value, MPFR_RNDU);
    mpfr_nextabove(above);
    mpfr_snprintf(digits, sizeof digits, "%.1RUe", above);
    return g_ascii_strtod(digits, NULL);
}

double deviation_atol_needed(const Deviation *deviation)
{
    if (deviation_is_within(deviation)) {
        return 0;
    }
    if (deviation->integers || deviation->not_finite > 0) {
        return HUGE_VAL;
    }
    /* A larger --atol changes which updates count, so it must cover every lost one. */
    const long double least = fmaxl(excess_of(deviation), deviation->largest_lost_update);
    return round_up_to_two_digits(fmaxl(least, (long double)TOLERANCE_LEAST));
}

static void set_if_held(json_t *record, const char *field, long double value)
{
    if (value == 0 || isnormal((double)value)) {
        record_set_number(record, field, (double)value);
    }
}

static void record_errors(const Deviation *deviation, int width, json_t *record)
{
    judge_record_error((double)log2l(deviation_error(deviation)), width, record);
    set_if_held(record, "abs_error", deviation->largest_difference);
    set_if_held(record, "norm_error", norm_error(deviation));
}

void deviation_record(const Deviation *deviation, int width, json_t *record)
{
    record_set_integer(record, "values", (long long)deviation->count);
    if (deviation->not_finite > 0) {
        record_set_text(record, "outcome", "overflow");
    } else {
        record_errors(deviation, width, record);
    }
    if (deviation->not_finite == 0 && deviation_stagnates(deviation)) {
        record_set_text(record, "outcome", "stagnation");
        record_set_integer(record, "lost_updates", (long long)deviation->lost_updates);
    }
    if (tolerance_is_given(&deviation->tolerance) && !deviation->tolerance.normwise) {
        record_set_integer(record, "misses", (long long)deviation->misses);
    }
    if (tolerance_is_given(&deviation->tolerance) && !deviation_is_within(deviation)) {
        record_set_number(record, "atol_needed", deviation_atol_needed(deviation));
    }
}

static void explain_stagnation(GString *text, const Deviation *deviation, const char *name)
{
    if (deviation->lost_updates == deviation->updates) {
        g_string_append_printf(text, "no value of %s moved, where %s should have", name,
                               text_count((double)deviation->updates).text);
    } else {
        g_string_append_printf(text, "%s of the %s values of %s that should move did not",
                               text_count((double)deviation->lost_updates).text,
                               text_count((double)deviation->updates).text, name);
    }
    g_string_append_printf(text, ": updates of up to %.2Lg were lost in rounding",
                           deviation->largest_lost_update);
}

/* With just enough digits to tell the two numbers apart. */
static void explain_witness(GString *text, const Deviation *deviation, const char *name)
{
    const Witness *miss = &deviation->worst_miss;
    const int digits =
        deviation->integers ? LDBL_DIG + 2 : (int)fmaxl(3 - floorl(log10l(miss->error)), 6);
    if (digits > LDBL_DIG + 2) {
        g_string_append_printf(text, "%s[%zu], near %.6Lg, has an error of %.2Lg", name,
                               miss->index, miss->reference, miss->error);
    } else {
        g_string_append_printf(text, "%s[%zu] is %.*Lg, and should be %.*Lg", name, miss->index,
                               digits, miss->result, digits, miss->reference);
    }
}

static void explain_misses(GString *text, const Deviation *deviation, const char *name)
{
    if (deviation->tolerance.normwise && !deviation->integers && deviation->not_finite == 0) {
        g_string_append_printf(text, "%s is off by up to %.3Lg, and its largest value is %.3Lg",
                               name, deviation->largest_difference, deviation->largest_reference);
        return;
    }
    if (deviation->count > 1) {
        g_string_append_printf(text, "%s of the %s values of %s %s%s; ",
                               text_count((double)deviation->misses).text,
                               text_count((double)deviation->count).text, name,
                               deviation->integers ? "differ" : "miss",
                               deviation->misses > 1 ? ""
                               : deviation->integers ? "s"
                                                     : "es");
    }
    explain_witness(text, deviation, name);
}

char *deviation_explain(const Deviation *deviation, const char *name)
{
    GString *text = g_string_new(NULL);
    if (!values_are_within(deviation)) {
        explain_misses(text, deviation, name);
    }
    if (deviation_stagnates(deviation)) {
        g_string_append(text, text->len > 0 ? "; " : "");
        explain_stagnation(text, deviation, name);
    }
    return g_string_free(text, FALSE);
}
