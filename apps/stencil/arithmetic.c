#include "apps/stencil/arithmetic.h"

#include <string.h>

/* Past this many terms times bits, operations on limbs are called: several times slower, but they
 * compile. */
enum {
    INLINED_LIMB_BITS = 80 * 256
};

#define INLINE "__device__ __forceinline__"

/* Only a product that the update does not fuse has to be kept from the compiler. */
static void define_native(GString *source, const Format *format)
{
    g_string_append_printf(
        source,
        INLINE " Number add(Number x, Number y) { return x + y; }\n" INLINE
               " Number sub(Number x, Number y) { return x - y; }\n" INLINE
               " Number div(Number x, Number y) { return x / y; }\n" INLINE
               " Number neg(Number x) { return -x; }\n"
               "#if defined(__CUDACC__)\n" INLINE
               " Number mul(Number x, Number y) { return __%cmul_rn(x, y); }\n" INLINE
               " Number fused(Number x, Number y, Number z) { return fma(x, y, z); }\n"
               "#else\n"
               "#if defined(__clang__)\n#pragma clang fp contract(off)\n#endif\n" INLINE
               " Number mul(Number x, Number y) { return x * y; }\n" INLINE
               " Number fused(Number x, Number y, Number z) { return __builtin_fma%s(x, y, z); }\n"
               "#endif\n",
        format->c_type[0], format->c_suffix);
}

/* A 16-bit product is an FMA with -0, which nothing can fuse any further. */
static void define_operations(GString *source, const char *type, const char *prefix,
                              const char *zero, bool called)
{
    static const char *const binary[] = {"add", "sub", "div", "mul"};
    for (size_t i = 0; i < G_N_ELEMENTS(binary) - (zero != NULL); i++) {
        g_string_append_printf(source, INLINE " %s %s(%s x, %s y) { return ", type, binary[i], type,
                               type);
        g_string_append_printf(source, called ? "fpmap_call<%s_%s>(x, y); }\n" : "%s_%s(x, y); }\n",
                               prefix, binary[i]);
    }
    if (zero) {
        g_string_append_printf(source,
                               INLINE " %s mul(%s x, %s y) { return %s_fma(x, y, {%s}); }\n", type,
                               type, type, prefix, zero);
    }
    g_string_append_printf(source,
                           INLINE " %s neg(%s x) { return %s_neg(x); }\n" INLINE
                                  " %s fused(%s x, %s y, %s z) { return %s_fma(x, y, z); }\n",
                           type, type, prefix, type, type, type, type, prefix);
}

static void define_pairs(GString *source, const Format *format)
{
    g_autofree char *prefix = g_strconcat(format->name, "x2", NULL);
    g_string_append_printf(source, "\ntypedef %s_t Pair;\n", prefix);
    define_operations(source, "Pair", prefix, "0x80008000U", false);
    g_string_append(
        source, INLINE
        " Pair widen(Pair x) { return x; }\n" INLINE " Pair narrow(Pair x) { return x; }\n" INLINE
        " Pair spread(Number x, Pair *) { return {x.bits * 0x10001U}; }\n"
        "/* The high cell of one pair and the low cell of the next. */\n" INLINE
        " Pair straddle(Pair x, Pair y) { return {x.bits >> 16 | y.bits << 16}; }\n"
        "/* The cells of x where the last two bits of `lanes` are set, and elsewhere those of y. "
        "*/\n" INLINE " Pair blend(Pair x, Pair y, unsigned lanes)\n{\n"
        "    const unsigned mask = (lanes & 1 ? 0xffffU : 0) | (lanes & 2 ? 0xffff0000U : 0);\n"
        "    return {(x.bits & mask) | (y.bits & ~mask)};\n}\n");
}

static void define_conversion(GString *source, const char *head, const Format *to,
                              const Format *from)
{
    g_string_append_printf(source, INLINE " %s { return ", head);
    if (strcmp(to->name, from->name) == 0 || (format_is_native(to) && format_is_native(from))) {
        g_string_append(source, "x; }\n");
    } else {
        g_string_append_printf(source, "FPMAP_CONVERT(%s, %s, x); }\n", to->name, from->name);
    }
}

static bool has_function(const Stencil *stencil)
{
    for (guint i = 0; i < stencil->terms->len; i++) {
        const Primitive *primitive = term_at(stencil->terms, i)->primitive;
        if (primitive && primitive > primitive_find("fma")) {
            return true;
        }
    }
    return false;
}

static void define_type(GString *source, const char *type, const Format *format)
{
    if (format_is_native(format)) {
        g_string_append_printf(source, "typedef %s %s;\n", format->c_type, type);
    } else {
        g_string_append_printf(source, "typedef %s_t %s;\n", format->name, type);
    }
}

void arithmetic_define(GString *source, const Scheme *scheme, bool packed)
{
    const Format *stored = &scheme->precision.real;
    const Format *number = &scheme->precision.accum;
    const bool called =
        number->limbs && (int)scheme->stencil->terms->len * number->bits > INLINED_LIMB_BITS;
    if (has_function(scheme->stencil)) {
        format_include_libm(source, number);
    }
    if (!format_is_native(stored) || !format_is_native(number)) {
        format_include(source, stored);
        format_include(source, number);
        g_string_append(source, "#include \"formats/fpmap/f64.h\"\n");
        g_string_append(source, called ? "#include \"device/call.cuh\"\n" : "");
    }
    define_type(source, "Stored", stored);
    define_type(source, "Number", number);
    g_string_append(source, "\n");
    define_conversion(source, "Number widen(Stored x)", number, stored);
    define_conversion(source, "Stored narrow(Number x)", stored, number);
    g_string_append(source, INLINE " Number spread(Number x, Stored *) { return x; }\n");
    if (format_is_native(number)) {
        define_native(source, number);
    } else {
        define_operations(source, "Number", number->name, number->packs ? "0x8000" : NULL, called);
    }
    if (packed) {
        define_pairs(source, number);
    }
}
