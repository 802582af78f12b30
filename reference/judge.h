/* How far results are from the truth. */
#ifndef REFERENCE_JUDGE_H
#define REFERENCE_JUDGE_H

#include "core/record.h"
#include "formats/encoding.h"
#include "formats/operation.h"

/* The error of one result. */
typedef struct {
    bool wrong;      /* NaN, an infinity or a zero's sign, where the truth has another */
    bool misrounded; /* not the format's nearest number; a pair is not held to that */
    bool in_range; /* the truth is zero, or finite and large enough to have all the format's bits */
    double ulps;   /* never in units finer than the format's smallest number */
    double bits;   /* -log2 of the relative error; infinite if there is none */
} Judgement;

/* The worst of many. */
typedef struct {
    size_t count;
    size_t wrong;
    size_t misrounded;
    double max_ulp;
    size_t worst; /* the index of the first with that error */
    double bits;  /* over those in range */
} Tally;

typedef struct {
    const Format *format;
    long least_full_exponent;
    mpfr_t truth;
    mpfr_t scratch;
} Judge;

/* Widens this thread's MPFR exponent range, so that no format's extremes overflow the truth. */
void judge_init(Judge *judge, const Format *format, bool flush_to_zero);
void judge_clear(Judge *judge);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Judge, judge_clear)

Judgement judge_result(Judge *judge, const Operation *operation, const mpfr_srcptr *operands,
                       mpfr_srcptr result);

/* For a caller that has put the truth in `judge->truth`, toward zero, with that ternary value. */
Judgement judge_against(Judge *judge, int ternary, mpfr_srcptr result);

Tally tally_empty(void);
void tally_add(Tally *tally, const Judgement *judgement, size_t index);

/*
 * Sets a record's `bits`, `error_free` and, where a double holds it, `rel_error`, from the log2 of
 * a relative error. With no error at all, the bits are the format's `width`.
 */
void judge_record_error(double log2_error, int width, json_t *record);

/* Sets a record's `bits`, `max_ulp` and `error_free`, for a format of that width. */
void tally_record(const Tally *tally, int width, json_t *record);

#endif
