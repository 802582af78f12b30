#include "rewrite/arithmetic.h"

#include "rewrite/emit.h"
#include "rewrite/noise.h"
#include "rewrite/rng.h"

Binary arithmetic_format(const Mode *mode, Binary own)
{
    return mode->exponent_bits == 0 ? own
                                    : (Binary){MIN(mode->exponent_bits, own.exponent_bits),
                                               MIN(mode->fraction_bits, own.fraction_bits)};
}

bool arithmetic_narrows(const Mode *mode, Binary own)
{
    const Binary format = arithmetic_format(mode, own);
    return format.exponent_bits < own.exponent_bits || format.fraction_bits < own.fraction_bits;
}

static Binary format_of(const Mode *mode, StepType type)
{
    return arithmetic_format(mode, binary_of(type));
}

static bool narrows(const Mode *mode, StepType type)
{
    return arithmetic_narrows(mode, binary_of(type));
}

bool arithmetic_alters(const Mode *mode, StepType type)
{
    return narrows(mode, type) || mode->noise != NOISE_NONE || mode->fast_math != 0;
}

bool arithmetic_flushes(const Mode *mode, StepType type)
{
    return mode_has(mode, FAST_FLUSH) && (type == STEP_F32 || mode->exponent_bits > 0);
}

static int precision_of(const Mode *mode, StepType type)
{
    return mode->precision > 0 ? mode->precision : format_of(mode, type).fraction_bits + 1;
}

static bool needs_exact_result(const Mode *mode, StepType type)
{
    const bool spares_exact =
        mode->noise == NOISE_SR ||
        (mode->noise == NOISE_RR && precision_of(mode, type) > binary_of(type).fraction_bits);
    return spares_exact && !narrows(mode, type);
}

bool arithmetic_skips_calls(const Arithmetic *arithmetic, StepType type)
{
    return !arithmetic->guesses_exact && needs_exact_result(arithmetic->mode, type);
}

static bool rounds_quickly(const Arithmetic *arithmetic, StepType type)
{
    const Binary format = format_of(arithmetic->mode, type);
    const Binary own = binary_of(type);
    return arithmetic->quick && arithmetic->mode->noise == NOISE_NONE &&
           format.fraction_bits + QUICK_SPARE_BITS <= own.fraction_bits &&
           (arithmetic->allows_alarm || format.exponent_bits < own.exponent_bits);
}

/* Whether quick code may give a type the format of one that the hardware has. */
static bool is_quickly(const Arithmetic *arithmetic, StepType type, StepType hardware)
{
    const Binary format = format_of(arithmetic->mode, type);
    return arithmetic->quick && format.exponent_bits == binary_of(hardware).exponent_bits &&
           format.fraction_bits == binary_of(hardware).fraction_bits;
}

void arithmetic_start(const Arithmetic *arithmetic)
{
    if (arithmetic->mode->noise != NOISE_NONE) {
        rng_seed(arithmetic->steps, arithmetic->mode->extreme);
    }
    if (quick_may_alarm(arithmetic->steps)) {
        quick_start(arithmetic->steps);
    }
}

void arithmetic_end(const Arithmetic *arithmetic)
{
    if (quick_may_alarm(arithmetic->steps)) {
        quick_end(arithmetic->steps, format_of(arithmetic->mode, STEP_F32));
    }
}

/* The size below which a number becomes zero here, or 0. */
static double least_of(const Arithmetic *arithmetic, StepType type)
{
    const Binary format = format_of(arithmetic->mode, type);
    if (arithmetic_flushes(arithmetic->mode, type)) {
        return binary_least_normal(format);
    }
    const Binary own = binary_of(STEP_F32);
    return arithmetic->flushes && type == STEP_F32 && format.exponent_bits == own.exponent_bits
               ? binary_least_normal(own)
               : 0;
}

static Forms flushed(const Arithmetic *arithmetic, StepType type, StepId number)
{
    const double least = least_of(arithmetic, type);
    return (Forms){least > 0 ? rounding_flush(arithmetic->steps, number, least) : number,
                   .in_format = true, .least = least};
}

static StepId to_nearest(const Arithmetic *arithmetic, StepType type, StepId number)
{
    Steps *steps = arithmetic->steps;
    const Binary format = format_of(arithmetic->mode, type);
    if (!narrows(arithmetic->mode, type)) {
        return number;
    }
    if (is_quickly(arithmetic, type, STEP_F32)) {
        return quick_to_float(steps, number);
    }
    /* A constant folds either way, but the quick way would leave its alarm to be checked. */
    if (rounds_quickly(arithmetic, type) && steps_at(steps, number)->kind != STEP_CONSTANT) {
        return quick_nearest(steps, format, number);
    }
    const Unrounded value = {.high = CONVERT(STEP_F64, number)};
    return CONVERT(type, rounding_nearest(steps, format, value));
}

/* Rounding is kept for an operand's next use. Flushing is not, for that may not want it. */
static Forms *prepare(const Arithmetic *arithmetic, StepType type, Forms *operand, Forms *spare)
{
    if (!operand->in_format && narrows(arithmetic->mode, type)) {
        *operand = (Forms){to_nearest(arithmetic, type, operand->plain), .in_format = true};
    }
    if (operand->least >= least_of(arithmetic, type)) {
        return operand;
    }
    *spare = flushed(arithmetic, type, operand->plain);
    return spare;
}

static StepId plain_step(Steps *steps, const GraphNode *node, const StepId operands[3])
{
    return steps_add(steps, (Step){node->kind, node->type,
                                   .operands = {operands[0], operands[1], operands[2]},
                                   .immediate = node->immediate});
}

static bool has_exact_result(StepKind kind)
{
    return kind >= STEP_ADD && kind <= STEP_SQRT;
}

/* A function's result is taken as exact. */
static Unrounded unrounded(const Arithmetic *arithmetic, const GraphNode *node, StepId operands[3])
{
    Steps *steps = arithmetic->steps;
    const Noise noise = arithmetic->mode->noise;
    const bool disturbed = noise == NOISE_MCA || noise == NOISE_PB;
    const int precision = precision_of(arithmetic->mode, node->operands[0]->type);
    if (has_exact_result(node->kind)) {
        return disturbed ? noise_operation(steps, precision, node->kind, operands)
                         : exact_operation(steps, node->kind, operands);
    }
    for (int i = 0; disturbed && i < 3 && operands[i]; i++) {
        operands[i] = noise_operand(steps, precision, operands[i]);
    }
    const StepId result =
        node->kind == STEP_CONVERT ? operands[0] : plain_step(steps, node, operands);
    return (Unrounded){.high = CONVERT(STEP_F64, result)};
}

static StepId round_generally(const Arithmetic *arithmetic, StepType type, Unrounded value)
{
    Steps *steps = arithmetic->steps;
    const Noise noise = arithmetic->mode->noise;
    const Binary format = format_of(arithmetic->mode, type);
    if (noise == NOISE_SR) {
        return rounding_stochastic(steps, format, value, arithmetic->mode->extreme);
    }
    if (noise == NOISE_MCA || noise == NOISE_RR) {
        value = noise_result(steps, precision_of(arithmetic->mode, type), value, noise == NOISE_RR);
    }
    const bool has_been = type == STEP_F64 && !narrows(arithmetic->mode, type);
    const StepId nearest = has_been ? value.high : rounding_nearest(steps, format, value);
    return noise == NOISE_UPDOWN ? rounding_updown(steps, format, nearest) : nearest;
}

static StepId result_of(const Arithmetic *arithmetic, const GraphNode *node, StepId operands[3])
{
    Steps *steps = arithmetic->steps;
    const Mode *mode = arithmetic->mode;
    const bool is_call = !has_exact_result(node->kind) && node->kind != STEP_CONVERT;
    const bool noisy =
        mode->noise != NOISE_NONE && !(is_call && needs_exact_result(mode, node->type));
    if (is_call && arithmetic->guesses_exact && needs_exact_result(mode, node->type)) {
        return rounding_unless_short(steps, plain_step(steps, node, operands));
    }
    if (!noisy && (is_call || !narrows(mode, node->type))) {
        return to_nearest(arithmetic, node->type, plain_step(steps, node, operands));
    }
    if (mode->noise == NOISE_UPDOWN && !narrows(mode, node->type)) {
        return rounding_updown_native(steps, plain_step(steps, node, operands));
    }
    if (has_exact_result(node->kind) && !noisy && is_quickly(arithmetic, node->type, STEP_F32)) {
        return quick_as_floats(steps, node->kind, operands);
    }
    const bool divides = node->kind == STEP_DIVIDE || node->kind == STEP_SQRT;
    if (has_exact_result(node->kind) && !divides && mode->noise == NOISE_SR &&
        is_quickly(arithmetic, node->type, STEP_F64)) {
        return quick_stochastic_double(steps, node->kind, operands, mode->extreme);
    }
    if (has_exact_result(node->kind) && rounds_quickly(arithmetic, node->type)) {
        return quick_operation(steps, format_of(mode, node->type), node->kind, operands);
    }
    return CONVERT(node->type,
                   round_generally(arithmetic, node->type, unrounded(arithmetic, node, operands)));
}

/* NEGATE and ABSOLUTE keep a number in its format, and act on each form alike. */
static Forms change_sign(Steps *steps, StepKind kind, Forms value)
{
    StepId *const forms[] = {&value.plain, &value.wide, &value.scaled};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        *forms[i] = *forms[i] ? steps_apply(steps, kind, *forms[i], 0, 0) : 0;
    }
    return value;
}

static StepId coarsen(const Arithmetic *arithmetic, StepId number)
{
    const Binary coarse = {arithmetic->mode->exponent_bits, arithmetic->coarse_bits};
    return rounding_nearest(arithmetic->steps, coarse, (Unrounded){.high = number});
}

Forms arithmetic_apply(const Arithmetic *arithmetic, const GraphNode *node, Forms *operands[3])
{
    Forms spares[3];
    Forms *ready[3] = {0};
    StepId plain[3] = {0};
    for (int i = 0; i < 3 && operands[i]; i++) {
        ready[i] = prepare(arithmetic, node->operands[i]->type, operands[i], &spares[i]);
        plain[i] = ready[i]->plain;
    }
    if (ready[0] && node->kind == STEP_NARROW) {
        /* A function that stays in the code, such as sincos, can only be given a coarse operand. */
        return arithmetic->coarse_bits > 0
                   ? (Forms){coarsen(arithmetic, plain[0]), .in_format = true}
                   : *ready[0];
    }
    if (ready[0] && (node->kind == STEP_NEGATE || node->kind == STEP_ABSOLUTE)) {
        return change_sign(arithmetic->steps, node->kind, *ready[0]);
    }
    if (has_exact_result(node->kind) && arithmetic->mode->noise == NOISE_SR &&
        is_quickly(arithmetic, node->type, STEP_F32)) {
        return quick_stochastic_float(arithmetic->steps, node->kind, ready,
                                      least_of(arithmetic, node->type), arithmetic->mode->extreme);
    }
    const StepId result = result_of(arithmetic, node, plain);
    return flushed(arithmetic, node->type,
                   arithmetic->coarse_bits > 0 && node->type == STEP_F64
                       ? coarsen(arithmetic, result)
                       : result);
}

StepId arithmetic_native(const Arithmetic *arithmetic, const GraphNode *node,
                         const StepId operands[3])
{
    static const Mode untouched = {0};
    const Arithmetic native = {arithmetic->steps, &untouched, .flushes = arithmetic->flushes};
    Forms values[3];
    Forms *given[3] = {0};
    for (int i = 0; i < 3 && operands[i]; i++) {
        values[i] = (Forms){.plain = operands[i]};
        given[i] = &values[i];
    }
    return arithmetic_apply(&native, node, given).plain;
}
