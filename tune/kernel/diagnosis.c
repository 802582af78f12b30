#include "tune/kernel/diagnosis.h"

#include <stdlib.h>
#include <string.h>

enum {
    LINES_SHOWN = 12
};

/* A line of the user's, or NULL. */
static const Place *find_line(const UserKernel *kernel, const char *file, long line)
{
    const GArray *places = kernel->retyping.unit->places;
    for (guint i = 0; i < places->len; i++) {
        const Place *place = &g_array_index(places, Place, i);
        if (place->line == line && strcmp(place->file, file) == 0) {
            return place;
        }
    }
    return NULL;
}

/* By the message's first line and its operands' types. The rest has every word in it. */
static const char *remedy_for(const char *said)
{
    static const char *const remedies[][2] = {
        {"volatile", "; a tuned type cannot be volatile. Use a shuffle, or __syncwarp() between a "
                     "warp's reads and writes"},
        {"dynamic init|constant expression|constant value|undefined in device "
         "code|non-.constexpr|constexpr (variable|function)",
         "; at compile time, a tuned type can only be given a formula of constants"},
        {"fpmap::|conversion function|tuned_",
         "; a tuned type may need a cast here, or the function may not exist for it"},
        {"undefined|undeclared|not declared|not been declared|does not name|unknown type|not a "
         "member|no member|namespace",
         "; if it is yours, check -I and -D. Of the system's and the toolkit's headers, only the "
         "common parts are known"},
    };
    const char *types = strstr(said, "types are") ? strstr(said, "types are") : "";
    g_autofree char *start = g_strdup_printf("%.*s %.*s", (int)strcspn(said, "\n"), said,
                                             (int)strcspn(types, "\n"), types);
    for (size_t i = 0; i < G_N_ELEMENTS(remedies); i++) {
        if (g_regex_match_simple(remedies[i][0], start, G_REGEX_RAW, 0)) {
            return remedies[i][1];
        }
    }
    return "";
}

/* `said` is the compiler's whole message, whose first line has the reason. */
static char *describe(const UserKernel *kernel, const Place *place, const char *said)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%.*s%s", (int)MIN(strcspn(said, "\n"), 300), said, remedy_for(said));
    g_string_replace(text, "fpmap_user::", "", 0);
    g_string_replace(text, "tuned_", "", 0);
    g_string_replace(text, KERNEL_ENTRY, kernel->name, 0);
    g_autofree char *reason = g_string_free(text, FALSE);
    return g_strdup_printf("%s:%d: %s", place->file, place->line, reason);
}

/* The first line of the user's that a text names, in any compiler's way; or NULL. */
static const Place *find_mention(const UserKernel *kernel, const char *text)
{
    g_autoptr(GRegex) place = g_regex_new("^([^\\n]+?)[(:](\\d+)[):]|line (\\d+) of ([^\\n]+)",
                                          G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    const Place *found = NULL;
    for (g_regex_match(place, text, 0, &match); !found && g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) groups = g_match_info_fetch_all(match);
        found = *groups[1] ? find_line(kernel, groups[1], strtol(groups[2], NULL, 10))
                           : find_line(kernel, groups[4], strtol(groups[3], NULL, 10));
    }
    return found;
}

GPtrArray *diagnosis_of_log(const UserKernel *kernel, const char *log)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GRegex) start = g_regex_new("^(.*?)(?:catastrophic |fatal )?error(?: #[\\w-]+)?: ",
                                          G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    /* What comes before the first error, and then for each its place and its message. */
    g_auto(GStrv) pieces = g_regex_split(start, log, 0);
    for (guint i = 1; pieces[0] && pieces[i] && pieces[i + 1]; i += 2) {
        const Place *place = find_mention(kernel, pieces[i]);
        place = place ? place : find_mention(kernel, pieces[i + 1]);
        place = place ? place : find_mention(kernel, pieces[i - 1]);
        if (place && lines->len < LINES_SHOWN && g_hash_table_add(seen, (void *)place)) {
            g_ptr_array_add(lines, describe(kernel, place, pieces[i + 1]));
        }
    }
    return lines;
}

bool diagnosis_is_out_of_memory(const char *log)
{
    return log && g_regex_match_simple(
                      "too much (shared|global constant) data|local memory|parameter space", log,
                      G_REGEX_RAW, 0);
}
