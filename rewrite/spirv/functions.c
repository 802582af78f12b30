#include "rewrite/spirv/functions.h"

#include "rewrite/graph.h"

#define LANEWISE(text, step, count)                                                                \
    {                                                                                              \
        .name = text, .kind = step, .operands = count                                              \
    }
#define CALL(text, count, native)                                                                  \
    {                                                                                              \
        .name = text, .kind = STEP_CALL, .operands = count, .approx = native                       \
    }
#define SPECIAL(text, shape, count)                                                                \
    {                                                                                              \
        .name = text, .form = shape, .operands = count                                             \
    }
#define LEFT(text, why)                                                                            \
    {                                                                                              \
        .name = text, .form = FORM_LEFT, .reason = why                                             \
    }

static const struct {
    SpvOp op;
    Arithmetic arithmetic;
} instructions[] = {
    {SpvOpFAdd, LANEWISE("OpFAdd", STEP_ADD, 2)},
    {SpvOpFSub, LANEWISE("OpFSub", STEP_SUBTRACT, 2)},
    {SpvOpFMul, LANEWISE("OpFMul", STEP_MULTIPLY, 2)},
    {SpvOpFDiv, LANEWISE("OpFDiv", STEP_DIVIDE, 2)},
    {SpvOpFRem, CALL("OpFRem", 2, 0)},
    {SpvOpFMod, CALL("OpFMod", 2, 0)},
    {SpvOpFConvert, SPECIAL("OpFConvert", FORM_CONVERT, 1)},
    {SpvOpVectorTimesScalar, SPECIAL("OpVectorTimesScalar", FORM_SCALE, 2)},
    {SpvOpDot, SPECIAL("OpDot", FORM_DOT, 2)},
    {SpvOpConvertFToU, SPECIAL("OpConvertFToU", FORM_EXACT, 1)},
    {SpvOpConvertFToS, SPECIAL("OpConvertFToS", FORM_EXACT, 1)},
    {SpvOpIsInf, SPECIAL("OpIsInf", FORM_EXACT, 1)},
    {SpvOpIsFinite, SPECIAL("OpIsFinite", FORM_EXACT, 1)},
    {SpvOpIsNormal, SPECIAL("OpIsNormal", FORM_EXACT, 1)},
    {SpvOpLessOrGreater, SPECIAL("OpLessOrGreater", FORM_EXACT, 2)},
    {SpvOpAtomicFAddEXT, SPECIAL("OpAtomicFAddEXT", FORM_ATOMIC, 1)},
    {OP_COOPERATIVE_MATRIX_MUL_ADD, LEFT("OpCooperativeMatrixMulAddKHR", LEFT_TENSOR_CORES)},
    {OP_JOINT_MATRIX_MAD, LEFT("OpJointMatrixMadINTEL", LEFT_TENSOR_CORES)},
    {SpvOpGroupFAdd, LEFT("OpGroupFAdd", "a reduction over a group")},
    {SpvOpGroupFMulKHR, LEFT("OpGroupFMulKHR", "a reduction over a group")},
    {SpvOpGroupNonUniformFAdd, LEFT("OpGroupNonUniformFAdd", "a reduction over a group")},
    {SpvOpGroupNonUniformFMul, LEFT("OpGroupNonUniformFMul", "a reduction over a group")},
    {SpvOpAsmCallINTEL, LEFT("OpAsmCallINTEL", "inline assembly")},
};

/* In the order of their opcodes, from OpFOrdEqual. */
static const Arithmetic comparisons[] = {
    SPECIAL("OpFOrdEqual", FORM_EXACT, 2),
    SPECIAL("OpFUnordEqual", FORM_EXACT, 2),
    SPECIAL("OpFOrdNotEqual", FORM_EXACT, 2),
    SPECIAL("OpFUnordNotEqual", FORM_EXACT, 2),
    SPECIAL("OpFOrdLessThan", FORM_EXACT, 2),
    SPECIAL("OpFUnordLessThan", FORM_EXACT, 2),
    SPECIAL("OpFOrdGreaterThan", FORM_EXACT, 2),
    SPECIAL("OpFUnordGreaterThan", FORM_EXACT, 2),
    SPECIAL("OpFOrdLessThanEqual", FORM_EXACT, 2),
    SPECIAL("OpFUnordLessThanEqual", FORM_EXACT, 2),
    SPECIAL("OpFOrdGreaterThanEqual", FORM_EXACT, 2),
    SPECIAL("OpFUnordGreaterThanEqual", FORM_EXACT, 2),
};

static const Arithmetic functions[] = {
    [OpenCLstd_Acos] = CALL("acos", 1, 0),
    [OpenCLstd_Acosh] = CALL("acosh", 1, 0),
    [OpenCLstd_Acospi] = CALL("acospi", 1, 0),
    [OpenCLstd_Asin] = CALL("asin", 1, 0),
    [OpenCLstd_Asinh] = CALL("asinh", 1, 0),
    [OpenCLstd_Asinpi] = CALL("asinpi", 1, 0),
    [OpenCLstd_Atan] = CALL("atan", 1, 0),
    [OpenCLstd_Atan2] = CALL("atan2", 2, 0),
    [OpenCLstd_Atanh] = CALL("atanh", 1, 0),
    [OpenCLstd_Atanpi] = CALL("atanpi", 1, 0),
    [OpenCLstd_Atan2pi] = CALL("atan2pi", 2, 0),
    [OpenCLstd_Cbrt] = CALL("cbrt", 1, 0),
    [OpenCLstd_Ceil] = SPECIAL("ceil", FORM_EXACT, 1),
    [OpenCLstd_Cos] = CALL("cos", 1, OpenCLstd_Native_cos),
    [OpenCLstd_Cosh] = CALL("cosh", 1, 0),
    [OpenCLstd_Cospi] = CALL("cospi", 1, 0),
    [OpenCLstd_Erfc] = CALL("erfc", 1, 0),
    [OpenCLstd_Erf] = CALL("erf", 1, 0),
    [OpenCLstd_Exp] = CALL("exp", 1, OpenCLstd_Native_exp),
    [OpenCLstd_Exp2] = CALL("exp2", 1, OpenCLstd_Native_exp2),
    [OpenCLstd_Exp10] = CALL("exp10", 1, OpenCLstd_Native_exp10),
    [OpenCLstd_Expm1] = CALL("expm1", 1, 0),
    [OpenCLstd_Fdim] = CALL("fdim", 2, 0),
    [OpenCLstd_Floor] = SPECIAL("floor", FORM_EXACT, 1),
    [OpenCLstd_Fma] = LANEWISE("fma", STEP_FMA, 3),
    [OpenCLstd_Fmod] = CALL("fmod", 2, 0),
    [OpenCLstd_Fract] = SPECIAL("fract", FORM_EXACT, 1),
    [OpenCLstd_Frexp] = SPECIAL("frexp", FORM_EXACT, 1),
    [OpenCLstd_Hypot] = CALL("hypot", 2, 0),
    [OpenCLstd_Ilogb] = SPECIAL("ilogb", FORM_EXACT, 1),
    [OpenCLstd_Ldexp] = SPECIAL("ldexp", FORM_WITH_INTEGER, 1),
    [OpenCLstd_Lgamma] = CALL("lgamma", 1, 0),
    [OpenCLstd_Lgamma_r] = SPECIAL("lgamma_r", FORM_WHOLE, 1),
    [OpenCLstd_Log] = CALL("log", 1, OpenCLstd_Native_log),
    [OpenCLstd_Log2] = CALL("log2", 1, OpenCLstd_Native_log2),
    [OpenCLstd_Log10] = CALL("log10", 1, OpenCLstd_Native_log10),
    [OpenCLstd_Log1p] = CALL("log1p", 1, 0),
    [OpenCLstd_Logb] = SPECIAL("logb", FORM_EXACT, 1),
    [OpenCLstd_Mad] = LANEWISE("mad", STEP_FMA, 3),
    [OpenCLstd_Maxmag] = SPECIAL("maxmag", FORM_EXACT, 2),
    [OpenCLstd_Minmag] = SPECIAL("minmag", FORM_EXACT, 2),
    [OpenCLstd_Modf] = SPECIAL("modf", FORM_EXACT, 1),
    [OpenCLstd_Nextafter] = LEFT("nextafter", "a step of its own type's last place"),
    [OpenCLstd_Pow] = CALL("pow", 2, 0),
    [OpenCLstd_Pown] = SPECIAL("pown", FORM_WITH_INTEGER, 1),
    [OpenCLstd_Powr] = CALL("powr", 2, OpenCLstd_Native_powr),
    [OpenCLstd_Remainder] = CALL("remainder", 2, 0),
    [OpenCLstd_Remquo] = SPECIAL("remquo", FORM_EXACT, 2),
    [OpenCLstd_Rint] = SPECIAL("rint", FORM_EXACT, 1),
    [OpenCLstd_Rootn] = SPECIAL("rootn", FORM_WITH_INTEGER, 1),
    [OpenCLstd_Round] = SPECIAL("round", FORM_EXACT, 1),
    [OpenCLstd_Rsqrt] = CALL("rsqrt", 1, OpenCLstd_Native_rsqrt),
    [OpenCLstd_Sin] = CALL("sin", 1, OpenCLstd_Native_sin),
    [OpenCLstd_Sincos] = SPECIAL("sincos", FORM_WHOLE, 1),
    [OpenCLstd_Sinh] = CALL("sinh", 1, 0),
    [OpenCLstd_Sinpi] = CALL("sinpi", 1, 0),
    [OpenCLstd_Sqrt] = LANEWISE("sqrt", STEP_SQRT, 1),
    [OpenCLstd_Tan] = CALL("tan", 1, OpenCLstd_Native_tan),
    [OpenCLstd_Tanh] = CALL("tanh", 1, 0),
    [OpenCLstd_Tanpi] = CALL("tanpi", 1, 0),
    [OpenCLstd_Tgamma] = CALL("tgamma", 1, 0),
    [OpenCLstd_Trunc] = SPECIAL("trunc", FORM_EXACT, 1),
    [OpenCLstd_Half_cos] = CALL("half_cos", 1, 0),
    [OpenCLstd_Half_divide] = CALL("half_divide", 2, 0),
    [OpenCLstd_Half_exp] = CALL("half_exp", 1, 0),
    [OpenCLstd_Half_exp2] = CALL("half_exp2", 1, 0),
    [OpenCLstd_Half_exp10] = CALL("half_exp10", 1, 0),
    [OpenCLstd_Half_log] = CALL("half_log", 1, 0),
    [OpenCLstd_Half_log2] = CALL("half_log2", 1, 0),
    [OpenCLstd_Half_log10] = CALL("half_log10", 1, 0),
    [OpenCLstd_Half_powr] = CALL("half_powr", 2, 0),
    [OpenCLstd_Half_recip] = CALL("half_recip", 1, 0),
    [OpenCLstd_Half_rsqrt] = CALL("half_rsqrt", 1, 0),
    [OpenCLstd_Half_sin] = CALL("half_sin", 1, 0),
    [OpenCLstd_Half_sqrt] = CALL("half_sqrt", 1, 0),
    [OpenCLstd_Half_tan] = CALL("half_tan", 1, 0),
    [OpenCLstd_Native_cos] = CALL("native_cos", 1, 0),
    [OpenCLstd_Native_divide] = CALL("native_divide", 2, 0),
    [OpenCLstd_Native_exp] = CALL("native_exp", 1, 0),
    [OpenCLstd_Native_exp2] = CALL("native_exp2", 1, 0),
    [OpenCLstd_Native_exp10] = CALL("native_exp10", 1, 0),
    [OpenCLstd_Native_log] = CALL("native_log", 1, 0),
    [OpenCLstd_Native_log2] = CALL("native_log2", 1, 0),
    [OpenCLstd_Native_log10] = CALL("native_log10", 1, 0),
    [OpenCLstd_Native_powr] = CALL("native_powr", 2, 0),
    [OpenCLstd_Native_recip] = CALL("native_recip", 1, 0),
    [OpenCLstd_Native_rsqrt] = CALL("native_rsqrt", 1, 0),
    [OpenCLstd_Native_sin] = CALL("native_sin", 1, 0),
    [OpenCLstd_Native_sqrt] = CALL("native_sqrt", 1, 0),
    [OpenCLstd_Native_tan] = CALL("native_tan", 1, 0),
    [OpenCLstd_Degrees] = CALL("degrees", 1, 0),
    [OpenCLstd_Mix] = CALL("mix", 3, 0),
    [OpenCLstd_Radians] = CALL("radians", 1, 0),
    [OpenCLstd_Step] = SPECIAL("step", FORM_EXACT, 2),
    [OpenCLstd_Smoothstep] = CALL("smoothstep", 3, 0),
    [OpenCLstd_Sign] = SPECIAL("sign", FORM_EXACT, 1),
    [OpenCLstd_Cross] = SPECIAL("cross", FORM_CROSS, 2),
    [OpenCLstd_Distance] = SPECIAL("distance", FORM_LENGTH, 2),
    [OpenCLstd_Length] = SPECIAL("length", FORM_LENGTH, 1),
    [OpenCLstd_Normalize] = SPECIAL("normalize", FORM_WHOLE, 1),
    [OpenCLstd_Fast_distance] = SPECIAL("fast_distance", FORM_LENGTH, 2),
    [OpenCLstd_Fast_length] = SPECIAL("fast_length", FORM_LENGTH, 1),
    [OpenCLstd_Fast_normalize] = SPECIAL("fast_normalize", FORM_WHOLE, 1),
    [OpenCLstd_Vstore_half] = SPECIAL("vstore_half", FORM_EXACT, 1),
    [OpenCLstd_Vstore_half_r] = SPECIAL("vstore_half_r", FORM_EXACT, 1),
    [OpenCLstd_Vstore_halfn] = SPECIAL("vstore_halfn", FORM_EXACT, 1),
    [OpenCLstd_Vstore_halfn_r] = SPECIAL("vstore_halfn_r", FORM_EXACT, 1),
    [OpenCLstd_Vstorea_halfn] = SPECIAL("vstorea_halfn", FORM_EXACT, 1),
    [OpenCLstd_Vstorea_halfn_r] = SPECIAL("vstorea_halfn_r", FORM_EXACT, 1),
};

const Arithmetic *spirv_arithmetic(const SpirvModule *module, const Instruction *instruction)
{
    const int number = spirv_standard_call(module, instruction);
    if (number >= 0) {
        return number < (int)G_N_ELEMENTS(functions) && functions[number].name ? &functions[number]
                                                                               : NULL;
    }
    if ((size_t)instruction->op - SpvOpFOrdEqual < G_N_ELEMENTS(comparisons)) {
        return &comparisons[instruction->op - SpvOpFOrdEqual];
    }
    for (size_t i = 0; i < G_N_ELEMENTS(instructions); i++) {
        if (instructions[i].op == instruction->op) {
            return &instructions[i].arithmetic;
        }
    }
    return NULL;
}
