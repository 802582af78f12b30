#include "formats/constant.h"

#include <math.h>
#include <string.h>

#include "formats/encoding.h"

static void append_word(GString *source, const Format *word, const guint8 *bytes)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes, word->size);
    const double value = encoding_value(word, bits);
    const char *suffix = word->size == sizeof(float) ? "f" : "";
    if (word->size == 2) {
        g_string_append_printf(source, "%s_t{0x%04x}", word->name, (unsigned)bits);
    } else if (isinf(value)) {
        g_string_append_printf(source, "__builtin_bit_cast(%s, 0x%llx%s)",
                               *suffix ? "float" : "double", (unsigned long long)bits,
                               *suffix ? "U" : "ULL");
    } else {
        g_string_append_printf(source, "%a%s", value, suffix);
    }
}

static void append_limbs(GString *source, const Format *format, const void *bytes)
{
    const int count = format->bits / 32;
    g_autofree uint32_t *words = g_memdup2(bytes, format->size);
    g_string_append_printf(source, "%s_t{{", format->name);
    for (int i = 0; i < count; i++) {
        g_string_append_printf(source, "%s0x%xU", i > 0 ? ", " : "", words[i]);
    }
    g_string_append_printf(source, "}, (int)0x%xU, %u}", words[count], words[count + 1]);
}

void constant_append(GString *source, const Format *format, const void *bytes)
{
    if (format->encoding == ENCODING_IEEE) {
        append_word(source, format, bytes);
    } else if (format->encoding == ENCODING_LIMBS) {
        append_limbs(source, format, bytes);
    } else {
        const Format word = format_word(format);
        g_string_append_printf(source, "%s_t{", format->name);
        append_word(source, &word, bytes);
        g_string_append(source, ", ");
        append_word(source, &word, (const guint8 *)bytes + word.size);
        g_string_append_c(source, '}');
    }
}
