#include "composite/formula/region.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "input/formula/prover.h"

#define EVERYWHERE ((Range){-HUGE_VAL, HUGE_VAL})
#define WIDE_RATIO 1024.0
#define NEAR_ZERO 0x1p-30
#define NEAR_ZERO_ODDS 8
#define LARGEST_WHOLE 0x1p31

static double round_constant(const Formula *formula, const Node *constant, mpfr_rnd_t rounding)
{
    g_auto(Prover) prover;
    prover_init(&prover, formula);
    const Quantity *value = prover_ask(&prover, constant, NULL, 2L * DBL_MANT_DIG);
    if (!value) {
        return rounding == MPFR_RNDU ? -HUGE_VAL : HUGE_VAL;
    }
    const double end = mpfr_get_d(&value->interval->left, rounding);
    return end == 0 ? 0 : end;
}

Range region_between(const Formula *formula, const Node *low, const Node *high)
{
    return (Range){round_constant(formula, low, MPFR_RNDU),
                   round_constant(formula, high, MPFR_RNDD)};
}

static Range meet(Range a, Range b)
{
    return (Range){fmax(a.low, b.low), fmin(a.high, b.high)};
}

static bool is_variable(const Node *node, int slot)
{
    return node->kind == NODE_VARIABLE && node->slot == slot;
}

/* In a chain such as 0 <= x <= y <= 1, every constant bounds every variable. */
static Range of_comparison(const Formula *formula, const Node *node, int slot)
{
    const bool rising = node->relation == RELATION_LT || node->relation == RELATION_LE;
    Range range = EVERYWHERE;
    for (guint i = 0; node->relation != RELATION_NE && i < node->children->len; i++) {
        const Node *term = node_child(node, i);
        const bool size = primitive_is(term->primitive, "abs");
        for (guint k = 0;
             is_variable(size ? node_child(term, 0) : term, slot) && k < node->children->len; k++) {
            const Node *other = node_child(node, k);
            if (node_holds(other, NODE_VARIABLE)) {
                continue;
            }
            const Range at = region_between(formula, other, other);
            if (node->relation == RELATION_EQ || (k > i) == rising) {
                range = meet(range, (Range){size ? -at.high : -HUGE_VAL, at.high});
            }
            if (!size && (node->relation == RELATION_EQ || (k > i) != rising)) {
                range = meet(range, (Range){at.low, HUGE_VAL});
            }
        }
    }
    return range;
}

static Range of_condition(const Formula *formula, const Node *node, int slot)
{
    if (node->kind == NODE_COMPARE) {
        return of_comparison(formula, node, slot);
    }
    if (node->kind == NODE_SEQUENCE) {
        return of_condition(formula, node_last(node), slot);
    }
    Range range = EVERYWHERE;
    for (guint i = 0; (node->kind == NODE_AND || node->kind == NODE_OR) && i < node->children->len;
         i++) {
        const Range part = of_condition(formula, node_child(node, i), slot);
        range = node->kind == NODE_AND || i == 0
                    ? meet(range, part)
                    : (Range){fmin(range.low, part.low), fmax(range.high, part.high)};
    }
    return range;
}

Range region_of_input(const Formula *formula, guint input)
{
    return formula->precondition
               ? of_condition(formula, formula->precondition, formula_input_slot(formula, input))
               : EVERYWHERE;
}

static bool holds_zero(Range range)
{
    return range.low <= 0 && range.high >= 0;
}

static double greatest_size(Range range)
{
    return fmax(fabs(range.low), fabs(range.high));
}

bool region_is_wide(Range range)
{
    const double least = holds_zero(range) ? 1 : fmin(fabs(range.low), fabs(range.high));
    return greatest_size(range) > WIDE_RATIO * least || isinf(greatest_size(range));
}

static uint64_t bits_of(double size)
{
    uint64_t bits = 0;
    memcpy(&bits, &size, sizeof size);
    return bits;
}

/* How many doubles there are from one size to another. */
static uint64_t count_between(double least, double greatest)
{
    return greatest >= least ? bits_of(fmin(greatest, DBL_MAX)) - bits_of(least) + 1 : 0;
}

/*
 * Nearly all the doubles of 0:1e6 are below 1e-30, and nobody who types that means those. So round
 * zero the sizes go only as far below 1 as they go above it.
 */
static double draw_pattern(Range range, double smallest, Random *random)
{
    const double least_above = holds_zero(range) ? smallest : fabs(range.low);
    const double least_below = holds_zero(range) ? smallest : fabs(range.high);
    const uint64_t above = range.high > 0 ? count_between(least_above, range.high) : 0;
    const uint64_t below = range.low < 0 ? count_between(least_below, -range.low) : 0;
    if (above + below == 0) {
        return range.low;
    }
    const uint64_t index = random_next(random) % (above + below);
    const uint64_t bits =
        index < above ? bits_of(least_above) + index : bits_of(least_below) + (index - above);
    double size = 0;
    memcpy(&size, &bits, sizeof size);
    return index < above ? size : -size;
}

double region_draw(Range range, bool whole, Random *random)
{
    if (whole) {
        range = meet((Range){ceil(range.low), floor(range.high)},
                     (Range){-LARGEST_WHOLE, LARGEST_WHOLE});
    }
    if (region_is_wide(range)) {
        const double value = draw_pattern(range, whole ? 1 : 1 / greatest_size(range), random);
        return whole ? round(value) : value;
    }
    /* Many formulas are at their worst just beside zero, where even steps would never come. */
    if (!whole && holds_zero(range) && random_next(random) % NEAR_ZERO_ODDS == 0) {
        return draw_pattern(range, fmax(NEAR_ZERO * greatest_size(range), DBL_TRUE_MIN), random);
    }
    /* All 64 random bits, so that a point near zero has a full significand too. */
    const long double share = 0x1p-64L * (long double)random_next(random);
    const long double width = (long double)range.high - (long double)range.low + whole;
    const double value = (double)((long double)range.low + share * width);
    return fmin(whole ? floor(value) : value, range.high);
}
