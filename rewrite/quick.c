#include "rewrite/quick.h"

#include <float.h>

#include "rewrite/control.h"
#include "rewrite/emit.h"
#include "rewrite/rng.h"

enum {
    DROPPED_BITS = DBL_MANT_DIG - FLT_MANT_DIG,
    SCALE_EXPONENT = DBL_MIN_EXP - FLT_MIN_EXP,
};

static StepId directed(Steps *steps, Direction direction, StepKind kind, const StepId operands[3])
{
    const StepType type = steps_at(steps, operands[0])->type;
    return steps_add(
        steps, (Step){kind, type, direction, .operands = {operands[0], operands[1], operands[2]}});
}

static void raise_peak(Steps *steps, StepId size)
{
    STORE(SLOT_PEAK, MAXIMUM(LOAD(SLOT_PEAK, STEP_F32), size));
}

/* From this binade on, the sum below could overflow. */
static double overflow_limit(Binary own, Binary format)
{
    return ldexp(1, binary_top_exponent(own) - 1 - own.fraction_bits + format.fraction_bits);
}

/* The word that has the exponent. Comparing these is much cheaper than comparing doubles. */
static StepId high_word(Steps *steps, StepId number)
{
    const bool wide = steps_at(steps, number)->type == STEP_F64;
    return wide ? CONVERT(STEP_U32, SHIFT_RIGHT(BITS(number), U32(32))) : BITS(number);
}

/* A number's, but within the format's range; if that is as wide as its own, the alarm watches. */
static StepId binade_of(Steps *steps, Binary own, Binary format, StepId number)
{
    const bool wide = steps_at(steps, number)->type == STEP_F64;
    StepId word = AND(high_word(steps, number), high_word(steps, LIKE(number, HUGE_VAL)));
    word = MAXIMUM(word, high_word(steps, LIKE(number, binary_least_normal(format))));
    if (format.exponent_bits < own.exponent_bits) {
        word = MINIMUM(word, high_word(steps, LIKE(number, ldexp(2, binary_top_exponent(format)))));
    } else if (wide) {
        const StepId limit = high_word(steps, F64(overflow_limit(own, format)));
        raise_peak(steps, SELECT(LESS(word, limit), F32(0), F32(HUGE_VAL)));
    } else {
        raise_peak(steps, BITS(word));
    }
    return BITS(wide ? SHIFT_LEFT(CONVERT(STEP_U64, word), U32(32)) : word);
}

/*
 * Adds and takes away a number so large that the sum's last place is the format's. If `factors` are
 * given, `number` is their product rounded, and the sum takes the exact one.
 */
static StepId round_by_sum(Steps *steps, Binary format, StepId number, const StepId *factors)
{
    const StepType type = steps_at(steps, number)->type;
    /* The hardware rounds to f16 itself, and a float holds the product of two. */
    if (type == STEP_F32 && format.exponent_bits == 5 && format.fraction_bits == 10) {
        return steps_apply(steps, STEP_ROUND_TO_F16, number, 0, 0);
    }
    const Binary own = binary_of(type);
    const StepId lift = LIKE(number, ldexp(1.5, own.fraction_bits - format.fraction_bits));
    const StepId binade = binade_of(steps, own, format, number);
    const StepId sum =
        factors ? FMA(factors[0], factors[1], MULTIPLY(binade, lift)) : FMA(binade, lift, number);

    /* Rounded down, a zero here is -0, which a mere trace of the number then gives its sign. */
    StepId rounded =
        directed(steps, DIRECTION_DOWN, STEP_FMA, (StepId[]){binade, NEGATE(lift), sum});
    rounded = FMA(number, steps_word(steps, type, 1), rounded);

    /* What is too large for the format overflows on the way there and back. */
    const double gap = ldexp(1, binary_top_exponent(own) - binary_top_exponent(format));
    return gap > 1 ? MULTIPLY(MULTIPLY(rounded, LIKE(number, gap)), LIKE(number, 1 / gap))
                   : rounded;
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
    return SELECT(EQUAL(AND(CONVERT(STEP_U32, BITS(below)), U32(1)), U32(0)), above, below);
}

StepId quick_operation(Steps *steps, Binary format, StepKind kind, const StepId operands[3])
{
    /* A sum rounded first to 2p + 1 bits or more rounds rightly to p (Figueroa). */
    const Binary own = binary_of(steps_at(steps, operands[0])->type);
    const bool harmless = (kind == STEP_ADD || kind == STEP_SUBTRACT) &&
                          2 * (format.fraction_bits + 1) <= own.fraction_bits;
    const StepId first = harmless || kind == STEP_MULTIPLY
                             ? directed(steps, DIRECTION_NEAREST, kind, operands)
                             : round_to_odd(steps, kind, operands);
    return round_by_sum(steps, format, first, kind == STEP_MULTIPLY ? operands : NULL);
}

/* Converting is slow, so a double that was made from a float is not converted back. */
static StepId float_of(Steps *steps, StepId number)
{
    const Step step = *steps_at(steps, number);
    if (step.kind == STEP_NEGATE || step.kind == STEP_ABSOLUTE) {
        return steps_apply(steps, step.kind, float_of(steps, step.operands[0]), 0, 0);
    }
    const bool widened =
        step.kind == STEP_CONVERT && steps_at(steps, step.operands[0])->type == STEP_F32;
    return widened ? step.operands[0] : CONVERT(STEP_F32, number);
}

StepId quick_to_float(Steps *steps, StepId number)
{
    return CONVERT(STEP_F64, float_of(steps, number));
}

StepId quick_as_floats(Steps *steps, StepKind kind, const StepId operands[3])
{
    StepId floats[3] = {0};
    for (int i = 0; i < 3 && operands[i]; i++) {
        floats[i] = float_of(steps, operands[i]);
    }
    return CONVERT(STEP_F64, directed(steps, DIRECTION_NEAREST, kind, floats));
}

static StepId wide_of(Steps *steps, Forms *value)
{
    value->wide = value->wide ? value->wide : CONVERT(STEP_F64, value->plain);
    return value->wide;
}

static StepId scaled_of(Steps *steps, Forms *value)
{
    if (!value->scaled) {
        value->scaled = MULTIPLY(wide_of(steps, value), F64(ldexp(1, SCALE_EXPONENT)));
    }
    return value->scaled;
}

static StepId scaled_result(Steps *steps, StepKind kind, Forms *operands[3])
{
    if (kind == STEP_SQRT) {
        return MULTIPLY(SQRT(wide_of(steps, operands[0])), F64(ldexp(1, SCALE_EXPONENT)));
    }
    const bool adds = kind == STEP_ADD || kind == STEP_SUBTRACT;
    const StepId a = scaled_of(steps, operands[0]);
    const StepId b = adds ? scaled_of(steps, operands[1]) : wide_of(steps, operands[1]);
    return steps_apply(steps, kind, a, b, operands[2] ? scaled_of(steps, operands[2]) : 0);
}

/* A double's high word, read as a float, keeps its order and is quicker to compare. */
static StepId overflow_as_float(Steps *steps, StepId scaled)
{
    const StepId limit = BITS(high_word(steps, F64(ldexp(1, FLT_MAX_EXP + SCALE_EXPONENT))));
    const StepId fits = LESS(ABSOLUTE(BITS(high_word(steps, scaled))), limit);
    return MULTIPLY(scaled, SELECT(fits, F64(1), F64(HUGE_VAL)));
}

/*
 * Adds random bits to those that a float lacks, and drops them. The values stay doubles from one
 * operation to the next, since converting is the slowest thing that a GPU does with them.
 */
Forms quick_stochastic_float(Steps *steps, StepKind kind, Forms *operands[3], double least,
                             bool extreme)
{
    const StepType type = steps_at(steps, operands[0]->plain)->type;
    const StepId result = BITS(scaled_result(steps, kind, operands));
    const StepId random = SHIFT_RIGHT(rng_rounding_word(steps, extreme), U32(32 - DROPPED_BITS));
    const StepId word =
        AND(ADD(result, CONVERT(STEP_U64, random)), U64(UINT64_MAX << DROPPED_BITS));
    Forms value = {
        .scaled = overflow_as_float(steps, BITS(word)), .in_format = true, .least = least};
    if (least > 0) {
        value.scaled = rounding_flush(steps, value.scaled, ldexp(least, SCALE_EXPONENT));
    }
    value.wide = MULTIPLY(value.scaled, F64(ldexp(1, -SCALE_EXPONENT)));
    value.plain = CONVERT(type, value.wide);
    return value;
}

/*
 * What a * b + c exceeds `cut` by, to far more bits than a random number has. Taking `cut` from c
 * first leaves the last FMA with only small terms; rounding that toward zero keeps it finite.
 */
static StepId fused_error(Steps *steps, const StepId operands[3], StepId cut, StepId scale)
{
    const StepId a = MULTIPLY(operands[0], scale);
    const StepId minus_cut = NEGATE(MULTIPLY(cut, scale));
    if (!operands[2]) {
        return FMA(a, operands[1], minus_cut);
    }
    const StepId c = MULTIPLY(operands[2], scale);
    const StepId rest = directed(steps, DIRECTION_TO_ZERO, STEP_ADD, (StepId[]){c, minus_cut, 0});
    return ADD(FMA(a, operands[1], rest), exact_sum_error(steps, rest, c, minus_cut));
}

/* `lost` times `lift` is to the binade of `cut` as the chance of the next double out is to 1. */
static StepId step_out_by_chance(Steps *steps, StepId cut, StepId lost, StepId lift, bool extreme)
{
    const StepId binade = AND(BITS(cut), U64(DOUBLE_EXPONENT));
    const StepId fraction =
        SHIFT_LEFT(CONVERT(STEP_U64, rng_rounding_word(steps, extreme)), U32(DBL_MANT_DIG - 33));
    const StepId drawn = BITS(OR(binade, fraction));
    const StepId steps_out = LESS(FMA(ABSOLUTE(lost), NEGATE(lift), drawn), BITS(binade));
    return BITS(ADD(BITS(cut), SELECT(steps_out, U64(1), U64(0))));
}

/*
 * Rounds toward zero, finds what that lost, and by chance adds one to the bits. An infinity or a
 * NaN fails the comparison, and stays. What a tiny product loses would underflow unless scaled.
 */
StepId quick_stochastic_double(Steps *steps, StepKind kind, const StepId operands[3], bool extreme)
{
    const StepId cut = directed(steps, DIRECTION_TO_ZERO, kind, operands);
    const StepId per_ulp = F64(1 / DBL_EPSILON);
    if (kind == STEP_ADD || kind == STEP_SUBTRACT) {
        const StepId term = kind == STEP_ADD ? operands[1] : NEGATE(operands[1]);
        return step_out_by_chance(steps, cut, exact_sum_error(steps, cut, operands[0], term),
                                  per_ulp, extreme);
    }
    StepId tiny = LESS(ABSOLUTE(cut), F64(0x1p-500));
    tiny = operands[2] ? AND(tiny, LESS(ABSOLUTE(operands[2]), F64(0x1p-500))) : tiny;
    const StepId lost = fused_error(steps, operands, cut, SELECT(tiny, per_ulp, F64(1)));
    return step_out_by_chance(steps, cut, lost, SELECT(tiny, F64(1), per_ulp), extreme);
}

bool quick_may_alarm(const Steps *steps)
{
    bool found = false;
    for (StepId id = 1; !found && id < steps->len; id++) {
        found =
            steps_at(steps, id)->kind == STEP_STORE && steps_at(steps, id)->immediate == SLOT_PEAK;
    }
    return found;
}

void quick_start(Steps *steps)
{
    STORE(SLOT_PEAK, F32(0));
}

void quick_end(Steps *steps, Binary format)
{
    const StepId limit = F32(overflow_limit(binary_of(STEP_F32), format));
    SET_FLAG(CONTROL_ALARM, NOT(LESS(LOAD(SLOT_PEAK, STEP_F32), limit)));
}
