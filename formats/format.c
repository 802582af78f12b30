#include "formats/format.h"

#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "formats/fpmap/mp_mpfr.h"

#define BIAS(e) ((1 << ((e)-1)) - 1)

/* A word of `all` bits in memory, with e of exponent and m of fraction. */
#define WORD(all, e, m)                                                                            \
    ENCODING_IEEE, NUMBER_FLOAT, .size = (size_t)((all) + 7) / 8, .width = (all), .bits = (m) + 1, \
                                 .exponent_bits = (e), .words = 1
#define IEEE(e) .bias = BIAS(e), .exponent = BIAS(e), .specials = SPECIALS_IEEE

/* With no infinity, the top binade holds numbers too. */
#define FINITE(e, offset, nans)                                                                    \
    .bias = (offset), .exponent = (1 << (e)) - 1 - (offset), .specials = (nans),                   \
    .saturates = (nans) == SPECIALS_NONE

#define PAIR(id, all, e, m)                                                                        \
    ENCODING_PAIR, NUMBER_FLOAT, .size = (all) / 4, .width = 2 * (all), .bits = 2 * ((m) + 1),     \
                                 .exponent_bits = (e), IEEE(e), .words = 2,                        \
                                 .word = &format_table[id], .methods = pair_methods, .cost = 24

#define INTEGER(sort, all)                                                                         \
    ENCODING_INTEGER, sort, .size = (all) / 8, .width = (all), .bits = (all),                      \
                            .exponent = (all)-1 - ((sort) == NUMBER_SIGNED), .saturates = true

#define NARROW .accum = "f32", .methods = narrow_methods, .cost = 1, .packs = true
#define EVERYWHERE .on_amd = true, .on_cpu = true

/* The colours are Paul Tol's "muted" scheme, which colour-blind readers can tell apart. */
const Format format_table[FORMAT_COUNT] = {
    [FORMAT_F16] = {"f16", WORD(16, 5, 10), IEEE(5), NARROW, .pipe = PIPE_F16, .first_sm = 53,
                    .on_amd = true, .colour = 0x88ccee},
    [FORMAT_BF16] = {"bf16", WORD(16, 8, 7), IEEE(8), NARROW, .pipe = PIPE_BF16, .first_sm = 80,
                     .colour = 0x44aa99},
    [FORMAT_F32] = {"f32", WORD(32, 8, 23), IEEE(8), .c_type = "float", .c_suffix = "f",
                    .accum = "f64", .methods = f32_methods, .cost = 1, .pipe = PIPE_F32, EVERYWHERE,
                    .colour = 0x332288},
    [FORMAT_FF] = {"ff", PAIR(FORMAT_F32, 32, 8, 23), .pipe = PIPE_F32, EVERYWHERE,
                   .colour = 0xddcc77},
    [FORMAT_F64] = {"f64", WORD(64, 11, 52), IEEE(11), .c_type = "double", .c_suffix = "",
                    .methods = f64_methods, .cost = 1, .pipe = PIPE_F64, EVERYWHERE,
                    .colour = 0x117733},
    [FORMAT_DD] = {"dd", PAIR(FORMAT_F64, 64, 11, 52), .pipe = PIPE_F64, EVERYWHERE,
                   .colour = 0xcc6677},
    [FORMAT_TF32] = {"tf32", WORD(32, 8, 10), IEEE(8), .accum = "f32"},
    [FORMAT_E5M2] = {"e5m2", WORD(8, 5, 2), IEEE(5), .accum = "f32"},
    [FORMAT_E4M3] = {"e4m3", WORD(8, 4, 3), FINITE(4, 7, SPECIALS_NAN_ALL_ONES), .accum = "f32"},
    [FORMAT_E5M2FNUZ] = {"e5m2fnuz", WORD(8, 5, 2), FINITE(5, 16, SPECIALS_NAN_FOR_MINUS_ZERO),
                         .accum = "f32"},
    [FORMAT_E4M3FNUZ] = {"e4m3fnuz", WORD(8, 4, 3), FINITE(4, 8, SPECIALS_NAN_FOR_MINUS_ZERO),
                         .accum = "f32"},
    [FORMAT_E3M2] = {"e3m2", WORD(6, 3, 2), FINITE(3, 3, SPECIALS_NONE), .accum = "f32"},
    [FORMAT_E2M3] = {"e2m3", WORD(6, 2, 3), FINITE(2, 1, SPECIALS_NONE), .accum = "f32"},
    [FORMAT_E2M1] = {"e2m1", WORD(4, 2, 1), FINITE(2, 1, SPECIALS_NONE), .accum = "f32"},
    [FORMAT_I64] = {"i64", INTEGER(NUMBER_SIGNED, 64), .c_type = "long long", .ptx_type = "s64"},
    [FORMAT_I32] = {"i32", INTEGER(NUMBER_SIGNED, 32), .c_type = "int", .ptx_type = "s32"},
    [FORMAT_I16] = {"i16", INTEGER(NUMBER_SIGNED, 16), .c_type = "short", .ptx_type = "s16"},
    [FORMAT_I8] = {"i8", INTEGER(NUMBER_SIGNED, 8), .c_type = "signed char", .ptx_type = "s8"},
    [FORMAT_U64] = {"u64", INTEGER(NUMBER_UNSIGNED, 64), .c_type = "unsigned long long"},
    [FORMAT_U32] = {"u32", INTEGER(NUMBER_UNSIGNED, 32), .c_type = "unsigned"},
    [FORMAT_U16] = {"u16", INTEGER(NUMBER_UNSIGNED, 16), .c_type = "unsigned short"},
    [FORMAT_U8] = {"u8", INTEGER(NUMBER_UNSIGNED, 8), .c_type = "unsigned char"},
};

Format format_ieee(int exponent_bits, int fraction_bits)
{
    const int width = MAX(1 << g_bit_storage((gulong)exponent_bits + (gulong)fraction_bits), 8);
    Format format = {"", WORD(width, exponent_bits, fraction_bits), IEEE(exponent_bits)};
    g_snprintf(format.name, sizeof format.name, "e%dm%d", exponent_bits, fraction_bits);
    return format;
}

/* The usual widths complete the scheme; the others are greys that darken as they widen. */
static unsigned mp_colour(int bits)
{
    switch (bits) {
    case 128:
        return 0x999933;
    case 256:
        return 0xaa4499;
    case 1024:
        return 0x882255;
    default:
        return 0x010101 *
               (0x1a * (13 - MIN(g_bit_storage((gulong)bits), 13)) + (unsigned)bits / 32 % 16);
    }
}

Format format_mp(int bits)
{
    const int width = bits + 8 * (int)sizeof(mp_tail_t);
    Format format = {
        .encoding = ENCODING_LIMBS,
        .kind = NUMBER_FLOAT,
        .size = (size_t)width / 8,
        .width = width,
        .bits = bits,
        .exponent = MP_EXPONENT_MAX - 1,
        .specials = SPECIALS_IEEE,
        .limbs = bits / 32,
        .methods = mp_methods,
        .cost = 384,
        EVERYWHERE,
        .colour = mp_colour(bits),
    };
    g_snprintf(format.name, sizeof format.name, "mp%d", bits);
    return format;
}

static bool find_mp(const char *name, Format *format)
{
    guint64 bits = 0;
    if (g_ascii_strncasecmp(name, "mp", 2) != 0 ||
        !g_ascii_string_to_unsigned(name + 2, 10, FORMAT_MP_MIN_BITS, FORMAT_MP_MAX_BITS, &bits,
                                    NULL) ||
        bits % 32 != 0) {
        return false;
    }
    *format = format_mp((int)bits);
    return true;
}

/* fpmap's name for a format that goes by another, in any letter case; or the word itself. */
static const char *resolve_alias(const char *word)
{
    static const char *const aliases[][2] = {
        {"half", "f16"},    {"fp16", "f16"},         {"bfloat16", "bf16"},  {"single", "f32"},
        {"float", "f32"},   {"fp32", "f32"},         {"float-float", "ff"}, {"double", "f64"},
        {"fp64", "f64"},    {"double-double", "dd"}, {"int", "i32"},        {"float16", "f16"},
        {"float32", "f32"}, {"float64", "f64"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++) {
        if (g_ascii_strcasecmp(word, aliases[i][0]) == 0) {
            return aliases[i][1];
        }
    }
    return word;
}

const Format *format_lookup(const char *name)
{
    name = resolve_alias(name);
    for (const Format *row = format_table; row < format_table + FORMAT_COUNT; row++) {
        if (g_ascii_strcasecmp(name, row->name) == 0) {
            return row;
        }
    }
    return NULL;
}

const Format *format_sized(NumberKind kind, size_t size)
{
    g_autofree char *name = g_strdup_printf("%c%zu", kind, 8 * size);
    return format_lookup(name);
}

bool format_find(const char *name, Format *format, GError **error)
{
    const Format *row = format_lookup(name);
    if (row && row->methods) {
        *format = *row;
        return true;
    }
    g_autoptr(GString) choices = g_string_new(NULL);
    for (row = format_table; row < format_table + FORMAT_COUNT; row++) {
        if (row->methods) {
            text_list_add(choices, row->name);
        }
    }
    return find_mp(name, format) ||
           FAIL(error, FAULT_INPUT,
                "unknown format '%s'; the formats are %s and mpN, such as mp256, with N a multiple "
                "of 32 from %d to %d",
                name, choices->str, FORMAT_MP_MIN_BITS, FORMAT_MP_MAX_BITS);
}

long format_least_exponent(const Format *format)
{
    if (format->words == 0) {
        return format->limbs ? -MP_EXPONENT_MAX - 1 : 0;
    }
    return 2 - format->bias - format_word(format)->bits;
}

long format_least_full_exponent(const Format *format, bool flush_to_zero)
{
    if (format->words == 0) {
        return format_least_exponent(format);
    }
    if (format_is_pair(format) && flush_to_zero) {
        return 1 - format->bias + format->bits;
    }
    return format_least_exponent(format) + format->bits - 1;
}

bool format_is_emulated(const Format *format, const char *architecture)
{
    if (g_str_has_prefix(architecture, "sm_")) {
        return strtol(architecture + strlen("sm_"), NULL, 10) < format->first_sm;
    }
    return g_str_has_prefix(architecture, "gfx") ? !format->on_amd : !format->on_cpu;
}

/* mp.h has no guard, since it is included for each width, so the text itself says what it has. */
static void include_once(GString *source, const char *folder, const Format *format)
{
    g_autofree char *lines =
        format->limbs
            ? g_strdup_printf("#define MP_BITS %d\n#include \"%s/mp.h\"\n", format->bits, folder)
            : g_strdup_printf("#include \"%s/%s.h\"\n", folder, format->name);
    if (!strstr(source->str, lines)) {
        g_string_append(source, lines);
    }
}

void format_include(GString *source, const Format *format)
{
    include_once(source, "formats/fpmap", format);
}

void format_include_libm(GString *source, const Format *format)
{
    include_once(source, "formats/fpmap", format);
    include_once(source, "formats/fpmap/libm", format);
}

static const char finite_pairs[] = "#define FPMAP_FINITE_PAIRS\n";

void format_assume_finite(GString *source)
{
    g_string_prepend(source, finite_pairs);
}

bool format_assumes_finite(const Format *format, const GString *source)
{
    return format_is_pair(format) && g_str_has_prefix(source->str, finite_pairs);
}

void format_declare(GString *source, const char *type, const Format *format, const Method *method)
{
    include_once(source, "formats/fpmap", format);
    g_string_append(source, "#include \"formats/real.cuh\"\n");

    const bool packed = method && method->packed;
    g_autofree char *prefix = g_strconcat(format->name, packed ? "x2" : "", NULL);
    if (method && method->suffix) {
        g_string_append_printf(source, "#define %s_%s %s_%s_%s\n", prefix, method->operation,
                               prefix, method->operation, method->suffix);
    }
    g_string_append_printf(source, "FPMAP_DEFINE_%sREAL(%s, %s);\n", packed ? "PACKED_" : "", type,
                           prefix);
}

int format_width(const char *name)
{
    Format format;
    return format_find(name, &format, NULL) ? format.bits : G_MAXINT;
}
