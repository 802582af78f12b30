#include "reference/judge.h"

#include <math.h>

void judge_init(Judge *judge, const Format *format, bool flush_to_zero)
{
    mpfr_set_emin(mpfr_get_emin_min());
    mpfr_set_emax(mpfr_get_emax_max());
    judge->format = format;
    judge->least_full_exponent = format_least_full_exponent(format, flush_to_zero);
    mpfr_inits2(encoding_precision(format) + 64, judge->truth, judge->scratch, NULL);
}

void judge_clear(Judge *judge)
{
    mpfr_clears(judge->truth, judge->scratch, NULL);
}

static bool is_same(mpfr_srcptr a, mpfr_srcptr b)
{
    if (mpfr_nan_p(a) || mpfr_nan_p(b)) {
        return mpfr_nan_p(a) && mpfr_nan_p(b);
    }
    return mpfr_equal_p(a, b) && !mpfr_signbit(a) == !mpfr_signbit(b);
}

static void measure_error(Judge *judge, mpfr_srcptr result, Judgement *judgement)
{
    mpfr_ptr error = judge->scratch;
    mpfr_sub(error, result, judge->truth, MPFR_RNDN);
    mpfr_abs(error, error, MPFR_RNDN);
    if (mpfr_zero_p(error)) {
        return;
    }
    const Format *format = judge->format;
    long last_place = format_least_exponent(format);
    judgement->bits = 0;
    if (!mpfr_zero_p(judge->truth)) {
        long error_exponent = 0;
        long truth_exponent = 0;
        const double ratio = mpfr_get_d_2exp(&error_exponent, error, MPFR_RNDN) /
                             mpfr_get_d_2exp(&truth_exponent, judge->truth, MPFR_RNDN);
        judgement->bits = fmax((double)(truth_exponent - error_exponent) - log2(fabs(ratio)), 0);
        /* mpN has no subnormals: below its range the spacing is its smallest number. */
        const bool graded = !format->limbs || truth_exponent <= last_place;
        last_place =
            graded ? MAX(last_place, truth_exponent - format->bits) : truth_exponent - format->bits;
    }
    mpfr_div_2si(error, error, last_place, MPFR_RNDN);
    judgement->ulps = mpfr_get_d(error, MPFR_RNDZ);
}

Judgement judge_result(Judge *judge, const Operation *operation, const mpfr_srcptr *operands,
                       mpfr_srcptr result)
{
    return judge_against(judge, operation->exact(judge->truth, operands, MPFR_RNDZ), result);
}

Judgement judge_against(Judge *judge, int ternary, mpfr_srcptr result)
{
    encoding_round_to_odd(judge->truth, ternary);
    mpfr_ptr nearest = judge->scratch;
    mpfr_set(nearest, judge->truth, MPFR_RNDN);
    encoding_round(judge->format, nearest);

    const bool same = is_same(result, nearest);
    const bool finite = mpfr_number_p(result) && mpfr_number_p(nearest);
    Judgement judgement = {
        .wrong = !same && (!finite || (mpfr_zero_p(result) && mpfr_zero_p(nearest))),
        .misrounded = !same && !format_is_pair(judge->format),
        .in_range =
            mpfr_number_p(nearest) &&
            (mpfr_zero_p(judge->truth) || mpfr_get_exp(judge->truth) > judge->least_full_exponent),
        .bits = finite || same ? HUGE_VAL : 0,
    };
    if (finite) {
        measure_error(judge, result, &judgement);
    }
    return judgement;
}

Tally tally_empty(void)
{
    return (Tally){.bits = HUGE_VAL};
}

void tally_add(Tally *tally, const Judgement *judgement, size_t index)
{
    if (tally->count == 0 || judgement->ulps > tally->max_ulp) {
        tally->max_ulp = judgement->ulps;
        tally->worst = index;
    }
    tally->count++;
    tally->wrong += judgement->wrong;
    tally->misrounded += judgement->misrounded;
    if (judgement->in_range) {
        tally->bits = fmin(tally->bits, judgement->bits);
    }
}

void judge_record_error(double log2_error, int width, json_t *record)
{
    const bool exact = log2_error == -HUGE_VAL;
    record_set_number(record, "bits", exact ? width : log2_error < 0 ? -log2_error : 0);
    record_set_flag(record, "error_free", exact);
    if (exact || isnormal(exp2(log2_error))) {
        record_set_number(record, "rel_error", exp2(log2_error));
    }
}

void tally_record(const Tally *tally, int width, json_t *record)
{
    const bool error_free = isinf(tally->bits);
    record_set_number(record, "bits", error_free ? width : tally->bits);
    record_set_flag(record, "error_free", error_free && tally->max_ulp == 0 && tally->wrong == 0);
    record_set_number(record, "max_ulp", tally->max_ulp);
}
