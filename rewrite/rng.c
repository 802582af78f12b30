#include "rewrite/rng.h"

#include "rewrite/control.h"
#include "rewrite/emit.h"

#define MULTIPLIER 0x915f77f5
#define EXTREME_BITS 0xf8000000

/* SplitMix64's, as in core/random.h. */
static StepId scramble(Steps *steps, StepId word)
{
    word = ADD(word, U64(0x9e3779b97f4a7c15));
    word = MULTIPLY(XOR(word, SHIFT_RIGHT(word, U32(30))), U64(0xbf58476d1ce4e5b9));
    word = MULTIPLY(XOR(word, SHIFT_RIGHT(word, U32(27))), U64(0x94d049bb133111eb));
    return XOR(word, SHIFT_RIGHT(word, U32(31)));
}

/* If x goes to m x + c, then its complement y goes to m y + (m - 1 - c). */
static StepId mirror_image(Steps *steps, StepId slot)
{
    const StepId increment =
        SUBTRACT(U64((uint64_t)(MULTIPLIER - 1) << 32), AND(slot, U64(~(uint64_t)UINT32_MAX)));
    return OR(increment, AND(XOR(slot, U64(UINT32_MAX)), U64(UINT32_MAX)));
}

void rng_seed(Steps *steps, bool extreme)
{
    const StepId low = CONVERT(STEP_U64, CONTROL(CONTROL_SEED));
    const StepId high = CONVERT(STEP_U64, CONTROL(CONTROL_SEED + 1));
    const StepId epoch =
        MULTIPLY(CONVERT(STEP_U64, CONTROL(CONTROL_EPOCH)), U64(0xda942042e4dd58b5));
    const StepId given = OR(low, SHIFT_LEFT(high, U32(32)));
    const StepId unmirrored = extreme ? AND(given, U64(~RNG_MIRROR)) : given;
    const StepId seed = scramble(steps, ADD(unmirrored, epoch));
    const StepId thread = steps_add(steps, (Step){STEP_THREAD, .type = STEP_U64});
    const StepId odd_increment = U64(UINT64_C(1) << 32);
    const StepId slot = OR(scramble(steps, XOR(seed, thread)), odd_increment);
    STORE(SLOT_RANDOM,
          extreme ? SELECT(EQUAL(given, unmirrored), slot, mirror_image(steps, slot)) : slot);
}

StepId rng_word(Steps *steps)
{
    const StepId slot = LOAD(SLOT_RANDOM, STEP_U64);
    const StepId increment = CONVERT(STEP_U32, SHIFT_RIGHT(slot, U32(32)));
    const StepId word = ADD(MULTIPLY(CONVERT(STEP_U32, slot), U32(MULTIPLIER)), increment);
    const StepId high_half = AND(slot, U64(~(uint64_t)UINT32_MAX));
    STORE(SLOT_RANDOM, OR(high_half, CONVERT(STEP_U64, word)));
    return word;
}

static StepId as_uniform(Steps *steps, StepId word)
{
    return FMA(CONVERT(STEP_F64, word), F64(0x1p-32), F64(0x1p-33));
}

StepId rng_uniform(Steps *steps)
{
    StepId word = rng_word(steps);
    word = MULTIPLY(XOR(word, SHIFT_RIGHT(word, U32(16))), U32(0x85ebca6b));
    word = XOR(word, SHIFT_RIGHT(word, U32(15)));
    return as_uniform(steps, word);
}

StepId rng_rounding_word(Steps *steps, bool extreme)
{
    const StepId word = rng_word(steps);
    return !extreme ? word
                    : SELECT(LESS(word, U32(UINT32_C(1) << 31)),
                             AND(word, U32(~(uint32_t)EXTREME_BITS)), OR(word, U32(EXTREME_BITS)));
}

StepId rng_rounding_uniform(Steps *steps, bool extreme)
{
    return extreme ? as_uniform(steps, rng_rounding_word(steps, true)) : rng_uniform(steps);
}
