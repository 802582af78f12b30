/* Finds code that reads the bits of a number, which in another format would mean something else. */
#include <string.h>

#include "tune/kernel/retype.h"

/* What a pointer or a reference was to, before any casts. NULL if it was neither. */
static const AstType *pointee_of(const AstNode *node)
{
    node = ast_unwrap(node);
    while (node->kind == AST_CAST && ast_is_expression(ast_last_child(node))) {
        node = ast_unwrap(ast_last_child(node));
    }
    const TypeKind kind = node->type->kind;
    return kind == TYPE_POINTER || kind == TYPE_ARRAY ? node->type->element : NULL;
}

static bool is_bytes(const AstType *type)
{
    return type->kind == TYPE_VOID || (type->kind == TYPE_INTEGER && type->size == 1);
}

static bool are_at_odds(const AstType *a, const AstType *b)
{
    return a && b && a->kind != TYPE_OTHER && b->kind != TYPE_OTHER && !is_bytes(a) &&
           !is_bytes(b) && holds_numbers(a) != holds_numbers(b);
}

/* An extern __shared__ array is commonly carved into arrays of several types. */
static bool names_unsized_array(const AstNode *node, const void *data G_GNUC_UNUSED)
{
    const AstNode *variable = node->kind == AST_NAME ? node->target : NULL;
    if (!variable || variable->kind != AST_VARIABLE) {
        return false;
    }
    const AstNode *value = ast_last_child(variable);
    return (variable->type->kind == TYPE_ARRAY && variable->type->length == 0) ||
           (variable->type->kind == TYPE_POINTER && value && value->end <= node->begin &&
            ast_find(value, names_unsized_array, NULL));
}

static bool is_punning_cast(const Unit *unit, const AstNode *node)
{
    const AstNode *from = ast_last_child(node);
    if (!ast_is_expression(from) || ast_find(from, names_unsized_array, NULL)) {
        return false;
    }
    if (node->type->kind == TYPE_POINTER) {
        return are_at_odds(node->type->element, pointee_of(from));
    }
    /* A cast to a reference has the type that it refers to. */
    const Token *token = unit_token(unit, from->begin) - 1;
    return (token_is(token - 1, "&") || (token_is(token - 1, ">") && token_is(token - 2, "&"))) &&
           are_at_odds(node->type, ast_unwrap(from)->type);
}

static bool points_to_numbers(const AstNode *node, const void *data G_GNUC_UNUSED)
{
    return node->type->kind == TYPE_POINTER && holds_numbers(node->type->element);
}

/* Such as (float *)((char *)rows + i * pitch), where the pitch is right for one format only. */
static bool steps_by_bytes(const Unit *unit, const AstNode *node)
{
    const AstType *type = node->type;
    if (node->kind != AST_BINARY || type->kind != TYPE_POINTER || !is_bytes(type->element)) {
        return false;
    }
    g_autofree char *text = unit_excerpt(unit, node->begin, node->end);
    return !strstr(text, "sizeof") && ast_find(node, points_to_numbers, NULL) &&
           !ast_find(node, names_unsized_array, NULL);
}

static bool is_punning_union(const AstType *type)
{
    bool plain = false;
    bool number = false;
    bool scalar = false;
    for (guint i = 0; type->is_union && i < type->fields->len; i++) {
        const AstType *member = g_array_index(type->fields, AstField, i).type;
        number |= holds_numbers(member);
        plain |= !holds_numbers(member);
        scalar |= member->kind != TYPE_ARRAY && member->kind != TYPE_RECORD;
    }
    return plain && number && scalar;
}

/* Such as sizeof(real) == 4 or 16 / sizeof(real), which would give the reference another meaning.
 */
static bool depends_on_size(const Unit *unit, const AstNode *node)
{
    static const char *const comparisons[] = {"==", "!=", "<", "<=", ">", ">=", NULL};
    const AstNode *operand = ast_child(node, 0);
    if (!is_sizeof(unit, node) || node->value != sizeof(long double) ||
        (operand && !is_number(operand))) {
        return false;
    }
    const AstNode *use = node->parent;
    while (
        use->type->kind == TYPE_INTEGER &&
        (use->kind == AST_PARENTHESES || use->kind == AST_IMPLICIT_CAST || use->kind == AST_CAST)) {
        use = use->parent;
    }
    if (use->kind != AST_BINARY) {
        return ast_is_expression(use) && is_number(use);
    }
    const AstNode *left = ast_unwrap(ast_child(use, 0));
    const Token *symbol = unit_token(unit, ast_child(use, 0)->end);
    const bool counts_elements = left != node && is_sizeof(unit, left) && ast_child(left, 0) &&
                                 holds_numbers(ast_child(left, 0)->type);
    return token_is_any(symbol, comparisons) || (token_is(symbol, "/") && !counts_elements);
}

void retype_check_punning(Retyping *retyping, const AstNode *node)
{
    if (depends_on_size(retyping->unit, node)) {
        retype_doubt(retyping, node,
                     "this depends on the size of a floating type, which differs in the reference; "
                     "use std::numeric_limits, or a constant");
    }
    if (steps_by_bytes(retyping->unit, node)) {
        retype_doubt(retyping, node,
                     "this counts in bytes, which needs the format to stay as it is");
    }
    const bool copies =
        node->kind == AST_CALL && strcmp(node->name, "memcpy") == 0 && node->children->len > 2;
    if (is_punning_union(node->type) ||
        (node->kind == AST_CAST && is_punning_cast(retyping->unit, node)) ||
        (copies && are_at_odds(pointee_of(ast_child(node, 1)), pointee_of(ast_child(node, 2))))) {
        retype_doubt(retyping, node,
                     "this reads a floating-point number as another type, which needs its format "
                     "to stay as it is");
    }
}
