/*
 * malloc, memcpy and their kin take memory as bytes, so nothing makes a wrong size fail to compile.
 * Their pointers are joined with each other and with the sizeofs in their sizes, which are traced
 * back through integer variables, fields, parameters and results. A size with no sizeof in it, such
 * as `n * 8`, keeps its arrays as they are.
 */
#include "tune/program/model/library.h"
#include "tune/program/model/walk.h"

/* The elements that a pointer points to, or that a sizeof measures. */
typedef struct {
    Slot *slot;
    const AstType *type; /* NULL if it is not known, as for sizeof(int) or a T */
    bool fits_any;       /* sizeof(T), for a T that is no double */
} Element;

typedef enum {
    TRANSFER_MEMORY,
    TRANSFER_LAUNCH,
    TRANSFER_QUOTIENT,
    TRANSFER_FOREIGN,
} TransferKind;

typedef struct {
    TransferKind kind;
    Spot at;
    const char *text; /* the function's name, the kernel's key, or the reason */
    GPtrArray *elements;
    GPtrArray *sizes; /* expressions */
    bool is_product;  /* of its sizes, as for calloc */
} Transfer;

static Transfer *add_transfer(const Walk *walk, TransferKind kind, const AstNode *node,
                              const char *text)
{
    Transfer *transfer = MODEL_NEW(walk->model, Transfer, kind, spot_of(walk, node), text,
                                   model_list(walk->model), .sizes = model_list(walk->model));
    g_ptr_array_add(walk->survey->transfers, transfer);
    return transfer;
}

static bool calls_memory_function(const AstNode *node, const void *data G_GNUC_UNUSED)
{
    return node->kind == AST_CALL && library_kind(node->name) == LIBRARY_MEMORY;
}

static bool is_text(const AstType *type)
{
    return g_str_equal(type->spelling, "const char *");
}

/* What a pool would do: keep memory elsewhere, step through it, or give it a type. */
static bool handles_memory(const AstNode *node, const void *function)
{
    const AstNode *owner = node->kind == AST_NAME ? node->target : NULL;
    if (owner && type_is_untyped(node->type) && !is_text(node->type)) {
        while (owner && owner != function) {
            owner = owner->parent;
        }
        return !owner;
    }
    const AstNode *operand = ast_is_expression(node) ? ast_last_child(node) : NULL;
    if (!operand || node->kind == AST_CALL) {
        return false;
    }
    if (node->kind == AST_CAST || node->kind == AST_IMPLICIT_CAST) {
        return node->type->element && operand->type->kind == TYPE_POINTER &&
               type_is_untyped(node->type) != type_is_untyped(operand->type);
    }
    return type_is_untyped(ast_child(node, 0)->type) && node->kind != AST_PARENTHESES &&
           !IS_ONE_OF(node->detail.operation, "=", "==", "!=", "!", "&", "&&", "||") &&
           !(node->kind == AST_UNARY && type_is_untyped(node->type) &&
             *node->detail.operation == '*');
}

bool is_memory_wrapper(const AstNode *function)
{
    const GPtrArray *parameters = function->type->parameters;
    if (!parameters || type_has_double(function->type)) {
        return false;
    }
    bool has_untyped = type_is_untyped(function->type->result);
    FOR_EACH (const AstType, type, parameters) {
        has_untyped |= type_is_untyped(type) && !is_text(type);
        if (type_holds_doubles(type)) {
            return false;
        }
    }
    return has_untyped && ast_find(function, calls_memory_function, NULL) &&
           !ast_find(function, handles_memory, function);
}

bool is_transfer(const Walk *walk, const AstNode *call)
{
    const AstNode *callee = call->kind == AST_CALL ? call->target : NULL;
    return callee && callee->kind == AST_FUNCTION && callee->detail.form == FORM_OTHER &&
           (g_hash_table_contains(walk->survey->wrappers, callee->detail.usr) ||
            ((callee->is_external || !callee->is_definition) &&
             library_kind(callee->name) == LIBRARY_MEMORY));
}

static void add_element(Model *model, const Transfer *transfer, Slot *slot, const AstType *type)
{
    g_ptr_array_add(transfer->elements, MODEL_NEW(model, Element, slot, .type = type));
}

static void read_arguments(Walk *walk, Transfer *transfer, const AstNode *call);

static void read_argument(Walk *walk, Transfer *transfer, const AstNode *argument, bool is_fill)
{
    const AstNode *operand = without_casts(argument);
    const bool is_memory = (type_is_untyped(argument->type) && !is_text(argument->type)) ||
                           type_has_double(operand->type) || type_holds_doubles(operand->type);
    if (is_zero(walk, argument)) {
        return;
    }
    if (is_fill) {
        add_element(walk->model, transfer, NULL, argument->type);
    }
    if (!is_memory || argument->type->kind == TYPE_INTEGER) {
        visit(walk, argument);
        if (argument->type->kind == TYPE_INTEGER && !is_fill) {
            g_ptr_array_add(transfer->sizes, (void *)argument);
        }
        return;
    }
    /* A symbol is passed by reference, so it may be a plain double. */
    Slot *slot = casts_slot(walk, argument);
    if (!is_transfer(walk, operand)) {
        add_element(walk->model, transfer, slot_join(read_object(walk, operand), slot),
                    operand->type);
        return;
    }
    read_arguments(walk, transfer, operand);
    if (slot) {
        add_element(walk->model, transfer, slot, NULL);
    }
}

static void read_arguments(Walk *walk, Transfer *transfer, const AstNode *call)
{
    g_autoptr(GPtrArray) arguments = arguments_of(call);
    FOR_EACH (const AstNode, argument, arguments) {
        const bool is_fill = argument_index == 1 && strstr(call->name, "emset");
        const AstType *given = argument->type;
        /* A library's flags, and the direction of its copies, are narrower than a size_t. */
        if (call->target->is_external && given->kind == TYPE_INTEGER &&
            given->size < sizeof(size_t) && !is_fill) {
            visit(walk, argument);
        } else {
            read_argument(walk, transfer, argument, is_fill);
        }
    }
    if (callee_name(call)) {
        g_auto(Words) words = words_of_name(walk, callee_name(call));
        if (words.spots->len > 0) {
            add_element(walk->model, transfer, words_slot(walk, &words), NULL);
        }
    }
}

static bool is_result_used(const AstNode *call)
{
    const AstNode *parent = call->parent;
    return parent->kind == AST_VARIABLE || parent->detail.form == FORM_RETURN ||
           (ast_is_expression(parent) && parent->type->kind != TYPE_VOID) ||
           call->detail.is_argument;
}

void read_transfer(Walk *walk, const AstNode *call, Slot *result, const AstType *type)
{
    Transfer *transfer = add_transfer(walk, TRANSFER_MEMORY, call, call->name);
    transfer->is_product = !strstr(call->name, "Symbol");
    if (type || (type_is_untyped(call->type) && is_result_used(call))) {
        add_element(walk->model, transfer, result, type ? type : call->type);
    }
    read_arguments(walk, transfer, call);
}

void read_sizeof(Walk *walk, const AstNode *node)
{
    Element *element = MODEL_NEW(walk->model, Element, .slot = NULL);
    const AstNode *operand = ast_last_child(node);
    if (ast_is_expression(operand) &&
        (operand->kind == AST_PARENTHESES ||
         (operand->end == node->end && operand->begin != node->begin))) {
        *element = (Element){read_object(walk, operand), .type = operand->type};
    } else {
        g_auto(Words) words = words_of_expression(walk, node);
        const bool names_type = operand && operand->kind == AST_TYPE_NAME;
        const Token *token = spelled_spot(walk, node).token;
        const bool is_parameter = walk->node && walk->node->detail.pattern && token &&
                                  !IS_ANY(token + 2, "int", "long", "unsigned", "float", "char") &&
                                  (!names_type || type_has_double(operand->type));
        element->slot = words_slot(walk, &words);
        element->type = names_type ? operand->type : NULL;
        if (!element->slot && is_parameter) {
            element->slot = template_slot(walk, walk->node);
            element->fits_any = !element->slot;
        }
    }
    g_hash_table_insert(walk->survey->sizes, (void *)node, element);
}

void read_launch(Walk *walk, const AstNode *kernel, const AstNode *configuration)
{
    Transfer *transfer =
        add_transfer(walk, TRANSFER_LAUNCH, configuration, key_of(walk->model, kernel));
    g_autoptr(GPtrArray) arguments = arguments_of(configuration);
    FOR_EACH (AstNode, argument, arguments) {
        visit(walk, argument);
        if (argument_index == 2 && !is_zero(walk, argument)) {
            g_ptr_array_add(transfer->sizes, argument);
        }
    }
}

void note_quotient(const Walk *walk, const AstNode *node)
{
    if (without_casts(ast_last_child(node))->detail.form == FORM_SIZEOF) {
        g_ptr_array_extend(add_transfer(walk, TRANSFER_QUOTIENT, node, "")->sizes, node->children,
                           NULL, NULL);
    }
}

void note_foreign_size(const Walk *walk, const AstNode *node, const char *reason)
{
    if (node->type->kind == TYPE_INTEGER) {
        g_ptr_array_add(add_transfer(walk, TRANSFER_FOREIGN, node, reason)->sizes, (void *)node);
    }
}

/* What an integer is. A sum is the greater of its parts. */
typedef enum {
    AMOUNT_CONSTANT,
    AMOUNT_BYTES, /* a multiple of a sizeof */
    AMOUNT_COUNT,
} Amount;

typedef struct {
    Survey *survey;
    GPtrArray *elements; /* of the sizeofs that are found */
    GHashTable *amounts; /* of the variables that have been traced */
} Trace;

static Amount trace_amount(const Trace *trace, const AstNode *node);

/* A variable holds bytes if all that it is given does, but for a 0 to start from. */
static Amount trace_variable(const Trace *trace, const AstNode *declaration)
{
    const char *key = key_of(trace->survey->model, declaration);
    const GPtrArray *values = g_hash_table_lookup(trace->survey->integers, key);
    Amount *known = g_hash_table_lookup(trace->amounts, key);
    if (known || !values) {
        return known ? *known : AMOUNT_COUNT;
    }
    known = g_new0(Amount, 1);
    g_hash_table_insert(trace->amounts, (char *)key, known);
    const Walk walk = {trace->survey, .model = trace->survey->model};
    Amount amount = AMOUNT_CONSTANT;
    bool is_scaled = false;
    FOR_EACH (const AstNode, value, values) {
        const bool scales = g_str_equal(value->detail.operation, "*=");
        const Amount given = trace_amount(trace, scales ? ast_last_child(value) : value);
        is_scaled |= scales && given == AMOUNT_BYTES;
        if (!scales && !is_zero(&walk, value)) {
            const bool is_number = without_casts(value)->detail.form == FORM_INTEGER;
            amount = MAX(amount, is_number ? AMOUNT_COUNT : given);
        }
    }
    return *known = is_scaled ? AMOUNT_BYTES : amount;
}

static Amount trace_operator(const Trace *trace, const AstNode *node)
{
    const char *operation = node->detail.operation;
    const guint found = trace->elements->len;
    const Amount right = trace_amount(trace, ast_last_child(node));
    const Amount left = trace_amount(trace, ast_child(node, node->children->len - 2));
    if (g_str_equal(operation, "/") && right == AMOUNT_BYTES) {
        g_ptr_array_set_size(trace->elements, (int)found);
        return AMOUNT_COUNT;
    }
    if (g_str_equal(operation, "*") && (left == AMOUNT_BYTES || right == AMOUNT_BYTES)) {
        return AMOUNT_BYTES;
    }
    return IS_ONE_OF(operation, "/", "<<", "&") && left == AMOUNT_BYTES ? left : MAX(left, right);
}

static Amount trace_amount(const Trace *trace, const AstNode *node)
{
    node = without_casts(node);
    Element *element = g_hash_table_lookup(trace->survey->sizes, node);
    if (element) {
        g_ptr_array_add(trace->elements, element);
        return AMOUNT_BYTES;
    }
    if (node->kind == AST_BINARY || node->kind == AST_CONDITIONAL) {
        return trace_operator(trace, node);
    }
    if ((node->kind == AST_NAME || node->kind == AST_CALL) && node->target) {
        return trace_variable(trace, node->target);
    }
    return node->detail.form == FORM_INTEGER ? AMOUNT_CONSTANT : AMOUNT_COUNT;
}

/* Adds the sizeofs to the elements, and says whether the sizes are all made of them. */
static bool trace_sizes(Survey *survey, const Transfer *transfer)
{
    guint in_bytes = 0;
    FOR_EACH (const AstNode, size, transfer->sizes) {
        g_autoptr(GHashTable) amounts =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
        in_bytes +=
            trace_amount(&(Trace){survey, transfer->elements, amounts}, size) == AMOUNT_BYTES;
    }
    return in_bytes == transfer->sizes->len || (transfer->is_product && in_bytes > 0);
}

/* Whether every element is one and the same struct, whose fields can then change one by one. */
static bool is_one_record(const Transfer *transfer)
{
    const AstType *first = NULL;
    FOR_EACH (const Element, element, transfer->elements) {
        first = first ? first : element->type;
        if (!element->fits_any &&
            (element->slot || !element->type || !types_share_record(first, element->type))) {
            return false;
        }
    }
    return true;
}

/* Joins them all. `fits` says whether they are nothing but doubles. */
static Slot *join_elements(Survey *survey, const Transfer *transfer, bool *fits)
{
    Slot *slot = NULL;
    *fits = true;
    FOR_EACH (const Element, element, transfer->elements) {
        const AstType *type = element->type ? type_innermost(element->type) : NULL;
        slot = slot_join(slot_join(slot, element->slot), type ? join_fields(survey, type) : NULL);
        *fits &= element->slot || element->fits_any || (type && type_is_all_doubles(type));
    }
    return slot;
}

static void settle_memory(Survey *survey, const Transfer *transfer)
{
    const bool is_typed = transfer->elements->len > 0;
    const bool is_sized = trace_sizes(survey, transfer);
    if (is_sized && is_typed && is_one_record(transfer)) {
        return;
    }
    bool fits = false;
    Slot *slot = join_elements(survey, transfer, &fits);
    const char *name =
        transfer->kind == TRANSFER_LAUNCH ? "the launch's shared memory" : transfer->text;
    if (!is_sized) {
        slot_keep(slot, transfer->at,
                  model_text(survey->model, "the size for %s is not written with sizeof", name));
    } else if (!fits || !is_typed) {
        slot_keep(slot, transfer->at,
                  model_text(survey->model, "%s treats it as bytes, or as another type", name));
    }
}

static void add_shared_arrays(Survey *survey, const Transfer *transfer, const char *key,
                              GHashTable *seen)
{
    const Function *function = g_hash_table_lookup(survey->functions, key);
    if (!function || !g_hash_table_add(seen, (void *)function)) {
        return;
    }
    FOR_EACH (const Declaration, array, function->shared_arrays) {
        add_element(survey->model, transfer, array->slot, array->node->type);
    }
    FOR_EACH (const char, callee, function->callees) {
        add_shared_arrays(survey, transfer, callee, seen);
    }
}

void settle_transfers(Survey *survey)
{
    FOR_EACH (const Transfer, transfer, survey->transfers) {
        bool fits = false;
        if (transfer->kind == TRANSFER_LAUNCH) {
            g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
            add_shared_arrays(survey, transfer, transfer->text, seen);
        }
        if (transfer->kind == TRANSFER_MEMORY || transfer->elements->len > 0) {
            settle_memory(survey, transfer);
            continue;
        }
        trace_sizes(survey, transfer);
        if (transfer->kind == TRANSFER_FOREIGN) {
            slot_keep(join_elements(survey, transfer, &fits), transfer->at, transfer->text);
        } else if (transfer->kind == TRANSFER_QUOTIENT && !is_one_record(transfer)) {
            join_elements(survey, transfer, &fits);
        }
    }
}
