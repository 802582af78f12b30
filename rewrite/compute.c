/* What each step means, in C. */
#include <fenv.h>
#include <math.h>

#include "formats/word.h"
#include "rewrite/steps.h"
#include "rewrite/type.h"

typedef union {
    uint64_t u64;
    uint32_t u32;
    double f64;
    float f32;
} Word;

double steps_decode(StepType type, uint64_t bits)
{
    return type == STEP_F64 ? (Word){.u64 = bits}.f64 : (double)(Word){.u32 = (uint32_t)bits}.f32;
}

uint64_t steps_encode(StepType type, double value)
{
    return type == STEP_F64 ? (Word){.f64 = value}.u64 : (Word){.f32 = (float)value}.u32;
}

/* A double is wide enough that rounding it again gives the right float, for all but the FMA. */
static double compute_float(const Step *step, double a, double b, double c)
{
    switch (step->kind) {
    case STEP_ADD:
        return a + b;
    case STEP_SUBTRACT:
        return a - b;
    case STEP_MULTIPLY:
        return a * b;
    case STEP_DIVIDE:
        return a / b;
    case STEP_FMA:
        return step->type == STEP_F64 ? fma(a, b, c) : (double)fmaf((float)a, (float)b, (float)c);
    case STEP_SQRT:
    case STEP_APPROX_SQRT:
        return sqrt(a);
    case STEP_APPROX_RECIPROCAL:
        return 1 / a;
    case STEP_NEGATE:
        return -a;
    case STEP_ABSOLUTE:
        return fabs(a);
    case STEP_FLOOR:
        return floor(a);
    case STEP_RINT:
        return rint(a);
    case STEP_MAXIMUM:
        return isnan(a) || a < b ? b : a;
    case STEP_ROUND_TO_F16:
        return word_round(TYPE(F16), a);
    default:
        return a;
    }
}

/* The volatile variables keep the arithmetic between the two changes of direction. */
static uint64_t compute_directed(const Step *step, StepType from, const uint64_t operands[3])
{
    static const int directions[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
    const volatile double a = steps_decode(from, operands[0]);
    const volatile double b = steps_decode(from, operands[1]);
    const volatile double c = steps_decode(from, operands[2]);
    if (step->direction == DIRECTION_NEAREST) {
        return steps_encode(step->type, compute_float(step, a, b, c));
    }
    fesetround(directions[step->direction]);
    const volatile uint64_t result = steps_encode(step->type, compute_float(step, a, b, c));
    fesetround(FE_TONEAREST);
    return result;
}

static uint64_t compute_integer(StepKind kind, uint64_t a, uint64_t b)
{
    switch (kind) {
    case STEP_ADD:
        return a + b;
    case STEP_SUBTRACT:
        return a - b;
    case STEP_MULTIPLY:
        return a * b;
    case STEP_MAXIMUM:
        return MAX(a, b);
    case STEP_MINIMUM:
        return MIN(a, b);
    case STEP_AND:
        return a & b;
    case STEP_OR:
        return a | b;
    case STEP_XOR:
        return a ^ b;
    case STEP_SHIFT_LEFT:
        return a << b;
    case STEP_SHIFT_RIGHT:
        return a >> b;
    case STEP_LESS:
        return a < b;
    case STEP_EQUAL:
        return a == b;
    default:
        return a;
    }
}

uint64_t steps_compute(const Steps *steps, const Step *step, const uint64_t operands[3])
{
    const StepType from = steps_at(steps, step->operands[0])->type;
    if (step->kind == STEP_SELECT || step->kind == STEP_BITS) {
        return step->kind == STEP_BITS ? operands[0] : operands[operands[0] ? 1 : 2];
    }
    if (from >= STEP_F32 && step->type == STEP_BOOL) {
        const double a = steps_decode(from, operands[0]);
        const double b = steps_decode(from, operands[1]);
        return step->kind == STEP_LESS ? a < b : a == b;
    }
    if (from >= STEP_F32) {
        return compute_directed(step, from, operands);
    }
    const uint64_t result = compute_integer(step->kind, operands[0], operands[1]);
    return step->type == STEP_F64   ? steps_encode(STEP_F64, (double)result)
           : step->type == STEP_U32 ? (uint32_t)result
                                    : result;
}
