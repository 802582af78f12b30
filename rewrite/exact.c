#include "rewrite/exact.h"

#include "rewrite/emit.h"

/* Below this, what a product or a quotient lacks may be too small for a double. */
#define TINY 0x1p-850

/* What the operands are multiplied by while `low` is found. Floats need none. */
typedef struct {
    StepId root; /* of `whole` */
    StepId whole;
    StepId unit;
} Scale;

static StepId scaled(Steps *steps, StepId value, StepId factor)
{
    return factor ? MULTIPLY(value, factor) : value;
}

static Scale scale_up_if(Steps *steps, StepId tiny, StepId otherwise_root)
{
    const StepId root = SELECT(tiny, F64(0x1p128), otherwise_root);
    const StepId whole = MULTIPLY(root, root);
    return (Scale){root, whole, BITS(SUBTRACT(U64(UINT64_C(2046) << 52), BITS(whole)))};
}

static StepId is_below(Steps *steps, StepId value, double limit)
{
    return LESS(ABSOLUTE(value), F64(limit));
}

/* Dekker's, with the operands put in order. Knuth's can overflow where the sum does not. */
StepId exact_sum_error(Steps *steps, StepId sum, StepId a, StepId b)
{
    const StepId swapped = LESS(ABSOLUTE(a), ABSOLUTE(b));
    const StepId absorbed = SUBTRACT(sum, SELECT(swapped, b, a));
    return SUBTRACT(SELECT(swapped, a, b), absorbed);
}

static Unrounded split_sum(Steps *steps, StepId a, StepId b)
{
    const StepId high = ADD(a, b);
    return (Unrounded){high, .low = exact_sum_error(steps, high, a, b)};
}

static Unrounded settle(Steps *steps, Unrounded value)
{
    value.low = SELECT(AND(IS_FINITE(value.high), IS_FINITE(value.low)), value.low, F64(0));
    return value;
}

Unrounded exact_sum(Steps *steps, StepId a, StepId b)
{
    return settle(steps, split_sum(steps, a, b));
}

static Unrounded product(Steps *steps, StepId a, StepId b)
{
    const StepId high = MULTIPLY(a, b);
    const Scale scale = scale_up_if(steps, is_below(steps, high, TINY), F64(1));
    const StepId low =
        FMA(MULTIPLY(a, scale.root), MULTIPLY(b, scale.root), NEGATE(MULTIPLY(high, scale.whole)));
    return (Unrounded){high, low, scale.unit};
}

/* The error of an FMA as Boldo and Muller found it. A product may overflow and its sum not. */
static Unrounded fused(Steps *steps, StepId a, StepId b, StepId c)
{
    const StepId high = FMA(a, b, c);
    const StepId estimate = MULTIPLY(a, b);
    const StepId tiny = AND(is_below(steps, estimate, TINY), is_below(steps, c, 0x1p-600));
    const Scale scale = scale_up_if(steps, tiny, SELECT(IS_FINITE(estimate), F64(1), F64(0.25)));
    a = MULTIPLY(a, scale.root);
    b = MULTIPLY(b, scale.root);
    const StepId leading = MULTIPLY(a, b);
    const Unrounded tail = split_sum(steps, MULTIPLY(c, scale.whole), FMA(a, b, NEGATE(leading)));
    const Unrounded head = split_sum(steps, leading, tail.high);
    const StepId gap = SUBTRACT(head.high, MULTIPLY(high, scale.whole));
    return (Unrounded){high, ADD(ADD(gap, head.low), tail.low), scale.unit};
}

static Unrounded quotient(Steps *steps, StepId a, StepId b, bool of_doubles)
{
    const StepId high = DIVIDE(a, b);
    Scale scale = {0};
    if (of_doubles) {
        scale =
            scale_up_if(steps, OR(is_below(steps, a, TINY), is_below(steps, high, TINY)), F64(1));
    }
    const StepId remainder =
        FMA(NEGATE(scaled(steps, high, scale.whole)), b, scaled(steps, a, scale.whole));
    return (Unrounded){high, DIVIDE(remainder, b), scale.unit};
}

static Unrounded root(Steps *steps, StepId a, bool of_doubles)
{
    const StepId high = SQRT(a);
    const Scale scale =
        of_doubles ? scale_up_if(steps, is_below(steps, a, TINY), F64(1)) : (Scale){0};
    const StepId large = scaled(steps, high, scale.root);
    const StepId remainder = FMA(NEGATE(large), large, scaled(steps, a, scale.whole));
    return (Unrounded){high, DIVIDE(remainder, ADD(high, high)), scale.unit};
}

Unrounded exact_operation(Steps *steps, StepKind kind, const StepId operands[3])
{
    const bool of_doubles = steps_at(steps, operands[0])->type == STEP_F64;
    const StepId a = CONVERT(STEP_F64, operands[0]);
    const StepId b = operands[1] ? CONVERT(STEP_F64, operands[1]) : 0;
    const StepId c = operands[2] ? CONVERT(STEP_F64, operands[2]) : 0;
    switch (kind) {
    case STEP_ADD:
        return exact_sum(steps, a, b);
    case STEP_SUBTRACT:
        return exact_sum(steps, a, NEGATE(b));
    case STEP_MULTIPLY:
        return of_doubles ? settle(steps, product(steps, a, b))
                          : (Unrounded){.high = MULTIPLY(a, b)};
    case STEP_FMA:
        return of_doubles ? settle(steps, fused(steps, a, b, c))
                          : exact_sum(steps, MULTIPLY(a, b), c);
    case STEP_DIVIDE:
        return settle(steps, quotient(steps, a, b, of_doubles));
    default:
        return settle(steps, root(steps, a, of_doubles));
    }
}

StepId exact_excess(Steps *steps, Unrounded value)
{
    return value.low ? scaled(steps, value.low, value.unit) : F64(0);
}
