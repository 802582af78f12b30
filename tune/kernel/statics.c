/*
 * Declarations that need a value at compile time, which a number's arithmetic cannot give.
 *
 *     const real g = 2 * h;            inline real g() { return 2 * h; }, and each use is g()
 *     __constant__ real w[] = {...}    each element is folded into one FPMAP_R()
 *     constexpr, in or on a function   const, or inline
 */
#include <string.h>

#include "input/source/slice.h"
#include "tune/kernel/retype.h"

static bool is_outside_functions(const AstNode *node)
{
    return node->is_instance || declaration_is_global(node) || node->parent->kind == AST_RECORD;
}

static bool is_named_constant(const Unit *unit, const AstNode *node)
{
    return node && node->kind == AST_VARIABLE && !node->is_external && is_number(node) &&
           node->type->is_const && is_outside_functions(node) &&
           ast_is_expression(ast_last_child(node)) && !declaration_word(unit, node, "__constant__");
}

/* The words before the first name of its statement, fit for a function. */
static char *head_of_function(const Unit *unit, const AstNode *node, guint *end)
{
    static const char *const dropped[] = {"const", "constexpr", "inline", "__device__", NULL};
    static const char *const after_name[] = {"=", "{", "(", NULL};
    GString *head = g_string_new("__host__ __device__ inline ");
    const Token *token = declaration_start(unit, node);
    for (; token->begin < node->name_at && !token_is_any(token + 1, after_name); token++) {
        if (!token_is_any(token, dropped)) {
            g_string_append_printf(head, "%s ", token->text);
        }
    }
    *end = token->begin;
    return g_string_free(head, FALSE);
}

static void turn_into_function(Unit *unit, const AstNode *node)
{
    guint first_name = 0;
    g_autofree char *head = head_of_function(unit, node, &first_name);
    const Token *name = unit_token(unit, node->name_at);
    const Token *after = unit_token(unit, node->end);
    unit_replace(unit, declaration_start(unit, node)->begin, first_name, "%s", head);
    unit_replace(unit, name->begin, name[token_is(name + 1, "=")].end, "%s() { return ",
                 name->text);
    unit_replace(unit, after->begin, after->end, "; } %s", token_is(after, ",") ? head : "");
}

void retype_use_of_constant(Retyping *retyping, const AstNode *node)
{
    if (is_named_constant(retyping->unit, node->target)) {
        const Token *name = unit_token(retyping->unit, node->end) - 1;
        unit_replace(retyping->unit, name->begin, name->end, "%s()", name->text);
    }
}

static bool has_number(const AstNode *node, const void *data G_GNUC_UNUSED)
{
    return holds_numbers(node->type);
}

/* In the template itself, a function that is constexpr for some types only is no error. */
static void drop_constexpr(Retyping *retyping, const AstNode *node)
{
    const Token *word = declaration_word(retyping->unit, node, "constexpr");
    const bool function = node->kind == AST_FUNCTION;
    if (!word || (function && node->is_instance)) {
        return;
    }
    const bool said = declaration_word(retyping->unit, node, function ? "inline" : "const") ||
                      declaration_word(retyping->unit, node, "__forceinline__");
    unit_replace(retyping->unit, word->begin, word->end, "%s",
                 said       ? ""
                 : function ? "inline"
                            : "const");
    retyping->needs_edits = true;
}

bool retype_declaration(Retyping *retyping, const AstNode *node)
{
    Unit *unit = retyping->unit;
    if (node->kind == AST_FUNCTION) {
        if (declaration_word(unit, node, "constexpr") && ast_find(node, has_number, NULL)) {
            drop_constexpr(retyping, node);
        }
        return false;
    }
    if (is_named_constant(unit, node)) {
        turn_into_function(unit, node);
        retype_note_change(retyping, node->begin, true);
        return false;
    }
    if (!holds_numbers(node->type)) {
        return false;
    }
    if (declaration_is_global(node) && !declaration_is_on_device(unit, node)) {
        const Token *first = declaration_start(unit, node);
        unit_wrap(unit, first->begin, first->end, "__device__ ", "");
        retype_note_change(retyping, node->begin, true);
    }
    const bool is_static = is_outside_functions(node) || declaration_word(unit, node, "static");
    if (!is_static) {
        drop_constexpr(retyping, node);
    }
    return is_static;
}
