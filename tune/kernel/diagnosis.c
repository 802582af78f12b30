#include "tune/kernel/diagnosis.h"

#include <stdlib.h>
#include <string.h>

enum {
    LINES_SHOWN = 12
};

typedef struct {
    const UserKernel *kernel;
    GPtrArray *lines;
    GHashTable *seen; /* the first tokens of the lines that have been named */
} Diagnosis;

static Token *first_token(const UserKernel *kernel)
{
    return &g_array_index(kernel->tokens, Token, 0);
}

/* The first token of a line of the user's, or NULL. */
static Token *find_line(const UserKernel *kernel, const char *file, long line)
{
    for (Token *token = first_token(kernel); token->kind != TOKEN_END; token++) {
        if (token->line == line && strcmp(token->file, file) == 0) {
            return token;
        }
    }
    return NULL;
}

static char *fix_for_literal(const Token *literal)
{
    g_autofree char *text = token_text(literal);
    const bool single =
        literal->kind == TOKEN_NUMBER && g_ascii_tolower(literal->text.end[-1]) == 'f';
    return g_strdup_printf(
        "%s is a %s whatever the named types are; write R(%.*s), which is rounded "
        "straight into the format that it meets",
        text, single ? "float" : "double", (int)strlen(text) - single, text);
}

/* expf, __expf */
static char *fix_for_call(const Token *token)
{
    g_autofree char *text = token_text(token);
    const char *bare = text + strspn(text, "_");
    const Primitive *primitive = token_is(token + 1, "(") ? primitive_called(bare) : NULL;
    g_autofree char *stem = g_strndup(bare, MAX(strlen(bare), 1) - 1);
    return primitive && primitive == primitive_called(stem) && g_str_has_suffix(bare, "f")
               ? g_strdup_printf("%s computes in float whatever the named types are; write %s",
                                 text, stem)
               : NULL;
}

/* It looks into the macros that a line uses too. */
static void find_fixes(const UserKernel *kernel, Tokens tokens, bool in_macro, GString *fixes)
{
    for (Token *token = literals_next_bare(tokens.first); token < tokens.end;
         token = literals_next_bare(token + 1)) {
        const Declaration *alias = in_macro ? NULL : outline_find_alias(kernel->outline, token);
        g_autofree char *fix =
            literals_is_rounded(token) ? fix_for_literal(token) : fix_for_call(token);
        if (fix && !strstr(fixes->str, fix)) {
            g_string_append_printf(fixes, "%s%s", fixes->len > 0 ? ". " : "", fix);
        } else if (alias) {
            find_fixes(kernel, alias->meaning, true, fixes);
        }
    }
}

/* By the message's first line and its operands' types. The rest lists candidates, and has every
 * word in it. */
static const char *general_fix(const char *said)
{
    static const char *const fixes[][2] = {
        {"volatile", "; a named type cannot be volatile. Use a shuffle, or __syncwarp() between a "
                     "warp's reads and writes"},
        {"dynamic init|constant expression|constant value|undefined in device "
         "code|non-.constexpr|constexpr (variable|function)",
         "; a constant of a named type must be an R(), as in #define DT R(0.01)"},
        {"(?s)(?=.*(fpmap::|types are))(?=.*(double|float))|to \"(const )?(double|float)\"",
         "; this goes through float or double. Compute it in a named type, as in real(1) / n or "
         "real(i), "
         "or if that is meant, keep it in a variable, and cast a named type to it"},
        {"fpmap::|conversion function",
         "; where named types meet each other or an integer, a cast may be needed"},
        {"undefined|undeclared|not declared|not been declared|does not name|unknown type|not a "
         "member|no member|namespace",
         "; if that is from a system header, put the code that needs it under #ifndef "
         "FPMAP_TUNING"},
    };
    const char *types = strstr(said, "types are") ? strstr(said, "types are") : "";
    g_autofree char *start = g_strdup_printf("%.*s %.*s", (int)strcspn(said, "\n"), said,
                                             (int)strcspn(types, "\n"), types);
    for (size_t i = 0; i < G_N_ELEMENTS(fixes); i++) {
        if (g_regex_match_simple(fixes[i][0], start, G_REGEX_RAW, 0)) {
            return fixes[i][1];
        }
    }
    return "";
}

/* `said` is the compiler's whole message, whose first line has the reason. */
static void add_fault(const Diagnosis *diagnosis, Token *first, const char *said)
{
    if (!g_hash_table_add(diagnosis->seen, first) || diagnosis->lines->len == LINES_SHOWN) {
        return;
    }
    Token *end = first;
    while (end->kind != TOKEN_END && end->line == first->line && end->file == first->file) {
        end++;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    if (g_regex_match_simple(
            "fpmap|operator|conversion|convert|constructor|overload|matching|viable", said,
            G_REGEX_RAW, 0)) {
        find_fixes(diagnosis->kernel, (Tokens){first, end}, false, text);
    }
    if (text->len == 0) {
        const char *fix = general_fix(said);
        const bool refused = strstr(fix, "float or double") != NULL;
        g_string_printf(text, "%.*s%s", refused ? 0 : (int)MIN(strcspn(said, "\n"), 300), said,
                        refused ? fix + 2 : fix);
        g_string_replace(text, "fpmap_user::", "", 0);
        g_string_replace(text, KERNEL_ENTRY, diagnosis->kernel->name, 0);
    }
    g_ptr_array_add(diagnosis->lines,
                    g_strdup_printf("%s:%d: %s", first->file, first->line, text->str));
}

/* The first line of the user's that a text names, in any compiler's way; or NULL. */
static Token *find_mention(const UserKernel *kernel, const char *text)
{
    g_autoptr(GRegex) place = g_regex_new("^([^\\n]+?)[(:](\\d+)[):]|line (\\d+) of ([^\\n]+)",
                                          G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    Token *found = NULL;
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
    const Diagnosis diagnosis = {kernel, g_ptr_array_new_with_free_func(g_free), seen};
    g_autoptr(GRegex) start = g_regex_new("^(.*?)(?:catastrophic |fatal )?error(?: #[\\w-]+)?: ",
                                          G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    /* What comes before the first error, and then for each its place and its message. */
    g_auto(GStrv) pieces = g_regex_split(start, log, 0);
    for (guint i = 1; pieces[0] && pieces[i] && pieces[i + 1]; i += 2) {
        Token *line = find_mention(kernel, pieces[i]);
        line = line ? line : find_mention(kernel, pieces[i + 1]);
        line = line ? line : find_mention(kernel, pieces[i - 1]);
        if (line) {
            add_fault(&diagnosis, line, pieces[i + 1]);
        }
    }
    return diagnosis.lines;
}

GPtrArray *diagnosis_of_literals(const UserKernel *kernel)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (Token *token = literals_next_bare(first_token(kernel));
         token->kind != TOKEN_END && lines->len < LINES_SHOWN;
         token = literals_next_bare(token + 1)) {
        if (literals_is_rounded(token)) {
            g_autofree char *fix = fix_for_literal(token);
            g_ptr_array_add(lines, g_strdup_printf("%s:%d: %s", token->file, token->line, fix));
        }
    }
    return lines;
}

bool diagnosis_is_shared_memory(const char *log)
{
    return log && (strstr(log, "too much shared data") || strstr(log, "local memory"));
}
