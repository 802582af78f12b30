#include <string.h>

#include "replay/ptx/module.h"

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

bool ptx_names_function(const PtxModule *module, const char *text)
{
    bool found = false;
    for (char *word; !found && (word = ptx_next_word(&text)); g_free(word)) {
        const Item *item = g_hash_table_lookup(module->named, word);
        found = item && item->kind != ITEM_VARIABLE;
    }
    return found;
}
