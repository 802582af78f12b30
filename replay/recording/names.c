#include "replay/recording/names.h"

#include <string.h>

/* Takes an identifier with its length before it, such as 5force; or gives NULL. */
static char *take_identifier(const char **text)
{
    char *start = NULL;
    const size_t length = g_ascii_isdigit(**text) ? g_ascii_strtoull(*text, &start, 10) : 0;
    if (length == 0 || strnlen(start, length) < length) {
        return NULL;
    }
    *text = start + length;
    return g_strndup(start, length);
}

char *names_plain(const char *kernel)
{
    if (!g_str_has_prefix(kernel, "_Z")) {
        return g_strdup(kernel);
    }
    const bool nested = kernel[2] == 'N';
    const char *rest = kernel + 2 + nested;
    GString *plain = g_string_new(NULL);
    do {
        rest += *rest == 'L'; /* which marks a static function */
        g_autofree char *word = take_identifier(&rest);
        if (!word) {
            break;
        }
        if (!g_str_has_prefix(word, "_GLOBAL__N")) {
            g_string_append_printf(plain, "%s%s", plain->len ? "::" : "", word);
        }
    } while (nested);
    return g_string_free(plain->len ? plain : g_string_assign(plain, kernel), FALSE);
}

static bool matches_class(const char *pattern, const char *kernel)
{
    bool matches = false;
    for (const char *start = kernel; *start && !matches; start++) {
        const char *rest = start;
        g_autofree char *word = take_identifier(&rest);
        matches = word && g_pattern_match_simple(pattern, word);
    }
    return matches;
}

bool names_match(const char *patterns, const char *kernel)
{
    g_auto(GStrv) list = g_strsplit(patterns, ",", -1);
    g_autofree char *plain = names_plain(kernel);
    for (char **pattern = list; *pattern; pattern++) {
        g_autofree char *within = g_strconcat("*::", g_strstrip(*pattern), NULL);
        if (g_pattern_match_simple(*pattern, kernel) || g_pattern_match_simple(*pattern, plain) ||
            g_pattern_match_simple(within, plain) ||
            (g_str_has_prefix(kernel, "_ZTS") && matches_class(*pattern, kernel))) {
            return true;
        }
    }
    return false;
}
