#include <string.h>

#include "rewrite/ptx/module.h"

static bool is_in_word(char character)
{
    return g_ascii_isalnum(character) || character == '_' || character == '$' || character == '%';
}

char *ptx_next_word(const char **text)
{
    const char *start = *text;
    while (*start && !is_in_word(*start)) {
        start++;
    }
    const char *end = start;
    while (is_in_word(*end)) {
        end++;
    }
    *text = end;
    return end > start ? g_strndup(start, (size_t)(end - start)) : NULL;
}

static bool holds(const char *text, const char *word, size_t length)
{
    for (const char *place = text; length > 0 && (place = strchr(place, *word)); place++) {
        if (strncmp(place, word, length) == 0 && !is_in_word(place[length]) &&
            (place == text || !is_in_word(place[-1]))) {
            return true;
        }
    }
    return false;
}

bool ptx_has(const char *text, const char *word)
{
    return holds(text, word, strlen(word));
}

bool ptx_is(const char *opcode, const char *names)
{
    return holds(names, opcode, strcspn(opcode, "."));
}

static const Format *find_type(const char *text, bool last)
{
    const Format *type = NULL;
    for (char *word; (last || !type) && (word = ptx_next_word(&text)); g_free(word)) {
        word[strcspn(word, "x")] = '\0';
        if (strchr("bsu", word[0]) && word[0] && g_ascii_isdigit(word[1])) {
            type = format_sized(NUMBER_SIGNED, g_ascii_strtoull(word + 1, NULL, 10) / 8);
        } else if (ptx_is(word, "f64 f32 f16 bf16")) {
            type = format_lookup(word);
        }
    }
    return type;
}

const Format *ptx_result_type(const char *text)
{
    return find_type(text, false);
}

const Format *ptx_operand_type(const char *opcode)
{
    return find_type(opcode, true);
}

bool ptx_result_is_minifloat(const char *opcode)
{
    const char *format = strstr(opcode, ".e");
    return format && g_ascii_isdigit(format[2]) && strchr(format + 1, '.');
}

bool ptx_rounds_to_integer(const char *opcode)
{
    return ptx_is(opcode, "cvt") && (ptx_has(opcode, "rni") || ptx_has(opcode, "rzi") ||
                                     ptx_has(opcode, "rmi") || ptx_has(opcode, "rpi"));
}

bool ptx_consumes_float(const char *opcode)
{
    const Format *result = ptx_result_type(opcode);
    const bool to_narrow = (result && format_is_narrow(result)) || ptx_has(opcode, "tf32") ||
                           ptx_result_is_minifloat(opcode);
    const bool is_wide = g_str_has_suffix(opcode, ".f32") || g_str_has_suffix(opcode, ".f64");
    return type_is_float(ptx_operand_type(opcode)) &&
           (ptx_is(opcode, "setp set testp slct") || ptx_rounds_to_integer(opcode) ||
            (ptx_is(opcode, "cvt") && to_narrow && is_wide));
}

bool ptx_is_matrix_product(const char *opcode)
{
    return ptx_has(opcode, "mma") || ptx_has(opcode, "mma_async");
}

bool ptx_names_function(const PtxModule *module, const char *text)
{
    bool found = false;
    for (char *word; !found && (word = ptx_next_word(&text)); g_free(word)) {
        const Item *item = g_hash_table_lookup(module->named, word);
        found = item && item->kind != ITEM_VARIABLE;
    }
    return found;
}
