#include "tune/program/edit/helpers.h"

enum {
    LEAST_POWER = 2,
    POWERS = 3,
};

typedef struct {
    SourceFile *file;
    const Token *first;
    const Token *last;
} Uses;

struct Helpers {
    const Sources *sources;
    char *names[POWERS][2]; /* of those that are needed, for double and for float */
    bool on_device;
    GArray *uses;
};

Helpers *helpers_new(const Sources *sources)
{
    Helpers *helpers = g_new(Helpers, 1);
    *helpers = (Helpers){sources, .uses = g_array_new(FALSE, FALSE, sizeof(Uses))};
    return helpers;
}

void helpers_free(Helpers *helpers)
{
    for (int i = 0; i < POWERS; i++) {
        g_free(helpers->names[i][false]);
        g_free(helpers->names[i][true]);
    }
    g_array_unref(helpers->uses);
    g_free(helpers);
}

static bool is_taken(const Sources *sources, const char *name)
{
    FOR_EACH (const SourceFile, file, sources->files) {
        FOR_EACH (const Token, token, file->lexed->tokens) {
            if (token_is(token, name)) {
                return true;
            }
        }
    }
    return false;
}

static char *choose_name(const Sources *sources, int exponent, bool is_float)
{
    static const char *const names[POWERS] = {"square", "cube", "fourth_power"};
    const char *stem = names[exponent - LEAST_POWER];
    char *name = g_strconcat(stem, is_float ? "f" : "", NULL);
    for (int i = 2; is_taken(sources, name); i++) {
        g_free(name);
        name = g_strdup_printf("%s%s_%d", stem, is_float ? "f" : "", i);
    }
    return name;
}

static Uses *uses_in(const Helpers *helpers, const SourceFile *file)
{
    FOR_EACH (Uses, uses, helpers->uses) {
        if (uses->file == file) {
            return uses;
        }
    }
    return NULL;
}

const char *helpers_need(Helpers *helpers, const Function *caller, Spot use, int exponent,
                         bool is_float)
{
    /* A function's body may include the file that the call is in. */
    use = use.file == caller->begin.file ? use : caller->begin;
    Uses *uses = uses_in(helpers, use.file);
    if (uses) {
        *uses = (Uses){use.file, MIN(uses->first, use.token), MAX(uses->last, use.token)};
    } else {
        g_array_append_vals(helpers->uses, &(Uses){use.file, use.token, use.token}, 1);
    }
    helpers->on_device |= caller->is_device;
    char **name = &helpers->names[exponent - LEAST_POWER][is_float];
    *name = *name ? *name : choose_name(helpers->sources, exponent, is_float);
    return *name;
}

/* Whether the branch of an #if that a token is in ends before another token. */
static bool leaves_branch(const Token *token, const Token *last)
{
    for (int depth = 0; token < last; token++) {
        if (token->starts_line && token_is(token, "#")) {
            const bool ends = token_is(token + 1, "endif");
            if (depth == 0 && (ends || g_str_has_prefix(token[1].text, "el"))) {
                return true;
            }
            depth += g_str_has_prefix(token[1].text, "if") - ends;
        }
    }
    return false;
}

/* The last token before the first use that starts a line between the file's declarations. */
static const Token *find_gap(const Uses *uses)
{
    const Token *gap = source_first_token(uses->file);
    bool is_between = true;
    int depth = 0;
    for (const Token *token = gap; token <= uses->first; token++) {
        if (is_between && token->starts_line && !token->is_skipped &&
            !leaves_branch(token, uses->last)) {
            gap = token;
        }
        if (!token->in_directive && !token->is_skipped) {
            depth += IS_ANY(token, "{", "(") - IS_ANY(token, "}", ")");
            is_between = depth == 0 && IS_ANY(token, ";", "}") && !IS_ANY(token + 1, ";", "{", ",");
        }
    }
    return gap;
}

static void define_in(const Helpers *helpers, const Uses *uses, bool is_guarded, GArray *edits)
{
    static const char *const products[POWERS] = {"x * x", "x * x * x", "(x * x) * (x * x)"};
    const char *end = edits_line_end(uses->file);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 2 * POWERS; i++) {
        const char *type = i % 2 ? "float" : "double";
        if (helpers->names[i / 2][i % 2]) {
            g_string_append_printf(
                text, "%sstatic inline %s %s(%s x) { return %s; }%s",
                helpers->on_device && uses->file->in_gpu_unit ? "__host__ __device__ " : "", type,
                helpers->names[i / 2][i % 2], type, products[i / 2], end);
        }
    }
    if (is_guarded) {
        g_autofree char *guard =
            g_strdup_printf("#ifndef SMALL_POWERS%s#define SMALL_POWERS%s", end, end);
        g_string_append_printf(g_string_prepend(text, guard), "#endif%s", end);
    }
    /* It goes above the comment that the next declaration may have. */
    const Token *gap = find_gap(uses);
    const char *before = uses->file->text + gap[-1].end;
    const size_t rest = strcspn(before, "\n");
    if (gap[-1].kind != TOKEN_END && !g_strstr_len(before, (gssize)rest, "/*")) {
        const guint offset = gap[-1].end + (guint)rest + 1;
        edits_add(edits, uses->file, offset, offset, "%s%s", end, text->str);
    } else {
        edits_add(edits, uses->file, gap->begin, gap->begin, "%s%s", text->str, end);
    }
}

/* The uses that a translation unit comes to first, or NULL if it has none. */
static const Uses *first_uses(const Helpers *helpers, const Reading *reading)
{
    FOR_EACH (const AstNode, node, reading->ast->root->children) {
        const Uses *uses =
            uses_in(helpers, sources_spot(helpers->sources, node->detail.expanded).file);
        if (uses && uses->first->begin < node->end) {
            return uses;
        }
    }
    return NULL;
}

/* Only the files that come first in some unit need them, and a guard if a unit has two of those. */
void helpers_define(const Helpers *helpers, GArray *edits)
{
    g_autoptr(GHashTable) homes = g_hash_table_new(NULL, NULL);
    FOR_EACH (const Reading, reading, helpers->sources->readings) {
        const Uses *first = first_uses(helpers, reading);
        if (first) {
            g_hash_table_add(homes, first->file);
        }
    }
    bool is_guarded = false;
    FOR_EACH (const Reading, reading, helpers->sources->readings) {
        int count = 0;
        FOR_EACH (const AstFile, file, reading->ast->files) {
            count += g_hash_table_contains(
                homes, g_hash_table_lookup(helpers->sources->by_path, file->path));
        }
        is_guarded |= count > 1;
    }
    FOR_EACH (const Uses, uses, helpers->uses) {
        if (g_hash_table_contains(homes, uses->file)) {
            define_in(helpers, uses, is_guarded, edits);
        }
    }
}
