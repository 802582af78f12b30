#include "apps/tune/plain.h"

#include <float.h>

typedef enum {
    USE_EXACT,    /* it only ever holds a copy, or an exact literal */
    USE_CONSTANT, /* set once, from scalars: a few roundings */
    USE_DATA,     /* it accumulates or works on data, where errors can grow without bound */
} Use;

/* How many times its type's epsilon each use is taken to be off by. */
static const double growth[] = {[USE_EXACT] = 0, [USE_CONSTANT] = 4, [USE_DATA] = 1e6};

static bool is_plain_type(const Token *token)
{
    return token_is(token, "float") || token_is(token, "double");
}

static bool ends_expression(const Token *token)
{
    static const char *const ends[] = {";", ",", ")", "}", NULL};
    return token->kind == TOKEN_END || token_is_any(token, ends);
}

static Token *skip_indices(Token *token)
{
    while (token_is(token, "[") && token_closer(token)->kind != TOKEN_END) {
        token = token_closer(token) + 1;
    }
    return token;
}

static Use use_of_expression(Token *first)
{
    first += token_is(first, "-");
    if (first->kind == TOKEN_END ||
        (ends_expression(skip_indices(first + 1)) && !literals_is_rounded(first))) {
        return USE_EXACT;
    }
    int depth = 0;
    for (const Token *token = first;
         token->kind != TOKEN_END && (depth > 0 || !ends_expression(token)); token++) {
        if (token_is(token, "[") || (is_plain_type(token) && token[2].kind != TOKEN_NUMBER)) {
            return USE_DATA;
        }
        depth += token_is(token, "(") - token_is(token, ")");
    }
    return USE_CONSTANT;
}

/* Such as `sum += x`, `tile[i] = x` or `atomicAdd(&total[0], x)`. */
static Use use_at(Token *name, bool is_output)
{
    static const char *const operators[] = {"+", "-", "*", "/", NULL};
    Token *next = skip_indices(name + 1);
    const Token *caller = name - 2 - token_is(name - 1, "&");
    if ((token_is_any(next, operators) && token_is(next + 1, "=")) ||
        token_is(caller, "atomicAdd")) {
        return USE_DATA;
    }
    if (!token_is(next, "=") || token_is(next + 1, "=")) {
        return USE_EXACT;
    }
    const Use use = use_of_expression(next + 1);
    /* Storing a result rounds it once, and assigning a variable again may well be in a loop. */
    return use == USE_EXACT          ? USE_EXACT
           : is_output               ? USE_CONSTANT
           : is_plain_type(name - 1) ? use
                                     : USE_DATA;
}

/* The worst in its scope, which for a parameter is the body that follows. */
static Use use_of_variable(Token *name, bool is_pointer)
{
    g_autofree char *word = token_text(name);
    Use worst = USE_EXACT;
    int depth = 0;
    for (Token *token = name + is_pointer; token->kind != TOKEN_END && depth >= 0; token++) {
        depth += token_is(token, "{") - token_is(token, "}");
        if (!token->edit && token_is(token, word)) {
            worst = MAX(worst, use_at(token, is_pointer));
        }
    }
    return worst;
}

static char *check_declaration(Token *type, double allowed)
{
    static const char *const qualifiers[] = {"*", "&", "const", "__restrict__", "__restrict", NULL};
    const double epsilon = token_is(type, "float") ? (double)FLT_EPSILON : DBL_EPSILON;
    for (Token *name = type + 1;; name++) {
        const bool is_pointer = token_is(name, "*");
        while (token_is_any(name, qualifiers)) {
            name++;
        }
        if (name->kind != TOKEN_NAME) {
            return NULL;
        }
        if (growth[use_of_variable(name, is_pointer)] * epsilon > allowed) {
            return g_strdup_printf(
                "%s:%d: %s is a %s in the reference too, so its rounding is not measured",
                name->file, name->line, span_excerpt(name->text).text,
                span_excerpt(type->text).text);
        }
        while (!ends_expression(name)) {
            const bool opens = token_is(name, "(") || token_is(name, "{");
            name =
                opens && token_closer(name)->kind != TOKEN_END ? token_closer(name) + 1 : name + 1;
        }
        /* After a parameter's comma comes another type, and not another name of this one. */
        if (!token_is(name, ",") || name[1].kind != TOKEN_NAME || name[2].kind == TOKEN_NAME ||
            token_is(name + 2, "*")) {
            return NULL;
        }
    }
}

char *plain_hidden_rounding(const UserKernel *kernel, const Tolerance *tolerance)
{
    const double allowed = tolerance->relative > 0 ? tolerance->relative : tolerance->absolute;
    char *found = NULL;
    for (Token *token = literals_next_bare(&g_array_index(kernel->tokens, Token, 0));
         token->kind != TOKEN_END && !found; token = literals_next_bare(token + 1)) {
        found = is_plain_type(token) ? check_declaration(token, allowed) : NULL;
    }
    return found;
}
