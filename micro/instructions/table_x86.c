/*
 * x86-64's instructions in their AVX forms, by Intel's names, with the width of register after a
 * dot. Operands stand in AT&T's order, the result last.
 */
#include <stddef.h>

#include "micro/instructions/limbs.h"
#include "micro/instructions/table.h"

#define IS(what, types) .meaning = (what), .spelling = (types)

/* The scalar forms, and the packed ones at 256 and 512 bits. */
#define EVERY_WIDTH(stem, letter, flag, ...)                                                       \
    {stem "s" letter, .needs = (flag), __VA_ARGS__},                                               \
        {stem "p" letter ".ymm", .needs = (flag), __VA_ARGS__},                                    \
    {                                                                                              \
        stem "p" letter ".zmm", .needs = "avx512f", __VA_ARGS__                                    \
    }
#define EVERY_FORM(stem, what, flag, ...)                                                          \
    EVERY_WIDTH(stem, "s", flag, IS(what, "f32"), __VA_ARGS__),                                    \
        EVERY_WIDTH(stem, "d", flag, IS(what, "f64"), __VA_ARGS__)

/* A scalar function of one operand takes the rest of its result from another. */
#define SCALAR .text = "@ %1, %1, %0"
#define CARRY_RUN(what, first)                                                                     \
    IS(what, "u64"), .in_place = true, .run = LIMBS_RUN,                                           \
                     .text = first " %2, %0" LIMBS_REST_OF_RUN("; @ %2, %0")

const Entry table_x86[] = {
    EVERY_FORM("vadd", "add", "avx", .slow = true),
    {"vaddph.zmm", .needs = "avx512_fp16", IS("add", "f16")},
    EVERY_FORM("vsub", "sub", "avx", .slow = false),
    EVERY_FORM("vmul", "mul", "avx", .slow = true),
    {"vmulph.zmm", .needs = "avx512_fp16", IS("mul", "f16")},
    EVERY_FORM("vfmadd213", "fma", "fma", .slow = true, .in_place = true, .text = "@ %3, %2, %0"),
    {"vfmadd213ph.zmm", .needs = "avx512_fp16", IS("fma", "f16"), .in_place = true,
     .text = "@ %3, %2, %0"},
    EVERY_FORM("vdiv", "div", "avx", .slow = true),
    {"vrcpss", .needs = "avx", IS("rcp", "approx.f32"), SCALAR},
    {"vrcpps.ymm", .needs = "avx", IS("rcp", "approx.f32")},
    {"vrcp14ps.zmm", .needs = "avx512f", IS("rcp", "approx.f32")},
    {"vrcp14pd.zmm", .needs = "avx512f", IS("rcp", "approx.f64")},
    {"vsqrtss", .needs = "avx", IS("sqrt", "f32"), SCALAR, .slow = true},
    {"vsqrtsd", .needs = "avx", IS("sqrt", "f64"), SCALAR, .slow = true},
    {"vsqrtps.ymm", .needs = "avx", IS("sqrt", "f32"), .slow = true},
    {"vsqrtpd.ymm", .needs = "avx", IS("sqrt", "f64"), .slow = true},
    {"vsqrtps.zmm", .needs = "avx512f", IS("sqrt", "f32")},
    {"vsqrtpd.zmm", .needs = "avx512f", IS("sqrt", "f64")},
    {"vrsqrtss", .needs = "avx", IS("rsqrt", "approx.f32"), SCALAR},
    {"vrsqrtps.ymm", .needs = "avx", IS("rsqrt", "approx.f32")},
    {"vrsqrt14ps.zmm", .needs = "avx512f", IS("rsqrt", "approx.f32")},
    {"vrsqrt14pd.zmm", .needs = "avx512f", IS("rsqrt", "approx.f64")},
    EVERY_FORM("vmin", "min", "avx", .slow = false),
    EVERY_FORM("vmax", "max", "avx", .slow = false),
    {"vcmpltps.ymm", .needs = "avx", IS("setp", "f32"), .note = "with the blend that uses its mask",
     .text = "@ %2, %1, %0; vblendvps %0, %2, %1, %0"},
    {"vcmpltpd.ymm", .needs = "avx", IS("setp", "f64"), .note = "with the blend that uses its mask",
     .text = "@ %2, %1, %0; vblendvpd %0, %2, %1, %0"},
    {"vblendvps.ymm", .needs = "avx", IS("selp", "f32"), .text = "@ %2, %1, %2, %0"},
    {"vblendvpd.ymm", .needs = "avx", IS("selp", "f64"), .text = "@ %2, %1, %2, %0"},

    {"vcvtss2sd", .needs = "avx", IS("cvt", "f64.f32"), SCALAR},
    {"vcvtsd2ss", .needs = "avx", IS("cvt", "f32.f64"), SCALAR},
    {"vcvtps2pd.ymm", .needs = "avx", IS("cvt", "f64.f32"), .text = "@ %x1, %0"},
    {"vcvtpd2ps.ymm", .needs = "avx", IS("cvt", "f32.f64"), .text = "@ %1, %x0"},
    {"vcvtph2ps.ymm", .needs = "f16c", IS("cvt", "f32.f16"), .text = "@ %x1, %0"},
    {"vcvtps2ph.ymm", .needs = "f16c", IS("cvt", "f16.f32"), .text = "@ $0, %1, %x0"},
    {"vcvtneps2bf16.zmm", .needs = "avx512_bf16", IS("cvt", "bf16.f32"), .text = "@ %1, %t0"},
    {"vcvtps2dq.ymm", .needs = "avx", IS("cvt", "rni.s32.f32")},
    {"vcvttps2dq.ymm", .needs = "avx", IS("cvt", "rzi.s32.f32")},
    {"vcvtdq2ps.ymm", .needs = "avx", IS("cvt", "f32.s32")},
    {"vroundps.ymm", .needs = "avx", IS("cvt", "rni.f32"), .text = "@ $8, %1, %0"},
    {"vroundpd.ymm", .needs = "avx", IS("cvt", "rni.f64"), .text = "@ $8, %1, %0"},

    {"add", IS("integer add", "u64"), .in_place = true, .text = "@ %2, %0"},
    {"imul", IS("mul.lo", "u64"), .in_place = true, .text = "@ %2, %0"},
    {"mulx", .needs = "bmi2", IS("mul.hi", "u64"), .text = "mov %1, %%rdx; @ %2, %0, %0"},
    {"adc", "8:add|adc", CARRY_RUN("addc.cc", "add")},
    {"sbb", "8:sub|sbb", CARRY_RUN("subc.cc", "sub")},
    {0},
};
