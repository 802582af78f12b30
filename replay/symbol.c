#include "replay/symbol.h"

#include <stdbool.h>
#include <string.h>

#include "core/text.h"

/* A mangled name spells each identifier as its length and then its letters. */
static char *take_identifier(const char **next)
{
    char *letters = NULL;
    const guint64 length = g_ascii_isdigit(**next) ? g_ascii_strtoull(*next, &letters, 10) : 0;
    if (length == 0 || strnlen(letters, length) < length) {
        return NULL;
    }
    *next = letters + length;
    return g_strndup(letters, length);
}

/* SYCL names a kernel after a class, and one that is local to a function comes last. */
static char *last_identifier(const char *next)
{
    while (*next) {
        if (*next == 'S' && g_ascii_isdigit(next[1])) {
            next += strcspn(next, "_"); /* S2_ stands for an earlier part */
        }
        g_autofree char *identifier = take_identifier(&next);
        if (identifier && !*next) {
            return g_steal_pointer(&identifier);
        }
        next += !identifier && *next;
    }
    return NULL;
}

static char *first_name(const char *next)
{
    const size_t prefix = strspn(next, "TSZNKL");
    const bool nested = memchr(next, 'N', prefix) != NULL;
    GString *name = g_string_new(NULL);
    next += prefix;
    while (nested || name->len == 0) {
        g_autofree char *identifier = take_identifier(&next);
        if (!identifier) {
            break;
        }
        if (!g_str_has_prefix(identifier, "_GLOBAL__N")) {
            g_string_append_printf(name, "%s%s", name->len > 0 ? "::" : "", identifier);
        }
    }
    return g_string_free(name, name->len == 0);
}

char *symbol_readable(const char *symbol)
{
    g_autofree char *name = g_str_has_prefix(symbol, "_ZTSZ") ? last_identifier(symbol) : NULL;
    if (!name && g_str_has_prefix(symbol, "_Z")) {
        name = first_name(symbol + strlen("_Z"));
    }
    return text_one_line(name ? name : symbol);
}
