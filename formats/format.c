#include "formats/format.h"

#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "formats/alias.h"
#include "formats/fpmap/mp_mpfr.h"

/* The colours are Paul Tol's "muted" scheme, which colour-blind readers can tell apart. */
static const Format formats[] = {
    {"f16", ENCODING_IEEE, 11, 2, 15, PIPE_F16, 53, true, false, narrow_methods, 0x88ccee},
    {"bf16", ENCODING_IEEE, 8, 2, 127, PIPE_BF16, 80, false, false, narrow_methods, 0x44aa99},
    {"f32", ENCODING_IEEE, 24, 4, 127, PIPE_F32, 0, true, true, f32_methods, 0x332288},
    {"ff", ENCODING_PAIR, 48, 8, 127, PIPE_F32, 0, true, true, pair_methods, 0xddcc77},
    {"f64", ENCODING_IEEE, 53, 8, 1023, PIPE_F64, 0, true, true, f64_methods, 0x117733},
    {"dd", ENCODING_PAIR, 106, 16, 1023, PIPE_F64, 0, true, true, pair_methods, 0xcc6677},
};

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
    Format format = {
        .encoding = ENCODING_LIMBS,
        .bits = bits,
        .size = (size_t)bits / 8 + sizeof(mp_tail_t),
        .exponent = MP_EXPONENT_MAX - 1,
        .on_amd = true,
        .on_cpu = true,
        .methods = mp_methods,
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

bool format_find(const char *name, Format *format, GError **error)
{
    name = alias_resolve(name);
    g_autoptr(GString) choices = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_ascii_strcasecmp(name, formats[i].name) == 0) {
            *format = formats[i];
            return true;
        }
        text_list_add(choices, formats[i].name);
    }
    return find_mp(name, format) ||
           FAIL(error, FAULT_INPUT,
                "unknown format '%s'; the formats are %s and mpN, such as mp256, with N a multiple "
                "of 32 from %d to %d",
                name, choices->str, FORMAT_MP_MIN_BITS, FORMAT_MP_MAX_BITS);
}

Format format_word(const Format *pair)
{
    Format word = *pair;
    word.encoding = ENCODING_IEEE;
    word.bits /= 2;
    word.size /= 2;
    return word;
}

long format_least_exponent(const Format *format)
{
    if (format->encoding == ENCODING_LIMBS) {
        return -MP_EXPONENT_MAX - 1;
    }
    const int word_bits = format->encoding == ENCODING_PAIR ? format->bits / 2 : format->bits;
    return 2 - format->exponent - word_bits;
}

long format_least_full_exponent(const Format *format, bool flush_to_zero)
{
    if (format->encoding == ENCODING_LIMBS) {
        return format_least_exponent(format);
    }
    if (format->encoding == ENCODING_PAIR && flush_to_zero) {
        return 1 - format->exponent + format->bits;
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
        format->encoding == ENCODING_LIMBS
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
    return format->encoding == ENCODING_PAIR && g_str_has_prefix(source->str, finite_pairs);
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
