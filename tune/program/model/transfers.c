/*
 * malloc, memcpy and their kin take memory as bytes, so nothing makes a wrong size fail to compile.
 * Their pointers are joined with each other and with the sizeofs in their sizes. A size with no
 * sizeof in it, such as `n * 8`, keeps its arrays as they are.
 */
#include "tune/program/model/library.h"
#include "tune/program/model/walk.h"

/* A double is as large as a pointer, so a program can take one's size for the other's. */
typedef enum {
    HOLDS_UNKNOWN,
    HOLDS_NUMBERS,
    HOLDS_POINTERS,
    HOLDINGS,
} Holding;

/* The elements that a pointer points to, or that a sizeof measures. */
typedef struct {
    Slot *slot;
    const AstType *type; /* NULL if it is not known, as for sizeof(int) or a T */
    bool fits_any;       /* sizeof(T), for a T that is no double */
    bool is_size;
    Holding holds;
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

static Element *add_element(Model *model, const Transfer *transfer, Slot *slot, const AstType *type)
{
    Element *element = MODEL_NEW(model, Element, slot, .type = type);
    g_ptr_array_add(transfer->elements, element);
    return element;
}

static Holding holding_of(const AstType *object)
{
    return !object                        ? HOLDS_UNKNOWN
           : object->kind == TYPE_POINTER ? HOLDS_POINTERS
           : object->element              ? holding_of(object->element)
                                          : HOLDS_NUMBERS;
}

/* A symbol is the object itself, and an allocator is given the address of the pointer to it. */
static const AstType *object_of(const Transfer *transfer, const AstNode *argument)
{
    const AstType *type = without_casts(argument)->type;
    if (strstr(transfer->text, "Symbol") && !type_is_untyped(argument->type)) {
        return type;
    }
    return type->element && holding_of(argument->type->element) == HOLDS_POINTERS
               ? type->element->element
               : type->element;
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
                    operand->type)
            ->holds = holding_of(object_of(transfer, argument));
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
        add_element(walk->model, transfer, result, type ? type : call->type)->holds =
            holding_of(type ? type->element : NULL);
    }
    read_arguments(walk, transfer, call);
}

static Holding holding_of_words(const Words *words, const Token *keyword, const AstType *named)
{
    bool is_pointer =
        holding_of(named) == HOLDS_POINTERS ||
        (keyword && token_is(keyword + 1, "(") && token_is(token_closer(keyword + 1) - 1, "*"));
    FOR_EACH (const Spot, word, words->spots) {
        is_pointer |= token_is(word->token + 1, "*"); /* in a macro's argument */
    }
    return is_pointer ? HOLDS_POINTERS : words->spots->len > 0 ? HOLDS_NUMBERS : HOLDS_UNKNOWN;
}

void read_sizeof(Walk *walk, const AstNode *node)
{
    Element *element = MODEL_NEW(walk->model, Element, .slot = NULL);
    const AstNode *operand = ast_last_child(node);
    if (ast_is_expression(operand) &&
        (operand->kind == AST_PARENTHESES ||
         (operand->end == node->end && operand->begin != node->begin))) {
        *element = (Element){read_object(walk, operand), .type = operand->type,
                             .holds = holding_of(operand->type)};
    } else {
        g_auto(Words) words = words_of_expression(walk, node);
        const bool names_type = operand && operand->kind == AST_TYPE_NAME;
        const Token *token = spelled_spot(walk, node).token;
        const bool is_parameter = walk->node && walk->node->detail.pattern && token &&
                                  !IS_ANY(token + 2, "int", "long", "unsigned", "float", "char") &&
                                  (!names_type || type_has_double(operand->type));
        element->slot = words_slot(walk, &words);
        element->type = names_type ? operand->type : NULL;
        element->holds = holding_of_words(&words, token, element->type);
        if (!element->slot && is_parameter) {
            element->slot = template_slot(walk, walk->node);
            element->fits_any = !element->slot;
        }
    }
    element->is_size = true;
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
    if (divides_by_width(walk->model, node)) {
        note_foreign_size(walk, ast_child(node, 0),
                          "its size in bytes is divided by a number, and not by a sizeof");
    }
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

/* Adds the sizeofs to the elements, and says whether the sizes are all made of them. */
static bool trace_sizes(Survey *survey, const Transfer *transfer)
{
    guint in_bytes = 0;
    FOR_EACH (const AstNode, size, transfer->sizes) {
        in_bytes += amount_is_bytes(survey, size, transfer->elements);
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

/* To allocate more than is needed does no harm. */
static bool mistakes_pointers(const Transfer *transfer)
{
    guint sizes[HOLDINGS] = {0};
    guint objects[HOLDINGS] = {0};
    FOR_EACH (const Element, element, transfer->elements) {
        (element->is_size ? sizes : objects)[element->holds]++;
    }
    const bool only_allocates = objects[HOLDS_NUMBERS] == 1 && strstr(transfer->text, "lloc");
    return (objects[HOLDS_POINTERS] && sizes[HOLDS_NUMBERS] && !sizes[HOLDS_POINTERS]) ||
           (objects[HOLDS_NUMBERS] && sizes[HOLDS_POINTERS] && !only_allocates);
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
    } else if (mistakes_pointers(transfer)) {
        slot_keep(slot, transfer->at,
                  model_text(survey->model,
                             "the size for %s takes a pointer and a double to be equally large",
                             name));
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
