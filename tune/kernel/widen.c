#include "tune/kernel/widen.h"

#include <string.h>

static bool is_plain_type(const Token *token)
{
    return token_is(token, "float") || token_is(token, "double");
}

/* For a call of expf or __expf, exp; otherwise NULL. */
static char *plain_function_of(const Token *token)
{
    if (token->kind != TOKEN_NAME || !token_is(token + 1, "(") || token->text.end[-1] != 'f') {
        return NULL;
    }
    const char *start = token->text.start + strspn(token->text.start, "_");
    g_autofree char *stem = g_strndup(start, (size_t)(token->text.end - 1 - start));
    return primitive_called(stem) || g_str_equal(stem, "sincos") || g_str_equal(stem, "ldexp")
               ? g_steal_pointer(&stem)
               : NULL;
}

const Token *widen_find_plain(const UserKernel *kernel)
{
    for (Token *token = literals_next_bare(&g_array_index(kernel->tokens, Token, 0));
         token->kind != TOKEN_END; token = literals_next_bare(token + 1)) {
        g_autofree char *function = plain_function_of(token);
        if (is_plain_type(token) || function || token_is(token, "auto")) {
            return token;
        }
    }
    return NULL;
}

/* Such as a union, or *(int *)&x. */
static bool looks_at_bits(const Token *token)
{
    static const char *const words[] = {"union", "reinterpret_cast", "memcpy", NULL};
    return token_is_any(token, words) ||
           (token_is(token, "*") && token_is(token + 1, ")") && token_is(token + 2, "&") &&
            token[3].kind == TOKEN_NAME && !token_is(token + 4, "["));
}

/* A constant outside any function must be known to the compiler, so it keeps its type. */
static bool is_global_constant(const Declaration *declaration)
{
    for (const Token *token = declaration->all.first;
         declaration->what == DECLARES_OTHER && token < declaration->all.end; token++) {
        if (token_is(token, "=") || token_is(token, "{")) {
            return token_is(token, "=");
        }
    }
    return false;
}

static void widen_token(UserKernel *kernel, Token *token)
{
    const char *wide = kernel->types->pdata[0];
    g_autofree char *function = plain_function_of(token);
    g_autofree char *literal = literals_add_typed(kernel->constants, token, kernel->pool);
    if (is_plain_type(token) || function) {
        token_edit(token, "%s", function ? function : wide);
    } else if (literal) {
        token_edit(token, "%s(FPMAP_LITERAL(\"%s\"))", wide, literal);
    } else if (token_is(token, "constexpr") && is_plain_type(token + 1)) {
        token->edit = "const";
    }
}

char *widen_render(UserKernel *kernel)
{
    g_autoptr(GArray) tokens = g_array_copy(kernel->tokens);
    const Token *original = &g_array_index(kernel->tokens, Token, 0);
    Token *copy = &g_array_index(tokens, Token, 0);
    for (guint i = 0; i < kernel->outline->len; i++) {
        const Declaration *declaration = &g_array_index(kernel->outline, Declaration, i);
        const Token *end =
            is_global_constant(declaration) ? copy : copy + (declaration->all.end - original);
        for (Token *token = literals_next_bare(copy + (declaration->all.first - original));
             token < end; token = literals_next_bare(token + 1)) {
            if (looks_at_bits(token)) {
                return NULL;
            }
            if (literals_is_in_code(token)) {
                widen_token(kernel, token);
            }
        }
    }
    return tokens_render(tokens, kernel->original);
}
