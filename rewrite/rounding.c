#include "rewrite/rounding.h"

#include "rewrite/dice.h"
#include "rewrite/verbs.h"

/* A number's size, counted in the spacing of a format's numbers there. */
typedef struct {
    Binary format;
    StepId number;
    StepId sign; /* its bit */
    StepId binade;
    StepId places;
} Ruler;

/* Dividing by a power of two is slow, and its reciprocal may be no normal double. Twice that is. */
static StepId in_places(Steps *steps, const Ruler *ruler, StepId size)
{
    const StepId twice_reciprocal = BITS(SUBTRACT(U64(DOUBLE_EXPONENT), BITS(ruler->binade)));
    return MULTIPLY(MULTIPLY(size, twice_reciprocal),
                    F64(ldexp(1, ruler->format.fraction_bits - 1)));
}

/* If `falling`, the spacing is that just below the number, which at a power of two is finer. */
static Ruler measure(Steps *steps, Binary format, StepId number, StepId falling)
{
    const StepId size = ABSOLUTE(number);
    const StepId word =
        falling ? SUBTRACT(BITS(size), SELECT(falling, U64(1), U64(0))) : BITS(size);
    Ruler ruler = {format, number, .sign = AND(BITS(number), U64(DOUBLE_SIGN))};
    ruler.binade = MAXIMUM(BITS(AND(word, U64(DOUBLE_EXPONENT))), F64(binary_least_normal(format)));
    ruler.places = in_places(steps, &ruler, size);
    return ruler;
}

/* The number that is a whole count of places from zero, on the same side. */
static StepId land(Steps *steps, const Ruler *ruler, StepId places)
{
    const double spacing = ldexp(1, -ruler->format.fraction_bits);
    const double largest = ldexp(2 - spacing, binary_top_exponent(ruler->format));
    const StepId size = MULTIPLY(places, MULTIPLY(ruler->binade, F64(spacing)));
    const StepId bounded = SELECT(LESS(F64(largest), size), F64(HUGE_VAL), size);
    return SELECT(IS_FINITE(ruler->number), BITS(OR(BITS(bounded), ruler->sign)), ruler->number);
}

/* `low`, positive if it leads away from zero. */
static StepId outward(Steps *steps, Unrounded value)
{
    return BITS(XOR(BITS(value.low), AND(BITS(value.high), U64(DOUBLE_SIGN))));
}

/* `high` is on the same side of every tie as the exact value, unless it is one. */
StepId rounding_nearest(Steps *steps, Binary format, Unrounded value)
{
    const Ruler ruler = measure(steps, format, value.high, 0);
    const StepId even = RINT(ruler.places);
    if (!value.low) {
        return land(steps, &ruler, even);
    }
    const StepId below = FLOOR(ruler.places);
    const StepId excess = outward(steps, value);
    const StepId tied = EQUAL(SUBTRACT(ruler.places, below), F64(0.5));
    const StepId decided = SELECT(LESS(excess, F64(0)), below, ADD(below, F64(1)));
    return land(steps, &ruler, SELECT(AND(tied, NOT(EQUAL(excess, F64(0)))), decided, even));
}

StepId rounding_stochastic(Steps *steps, Binary format, Unrounded value)
{
    const StepId excess = value.low ? outward(steps, value) : 0;
    const Ruler ruler = measure(steps, format, value.high, excess ? LESS(excess, F64(0)) : 0);
    const StepId below = FLOOR(ruler.places);
    StepId part = SUBTRACT(ruler.places, below);
    if (excess) {
        value.low = in_places(steps, &ruler, excess);
        part = ADD(part, exact_excess(steps, value));
    }
    return land(steps, &ruler, ADD(below, FLOOR(ADD(part, dice_uniform(steps)))));
}

StepId rounding_jolt(Steps *steps, Binary format, StepId number)
{
    const StepId falling = LESS(dice_uniform(steps), F64(0.5));
    const Ruler ruler = measure(steps, format, number, falling);
    const StepId moved = land(steps, &ruler, ADD(ruler.places, SELECT(falling, F64(-1), F64(1))));
    return SELECT(EQUAL(number, F64(0)), number, moved);
}

StepId rounding_jolt_own(Steps *steps, StepId number)
{
    const StepId word = BITS(number);
    const StepType type = steps_at(steps, word)->type;
    const StepId coin = CONVERT(type, SHIFT_RIGHT(dice_word(steps), U32(31)));
    const StepId moved = BITS(SUBTRACT(ADD(word, ADD(coin, coin)), steps_word(steps, type, 1)));
    const StepId is_nonzero = LESS(LIKE(number, 0), ABSOLUTE(number));
    return SELECT(AND(is_nonzero, IS_FINITE(number)), moved, number);
}

StepId rounding_flush(Steps *steps, StepId number, double least)
{
    const StepId zero = MULTIPLY(number, LIKE(number, 0));
    return SELECT(LESS(ABSOLUTE(number), LIKE(number, least)), zero, number);
}
