#include "tune/kernel/overloads.h"

#include <string.h>

#include "device/embedded.h"
#include "input/source/slice.h"

/* A bit for each parameter that is of this kind, or points to it. */
static guint64 parameters_of_kind(const AstNode *function, TypeKind kind)
{
    guint64 found = 0;
    for (guint i = 0; i < function->children->len; i++) {
        const AstType *type = ast_child(function, i)->type;
        if (ast_child(function, i)->kind == AST_PARAMETER) {
            found = found << 1 | ((type->element ? type->element : type)->kind == kind);
        }
    }
    return found;
}

static bool is_general_form(const AstNode *node, const void *data)
{
    const AstNode *special = data;
    return node->kind == AST_FUNCTION && strcmp(node->name, special->name) == 0 &&
           strcmp(node->scope, special->scope) == 0 &&
           parameters_of_kind(node, TYPE_OTHER) &
               (parameters_of_kind(special, TYPE_FLOAT) | parameters_of_kind(special, TYPE_DOUBLE));
}

/* `template <>`, with float or double before its body. */
static bool is_specialization(const Token *token)
{
    static const char *const enders[] = {"{", "(", ";", "=", NULL};
    if (!token_is(token, "template") || !token_is(token + 1, "<") || !token_is(token + 2, ">")) {
        return false;
    }
    for (; token->kind != TOKEN_END && !token_is_any(token, enders); token++) {
        if ((token_is(token, "float") || token_is(token, "double")) &&
            (token_is(token + 1, ">") || token_is(token + 1, ","))) {
            return true;
        }
    }
    return false;
}

static bool is_special_form(const AstNode *node, const void *data)
{
    const Unit *unit = data;
    if (node->kind != AST_FUNCTION && node->kind != AST_RECORD && !declaration_is_global(node)) {
        return false;
    }
    return is_specialization(declaration_start(unit, node)) ||
           (node->kind == AST_FUNCTION && ast_find(unit->ast->root, is_general_form, node));
}

bool overloads_check(const Unit *unit, const char *name, GError **error)
{
    const AstNode *node = ast_find(unit->ast->root, is_special_form, unit);
    return !node ||
           unit_refuse(
               unit, node->name_at, error,
               "this form of %s is for float or double alone, and %s would pass it by; tune "
               "the plain type, as in --types float or --kernel 'NAME<float>'",
               node->name, name);
}

static bool is_scalar_form(const AstNode *node, const void *name)
{
    return node->kind == AST_FUNCTION && strcmp(node->name, name) == 0 &&
           !parameters_of_kind(node, TYPE_RECORD);
}

void overloads_show_builtins(Unit *unit)
{
    static const char everywhere[] =
        "^(min|max|abs|(fmin|fmax|fabs|floor|fmod|sqrt|exp|log|pow|sin|cos)f?)$";
    const AstNode *root = unit->ast->root;
    for (guint i = 0; i < root->children->len; i++) {
        const AstNode *node = ast_child(root, i);
        if (node->kind == AST_FUNCTION && g_regex_match_simple(everywhere, node->name, 0, 0) &&
            !ast_find(root, is_scalar_form, node->name)) {
            const Token *first = declaration_start(unit, node);
            g_autofree char *declaration = g_strdup_printf("using ::%s; ", node->name);
            unit_wrap(unit, first->begin, node->end, declaration, "");
        }
    }
}

bool overloads_has_rival(const AstNode *call)
{
    const AstNode *function = call->kind == AST_CALL ? call->target : NULL;
    if (!function || function->is_external || function->is_instance || !*function->name ||
        !declaration_is_global(function) || parameters_of_kind(function, TYPE_RECORD)) {
        return false;
    }
    g_autofree char *builtins = embedded_text("input/source/builtins.cuh");
    const int stem = (int)strlen(function->name) - g_str_has_suffix(function->name, "f");
    g_autofree char *whole = g_strdup_printf("FPMAP_MATH(%s)", function->name);
    g_autofree char *single = g_strdup_printf("FPMAP_MATH(%.*s)", stem, function->name);
    return strstr(builtins, whole) || strstr(builtins, single);
}
