#include "tune/kernel/outline.h"

#include <string.h>

static const char *const device_words[] = {"__device__", "__constant__", "constexpr", NULL};

static bool same_word(const Token *a, const Token *b)
{
    return span_length(a->text) == span_length(b->text) &&
           memcmp(a->text.start, b->text.start, span_length(a->text)) == 0;
}

const Declaration *outline_find_alias(const GArray *outline, const Token *name)
{
    for (guint i = outline->len; name->kind == TOKEN_NAME && i-- > 0;) {
        const Declaration *declaration = &g_array_index(outline, Declaration, i);
        if (declaration->what == DECLARES_ALIAS && same_word(declaration->name, name)) {
            return declaration;
        }
    }
    return NULL;
}

void declaration_remove(const Declaration *declaration)
{
    for (Token *token = declaration->all.first; token < declaration->all.end; token++) {
        if (!token->directive || declaration->all.first->directive) {
            token->edit = "";
        }
    }
}

/* Adds each #define, and returns the names of those that mark code for the device. */
static GHashTable *add_macros(GArray *outline, Token *token)
{
    GHashTable *markers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (; token->kind != TOKEN_END; token++) {
        if (token->directive != 3 || !token_is(token - 1, "define")) {
            continue;
        }
        Token *end = token + 1;
        for (; end->directive > 1; end++) {
            g_autofree char *word = token_text(end);
            if (token_is_any(end, device_words) || g_hash_table_contains(markers, word)) {
                g_hash_table_add(markers, token_text(token));
            }
        }
        const Declaration macro = {
            DECLARES_ALIAS, {token - 2, end}, token, {token + 1, end}, .scope = ""};
        g_array_append_val(outline, macro);
    }
    return markers;
}

static Token *skip_directives(Token *token)
{
    while (token->directive) {
        token++;
    }
    return token;
}

/* The token after this one, or after all that it opens. */
static Token *step(Token *token)
{
    const bool opens = token->kind == TOKEN_MARK && strchr("([{", *token->text.start);
    token = opens ? token_closer(token) : token;
    return skip_directives(token + (token->kind != TOKEN_END));
}

/* A function is told by the bracket that ends its head. Returns that head's end. */
static Token *find_extent(Declaration *declaration, bool *function)
{
    static const char *const enders[] = {")", "const", "noexcept", NULL};
    const Token *previous = declaration->all.first;
    bool initialized = false;
    bool arrow = false;
    Token *token = declaration->all.first;
    if (token_is(token, "template") && token_is(token + 1, "<")) {
        token = token_closer(token + 1);
    }
    for (; token->kind != TOKEN_END; token = step(token)) {
        const bool operator_name = token_is(previous, "operator");
        *function = !initialized && (arrow || token_is_any(previous, enders));
        declaration->has_body = *function && token_is(token, "{");
        if (declaration->has_body || token_is(token, ";")) {
            break;
        }
        arrow = arrow || (token_is(previous, ")") && token_is(token, "-"));
        initialized = initialized || (token_is(token, "=") && !operator_name);
        previous = operator_name && !token_is(token, "(") ? previous
                   : token_is(token, "(")                 ? token_closer(token)
                                                          : token;
    }
    Token *last = declaration->has_body ? token_closer(token) : token;
    declaration->all.end = last + (last->kind != TOKEN_END);
    return token;
}

/* Whether it names something of the C++ library's or of the runtime's that no kernel can use. */
static bool is_for_host(const Declaration *declaration, GHashTable *markers)
{
    bool host = false;
    for (const Token *token = declaration->all.first; token < declaration->all.end; token++) {
        g_autofree char *word = token_text(token);
        if (token_is_any(token, device_words) || g_hash_table_contains(markers, word)) {
            return false;
        }
        host = host ||
               g_regex_match_simple("^(cuda|hip|cublas|curand)[A-Z]\\w*_t$|^thrust$", word,
                                    G_REGEX_RAW, 0) ||
               (token_is(token, "std") && declaration->all.end - token > 3 &&
                token_is(token + 1, ":") && !token_is(token + 3, "numeric_limits") &&
                strncmp(token[3].text.end - 2, "_t", 2) != 0 &&
                !token_is(declaration->all.first, "using"));
    }
    return host;
}

static void classify(Declaration *declaration, GHashTable *markers)
{
    bool function = false;
    Token *first = declaration->all.first;
    Token *head_end = find_extent(declaration, &function);
    bool kernel = false;
    bool device = false;
    for (Token *token = first; token < head_end; token = step(token)) {
        g_autofree char *word = token_text(token);
        kernel = kernel || token_is(token, "__global__");
        device =
            device || token_is_any(token, device_words) || g_hash_table_contains(markers, word);
        if (token_is(token, "(") && token > first && !span_starts(token[-1].text, "__")) {
            declaration->name = token - 1;
            declaration->meaning = (Tokens){token + 1, token_closer(token)};
        }
    }
    if (token_is(first, "typedef") && head_end - first > 2) {
        declaration->name = head_end - 1;
        declaration->meaning = (Tokens){first + 1, head_end - 1};
        declaration->what = DECLARES_ALIAS;
    } else if (token_is(first, "using") && head_end - first > 3 && token_is(first + 2, "=")) {
        declaration->name = first + 1;
        declaration->meaning = (Tokens){first + 3, head_end};
        declaration->what = DECLARES_ALIAS;
    } else if (function && declaration->name && (kernel || !device)) {
        declaration->what = kernel ? DECLARES_KERNEL : DECLARES_FOR_HOST;
    } else if (is_for_host(declaration, markers)) {
        declaration->what = DECLARES_FOR_HOST;
    }
}

/* If the tokens open a namespace or an extern "C" block, enters it and returns its first token. */
static Token *enter_scope(GPtrArray *scopes, Token *token)
{
    const bool linkage = token_is(token, "extern") && token[1].kind == TOKEN_QUOTED;
    if (!linkage && !token_is(token, "namespace")) {
        return NULL;
    }
    Token *brace = token + 1 + linkage;
    g_autoptr(GString) scope = g_string_new(scopes->pdata[scopes->len - 1]);
    for (; !linkage && (brace->kind == TOKEN_NAME || token_is(brace, ":")); brace++) {
        g_string_append_len(scope, brace->text.start, (gssize)span_length(brace->text));
    }
    if (!token_is(brace, "{")) {
        return NULL;
    }
    g_string_append(scope, !linkage && brace > token + 1 ? "::" : "");
    g_ptr_array_add(scopes, (char *)g_intern_string(scope->str));
    return brace + 1;
}

GArray *outline_of(const GArray *tokens)
{
    GArray *outline = g_array_new(FALSE, FALSE, sizeof(Declaration));
    Token *token = &g_array_index(tokens, Token, 0);
    g_autoptr(GHashTable) markers = add_macros(outline, token);
    g_autoptr(GPtrArray) scopes = g_ptr_array_new();
    g_ptr_array_add(scopes, "");
    while ((token = skip_directives(token))->kind != TOKEN_END) {
        Token *inside = enter_scope(scopes, token);
        if (inside) {
            token = inside;
        } else if (token_is(token, "}")) {
            g_ptr_array_set_size(scopes, MAX((gint)scopes->len - 1, 1));
            token++;
        } else {
            Declaration declaration = {.all.first = token, .scope = scopes->pdata[scopes->len - 1]};
            classify(&declaration, markers);
            g_array_append_val(outline, declaration);
            token = declaration.all.end;
        }
    }
    return outline;
}
