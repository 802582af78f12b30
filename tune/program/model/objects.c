/* Follows pointers, arrays and references, and joins the slots of all that they lead through. */
#include "tune/program/model/walk.h"

static bool is_pointer(const AstType *type)
{
    return type->element && type->kind != TYPE_REFERENCE;
}

static bool is_conversion(const AstNode *node)
{
    return (node->kind == AST_PARENTHESES || node->kind == AST_IMPLICIT_CAST ||
            node->kind == AST_CAST) &&
           ast_is_expression(ast_last_child(node));
}

const AstNode *without_casts(const AstNode *node)
{
    return is_conversion(node) ? without_casts(ast_last_child(node)) : node;
}

bool is_zero(const Walk *walk, const AstNode *node)
{
    node = without_casts(node);
    const Token *token = spelled_spot(walk, node).token;
    /* A default argument has no place, and NULL is spelled in the system's headers. */
    return node->detail.form == FORM_NULL ||
           (node->kind == AST_EXPRESSION && node->children->len == 0 &&
            !node->detail.expanded.path) ||
           (node->detail.form == FORM_INTEGER && !token) ||
           ((node->detail.form == FORM_INTEGER || node->kind == AST_FLOATING_LITERAL) && token &&
            g_ascii_strtod(token->text, NULL) == 0);
}

Slot *join_fields(Survey *survey, const AstType *type)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    type_add_double_fields(type_innermost(type), fields);
    Slot *slot = NULL;
    FOR_EACH (const AstField, field, fields) {
        slot = slot_join(slot, keyed_slot(survey, field->usr));
    }
    return slot;
}

void assign_integer(const Walk *walk, const AstNode *declaration, const AstNode *value)
{
    const AstType *type =
        declaration->kind == AST_FUNCTION ? declaration->type->result : declaration->type;
    if (type && type->kind == TYPE_INTEGER) {
        g_ptr_array_add(
            model_list_in(walk->model, walk->survey->integers, key_of(walk->model, declaration)),
            (void *)value);
    }
}

static bool is_designated(const AstNode *item)
{
    return item->kind == AST_EXPRESSION && item->children->len > 1 && item->type->kind == TYPE_VOID;
}

/* In C++ a double in braces does not narrow to a float, so both change together. */
static void assign_item(Walk *walk, Slot *slot, const AstType *type, const AstNode *item)
{
    if (!slot || type->kind != TYPE_DOUBLE || item->kind == AST_INITIALIZER_LIST) {
        assign(walk, slot, type, item, false);
        return;
    }
    const Formula *formula = add_formula(walk, read_value(walk, item), slot);
    if (walk->language != LANGUAGE_C) {
        join_formula(formula);
    }
}

static void assign_fields(Walk *walk, const AstType *type, const AstNode *list)
{
    guint next = 0;
    FOR_EACH (const AstNode, item, list->children) {
        const AstNode *value = is_designated(item) ? ast_last_child(item) : item;
        const AstNode *named =
            value != item ? ast_child(item, item->children->len - 2)->target : NULL;
        const AstField *field =
            next < type->fields->len ? &g_array_index(type->fields, AstField, next++) : NULL;
        const AstType *wanted = named ? named->type : field ? field->type : NULL;
        const bool is_nested =
            wanted && (wanted->kind == TYPE_ARRAY || wanted->kind == TYPE_RECORD);
        if (!wanted || type->has_base || (is_nested && type_is_floating(value->type))) {
            /* Braces are left out, so the items and the fields are out of step. */
            assign(walk, join_fields(walk->survey, type), value->type, value, false);
            next = type->fields->len;
            continue;
        }
        const char *key = named ? named->detail.usr : field->usr;
        if (wanted->kind == TYPE_INTEGER) {
            g_ptr_array_add(model_list_in(walk->model, walk->survey->integers, key), (void *)value);
        }
        assign_item(walk, type_has_double(wanted) ? keyed_slot(walk->survey, key) : NULL, wanted,
                    value);
    }
}

static void assign_list(Walk *walk, Slot *slot, const AstType *type, const AstNode *list)
{
    if (type->kind == TYPE_RECORD && !type_has_double(type)) {
        assign_fields(walk, type, list);
        return;
    }
    FOR_EACH (const AstNode, item, list->children) {
        const AstNode *value = is_designated(item) ? ast_last_child(item) : item;
        const AstType *wanted = type->kind == TYPE_ARRAY ? type->element : type;
        if (value->kind != AST_INITIALIZER_LIST && slot && !is_pointer(value->type) &&
            type_innermost(wanted)->kind == TYPE_DOUBLE) {
            wanted = type_innermost(wanted);
        } else if (value->kind != AST_INITIALIZER_LIST) {
            wanted = value->type;
        }
        assign_item(walk,
                    slot                          ? slot
                    : wanted->kind == TYPE_DOUBLE ? join_fields(walk->survey, type)
                                                  : NULL,
                    wanted, value);
    }
}

void assign(Walk *walk, Slot *slot, const AstType *type, const AstNode *value, bool is_exact)
{
    if (value->kind == AST_INITIALIZER_LIST) {
        assign_list(walk, slot, type, value);
    } else if (type_is_floating(type)) {
        Formula *formula = add_formula(walk, read_value(walk, value), slot);
        formula->into_float = type->kind == TYPE_FLOAT;
        formula->is_exact = is_exact && slot;
        if (formula->is_exact) {
            /* The literal of `auto sum = 0.0` is all the text that its type has. */
            slot_root(join_formula(formula))->has_text |=
                formula->root->site && formula->root->kind != TERM_CALL;
        }
    } else if (!type_has_double(type)) {
        visit(walk, value);
    } else {
        Slot *given = read_object(walk, value);
        if (!given && is_pointer(value->type) && !is_zero(walk, value)) {
            slot_keep(slot, spot_of(walk, value), "it points into untyped memory");
        }
        slot_join(slot, given);
    }
}

static void keep_signature(const Walk *walk, const AstNode *function, const AstNode *use)
{
    Slot *slot = declared_slot(walk, function);
    FOR_EACH (const AstNode, child, function->children) {
        slot = slot_join(slot, child->kind == AST_PARAMETER ? declared_slot(walk, child) : NULL);
    }
    slot_keep(slot, spot_of(walk, use),
              model_text(walk->model, "%s() is called through a pointer", function->name));
}

static Slot *read_member(Walk *walk, const AstNode *node)
{
    const AstNode *field = node->target;
    const AstNode *object = ast_last_child(node);
    Slot *base =
        ast_is_expression(object) ? read_object(walk, object) : template_slot(walk, walk->node);
    if (!type_has_double(node->type)) {
        return NULL;
    }
    Slot *own = field->is_external ? NULL : declared_slot(walk, field);
    if (base && (!own || own->is_template)) {
        use_template(walk, base, field);
        return base;
    }
    return own ? own : declared_slot(walk, field);
}

static Slot *read_name(Walk *walk, const AstNode *node)
{
    const AstNode *target = node->target;
    if (!target) {
        return type_has_double(node->type) ? unwritten_slot(walk, node) : NULL;
    }
    visit_target(walk, target);
    if (target->kind == AST_FUNCTION) {
        keep_signature(walk, target, node);
        return NULL;
    }
    Slot *slot =
        node->detail.form == FORM_MEMBER ? read_member(walk, node) : declared_slot(walk, target);
    if (slot && slot->is_template && target->kind == AST_VARIABLE) {
        g_auto(Words) words = words_of_name(walk, node);
        slot_join(slot, words_slot(walk, &words));
    }
    if (slot && walk->function) {
        g_ptr_array_add(walk->function->slots, slot);
    }
    if (walk->function && target->detail.is_extern && has_attribute(target, FORM_SHARED)) {
        g_ptr_array_add(walk->function->shared_arrays,
                        MODEL_NEW(walk->model, Declaration, .node = target, .slot = slot));
    }
    return slot;
}

/* The slot of the type that an expression writes out, or a new one if it writes none. */
static Slot *written_slot(const Walk *walk, const AstNode *node)
{
    if (!type_has_double(node->type)) {
        return NULL;
    }
    if (node->kind == AST_PARENTHESES || node->kind == AST_IMPLICIT_CAST) {
        return slot_new(walk->model);
    }
    g_auto(Words) words = words_of_expression(walk, node);
    Slot *slot = words_slot(walk, &words);
    return slot ? slot : unwritten_slot(walk, node);
}

Slot *casts_slot(const Walk *walk, const AstNode *node)
{
    return is_conversion(node)
               ? slot_join(written_slot(walk, node), casts_slot(walk, ast_last_child(node)))
               : NULL;
}

static bool is_compared(const AstNode *node)
{
    return node->parent && IS_ONE_OF(node->parent->detail.operation, "==", "!=");
}

/* Memory is seen as another type. That holds only if both are nothing but doubles. */
static void reinterpret(const Walk *walk, const AstNode *node, Slot *to, Slot *from)
{
    const AstType *types[] = {node->type, ast_last_child(node)->type};
    Slot *slot = slot_join(to, from);
    bool are_doubles = true;
    bool is_untyped = false;
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        const AstType *innermost = type_innermost(types[i]);
        slot = slot_join(slot, join_fields(walk->survey, innermost));
        are_doubles &= type_has_double(innermost) || type_is_all_doubles(innermost);
        is_untyped |= type_is_untyped(types[i]);
    }
    if (!are_doubles) {
        slot_keep(slot, spot_of(walk, node),
                  is_untyped ? "its memory is also reached through a void * or a char *"
                             : "its bits are also read as another type");
    }
}

static bool are_related(const AstType *a, const AstType *b)
{
    a = type_innermost(a);
    b = type_innermost(b);
    return types_share_record(a, b) ||
           (a->kind == TYPE_RECORD && b->kind == TYPE_RECORD && (a->has_base || b->has_base));
}

/* Whether a cast reads the same bytes as another type: `reinterpret_cast<long &>(x)`. */
static bool is_cast_to_reference(const Walk *walk, const AstNode *node)
{
    const Token *token = node->kind == AST_CAST ? spelled_spot(walk, node).token : NULL;
    return token && (token_is(token, "reinterpret_cast") ||
                     (token_is(token, "(") && token_is(token_closer(token) - 1, "&")));
}

static Slot *read_conversion(Walk *walk, const AstNode *node)
{
    const AstNode *operand = ast_last_child(node);
    const bool is_reference = is_cast_to_reference(walk, node);
    if (type_is_floating(operand->type) && !type_has_double(node->type) && !is_reference) {
        visit(walk, operand);
        return NULL;
    }
    Slot *to = written_slot(walk, node);
    const AstNode *source = without_casts(operand);
    if (is_pointer(node->type) && type_is_untyped(operand->type) &&
        type_innermost(node->type)->kind != TYPE_VOID && is_transfer(walk, source)) {
        read_transfer(walk, source, to, node->type);
        return to;
    }
    Slot *from = read_object(walk, operand);
    const bool is_discarded = node->type->kind == TYPE_VOID || node->type->kind == TYPE_BOOL;
    if (is_discarded || is_zero(walk, operand) || is_compared(node)) {
        return slot_join(to, to ? from : NULL);
    }
    if (are_related(node->type, operand->type)) {
        /* A class with no template of its own may derive from one. */
        return slot_join(to, from ? from : to ? unwritten_slot(walk, node) : NULL);
    }
    if (is_pointer(node->type) || is_pointer(operand->type) || is_reference) {
        reinterpret(walk, node, to, from);
    }
    return to ? slot_join(to, from) : NULL;
}

bool is_storage(const Walk *walk, const AstNode *node)
{
    switch (node->kind) {
    case AST_PARENTHESES:
        return is_storage(walk, ast_last_child(node));
    case AST_UNARY:
        return !IS_ONE_OF(node->detail.operation, "-", "+");
    case AST_CAST:
        return is_cast_to_reference(walk, node);
    case AST_NAME:
    case AST_EXPRESSION:
        return true;
    default:
        return false;
    }
}

static void join_following_fields(const Walk *walk, const AstNode *first)
{
    const GArray *fields = first->parent ? first->parent->type->fields : NULL;
    Slot *slot = NULL;
    for (guint i = 0; fields && i < fields->len; i++) {
        const AstField *field = &g_array_index(fields, AstField, i);
        const bool is_next = slot || g_str_equal(field->usr, first->detail.usr);
        slot = is_next && field->type->kind == TYPE_DOUBLE
                   ? slot_join(slot, keyed_slot(walk->survey, field->usr))
                   : NULL;
    }
}

/* `&point.x` may be used as an array of the fields that follow. */
static void note_address(const Walk *walk, const AstNode *address)
{
    const AstNode *operand = ast_unwrap(ast_child(address, 0));
    const AstNode *use = address;
    while (is_conversion(use->parent)) {
        use = use->parent;
    }
    if (operand->detail.form == FORM_MEMBER && operand->target && !use->detail.is_argument) {
        join_following_fields(walk, operand->target);
    }
    const AstNode *object = operand->detail.form == FORM_MEMBER ? ast_last_child(operand) : NULL;
    if (object && ast_is_expression(object) && type_is_all_doubles(type_innermost(object->type))) {
        join_fields(walk->survey, object->type);
    }
}

static void note_operator(const Walk *walk, const AstNode *node)
{
    const char *operation = node->detail.operation;
    const AstNode *left = ast_unwrap(ast_child(node, 0));
    if (node->kind == AST_UNARY && g_str_equal(operation, "&")) {
        note_address(walk, node);
    } else if (IS_ONE_OF(operation, "=", "+=") && left->kind == AST_NAME && left->target) {
        assign_integer(walk, left->target, ast_last_child(node));
    } else if (g_str_equal(operation, "*=") && left->kind == AST_NAME && left->target) {
        assign_integer(walk, left->target, node);
    } else if (IS_ONE_OF(operation, "/", "/=", ">>", ">>=")) {
        note_quotient(walk, node);
    }
}

/* `new char[bytes]` and `pool + bytes` go on counting in doubles, whatever else the size serves. */
static void note_byte_counts(const Walk *walk, const AstNode *node)
{
    const AstNode *first = ast_child(node, 0);
    if (first && (type_is_untyped(node->type) || type_is_untyped(first->type))) {
        FOR_EACH (const AstNode, child, node->children) {
            note_foreign_size(walk, child, "its size also measures untyped memory");
        }
    }
}

/* Anything else, such as a subscript or a sum of a pointer and an offset, has its parts' slot. */
static Slot *read_parts(Walk *walk, const AstNode *node)
{
    const bool writes_type =
        node->detail.form == FORM_NEW || node->detail.form == FORM_COMPOUND_LITERAL;
    Slot *slot = writes_type ? written_slot(walk, node) : NULL;
    FOR_EACH (const AstNode, child, node->children) {
        if (child->kind == AST_INITIALIZER_LIST) {
            const bool is_new = node->detail.form == FORM_NEW;
            slot = slot || !type_has_double(child->type) ? slot : slot_new(walk->model);
            assign(walk, slot, is_new || !writes_type ? child->type : node->type, child, false);
        } else if (ast_is_expression(child) && type_has_double(child->type) &&
                   (child->type->kind != TYPE_DOUBLE || node->kind == AST_UNARY)) {
            slot = slot_join(slot, read_object(walk, child));
        } else {
            visit(walk, child);
        }
    }
    if (slot || !type_has_double(node->type)) {
        return type_has_double(node->type) ? slot : NULL;
    }
    /* What the compiler adds, such as a default argument, follows the rest. */
    return node->detail.expanded.path ? unwritten_slot(walk, node) : slot_new(walk->model);
}

static bool has_floating_operand(const AstNode *node)
{
    return node->kind == AST_BINARY && !IS_ONE_OF(node->detail.operation, ",", "&&", "||") &&
           (type_is_floating(ast_child(node, 0)->type) ||
            type_is_floating(ast_last_child(node)->type));
}

Slot *read_object(Walk *walk, const AstNode *node)
{
    if (type_is_floating(node->type) && !is_storage(walk, node)) {
        /* A temporary, to which a reference is bound. */
        Slot *slot = node->type->kind == TYPE_DOUBLE ? slot_new(walk->model) : NULL;
        assign(walk, slot, node->type, node, true);
        return slot;
    }
    if (is_conversion(node)) {
        return read_conversion(walk, node);
    }
    if (node->kind == AST_NAME) {
        return read_name(walk, node);
    }
    if (node->kind == AST_CALL) {
        return read_call(walk, node);
    }
    if (node->kind == AST_INITIALIZER_LIST) {
        Slot *slot = type_has_double(node->type) ? slot_new(walk->model) : NULL;
        assign_list(walk, slot, node->type, node);
        return slot;
    }
    if (node->detail.form == FORM_SIZEOF) {
        read_sizeof(walk, node);
        return NULL;
    }
    if (node->detail.form == FORM_LAMBDA) {
        visit_lambda(walk, node);
        return NULL;
    }
    if (has_floating_operand(node)) {
        add_formula(walk, read_operation(walk, node), NULL);
        return NULL;
    }
    if (*node->detail.operation) {
        note_operator(walk, node);
    }
    note_byte_counts(walk, node);
    note_dispatch(walk, node);
    return read_parts(walk, node);
}
