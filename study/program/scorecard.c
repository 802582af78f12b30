#include "study/program/scorecard.h"

/* With no tolerance, a value is called unsteady if it jitters by more than this share. */
#define UNSTEADY_SHARE 1e-3

/* Forgives the rounding of decimal units and tolerances to binary. */
#define SLACK (1 + 1e-9)

static double larger(double a, double b)
{
    return a > b ? a : b;
}

void jitter_pool_add(JitterPool *pool, double value, double jitter)
{
    if (isfinite(value) && isfinite(jitter)) {
        pool->scale = larger(fabs(value), pool->scale);
        pool->absolute = larger(jitter, pool->absolute);
        pool->relative =
            jitter > 0 ? larger(jitter / (fabs(value) + jitter), pool->relative) : pool->relative;
    }
}

double jitter_pool_at(const JitterPool *pool, double value, double jitter)
{
    const double relative = pool->relative * fabs(value);
    return larger(relative < pool->absolute ? relative
                  : isfinite(value)         ? pool->absolute
                                            : 0,
                  jitter);
}

double tolerance_allows(const Tolerance *tolerance, double reference, double scale)
{
    return tolerance->absolute +
           tolerance->relative * (tolerance->normwise ? scale : fabs(reference));
}

Scorecard scorecard_new(const Criteria *criteria)
{
    return (Scorecard){criteria, .finding = FINDING_AGREES, .least_bits = HUGE_VAL,
                       .least_digits = HUGE_VAL};
}

/* The true difference is within `rounding` of the one that is seen. */
static Finding find_in_real(const Criteria *criteria, const ValuePair *pair, double difference)
{
    const double allowed =
        SLACK * tolerance_allows(&criteria->tolerance, (double)pair->reference, pair->scale);
    const double least = difference - pair->rounding * SLACK;
    const bool is_far = least > FAR_BEYOND_JITTER * pair->nearby_jitter;
    if (is_far && least > allowed * criteria->miss_margin) {
        return FINDING_MISS;
    }
    if (pair->jitter - pair->rounding * SLACK > allowed) {
        return FINDING_UNSTEADY;
    }
    if (least > allowed) {
        return is_far ? FINDING_MARGIN : FINDING_JITTER;
    }
    const double sure = allowed / criteria->met_margin;
    if (difference + pair->rounding <= sure) {
        return FINDING_AGREES;
    }
    return least > sure ? FINDING_MARGIN : FINDING_FEW_DIGITS;
}

static Finding find_in_integer(const ValuePair *pair, double difference)
{
    if (difference > FAR_BEYOND_JITTER * pair->nearby_jitter) {
        return FINDING_INTEGER;
    }
    return pair->jitter > 0 ? FINDING_UNSTEADY : difference > 0 ? FINDING_JITTER : FINDING_AGREES;
}

static Finding find(const Criteria *criteria, const ValuePair *pair, double difference)
{
    if (isinf(pair->jitter)) {
        return FINDING_UNSTEADY;
    }
    if (!isfinite(pair->reference) || !isfinite(pair->value)) {
        return difference > 0 ? FINDING_NOT_FINITE : FINDING_AGREES;
    }
    if (pair->kind == VALUE_INTEGER) {
        return find_in_integer(pair, difference);
    }
    if (!tolerance_is_given(&criteria->tolerance)) {
        return FINDING_AGREES;
    }
    const Finding finding = find_in_real(criteria, pair, difference);
    switch (pair->kind) {
    case VALUE_MAYBE_TIMER:
        return finding < FINDING_FEW_DIGITS ? FINDING_MAYBE_TIMER : FINDING_AGREES;
    case VALUE_INTEGER_OR_ROUNDED:
        return finding > FINDING_JITTER && difference > 0 ? FINDING_MAYBE_ROUNDED : finding;
    default:
        return finding;
    }
}

/* As deviation_error has it. */
static double error_of(const Tolerance *tolerance, const ValuePair *pair, double difference)
{
    if (difference == 0 || isinf(difference)) {
        return difference;
    }
    if (tolerance->normwise || (tolerance->relative == 0 && tolerance->absolute > 0)) {
        return difference / pair->scale;
    }
    const double floor = tolerance->relative > 0 ? tolerance->absolute / tolerance->relative : 0;
    return difference / (fabs((double)pair->reference) + floor);
}

static void note_finding(Scorecard *card, Finding finding, size_t occurrences,
                         const ValuePair *pair, double error)
{
    if (finding < card->finding || (finding == card->finding && error > card->witness_error)) {
        card->witness = *pair;
        card->witness_error = error;
    }
    card->occurrences = finding < card->finding ? 0 : card->occurrences;
    card->finding = MIN(finding, card->finding);
    card->occurrences += finding == card->finding ? occurrences : 0;
}

/* Logarithms are slow, so only a new least is worked out in full. */
static void note_significance(Scorecard *card, const ValuePair *pair, double spread)
{
    const double size = fabs((double)pair->reference);
    if (spread == 0 && (size == 0 || !isfinite(size))) {
        return;
    }
    const double noise = isfinite(size) ? SAMPLING_ALLOWANCE * spread / size : 1;
    const double share = MIN(larger(noise, pair->resolution), 1);
    const int whole_bits = MIN(-ilogb(share) - (share < 1), SCORECARD_MOST_BITS);
    if (whole_bits <= card->least_bits) {
        card->least_bits = fmin(card->least_bits, fabs(log2(share)));
    }
    card->with_bits[whole_bits]++;
    card->has_noise |= noise > 2 * pair->resolution * SLACK || noise >= 1;
    card->largest_spread = larger(spread, card->largest_spread);
}

static void note_errors(Scorecard *card, const ValuePair *pair, double difference, double error)
{
    const Criteria *criteria = card->criteria;
    const double size = criteria->tolerance.normwise ? pair->scale : fabs((double)pair->reference);
    const bool is_unsteady =
        pair->jitter > (tolerance_is_given(&criteria->tolerance)
                            ? tolerance_allows(&criteria->tolerance, size, size)
                            : UNSTEADY_SHARE * size);
    if (card->count++ == 0 || error >= card->error) {
        card->worst = *pair;
        card->error = error;
    }
    if ((pair->kind == VALUE_REAL || pair->kind == VALUE_INTEGER_OR_ROUNDED) &&
        isfinite(difference) && !pair->may_be_clock &&
        (!is_unsteady || difference > FAR_BEYOND_JITTER * pair->nearby_jitter)) {
        card->steady_error = larger(error, card->steady_error);
    }
    card->is_unsteady |= is_unsteady;
    card->largest_difference = larger(difference, card->largest_difference);
    card->scale = larger(pair->scale, card->scale);
    card->has_evidence |= pair->depends && isfinite(pair->reference);
}

static double atol_for(const Criteria *criteria, const ValuePair *pair, double difference)
{
    const Tolerance relative = {criteria->tolerance.relative, 0, criteria->tolerance.normwise};
    return larger(criteria->met_margin * (difference + pair->rounding), pair->jitter) -
           tolerance_allows(&relative, (double)pair->reference, pair->scale);
}

void scorecard_add(Scorecard *card, const ValuePair *pair)
{
    const double difference = (double)distance_between(pair->value, pair->reference);
    const Finding found = find(card->criteria, pair, difference);
    const Finding finding =
        pair->may_be_clock && found <= FINDING_MISS ? FINDING_MAYBE_TIMER : found;
    const double error = error_of(&card->criteria->tolerance, pair, difference);
    if (finding != FINDING_AGREES) {
        const double unsteadiness = pair->jitter / fabs((double)pair->reference);
        note_finding(card, finding, 1, pair, finding == FINDING_UNSTEADY ? unsteadiness : error);
        const bool atol_helps = pair->kind == VALUE_REAL && finding != FINDING_NOT_FINITE;
        card->atol_needed = larger(
            atol_helps ? atol_for(card->criteria, pair, difference) : HUGE_VAL, card->atol_needed);
    }
    if (pair->kind != VALUE_MAYBE_TIMER || finding != FINDING_AGREES) {
        note_errors(card, pair, difference, error);
        note_significance(card, pair, larger(difference, pair->jitter));
    }
}

void scorecard_merge(Scorecard *card, const Scorecard *other)
{
    if (other->finding != FINDING_AGREES) {
        note_finding(card, other->finding, other->occurrences, &other->witness,
                     other->witness_error);
    }
    if (other->count > 0 && other->error >= card->error) {
        card->worst = other->worst;
        card->error = other->error;
    }
    card->count += other->count;
    card->steady_error = larger(card->steady_error, other->steady_error);
    card->largest_difference = larger(card->largest_difference, other->largest_difference);
    card->largest_spread = larger(card->largest_spread, other->largest_spread);
    card->scale = larger(card->scale, other->scale);
    card->atol_needed = larger(card->atol_needed, other->atol_needed);
    card->least_bits = fmin(card->least_bits, other->least_bits);
    for (int bits = 0; bits <= SCORECARD_MOST_BITS; bits++) {
        card->with_bits[bits] += other->with_bits[bits];
    }
    card->has_noise |= other->has_noise;
    card->has_evidence |= other->has_evidence;
    card->is_unsteady |= other->is_unsteady;
}

Verdict scorecard_verdict(const Scorecard *card)
{
    return card->finding <= FINDING_MISS     ? VERDICT_NOT_MET
           : card->finding == FINDING_AGREES ? VERDICT_MET
                                             : VERDICT_NOT_SHOWN;
}
