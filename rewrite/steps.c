#include "rewrite/steps.h"

Steps *steps_new(void)
{
    return g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Step)), 1);
}

static bool folds(const Steps *steps, const Step *step, uint64_t operands[3])
{
    for (int i = 0; i < 3 && step->operands[i]; i++) {
        const Step *operand = steps_at(steps, step->operands[i]);
        if (operand->kind != STEP_CONSTANT) {
            return false;
        }
        operands[i] = operand->immediate;
    }
    return step->kind >= STEP_ADD && step->kind != STEP_APPROX_RECIPROCAL &&
           step->kind != STEP_APPROX_SQRT;
}

StepId steps_add(Steps *steps, Step step)
{
    uint64_t operands[3] = {0};
    if (folds(steps, &step, operands)) {
        step = (Step){STEP_CONSTANT, step.type, .immediate = steps_compute(steps, &step, operands)};
    }
    g_array_append_val(steps, step);
    return steps->len - 1;
}

StepId steps_apply(Steps *steps, StepKind kind, StepId a, StepId b, StepId c)
{
    const bool compares = kind == STEP_LESS || kind == STEP_EQUAL;
    const StepType type = compares ? STEP_BOOL : steps_at(steps, kind == STEP_SELECT ? b : a)->type;
    return steps_add(steps, (Step){kind, type, .operands = {a, b, c}});
}

StepId steps_convert(Steps *steps, StepType type, StepId a)
{
    return steps_at(steps, a)->type == type
               ? a
               : steps_add(steps, (Step){STEP_CONVERT, type, .operands = {a}});
}

StepId steps_bits(Steps *steps, StepId a)
{
    static const StepType twins[] = {
        [STEP_U32] = STEP_F32, [STEP_U64] = STEP_F64, [STEP_F32] = STEP_U32, [STEP_F64] = STEP_U64};
    return steps_add(steps, (Step){STEP_BITS, twins[steps_at(steps, a)->type], .operands = {a}});
}

StepId steps_word(Steps *steps, StepType type, uint64_t bits)
{
    return steps_add(steps, (Step){STEP_CONSTANT, type, .immediate = bits});
}

StepId steps_number(Steps *steps, StepType type, double value)
{
    return steps_word(steps, type, steps_encode(type, value));
}
