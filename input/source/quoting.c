#include "input/source/quoting.h"

#include <string.h>

enum {
    TAB_WIDTH = 4
};

/* A quote is a macro's argument, so it can end only outside all parentheses. */
typedef struct {
    bool open;
    int depth;      /* of parentheses */
    int call_depth; /* that of the outermost call of a macro, or 0 */
    bool has_else;  /* of the state that an #if has saved */
} State;

typedef struct {
    const AstFile *file;
    GHashTable *macros;
    const PreprocessRequest *request;
    GArray *marks;
    GString *text;
    guint copied; /* how much of the file */
    State state;
    GArray *saved; /* for each #if that is open, the State before it */
} Quoter;

static void insert(Quoter *quoter, guint offset, const char *text)
{
    if (offset > quoter->copied) {
        g_string_append_len(quoter->text, quoter->file->text + quoter->copied,
                            offset - quoter->copied);
        quoter->copied = offset;
    }
    g_string_append(quoter->text, text);
}

static void mark_line(Quoter *quoter, const Token *first)
{
    LineMark mark = {quoter->file->path, (int)first->line, 0};
    for (guint i = first->begin; i > 0 && strchr(" \t", quoter->file->text[i - 1]); i--) {
        mark.indent += quoter->file->text[i - 1] == '\t' ? TAB_WIDTH : 1;
    }
    insert(quoter, first->begin, quoter->state.open ? "" : "static_assert(true, __fpmap_quote(");
    g_string_append_printf(quoter->text, " " QUOTING_MARK "%u ", quoter->marks->len);
    g_array_append_val(quoter->marks, mark);
    quoter->state.open = true;
}

static void close_quote(Quoter *quoter, const Token *last)
{
    insert(quoter, last->end, quoter->state.open ? "));" : "");
    quoter->state.open = false;
}

static bool could_fuse(const Token *token)
{
    return token->kind != TOKEN_END && !strchr("()[]{},;.", *token->text);
}

/* A string has no space where the code had none: x-N would become x--1, if N is -1. */
static void keep_apart(Quoter *quoter, const Token *token)
{
    if (token[-1].end == token->begin && could_fuse(token - 1) && !token_is(token, ")")) {
        insert(quoter, token->begin, " ");
    }
    if (token[1].begin == token->end && could_fuse(token + 1)) {
        insert(quoter, token->end, " ");
    }
}

static bool is_macro(const Quoter *quoter, const Token *token)
{
    return token->kind == TOKEN_WORD && g_hash_table_contains(quoter->macros, token->text);
}

/* A mark would spoil the arguments of a macro, or part it from them. */
static void quote_code(Quoter *quoter, const Token *token)
{
    State *state = &quoter->state;
    const bool opens_call = token_is(token, "(") && is_macro(quoter, token - 1);
    if (!state->open || (token->line != token[-1].line && state->call_depth == 0 && !opens_call)) {
        mark_line(quoter, token);
    }
    const bool closes_call = token_is(token, ")") && state->depth == state->call_depth;
    if (is_macro(quoter, token) || closes_call) {
        keep_apart(quoter, token);
    }
    state->depth = MAX(state->depth + token_is(token, "(") - token_is(token, ")"), 0);
    state->call_depth = closes_call                            ? 0
                        : opens_call && state->call_depth == 0 ? state->depth
                                                               : state->call_depth;
}

static void space_definition(Quoter *quoter, const Token *name, const Token *end)
{
    const bool has_parameters = token_is(name + 1, "(") && name[1].begin == name->end;
    const Token *body = (has_parameters ? token_closer(name + 1) : name) + 1;
    for (const Token *token = body; token < end; token++) {
        bool replaced = is_macro(quoter, token) || token_is(token, "__VA_ARGS__") ||
                        (token_is(token, ")") && token[1].kind == TOKEN_WORD);
        for (const Token *parameter = name + 2; parameter < body; parameter++) {
            replaced |= token->kind == TOKEN_WORD && token_is(token, parameter->text);
        }
        if (replaced) {
            keep_apart(quoter, token);
        }
    }
}

static void replace_directive(Quoter *quoter, const Token *hash, const Token *end, const char *code)
{
    mark_line(quoter, hash);
    g_string_append(quoter->text, code);
    for (; quoter->copied < end[-1].end; quoter->copied++) {
        g_string_append(quoter->text, quoter->file->text[quoter->copied] == '\n' ? "\n" : "");
    }
}

/* Any branch may be the live one, so each starts in the state that the #if found. */
static void follow_conditional(Quoter *quoter, const char *directive)
{
    GArray *saved = quoter->saved;
    if (g_str_has_prefix(directive, "if")) {
        quoter->state.has_else = false;
        g_array_append_val(saved, quoter->state);
    } else if (saved->len > 0 && g_str_has_prefix(directive, "el")) {
        quoter->state = g_array_index(saved, State, saved->len - 1);
        g_array_index(saved, State, saved->len - 1).has_else = strcmp(directive, "else") == 0;
    } else if (saved->len > 0 && strcmp(directive, "endif") == 0) {
        const State before = g_array_index(saved, State, saved->len - 1);
        quoter->state = before.has_else ? quoter->state : before;
        g_array_set_size(saved, saved->len - 1);
    }
}

/* Returns the token after it. A #pragma is code, unless it is for the preprocessor. */
static const Token *quote_directive(Quoter *quoter, const Token *hash)
{
    static const char *const own_pragmas[] = {"once", "push_macro", "pop_macro", NULL};
    const PreprocessRequest *request = quoter->request;
    const Token *end = hash + 1;
    while (!end->starts_line) {
        end++;
    }
    const bool has_operand = end - hash > 2;
    const bool defines = has_operand && token_is(hash + 1, "define");
    g_autofree char *code =
        defines && request->on_define ? request->on_define(hash + 2, request->data) : NULL;
    if (code) {
        replace_directive(quoter, hash, end, code);
    } else if (has_operand && token_is(hash + 1, "pragma") &&
               !token_is_any(hash + 2, own_pragmas)) {
        mark_line(quoter, hash);
        if (quoter->state.depth > 0 && !end->in_directive) {
            mark_line(quoter, end);
        }
    } else {
        if (quoter->state.depth == 0) {
            close_quote(quoter, hash - 1);
        }
        if (defines) {
            space_definition(quoter, hash + 2, end);
        }
        follow_conditional(quoter, end > hash + 1 ? hash[1].text : "");
    }
    return end;
}

char *quoting_apply(const AstFile *file, GHashTable *macros, const PreprocessRequest *request,
                    GArray *marks)
{
    g_autoptr(GArray) saved = g_array_new(FALSE, FALSE, sizeof(State));
    Quoter quoter = {file, macros, request, marks, g_string_new(NULL), .saved = saved};
    const Token *token = ast_token_at(file, 0);
    while (token->kind != TOKEN_END) {
        if (token->in_directive) {
            token = quote_directive(&quoter, token);
        } else {
            quote_code(&quoter, token++);
        }
    }
    insert(&quoter, token->end, quoter.state.open ? "\n));\n" : "");
    return g_string_free(quoter.text, FALSE);
}
