/*
 * Host code is parsed without its headers, so it is full of errors; all that is asked of it is
 * where each declaration ends. A declaration is kept if the device can use it and code that is kept
 * has its name. Going by names keeps every overload that a template might come to call.
 */
#include "input/source/slice.h"

#include <string.h>

/* One statement outside any function, such as `typedef struct { ... } A, *B;` */
typedef struct {
    const Token *first;
    const Token *last;
    GPtrArray *nodes;
    bool kept;
} Statement;

const Token *declaration_start(const Unit *unit, const AstNode *node)
{
    static const char *const enders[] = {";", "{", "}", ":", NULL};
    const Token *token = unit_token(unit, node->begin);
    while (token[-1].kind != TOKEN_END && !token[-1].in_directive &&
           !token_is_any(token - 1, enders)) {
        token--;
    }
    return token;
}

const Token *declaration_word(const Unit *unit, const AstNode *node, const char *word)
{
    for (const Token *token = declaration_start(unit, node);
         token->kind != TOKEN_END && token->begin < node->name_at; token++) {
        if (token_is(token, word)) {
            return token;
        }
    }
    return NULL;
}

bool declaration_is_on_device(const Unit *unit, const AstNode *node)
{
    return declaration_word(unit, node, "__device__") ||
           declaration_word(unit, node, "__constant__") ||
           declaration_word(unit, node, "__shared__") ||
           declaration_word(unit, node, "__managed__");
}

bool declaration_is_global(const AstNode *node)
{
    return node->parent && node->parent->kind == AST_NAMESPACE;
}

char *declaration_scope(const AstNode *node)
{
    GString *scope = g_string_new(NULL);
    for (const AstNode *outer = node->parent; outer && outer->parent; outer = outer->parent) {
        if (*outer->name) {
            g_string_prepend(g_string_prepend(scope, "::"), outer->name);
        }
    }
    return g_string_free(scope, FALSE);
}

/* A function's body, or the semicolon. */
static const Token *declaration_end(const Unit *unit, const AstNode *node)
{
    const Token *token = unit_token(unit, node->end) - 1;
    const bool function = node->kind == AST_FUNCTION;
    if (function && token_is(token, "}")) {
        return token;
    }
    for (token++; token->kind != TOKEN_END && !token_is(token, ";"); token++) {
        if (token_is(token, "}")) {
            break;
        }
        if (token_is(token, "{") || token_is(token, "(")) {
            token = token_closer(token);
        }
        if (token->kind == TOKEN_END || (function && token_is(token, "}") &&
                                         !token_is(token + 1, ",") && !token_is(token + 1, "{"))) {
            return token - (token->kind == TOKEN_END);
        }
    }
    return token - !token_is(token, ";");
}

static void clear_statement(void *statement)
{
    g_ptr_array_unref(((Statement *)statement)->nodes);
}

static void add_statements(const Unit *unit, const AstNode *scope, GArray *statements)
{
    for (guint i = 0; i < scope->children->len; i++) {
        const AstNode *node = ast_child(scope, i);
        if (node->kind == AST_NAMESPACE) {
            add_statements(unit, node, statements);
            continue;
        }
        if (node->kind == AST_OTHER || node->end <= node->begin ||
            token_is(unit_token(unit, node->begin), ";")) {
            continue;
        }
        const Statement own = {declaration_start(unit, node), declaration_end(unit, node),
                               .nodes = NULL};
        if (statements->len == 0 ||
            g_array_index(statements, Statement, statements->len - 1).last < own.first) {
            g_array_append_val(statements, own);
        }
        Statement *statement = &g_array_index(statements, Statement, statements->len - 1);
        statement->nodes = statement->nodes ? statement->nodes : g_ptr_array_new();
        statement->first = MIN(statement->first, own.first);
        statement->last = MAX(statement->last, own.last);
        g_ptr_array_add(statement->nodes, (void *)node);
    }
}

static GArray *statements_of(const Unit *unit)
{
    GArray *statements = g_array_new(FALSE, FALSE, sizeof(Statement));
    g_array_set_clear_func(statements, clear_statement);
    add_statements(unit, unit->ast->root, statements);
    return statements;
}

static bool refuse_unread(const Unit *unit, const Token *token, GError **error)
{
    const AstError *cause = NULL;
    for (guint i = 0; i < unit->ast->errors->len; i++) {
        const AstError *found = &g_array_index(unit->ast->errors, AstError, i);
        cause = !cause || found->line <= token->line ? found : cause;
    }
    const Place place = unit_place(unit, cause ? cause->offset : token->begin);
    return unit_refuse(unit, token->begin, error,
                       "this device code cannot be read, after %s:%d: %s", place.file, place.line,
                       cause ? cause->message : "an error");
}

static bool check_gap(const Unit *unit, const Token *token, const Token *end, GError **error)
{
    for (; token < end; token++) {
        if (token_is(token, "__global__") || token_is(token, "__device__")) {
            return refuse_unread(unit, token, error);
        }
    }
    return true;
}

GPtrArray *slice_find_kernels(const Unit *unit, GError **error)
{
    g_autoptr(GArray) statements = statements_of(unit);
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    const Token *next = unit_token(unit, 0);
    for (guint i = 0; i < statements->len; i++) {
        const Statement *statement = &g_array_index(statements, Statement, i);
        const AstNode *node = statement->nodes->pdata[0];
        if (!check_gap(unit, next, statement->first, error)) {
            return NULL;
        }
        for (const Token *token = unit_token(unit, node->name_at);
             node->kind != AST_RECORD && token < statement->last; token++) {
            if (token_is(token, "__global__")) {
                refuse_unread(unit, token, error);
                return NULL;
            }
        }
        if (node->kind == AST_FUNCTION && token_is(statement->last, "}") &&
            declaration_word(unit, node, "__global__")) {
            g_ptr_array_add(kernels, (void *)node);
        }
        next = statement->last + 1;
    }
    return check_gap(unit, next, unit_token(unit, G_MAXUINT), error) ? g_steal_pointer(&kernels)
                                                                     : NULL;
}

void slice_empty_host_functions(Unit *unit)
{
    static const char *const needed[] = {"__global__", "__device__", "constexpr", NULL};
    static const char *const enders[] = {";", "{", "}", NULL};
    bool is_needed = false;
    for (const Token *token = unit_token(unit, 0); token->kind != TOKEN_END; token++) {
        const bool body =
            token_is(token, "{") && token_is(token - 1 - token_is(token - 1, "const"), ")");
        const Token *closer = body ? token_closer(token) : token;
        if (closer->kind == TOKEN_END) {
            return;
        }
        if (body && !is_needed) {
            unit_replace(unit, token->begin, closer->end, "{};");
        }
        token = closer;
        is_needed = !token_is_any(token, enders) && (is_needed || token_is_any(token, needed));
    }
}

static bool is_for_host(const Unit *unit, const AstNode *node)
{
    if (node->kind == AST_FUNCTION) {
        return !declaration_is_on_device(unit, node) &&
               !declaration_word(unit, node, "constexpr") &&
               !token_is(unit_token(unit, node->end) - 1, "default");
    }
    return node->kind == AST_VARIABLE && !declaration_is_on_device(unit, node) &&
           (!node->type->is_const || node->is_invalid);
}

static bool is_named_in(const AstNode *node, const void *words)
{
    const char *name = node->target ? node->target->name : node->name;
    return (node->kind == AST_ENUMERATOR || node->kind == AST_TYPE_NAME) &&
           g_hash_table_contains((GHashTable *)words, name);
}

/* An operator has no name to go by, so it goes with its operands' types; a method, with its class.
 */
static bool is_reached(const AstNode *node, GHashTable *words)
{
    if (node->kind == AST_USING_NAMESPACE) {
        return true;
    }
    const bool is_operator = node->kind == AST_FUNCTION && g_str_has_prefix(node->name, "operator");
    const bool is_member = *node->scope && strcmp(node->scope, node->parent->name) != 0 &&
                           node->kind == AST_FUNCTION && g_hash_table_contains(words, node->scope);
    for (guint i = 0; (is_operator || node->kind == AST_ENUM) && i < node->children->len; i++) {
        const AstNode *child = ast_child(node, i);
        if ((child->kind == AST_PARAMETER || child->kind == AST_ENUMERATOR) &&
            ast_find(child, is_named_in, words)) {
            return true;
        }
    }
    return is_member || g_hash_table_contains(words, node->name);
}

static bool is_local(const AstNode *node)
{
    return node && (node->kind == AST_VARIABLE || node->kind == AST_PARAMETER) && node->parent &&
           !declaration_is_global(node) && node->parent->kind != AST_RECORD;
}

/* Adds the tokens that name local variables, which may be called `half` or `copy`. */
static void find_locals(const Unit *unit, const AstNode *node, GHashTable *tokens)
{
    if (*node->name && (is_local(node) || (node->kind == AST_NAME && is_local(node->target)))) {
        g_hash_table_add(tokens, (void *)unit_token(unit, node->name_at));
    }
    for (guint i = 0; i < node->children->len; i++) {
        find_locals(unit, ast_child(node, i), tokens);
    }
}

static void add_words(GHashTable *words, const Token *token, const Token *end, GHashTable *locals)
{
    for (; token < end; token++) {
        if (!g_hash_table_contains(locals, token)) {
            g_hash_table_add(words, (char *)token->text);
        }
    }
}

/* Of a class, only the methods that the device can call. */
static void keep(Unit *unit, Statement *statement, GHashTable *words)
{
    const Token *token = statement->first;
    g_autoptr(GHashTable) locals = g_hash_table_new(NULL, NULL);
    statement->kept = true;
    for (guint i = 0; i < statement->nodes->len; i++) {
        const AstNode *node = statement->nodes->pdata[i];
        find_locals(unit, node, locals);
        for (guint k = 0; node->kind == AST_RECORD && k < node->children->len; k++) {
            const AstNode *member = ast_child(node, k);
            if (member->kind != AST_FUNCTION || !is_for_host(unit, member)) {
                continue;
            }
            const Token *first = declaration_start(unit, member);
            const Token *last = declaration_end(unit, member);
            unit_replace(unit, first->begin, last[token_is(last + 1, ";")].end, "%s", "");
            add_words(words, token, first, locals);
            token = last + 1;
        }
    }
    add_words(words, token, statement->last + 1, locals);
}

static bool keep_reached(Unit *unit, GArray *statements, const AstNode *kernel, GHashTable *words)
{
    bool any = false;
    for (guint i = 0; i < statements->len; i++) {
        Statement *statement = &g_array_index(statements, Statement, i);
        for (guint k = 0; !statement->kept && k < statement->nodes->len; k++) {
            const AstNode *node = statement->nodes->pdata[k];
            if (node == kernel || (!is_for_host(unit, node) && is_reached(node, words))) {
                keep(unit, statement, words);
                any = true;
            }
        }
    }
    return any;
}

static void keep_tokens(GArray *stretches, const Token *first, const Token *last)
{
    g_array_append_vals(stretches, &(Statement){first, last, .kept = true}, 1);
}

/* Adds what is kept of a namespace, in order, with its braces if it holds anything. */
static void list_kept(const Unit *unit, const AstNode *scope, const GArray *statements,
                      GArray *stretches)
{
    for (guint i = 0; i < scope->children->len; i++) {
        const AstNode *node = ast_child(scope, i);
        for (guint k = 0; k < statements->len; k++) {
            const Statement *statement = &g_array_index(statements, Statement, k);
            if (statement->kept && statement->nodes->pdata[0] == node) {
                keep_tokens(stretches, statement->first, statement->last);
            }
        }
        if (node->kind != AST_NAMESPACE) {
            continue;
        }
        /* extern "C" is left out, as it would make the names of the copy those of the original. */
        const Token *first = unit_token(unit, node->begin);
        const bool braced = token_is(first, "namespace") || token_is(first, "inline");
        const Token *brace = first;
        while (braced && brace->kind != TOKEN_END && !token_is(brace, "{")) {
            brace++;
        }
        const guint before = stretches->len;
        if (braced) {
            keep_tokens(stretches, first, brace);
        }
        list_kept(unit, node, statements, stretches);
        if (braced && stretches->len == before + 1) {
            g_array_set_size(stretches, before);
        } else if (braced) {
            keep_tokens(stretches, token_closer(brace), token_closer(brace));
        }
    }
}

static void remove_the_rest(Unit *unit, const GArray *statements)
{
    g_autoptr(GArray) stretches = g_array_new(FALSE, FALSE, sizeof(Statement));
    list_kept(unit, unit->ast->root, statements, stretches);
    keep_tokens(stretches, unit_token(unit, G_MAXUINT), unit_token(unit, G_MAXUINT));
    guint from = 0;
    for (guint i = 0; i < stretches->len; i++) {
        const Statement *stretch = &g_array_index(stretches, Statement, i);
        if (unit_token(unit, from) < stretch->first) {
            unit_replace(unit, from, stretch->first[-1].end, "%s", "");
        }
        from = stretch->last->end;
    }
}

GPtrArray *slice_keep_only(Unit *unit, const AstNode *kernel, const char *also)
{
    g_autoptr(GArray) statements = statements_of(unit);
    g_autoptr(GHashTable) words = g_hash_table_new(g_str_hash, g_str_equal);
    g_auto(GStrv) more = g_regex_split_simple("\\W+", also, G_REGEX_RAW, 0);
    for (char **word = more; *word; word++) {
        g_hash_table_add(words, *word);
    }
    g_hash_table_remove(words, "");
    while (keep_reached(unit, statements, kernel, words)) {
    }
    remove_the_rest(unit, statements);
    GPtrArray *removed = g_ptr_array_new();
    for (guint i = 0; i < statements->len; i++) {
        const Statement *statement = &g_array_index(statements, Statement, i);
        if (!statement->kept) {
            g_ptr_array_extend(removed, statement->nodes, NULL, NULL);
        }
    }
    return removed;
}
