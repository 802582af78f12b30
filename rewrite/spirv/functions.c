#include "rewrite/spirv/functions.h"

#include "rewrite/graph.h"

#define LANEWISE(text, step, count)                                                                \
    {                                                                                              \
        .name = text, .kind = step, .operands = count                                              \
    }
#define CALL(text, count, native)                                                                  \
    {                                                                                              \
        .name = text, .kind = STEP_CALL, .operands = count, .rough = native                        \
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
    Opcode op;
    Arithmetic arithmetic;
} instructions[] = {
    {OP_F_ADD, LANEWISE("OpFAdd", STEP_ADD, 2)},
    {OP_F_SUB, LANEWISE("OpFSub", STEP_SUBTRACT, 2)},
    {OP_F_MUL, LANEWISE("OpFMul", STEP_MULTIPLY, 2)},
    {OP_F_DIV, LANEWISE("OpFDiv", STEP_DIVIDE, 2)},
    {OP_F_REM, CALL("OpFRem", 2, 0)},
    {OP_F_MOD, CALL("OpFMod", 2, 0)},
    {OP_F_CONVERT, SPECIAL("OpFConvert", FORM_CONVERT, 1)},
    {OP_VECTOR_TIMES_SCALAR, SPECIAL("OpVectorTimesScalar", FORM_SCALE, 2)},
    {OP_DOT, SPECIAL("OpDot", FORM_DOT, 2)},
    {OP_CONVERT_F_TO_U, SPECIAL("OpConvertFToU", FORM_EXACT, 1)},
    {OP_CONVERT_F_TO_S, SPECIAL("OpConvertFToS", FORM_EXACT, 1)},
    {OP_IS_INF, SPECIAL("OpIsInf", FORM_EXACT, 1)},
    {OP_IS_FINITE, SPECIAL("OpIsFinite", FORM_EXACT, 1)},
    {OP_IS_NORMAL, SPECIAL("OpIsNormal", FORM_EXACT, 1)},
    {OP_LESS_OR_GREATER, SPECIAL("OpLessOrGreater", FORM_EXACT, 2)},
    {OP_ATOMIC_F_ADD, SPECIAL("OpAtomicFAddEXT", FORM_ATOMIC, 1)},
    {OP_COOPERATIVE_MATRIX_MUL_ADD, LEFT("OpCooperativeMatrixMulAddKHR", LEFT_TENSOR_CORES)},
    {OP_JOINT_MATRIX_MAD, LEFT("OpJointMatrixMadINTEL", LEFT_TENSOR_CORES)},
    {OP_GROUP_F_ADD, LEFT("OpGroupFAdd", "a reduction over a group")},
    {OP_GROUP_F_MUL, LEFT("OpGroupFMulKHR", "a reduction over a group")},
    {OP_GROUP_NON_UNIFORM_F_ADD, LEFT("OpGroupNonUniformFAdd", "a reduction over a group")},
    {OP_GROUP_NON_UNIFORM_F_MUL, LEFT("OpGroupNonUniformFMul", "a reduction over a group")},
    {OP_ASM_CALL, LEFT("OpAsmCallINTEL", "inline assembly")},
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

/* By their numbers in OpenCL.std. */
static const Arithmetic functions[] = {
    [0] = CALL("acos", 1, 0),
    [1] = CALL("acosh", 1, 0),
    [2] = CALL("acospi", 1, 0),
    [3] = CALL("asin", 1, 0),
    [4] = CALL("asinh", 1, 0),
    [5] = CALL("asinpi", 1, 0),
    [6] = CALL("atan", 1, 0),
    [7] = CALL("atan2", 2, 0),
    [8] = CALL("atanh", 1, 0),
    [9] = CALL("atanpi", 1, 0),
    [10] = CALL("atan2pi", 2, 0),
    [11] = CALL("cbrt", 1, 0),
    [12] = SPECIAL("ceil", FORM_EXACT, 1),
    [14] = CALL("cos", 1, 81),
    [15] = CALL("cosh", 1, 0),
    [16] = CALL("cospi", 1, 0),
    [17] = CALL("erfc", 1, 0),
    [18] = CALL("erf", 1, 0),
    [19] = CALL("exp", 1, 83),
    [20] = CALL("exp2", 1, 84),
    [21] = CALL("exp10", 1, 85),
    [22] = CALL("expm1", 1, 0),
    [24] = CALL("fdim", 2, 0),
    [25] = SPECIAL("floor", FORM_EXACT, 1),
    [26] = LANEWISE("fma", STEP_FUSE, 3),
    [29] = CALL("fmod", 2, 0),
    [30] = SPECIAL("fract", FORM_EXACT, 1),
    [31] = SPECIAL("frexp", FORM_EXACT, 1),
    [32] = CALL("hypot", 2, 0),
    [33] = SPECIAL("ilogb", FORM_EXACT, 1),
    [34] = SPECIAL("ldexp", FORM_WITH_INTEGER, 1),
    [35] = CALL("lgamma", 1, 0),
    [36] = SPECIAL("lgamma_r", FORM_WHOLE, 1),
    [37] = CALL("log", 1, 86),
    [38] = CALL("log2", 1, 87),
    [39] = CALL("log10", 1, 88),
    [40] = CALL("log1p", 1, 0),
    [41] = SPECIAL("logb", FORM_EXACT, 1),
    [42] = LANEWISE("mad", STEP_FUSE, 3),
    [43] = SPECIAL("maxmag", FORM_EXACT, 2),
    [44] = SPECIAL("minmag", FORM_EXACT, 2),
    [45] = SPECIAL("modf", FORM_EXACT, 1),
    [47] = LEFT("nextafter", "a step of its own type's last place"),
    [48] = CALL("pow", 2, 0),
    [49] = SPECIAL("pown", FORM_WITH_INTEGER, 1),
    [50] = CALL("powr", 2, 89),
    [51] = CALL("remainder", 2, 0),
    [52] = SPECIAL("remquo", FORM_EXACT, 2),
    [53] = SPECIAL("rint", FORM_EXACT, 1),
    [54] = SPECIAL("rootn", FORM_WITH_INTEGER, 1),
    [55] = SPECIAL("round", FORM_EXACT, 1),
    [56] = CALL("rsqrt", 1, 91),
    [57] = CALL("sin", 1, 92),
    [58] = SPECIAL("sincos", FORM_WHOLE, 1),
    [59] = CALL("sinh", 1, 0),
    [60] = CALL("sinpi", 1, 0),
    [61] = LANEWISE("sqrt", STEP_ROOT, 1),
    [62] = CALL("tan", 1, 94),
    [63] = CALL("tanh", 1, 0),
    [64] = CALL("tanpi", 1, 0),
    [65] = CALL("tgamma", 1, 0),
    [66] = SPECIAL("trunc", FORM_EXACT, 1),
    [67] = CALL("half_cos", 1, 0),
    [68] = CALL("half_divide", 2, 0),
    [69] = CALL("half_exp", 1, 0),
    [70] = CALL("half_exp2", 1, 0),
    [71] = CALL("half_exp10", 1, 0),
    [72] = CALL("half_log", 1, 0),
    [73] = CALL("half_log2", 1, 0),
    [74] = CALL("half_log10", 1, 0),
    [75] = CALL("half_powr", 2, 0),
    [76] = CALL("half_recip", 1, 0),
    [77] = CALL("half_rsqrt", 1, 0),
    [78] = CALL("half_sin", 1, 0),
    [79] = CALL("half_sqrt", 1, 0),
    [80] = CALL("half_tan", 1, 0),
    [81] = CALL("native_cos", 1, 0),
    [82] = CALL("native_divide", 2, 0),
    [83] = CALL("native_exp", 1, 0),
    [84] = CALL("native_exp2", 1, 0),
    [85] = CALL("native_exp10", 1, 0),
    [86] = CALL("native_log", 1, 0),
    [87] = CALL("native_log2", 1, 0),
    [88] = CALL("native_log10", 1, 0),
    [89] = CALL("native_powr", 2, 0),
    [90] = CALL("native_recip", 1, 0),
    [91] = CALL("native_rsqrt", 1, 0),
    [92] = CALL("native_sin", 1, 0),
    [93] = CALL("native_sqrt", 1, 0),
    [94] = CALL("native_tan", 1, 0),
    [96] = CALL("degrees", 1, 0),
    [99] = CALL("mix", 3, 0),
    [100] = CALL("radians", 1, 0),
    [101] = SPECIAL("step", FORM_EXACT, 2),
    [102] = CALL("smoothstep", 3, 0),
    [103] = SPECIAL("sign", FORM_EXACT, 1),
    [104] = SPECIAL("cross", FORM_CROSS, 2),
    [105] = SPECIAL("distance", FORM_LENGTH, 2),
    [106] = SPECIAL("length", FORM_LENGTH, 1),
    [107] = SPECIAL("normalize", FORM_WHOLE, 1),
    [108] = SPECIAL("fast_distance", FORM_LENGTH, 2),
    [109] = SPECIAL("fast_length", FORM_LENGTH, 1),
    [110] = SPECIAL("fast_normalize", FORM_WHOLE, 1),
    [175] = SPECIAL("vstore_half", FORM_EXACT, 1),
    [176] = SPECIAL("vstore_half_r", FORM_EXACT, 1),
    [177] = SPECIAL("vstore_halfn", FORM_EXACT, 1),
    [178] = SPECIAL("vstore_halfn_r", FORM_EXACT, 1),
    [180] = SPECIAL("vstorea_halfn", FORM_EXACT, 1),
    [181] = SPECIAL("vstorea_halfn_r", FORM_EXACT, 1),
};

const Arithmetic *spirv_arithmetic(const SpirvModule *module, const Instruction *instruction)
{
    const int number = spirv_standard_call(module, instruction);
    if (number >= 0) {
        return number < (int)G_N_ELEMENTS(functions) && functions[number].name ? &functions[number]
                                                                               : NULL;
    }
    if ((size_t)instruction->op - OP_F_ORD_EQUAL < G_N_ELEMENTS(comparisons)) {
        return &comparisons[instruction->op - OP_F_ORD_EQUAL];
    }
    for (size_t i = 0; i < G_N_ELEMENTS(instructions); i++) {
        if (instructions[i].op == instruction->op) {
            return &instructions[i].arithmetic;
        }
    }
    return NULL;
}
