#include "replay/rewrite/quick.h"

#include <float.h>

#include "replay/rewrite/control.h"
#include "replay/rewrite/dice.h"
#include "replay/rewrite/verbs.h"

enum {
    FLOAT_EXPONENT_BITS = 8,
    FLOAT_FRACTION_BITS = FLT_MANT_DIG - 1,
    FLOAT_EXPONENT = 0x7f800000,
    DROPPED_BITS = DBL_MANT_DIG - FLT_MANT_DIG,
    SINKING = DBL_MIN_EXP - FLT_MIN_EXP,
};

static StepId directed(Steps *steps, Direction direction, StepKind kind, const StepId operands[3])
{
    return steps_add(steps, (Step){kind, STEP_F32, direction,
                                   .operands = {operands[0], operands[1], operands[2]}});
}

static void raise_peak(Steps *steps, StepId size)
{
    STORE(SLOT_PEAK, MAXIMUM(LOAD(SLOT_PEAK, STEP_F32), size));
}

/*
 * Adds and takes away a number so large that the sum's last place is the format's. If `factors` are
 * given, `number` is their product rounded, and the sum takes the exact one.
 */
static StepId round_by_sum(Steps *steps, Binary format, StepId number, const StepId *factors)
{
    /* The hardware rounds to f16 itself, and a float holds the product of two. */
    if (format.exponent_bits == 5 && format.fraction_bits == 10) {
        return steps_apply(steps, STEP_HALVE, number, 0, 0);
    }
    const int top = binary_top_exponent(format);
    const bool narrow = format.exponent_bits < FLOAT_EXPONENT_BITS;
    const double lift = ldexp(1.5, FLOAT_FRACTION_BITS - format.fraction_bits);
    StepId binade = BITS(AND(BITS(number), U32(FLOAT_EXPONENT)));
    binade = MAXIMUM(binade, F32(binary_least_normal(format)));
    if (narrow) {
        binade = MINIMUM(binade, F32(ldexp(2, top)));
    } else {
        raise_peak(steps, binade);
    }
    const StepId sum = factors ? FUSE(factors[0], factors[1], MULTIPLY(binade, F32(lift)))
                               : FUSE(binade, F32(lift), number);

    /* Rounded down, a zero here is -0, which a mere trace of the number then gives its sign. */
    StepId rounded =
        directed(steps, DIRECTION_DOWN, STEP_FUSE, (StepId[]){binade, F32(-lift), sum});
    rounded = FUSE(number, F32(0x1p-149), rounded);
    if (narrow) {
        const double to_brink = ldexp(1, FLT_MAX_EXP - 1 - top);
        rounded = MULTIPLY(MULTIPLY(rounded, F32(to_brink)), F32(1 / to_brink));
    }
    return rounded;
}

StepId quick_nearest(Steps *steps, Binary format, StepId number)
{
    return round_by_sum(steps, format, number, NULL);
}

/* Of the two neighbours, the one whose last bit is set. It is never mistaken for a tie. */
static StepId round_to_odd(Steps *steps, StepKind kind, const StepId operands[3])
{
    const StepId below = directed(steps, DIRECTION_DOWN, kind, operands);
    const StepId above = directed(steps, DIRECTION_UP, kind, operands);
    return SELECT(EQUAL(AND(BITS(below), U32(1)), U32(0)), above, below);
}

StepId quick_operation(Steps *steps, Binary format, StepKind kind, const StepId operands[3])
{
    /* A sum rounded first to 2p + 1 bits or more rounds rightly to p (Figueroa). */
    const bool harmless = (kind == STEP_ADD || kind == STEP_SUBTRACT) &&
                          2 * (format.fraction_bits + 1) + 1 <= FLT_MANT_DIG;
    const StepId first = harmless || kind == STEP_MULTIPLY
                             ? directed(steps, DIRECTION_NEAREST, kind, operands)
                             : round_to_odd(steps, kind, operands);
    return round_by_sum(steps, format, first, kind == STEP_MULTIPLY ? operands : NULL);
}

static StepId wide_of(Steps *steps, Forms *value)
{
    value->wide = value->wide ? value->wide : CONVERT(STEP_F64, value->plain);
    return value->wide;
}

static StepId sunk_of(Steps *steps, Forms *value)
{
    if (!value->sunk) {
        value->sunk = MULTIPLY(wide_of(steps, value), F64(ldexp(1, SINKING)));
    }
    return value->sunk;
}

static StepId sunk_result(Steps *steps, StepKind kind, Forms *operands[3])
{
    if (kind == STEP_ROOT) {
        return MULTIPLY(ROOT(wide_of(steps, operands[0])), F64(ldexp(1, SINKING)));
    }
    const bool adds = kind == STEP_ADD || kind == STEP_SUBTRACT;
    const StepId a = sunk_of(steps, operands[0]);
    const StepId b = adds ? sunk_of(steps, operands[1]) : wide_of(steps, operands[1]);
    return steps_apply(steps, kind, a, b, operands[2] ? sunk_of(steps, operands[2]) : 0);
}

/*
 * Adds random bits to those that a float lacks, and drops them. The values stay doubles from one
 * operation to the next, since converting is the slowest thing that a GPU does with them.
 */
Forms quick_stochastic(Steps *steps, StepKind kind, Forms *operands[3], double least)
{
    const StepId result = BITS(sunk_result(steps, kind, operands));
    const StepId random = SHIFT_RIGHT(dice_word(steps), U32(32 - DROPPED_BITS));
    const StepId word =
        AND(ADD(result, CONVERT(STEP_U64, random)), U64(UINT64_MAX << DROPPED_BITS));
    raise_peak(steps, ABSOLUTE(BITS(CONVERT(STEP_U32, SHIFT_RIGHT(word, U32(32))))));

    Forms value = {.sunk = BITS(word), .in_format = true, .least = least};
    if (least > 0) {
        value.sunk = rounding_flush(steps, value.sunk, ldexp(least, SINKING));
    }
    value.wide = MULTIPLY(value.sunk, F64(ldexp(1, -SINKING)));
    value.plain = CONVERT(STEP_F32, value.wide);
    return value;
}

void quick_start(Steps *steps)
{
    STORE(SLOT_PEAK, F32(0));
}

/* Stochastic rounding's peak is a double's high word, read as a float, which keeps the order. */
void quick_end(Steps *steps, const Binary *format)
{
    const uint64_t sunk_overflow = steps_encode(STEP_F64, ldexp(1, FLT_MAX_EXP + SINKING));
    const StepId limit =
        format ? F32(ldexp(1, FLT_MAX_EXP - 2 - FLOAT_FRACTION_BITS + format->fraction_bits))
               : steps_word(steps, STEP_F32, sunk_overflow >> 32);
    NOTE(CONTROL_ALARM, NOT(LESS(LOAD(SLOT_PEAK, STEP_F32), limit)));
}
