#include "reference/norms.h"

#include <math.h>

#include "reference/judge.h"

void norms_init(Norms *norms)
{
    mpfr_inits2(64, norms->difference, norms->size, NULL);
    mpfr_set_zero(norms->difference, 1);
    mpfr_set_zero(norms->size, 1);
    norms->overflow = false;
}

void norms_clear(Norms *norms)
{
    mpfr_clears(norms->difference, norms->size, NULL);
}

static void raise_to(mpfr_ptr largest, mpfr_srcptr value)
{
    if (mpfr_cmpabs(value, largest) > 0) {
        mpfr_abs(largest, value, MPFR_RNDN);
    }
}

void norms_add(Norms *norms, mpfr_srcptr result, mpfr_srcptr truth)
{
    MPFR_DECL_INIT(difference, 64);
    if (!mpfr_number_p(result) || !mpfr_number_p(truth)) {
        norms->overflow = true;
        return;
    }
    mpfr_sub(difference, result, truth, MPFR_RNDN);
    raise_to(norms->difference, difference);
    raise_to(norms->size, truth);
}

void norms_merge(Norms *norms, const Norms *other)
{
    raise_to(norms->difference, other->difference);
    raise_to(norms->size, other->size);
    norms->overflow |= other->overflow;
}

double norms_log2_error(const Norms *norms)
{
    if (mpfr_zero_p(norms->difference)) {
        return -HUGE_VAL;
    }
    MPFR_DECL_INIT(error, 64);
    mpfr_div(error, norms->difference, norms->size, MPFR_RNDN);
    mpfr_log2(error, error, MPFR_RNDN);
    return mpfr_get_d(error, MPFR_RNDN);
}

double norms_bits(const Norms *norms)
{
    return norms->overflow ? 0 : fmax(0 - norms_log2_error(norms), 0);
}

void norms_record(const Norms *norms, const Format *format, json_t *record)
{
    if (norms->overflow) {
        record_set_text(record, "outcome", "overflow");
    } else {
        judge_record_error(norms_log2_error(norms), format->bits, record);
    }
}
