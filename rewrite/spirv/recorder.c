#include "rewrite/spirv/recorder.h"

#include <string.h>

#include "rewrite/watch.h"

#define VALUE(op, type, ...)                                                                       \
    builder_value(builder, op, builder_type(builder, type), WORDS(__VA_ARGS__))
#define WORD(bits) builder_constant(builder, STEP_U32, bits)
#define NUMBER(value) builder_constant(builder, recorder->type, steps_encode(recorder->type, value))

typedef struct {
    Translator *translator;
    StepType type;
    Id block;
    Id site; /* as it is given */
    Id numbers[1 + WATCH_OPERANDS];
    Id is_nan;
    Id kind;
    Id bit; /* of that kind */
    Id site_word;
    Id stamp;
} Recorder;

static Id bits_of(Builder *builder, StepType type, Id number)
{
    return type == STEP_F64 ? VALUE(SpvOpBitcast, STEP_U64, number)
                            : VALUE(SpvOpUConvert, STEP_U64, VALUE(SpvOpBitcast, STEP_U32, number));
}

static Id high_word(Builder *builder, Id pair)
{
    return VALUE(
        SpvOpUConvert, STEP_U32,
        VALUE(SpvOpShiftRightLogical, STEP_U64, pair, builder_constant(builder, STEP_U64, 32)));
}

static Id top_word(Builder *builder, StepType type, Id number)
{
    return type == STEP_F64 ? high_word(builder, bits_of(builder, type, number))
                            : VALUE(SpvOpBitcast, STEP_U32, number);
}

Id spirv_size_key(Builder *builder, StepType type, Id number)
{
    return VALUE(SpvOpBitwiseAnd, STEP_U32, top_word(builder, type, number), WORD(INT32_MAX));
}

static Id address(const Recorder *recorder, Id index)
{
    Builder *builder = recorder->translator->builder;
    return builder_value(builder, SpvOpInBoundsPtrAccessChain,
                         builder_pointer(builder, SpvStorageClassCrossWorkgroup, STEP_U32),
                         WORDS(recorder->block, index));
}

static Id load(const Recorder *recorder, Id index)
{
    Builder *builder = recorder->translator->builder;
    return VALUE(SpvOpLoad, STEP_U32, address(recorder, index));
}

static Id join(Builder *builder, Id low, Id high)
{
    const Id upper = VALUE(SpvOpShiftLeftLogical, STEP_U64, VALUE(SpvOpUConvert, STEP_U64, high),
                           builder_constant(builder, STEP_U64, 32));
    return VALUE(SpvOpBitwiseOr, STEP_U64, upper, VALUE(SpvOpUConvert, STEP_U64, low));
}

static Id load_pair(const Recorder *recorder, guint index)
{
    Builder *builder = recorder->translator->builder;
    const Id low = load(recorder, WORD(index));
    return join(builder, low, load(recorder, WORD(index + 1)));
}

static Id atomic(const Recorder *recorder, SpvOp op, Id index, Id value)
{
    Builder *builder = recorder->translator->builder;
    return VALUE(op, STEP_U32, address(recorder, index), WORD(SpvScopeDevice),
                 WORD(SpvMemorySemanticsMaskNone), value);
}

/* Goes on in a new block if the condition holds. */
static void require(Builder *builder, Id condition, Id otherwise)
{
    const Id next = builder_id(builder);
    builder_put(builder, SpvOpBranchConditional, WORDS(condition, next, otherwise));
    builder_put(builder, SpvOpLabel, WORDS(next));
}

static Id has_bit(Builder *builder, Id word, Id bit)
{
    return VALUE(SpvOpINotEqual, STEP_BOOL, VALUE(SpvOpBitwiseAnd, STEP_U32, word, bit), WORD(0));
}

static Id lacks_bit(Builder *builder, Id word, Id bit)
{
    return VALUE(SpvOpLogicalNot, STEP_BOOL, has_bit(builder, word, bit));
}

/* Integers decide, since a driver may assume that no float is a NaN. */
static void require_birth(Recorder *recorder, Id done)
{
    Builder *builder = recorder->translator->builder;
    const Id infinity = WORD(recorder->type == STEP_F64 ? 0x7ff00000 : 0x7f800000);
    const Id result = spirv_size_key(builder, recorder->type, recorder->numbers[0]);
    require(builder, VALUE(SpvOpUGreaterThanEqual, STEP_BOOL, result, infinity), done);
    Id worst = WORD(0);
    for (int i = 1; i <= WATCH_OPERANDS; i++) {
        const Id key = spirv_size_key(builder, recorder->type, recorder->numbers[i]);
        worst =
            VALUE(SpvOpSelect, STEP_U32, VALUE(SpvOpULessThan, STEP_BOOL, worst, key), key, worst);
    }
    require(builder, VALUE(SpvOpULessThanEqual, STEP_BOOL, worst, infinity), done);
    require(builder, VALUE(SpvOpULessThan, STEP_BOOL, worst, result), done);
    recorder->is_nan = VALUE(SpvOpUGreaterThan, STEP_BOOL, result, infinity);
    const Id fresh =
        VALUE(SpvOpSelect, STEP_U32, recorder->is_nan, WORD(BIRTH_NAN), WORD(BIRTH_INFINITY));
    const Id inherits = VALUE(SpvOpIEqual, STEP_BOOL, worst, infinity);
    recorder->kind = VALUE(SpvOpSelect, STEP_U32, inherits, WORD(BIRTH_NAN_OF_INFINITY), fresh);
    recorder->bit = VALUE(SpvOpShiftLeftLogical, STEP_U32, WORD(1), recorder->kind);
}

static void store(const Recorder *recorder, Id entry, guint word, Id value)
{
    Builder *builder = recorder->translator->builder;
    const Id index = VALUE(SpvOpIAdd, STEP_U32, entry, WORD(WATCH_LOG + word));
    builder_put(builder, SpvOpStore, WORDS(address(recorder, index), value));
}

static void store_pair(const Recorder *recorder, Id entry, guint word, Id pair)
{
    Builder *builder = recorder->translator->builder;
    store(recorder, entry, word, VALUE(SpvOpUConvert, STEP_U32, pair));
    store(recorder, entry, word + 1, high_word(builder, pair));
}

static void log_if_first(const Recorder *recorder, Id number)
{
    Builder *builder = recorder->translator->builder;
    const Id logged = builder_id(builder);
    require(builder, lacks_bit(builder, load(recorder, recorder->site_word), recorder->bit),
            logged);
    require(builder,
            lacks_bit(builder, atomic(recorder, SpvOpAtomicOr, recorder->site_word, recorder->bit),
                      recorder->bit),
            logged);
    const Id place = atomic(recorder, SpvOpAtomicIAdd, WORD(WATCH_CLAIMED), WORD(1));
    require(builder, VALUE(SpvOpULessThan, STEP_BOOL, place, WORD(WATCH_MOST_BIRTHS)), logged);
    const Id entry = VALUE(SpvOpIMul, STEP_U32, place, WORD(ENTRY_WORDS));
    store_pair(recorder, entry, ENTRY_STAMP, recorder->stamp);
    store_pair(recorder, entry, ENTRY_THREAD, spirv_thread_index(recorder->translator));
    for (guint i = 0; i <= WATCH_OPERANDS; i++) {
        store_pair(recorder, entry, ENTRY_RESULT + 2 * i,
                   bits_of(builder, recorder->type, recorder->numbers[i]));
    }
    const Id name = VALUE(SpvOpIAdd, STEP_U32,
                          VALUE(SpvOpIMul, STEP_U32, number, WORD(BIRTH_KINDS)), recorder->kind);
    store(recorder, entry, ENTRY_NAME, VALUE(SpvOpIAdd, STEP_U32, name, WORD(1)));
    atomic(recorder, SpvOpAtomicIAdd, WORD(WATCH_LOGGED), WORD(1));
    builder_put(builder, SpvOpBranch, WORDS(logged));
    builder_put(builder, SpvOpLabel, WORDS(logged));
}

static void heal(const Recorder *recorder, Id done)
{
    Builder *builder = recorder->translator->builder;
    const StepType type = recorder->type;
    require(builder, has_bit(builder, load(recorder, WORD(WATCH_HEALS)), recorder->bit), done);
    const Id kept = VALUE(SpvOpShiftRightLogical, STEP_U32, load(recorder, recorder->site_word),
                          WORD(WATCH_KEPT_SHIFT));
    const Id late =
        VALUE(SpvOpUGreaterThan, STEP_BOOL, recorder->stamp, load_pair(recorder, WATCH_TO));
    require(builder,
            VALUE(SpvOpLogicalOr, STEP_BOOL, late, lacks_bit(builder, kept, recorder->bit)), done);
    const Id large = VALUE(SpvOpSelect, type, has_bit(builder, recorder->site, WORD(1)),
                           NUMBER(WATCH_LARGE_HALF), NUMBER(WATCH_LARGE));
    const Id negative =
        has_bit(builder, top_word(builder, type, recorder->numbers[0]), WORD(1U << 31));
    const Id with_sign =
        VALUE(SpvOpSelect, type, negative, VALUE(SpvOpFNegate, type, large), large);
    builder_put(builder, SpvOpReturnValue,
                WORDS(VALUE(SpvOpSelect, type, recorder->is_nan, NUMBER(1), with_sign)));
}

void spirv_define_recorder(Translator *translator, Id function, StepType type)
{
    Builder *builder = translator->builder;
    const Id real = builder_type(builder, type);
    const Id types[] = {real,
                        builder_pointer(builder, SpvStorageClassCrossWorkgroup, STEP_U32),
                        builder_type(builder, STEP_U32),
                        real,
                        real,
                        real,
                        real,
                        real};
    Id given[3 + WATCH_OPERANDS];
    G_STATIC_ASSERT(G_N_ELEMENTS(types) == 1 + G_N_ELEMENTS(given));
    builder_begin_function(builder, function, (Words){types, G_N_ELEMENTS(types)}, given);
    Recorder recorder = {translator, type, given[0], .site = given[1]};
    memcpy(recorder.numbers, given + 2, sizeof recorder.numbers);
    const Id done = builder_id(builder);
    require_birth(&recorder, done);
    recorder.stamp = join(builder, WORD(0), load(&recorder, WORD(CONTROL_EPOCH)));
    require(
        builder,
        VALUE(SpvOpUGreaterThanEqual, STEP_BOOL, recorder.stamp, load_pair(&recorder, WATCH_FROM)),
        done);
    const Id number = VALUE(SpvOpShiftRightLogical, STEP_U32, recorder.site, WORD(1));
    recorder.site_word = VALUE(SpvOpIAdd, STEP_U32, number, WORD(WATCH_SITES));
    log_if_first(&recorder, number);
    heal(&recorder, done);
    builder_put(builder, SpvOpLabel, WORDS(done));
    builder_put(builder, SpvOpReturnValue, WORDS(recorder.numbers[0]));
    builder_put(builder, SpvOpFunctionEnd, (Words){0});
}
