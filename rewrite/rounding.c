#include "rewrite/rounding.h"

#include "rewrite/emit.h"
#include "rewrite/rng.h"

/* A number's size, counted in the spacing of a format's numbers there. */
typedef struct {
    Binary format;
    StepId number;
    StepId sign; /* its bit */
    StepId binade;
    StepId places;
} Ulps;

/* Dividing by a power of two is slow, and its reciprocal may be no normal double. Twice that is. */
static StepId in_ulps(Steps *steps, const Ulps *ulps, StepId size)
{
    const StepId twice_reciprocal = BITS(SUBTRACT(U64(DOUBLE_EXPONENT), BITS(ulps->binade)));
    return MULTIPLY(MULTIPLY(size, twice_reciprocal),
                    F64(ldexp(1, ulps->format.fraction_bits - 1)));
}

/* If `falling`, the spacing is that just below the number, which at a power of two is finer. */
static Ulps to_ulps(Steps *steps, Binary format, StepId number, StepId falling)
{
    const StepId size = ABSOLUTE(number);
    const StepId word =
        falling ? SUBTRACT(BITS(size), SELECT(falling, U64(1), U64(0))) : BITS(size);
    Ulps ulps = {format, number, .sign = AND(BITS(number), U64(DOUBLE_SIGN))};
    ulps.binade = MAXIMUM(BITS(AND(word, U64(DOUBLE_EXPONENT))), F64(binary_least_normal(format)));
    ulps.places = in_ulps(steps, &ulps, size);
    return ulps;
}

/* The number that is a whole count of places from zero, on the same side. */
static StepId from_ulps(Steps *steps, const Ulps *ulps, StepId places)
{
    const double spacing = ldexp(1, -ulps->format.fraction_bits);
    const double largest = ldexp(2 - spacing, binary_top_exponent(ulps->format));
    const StepId size = MULTIPLY(places, MULTIPLY(ulps->binade, F64(spacing)));
    const StepId bounded = SELECT(LESS(F64(largest), size), F64(HUGE_VAL), size);
    return SELECT(IS_FINITE(ulps->number), BITS(OR(BITS(bounded), ulps->sign)), ulps->number);
}

/* `low`, positive if it leads away from zero. */
static StepId outward(Steps *steps, Unrounded value)
{
    return BITS(XOR(BITS(value.low), AND(BITS(value.high), U64(DOUBLE_SIGN))));
}

/* `high` is on the same side of every tie as the exact value, unless it is one. */
StepId rounding_nearest(Steps *steps, Binary format, Unrounded value)
{
    const Ulps ulps = to_ulps(steps, format, value.high, 0);
    const StepId even = RINT(ulps.places);
    if (!value.low) {
        return from_ulps(steps, &ulps, even);
    }
    const StepId below = FLOOR(ulps.places);
    const StepId excess = outward(steps, value);
    const StepId tied = EQUAL(SUBTRACT(ulps.places, below), F64(0.5));
    const StepId decided = SELECT(LESS(excess, F64(0)), below, ADD(below, F64(1)));
    return from_ulps(steps, &ulps, SELECT(AND(tied, NOT(EQUAL(excess, F64(0)))), decided, even));
}

StepId rounding_stochastic(Steps *steps, Binary format, Unrounded value, bool extreme)
{
    const StepId excess = value.low ? outward(steps, value) : 0;
    const Ulps ulps = to_ulps(steps, format, value.high, excess ? LESS(excess, F64(0)) : 0);
    const StepId below = FLOOR(ulps.places);
    StepId part = SUBTRACT(ulps.places, below);
    if (excess) {
        value.low = in_ulps(steps, &ulps, excess);
        part = ADD(part, exact_excess(steps, value));
    }
    return from_ulps(steps, &ulps,
                     ADD(below, FLOOR(ADD(part, rng_rounding_uniform(steps, extreme)))));
}

StepId rounding_updown(Steps *steps, Binary format, StepId number)
{
    const StepId falling = LESS(rng_uniform(steps), F64(0.5));
    const Ulps ulps = to_ulps(steps, format, number, falling);
    const StepId moved =
        from_ulps(steps, &ulps, ADD(ulps.places, SELECT(falling, F64(-1), F64(1))));
    return SELECT(EQUAL(number, F64(0)), number, moved);
}

StepId rounding_updown_native(Steps *steps, StepId number)
{
    const StepId word = BITS(number);
    const StepType type = steps_at(steps, word)->type;
    const StepId coin = CONVERT(type, SHIFT_RIGHT(rng_word(steps), U32(31)));
    const StepId moved = BITS(SUBTRACT(ADD(word, ADD(coin, coin)), steps_word(steps, type, 1)));
    const StepId is_nonzero = LESS(LIKE(number, 0), ABSOLUTE(number));
    return SELECT(AND(is_nonzero, IS_FINITE(number)), moved, number);
}

StepId rounding_unless_short(Steps *steps, StepId number)
{
    const int half = binary_of(steps_at(steps, number)->type).fraction_bits / 2;
    const StepId ending = AND(CONVERT(STEP_U32, BITS(number)), U32((UINT64_C(1) << half) - 1));
    const StepId heads = LESS(rng_word(steps), U32(UINT32_C(1) << 31));
    return SELECT(OR(heads, EQUAL(ending, U32(0))), number, rounding_updown_native(steps, number));
}

StepId rounding_flush(Steps *steps, StepId number, double least)
{
    const StepId zero = MULTIPLY(number, LIKE(number, 0));
    return SELECT(LESS(ABSOLUTE(number), LIKE(number, least)), zero, number);
}
