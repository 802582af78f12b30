#include "rewrite/noise.h"

#include <float.h>

#include "rewrite/emit.h"
#include "rewrite/rng.h"

/* What is added to a double: nothing to a zero, or to what is not finite. */
static StepId disturbance(Steps *steps, int precision, StepId number)
{
    const StepId binade = BITS(AND(BITS(number), U64(DOUBLE_EXPONENT)));
    const StepId centred = SUBTRACT(rng_uniform(steps), F64(0.5));
    return MULTIPLY(FINITE_OR_ZERO(binade), MULTIPLY(centred, F64(ldexp(1, 1 - precision))));
}

/* Adding nothing must not turn -0 into +0. */
static Unrounded shift(Steps *steps, Unrounded value, StepId change)
{
    const StepId small = ADD(exact_excess(steps, value), FINITE_OR_ZERO(change));
    return exact_sum(steps, value.high, SELECT(EQUAL(small, F64(0)), F64(-0.0), small));
}

StepId noise_operand(Steps *steps, int precision, StepId number)
{
    const Unrounded wide = {.high = CONVERT(STEP_F64, number)};
    const StepId moved = shift(steps, wide, disturbance(steps, precision, wide.high)).high;
    return CONVERT(steps_at(steps, number)->type, moved);
}

/*
 * How far the result moves if operands x move by d. These are identities and no linearisations, and
 * they let a double be disturbed by less than its last place.
 */
static StepId effect(Steps *steps, StepKind kind, const StepId x[3], const StepId d[3],
                     StepId result)
{
    switch (kind) {
    case STEP_ADD:
        return ADD(d[0], d[1]);
    case STEP_SUBTRACT:
        return SUBTRACT(d[0], d[1]);
    case STEP_DIVIDE:
        return DIVIDE(FMA(NEGATE(result), d[1], d[0]), ADD(x[1], d[1]));
    case STEP_SQRT:
        return DIVIDE(d[0], ADD(SQRT(ADD(x[0], d[0])), result));
    default:
        return FMA(d[0], ADD(x[1], d[1]), FMA(x[0], d[1], kind == STEP_FMA ? d[2] : F64(0)));
    }
}

Unrounded noise_operation(Steps *steps, int precision, StepKind kind, const StepId operands[3])
{
    StepId wide[3] = {0};
    StepId changes[3] = {0};
    for (int i = 0; i < 3 && operands[i]; i++) {
        wide[i] = CONVERT(STEP_F64, operands[i]);
        changes[i] = disturbance(steps, precision, wide[i]);
    }
    const Unrounded value = exact_operation(steps, kind, operands);
    return shift(steps, value, effect(steps, kind, wide, changes, value.high));
}

Unrounded noise_result(Steps *steps, int precision, Unrounded value, bool unless_exact)
{
    StepId change = disturbance(steps, precision, value.high);
    if (unless_exact) {
        const uint64_t beyond = (UINT64_C(1) << (DBL_MANT_DIG - precision)) - 1;
        const StepId fits = EQUAL(AND(BITS(value.high), U64(beyond)), U64(0));
        change = SELECT(value.low ? AND(fits, EQUAL(value.low, F64(0))) : fits, F64(0), change);
    }
    return shift(steps, value, change);
}
