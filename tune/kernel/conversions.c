/*
 * The places in an expression where a number meets a float, a double or an integer.
 *
 *     x * 0.1          x * FPMAP_R(0.1)                    a constant is rounded once
 *     x * (1.0 / n)    x * (widest(FPMAP_R(1.0)) / n)      literals bring no type of their own
 *     x * d            x * plain_double(d)                 a variable does, as in C
 *     int k = x        int k = (int)(x)                    numbers narrow only by a cast
 *     c ? x : y        fpmap::choose(...)                  for branches of two formats
 */
#include <string.h>

#include "tune/kernel/overloads.h"
#include "tune/kernel/retype.h"

typedef struct {
    Retyping *retyping;
    Unit *unit;
    GHashTable *instances; /* those of templates that have been visited */
    GHashTable *fates;     /* by where a number's expression is, the kind of type that it becomes */
    bool constant;         /* it is in the initializer of a static variable */
} Visitor;

static void visit(const Visitor *visitor, const AstNode *node);

static bool is_plain(const AstNode *node)
{
    return node->type->kind == TYPE_FLOAT || node->type->kind == TYPE_DOUBLE;
}

static bool is_users_constant(const AstNode *node)
{
    return node->kind == AST_CALL && strcmp(node->name, LITERAL_MACRO) == 0;
}

static const AstNode *without_sign(const Unit *unit, const AstNode *node)
{
    node = ast_unwrap(node);
    return node->kind == AST_UNARY && token_is(unit_token(unit, node->begin), "-")
               ? ast_unwrap(ast_child(node, 0))
               : node;
}

static bool is_exact_literal(const Unit *unit, const AstNode *node)
{
    node = without_sign(unit, node);
    return (node->kind == AST_FLOATING_LITERAL || node->kind == AST_NAME) &&
           literal_is_exact(unit_token(unit, node->begin));
}

/* The operands of an operator or of a math function start at this child. */
static guint first_operand(const AstNode *node)
{
    return node->kind == AST_CALL || node->kind == AST_CONDITIONAL;
}

/* Whether it is floating only because of its literals, as 1.0 / n and sqrt(n) are. */
static bool is_weakly_typed(const Unit *unit, const AstNode *node)
{
    node = ast_unwrap(node);
    if (!is_plain(node)) {
        return node->type->kind == TYPE_INTEGER || node->type->kind == TYPE_BOOL;
    }
    if (node->kind == AST_NAME) {
        return node->target && node->target->is_external;
    }
    bool weak = node->kind == AST_FLOATING_LITERAL || node->kind == AST_UNARY ||
                node->kind == AST_BINARY || node->kind == AST_CONDITIONAL || is_math_call(node);
    for (guint i = first_operand(node); weak && i < node->children->len; i++) {
        weak = is_weakly_typed(unit, ast_child(node, i));
    }
    return weak;
}

static void wrap_in_cast(Unit *unit, const AstNode *node, const char *type)
{
    g_autofree char *opening = g_strconcat(type, "(", NULL);
    unit_wrap(unit, node->begin, node->end, opening, ")");
}

static bool has_floating_operand(const AstNode *call)
{
    bool has = false;
    for (guint i = 1; i < call->children->len; i++) {
        has = has || is_plain(ast_child(call, i)) || is_number(ast_child(call, i));
    }
    return has;
}

/* Has a weakly typed expression computed in the widest tuned type. */
static void widen(const Visitor *visitor, const AstNode *node)
{
    if (!is_plain(node)) {
        visit(visitor, node);
    } else if (!retype_fold(visitor->retyping, node, false, TYPE_WIDEST)) {
        if (is_math_call(node) && !has_floating_operand(node)) {
            wrap_in_cast(visitor->unit, ast_child(node, 1), TYPE_WIDEST);
        }
        for (guint i = 0; i < node->children->len; i++) {
            widen(visitor, ast_child(node, i));
        }
    }
}

/* A float or a double that becomes a number: as an operand, or else to be stored. */
static void meet_number(const Visitor *visitor, const AstNode *node, bool operand)
{
    Retyping *retyping = visitor->retyping;
    if (is_exact_literal(visitor->unit, node)) {
        return;
    }
    if (retype_fold(retyping, node, false, "")) {
        retype_note_change(retyping, node->begin, false);
    } else if (is_weakly_typed(visitor->unit, node)) {
        retype_note_change(retyping, node->begin, false);
        widen(visitor, node);
    } else {
        const Plain plain = node->type->kind == TYPE_FLOAT ? PLAIN_FLOAT : PLAIN_DOUBLE;
        if (operand && !retyping->uses[plain]) {
            retyping->uses[plain] = true;
            retyping->promoted[plain] = unit_place(visitor->unit, node->begin);
        }
        if (operand) {
            wrap_in_cast(visitor->unit, node,
                         plain == PLAIN_FLOAT ? "plain_float" : "plain_double");
        }
        visit(visitor, node);
    }
}

static bool is_operand(const Unit *unit, const AstNode *node)
{
    const AstNode *parent = node->parent;
    return parent->kind == AST_CONDITIONAL ||
           (parent->kind == AST_BINARY &&
            !token_is(unit_token(unit, ast_child(parent, 0)->end), "="));
}

static void narrow(const Visitor *visitor, const AstNode *node, const char *type)
{
    g_autofree char *opening = g_strdup_printf("(%s)(", type);
    unit_wrap(visitor->unit, node->begin, node->end, opening, ")");
}

static void narrow_implicitly(const Visitor *visitor, const AstNode *node, const AstType *to)
{
    const bool floating = to->kind == TYPE_FLOAT || to->kind == TYPE_DOUBLE;
    if (floating && visitor->retyping->widened) {
        retype_doubt(visitor->retyping, node, "this is rounded to a float or a double");
    }
    if (floating || to->kind == TYPE_INTEGER || to->kind == TYPE_BOOL) {
        narrow(visitor, node, to->spelling + (to->is_const ? strlen("const ") : 0));
    }
    if (floating || to->kind == TYPE_INTEGER) {
        retype_note_change(visitor->retyping, node->begin, true);
    }
}

/* Returns whether it has dealt with the operand too. */
static bool visit_cast(const Visitor *visitor, const AstNode *node)
{
    const AstNode *from = ast_last_child(node);
    if (!ast_is_expression(from)) {
        return false;
    }
    if (is_number(node) && is_plain(from)) {
        meet_number(visitor, from, node->kind != AST_CAST && is_operand(visitor->unit, node));
        return true;
    }
    if (is_number(from) && node->kind != AST_CAST && node->parent->kind != AST_CAST) {
        narrow_implicitly(visitor, node, node->type);
    }
    return false;
}

/* In a static variable's initializer, a number has to be one FPMAP_R(). */
static bool fold_static(const Visitor *visitor, const AstNode *node)
{
    const bool folded = visitor->constant &&
                        !is_users_constant(without_sign(visitor->unit, node)) &&
                        retype_fold(visitor->retyping, node, true, "");
    if (folded) {
        retype_note_change(visitor->retyping, node->begin, true);
    }
    return folded;
}

static void visit_element(const Visitor *visitor, const AstNode *element, const AstType *type)
{
    const bool to_number = type->kind == TYPE_LONG_DOUBLE;
    if (to_number && fold_static(visitor, element)) {
        return;
    }
    if (to_number && is_plain(element)) {
        meet_number(visitor, element, false);
        return;
    }
    if (is_number(element)) {
        narrow_implicitly(visitor, element, type);
    }
    visit(visitor, element);
}

/*
 * A braced list has no casts in the tree, so its elements are matched with the members that they
 * initialize. Inner braces may be left out. Returns the first element that this type does not take.
 */
static guint visit_list(const Visitor *visitor, const AstNode *list, guint next,
                        const AstType *type)
{
    const size_t members = type->kind == TYPE_ARRAY ? type->length
                           : type->fields           ? type->fields->len
                                                    : 1;
    for (size_t i = 0; i < members && next < list->children->len; i++) {
        const AstNode *element = list->children->pdata[next];
        const AstType *member = type->kind == TYPE_ARRAY ? type->element
                                : type->fields ? g_array_index(type->fields, AstField, i).type
                                               : type;
        const bool elided = element->kind != AST_INITIALIZER_LIST &&
                            (member->kind == TYPE_ARRAY ||
                             (member->kind == TYPE_RECORD && element->type->kind != TYPE_RECORD));
        if (elided) {
            next = visit_list(visitor, list, next, member);
        } else {
            visit_element(visitor, element, member);
            next++;
        }
    }
    return next;
}

static void visit_math_call(const Visitor *visitor, const AstNode *node)
{
    const bool single = strcmp(node->target->scope, "fpmap_single") == 0;
    if (single) {
        retype_note_change(visitor->retyping, node->begin, false);
    }
    if (!has_floating_operand(node) && node->children->len > 1) {
        wrap_in_cast(visitor->unit, ast_child(node, 1),
                     type_identifier(single ? "float" : "double"));
    }
    for (guint i = 1; i < node->children->len; i++) {
        const AstNode *operand = ast_child(node, i);
        if (is_plain(operand)) {
            meet_number(visitor, operand, true);
        } else {
            visit(visitor, operand);
        }
    }
}

static void narrow_for_printing(const Visitor *visitor, const AstNode *call)
{
    for (guint i = 1; i < call->children->len; i++) {
        if (is_number(ast_child(call, i))) {
            narrow(visitor, ast_child(call, i), "double");
            retype_note_change(visitor->retyping, call->begin, true);
        }
    }
}

/* Whether it takes the type of whatever number it meets. */
static bool adapts(const Unit *unit, const AstNode *branch)
{
    const AstNode *node = ast_unwrap(branch);
    g_autofree char *constant = literals_fold(unit, node, false);
    return constant || is_exact_literal(unit, node) ||
           is_users_constant(without_sign(unit, node)) || !(is_number(node) || is_plain(node));
}

/* The typedef that its type was written as, or NULL if clang no longer knows. */
static const char *typedef_of(const AstNode *branch)
{
    const AstNode *node = ast_unwrap(branch);
    const char *space = strrchr(node->written_type, ' ');
    const char *name = space ? space + 1 : node->written_type;
    return is_number(node) && strcmp(name, "double") != 0 && strcmp(name, "auto") != 0 ? name
                                                                                       : NULL;
}

/* C++ finds no common type for two classes that each convert to the other. */
static void visit_conditional(const Visitor *visitor, const AstNode *node)
{
    Unit *unit = visitor->unit;
    const AstNode *yes = ast_child(node, 1);
    const AstNode *no = ast_child(node, 2);
    const int adapting = adapts(unit, yes) + adapts(unit, no);
    const bool named = adapting == 0 && typedef_of(yes) && typedef_of(no);
    if (adapting == 1 || (named && strcmp(typedef_of(yes), typedef_of(no)) == 0)) {
        return;
    }
    if (adapting == 2 || named) {
        retype_note_change(visitor->retyping, node->begin, true);
    }
    const Token *question = unit_token(unit, ast_child(node, 0)->end);
    const Token *colon = unit_token(unit, yes->end);
    unit_wrap(unit, node->begin, node->end, "fpmap::choose(", "; })");
    unit_replace(unit, question->begin, question->end, ", [&] { return ");
    unit_replace(unit, colon->begin, colon->end, "; }, [&] { return ");
}

/* A template has one text for all its instances, so a cast that one needs must suit them all. */
static void check_fate(const Visitor *visitor, const AstNode *node)
{
    const AstNode *outermost = node;
    while (outermost->parent->kind == AST_IMPLICIT_CAST) {
        outermost = outermost->parent;
    }
    if (outermost->parent->kind == AST_CAST) {
        return;
    }
    void *key = GSIZE_TO_POINTER((gsize)node->begin << 32 | node->end);
    void *fate = GINT_TO_POINTER(outermost->type->kind);
    void *earlier = g_hash_table_lookup(visitor->fates, key);
    if (earlier && earlier != fate) {
        retype_doubt(visitor->retyping, node,
                     "instances of this template convert this to different types; add a cast");
    }
    g_hash_table_insert(visitor->fates, key, fate);
}

/* Returns whether it has dealt with all that is inside too. */
static bool visit_expression(const Visitor *visitor, const AstNode *node)
{
    if (is_users_constant(node)) {
        return true;
    }
    if (is_number(node) && fold_static(visitor, node)) {
        return true;
    }
    if (node->kind == AST_INITIALIZER_LIST) {
        for (guint i = visit_list(visitor, node, 0, node->type); i < node->children->len; i++) {
            visit(visitor, node->children->pdata[i]);
        }
        return true;
    }
    if (node->target && node->target->is_instance &&
        g_hash_table_add(visitor->instances, (void *)node->target)) {
        Visitor fresh = *visitor;
        fresh.constant = false;
        visit(&fresh, node->target);
    }
    if (is_number(node) && node->kind != AST_IMPLICIT_CAST) {
        check_fate(visitor, node);
    }
    if (is_math_call(node) && is_number(node)) {
        visit_math_call(visitor, node);
        return true;
    }
    if (node->kind == AST_CALL && strcmp(node->name, "printf") == 0) {
        narrow_for_printing(visitor, node);
    } else if (is_number(node) && overloads_has_rival(node)) {
        /* A name in parentheses is not looked up in its arguments' namespaces. */
        wrap_in_cast(visitor->unit, ast_child(node, 0), "");
        retype_note_change(visitor->retyping, node->begin, false);
    } else if (node->kind == AST_CONDITIONAL && is_number(node)) {
        visit_conditional(visitor, node);
    } else if (node->kind == AST_NAME) {
        retype_use_of_constant(visitor->retyping, node);
    }
    return (node->kind == AST_CAST || node->kind == AST_IMPLICIT_CAST) && visit_cast(visitor, node);
}

static void visit(const Visitor *visitor, const AstNode *node)
{
    Visitor inner = *visitor;
    retype_check_punning(visitor->retyping, node);
    if (node->kind == AST_VARIABLE || node->kind == AST_FUNCTION) {
        inner.constant = retype_declaration(visitor->retyping, node);
    } else if (ast_is_expression(node) && visit_expression(visitor, node)) {
        return;
    }
    for (guint i = 0; i < node->children->len; i++) {
        visit(&inner, ast_child(node, i));
    }
}

void retype_expressions(Retyping *retyping)
{
    g_autoptr(GHashTable) instances = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) fates = g_hash_table_new(NULL, NULL);
    visit(&(Visitor){retyping, retyping->unit, instances, fates, false}, retyping->unit->ast->root);
}
