#include "formats/constant.h"

#include <math.h>

#include "formats/word.h"

static void append_word(GString *source, const Format *word, const guint8 *bytes)
{
    const uint64_t bits = word_get(word, bytes, 0);
    const double value = word_decode(word, bits);
    if (!word->c_type) {
        g_string_append_printf(source, "%s_t{0x%04x}", word->name, (unsigned)bits);
    } else if (isinf(value)) {
        g_string_append_printf(source, "__builtin_bit_cast(%s, 0x%llx%s)", word->c_type,
                               (unsigned long long)bits, word->width > 32 ? "ULL" : "U");
    } else {
        g_string_append_printf(source, "%a%s", value, word->c_suffix);
    }
}

static void append_limbs(GString *source, const Format *format, const void *bytes)
{
    const int count = format->limbs;
    g_autofree uint32_t *words = g_memdup2(bytes, format->size);
    g_string_append_printf(source, "%s_t{{", format->name);
    for (int i = 0; i < count; i++) {
        g_string_append_printf(source, "%s0x%xU", i > 0 ? ", " : "", words[i]);
    }
    g_string_append_printf(source, "}, (int)0x%xU, %u}", words[count], words[count + 1]);
}

void constant_append(GString *source, const Format *format, const void *bytes)
{
    if (format_is_word(format)) {
        append_word(source, format, bytes);
    } else if (format->limbs) {
        append_limbs(source, format, bytes);
    } else {
        g_string_append_printf(source, "%s_t{", format->name);
        append_word(source, format->word, bytes);
        g_string_append(source, ", ");
        append_word(source, format->word, (const guint8 *)bytes + format->word->size);
        g_string_append_c(source, '}');
    }
}
