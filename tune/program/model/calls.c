/* Calls: of the program's own functions, of templates, and of libraries. */
#include "tune/program/model/library.h"
#include "tune/program/model/walk.h"

typedef struct {
    Walk *walk;
    const AstNode *node;
    const AstNode *callee; /* NULL if it is called through a pointer */
    GPtrArray *arguments;  /* without the object */
    Slot *object;
    Slot *own; /* of the template's arguments, or the overload that is chosen, at this call */
    bool names_types; /* so nothing is deduced */
} Call;

static bool is_configuration(const AstNode *node)
{
    return node->kind == AST_CALL && (g_str_has_suffix(node->name, "PushCallConfiguration") ||
                                      g_str_has_suffix(node->name, "ConfigureCall"));
}

const AstNode *callee_name(const AstNode *call)
{
    FOR_EACH (const AstNode, child, call->children) {
        if (ast_is_expression(child) && !child->detail.is_argument) {
            return ast_unwrap(child)->kind == AST_NAME ? ast_unwrap(child) : NULL;
        }
    }
    return NULL;
}

GPtrArray *arguments_of(const AstNode *call)
{
    GPtrArray *arguments = g_ptr_array_new();
    FOR_EACH (AstNode, child, call->children) {
        if (child->detail.is_argument) {
            g_ptr_array_add(arguments, child);
        }
    }
    return arguments;
}

/* A constant reference to a number takes any number, as a parameter by value does. */
static const AstType *parameter_type(const Call *call, guint index)
{
    const GPtrArray *types = call->callee ? call->callee->type->parameters : NULL;
    const AstNode *argument = call->arguments->pdata[index];
    const AstType *type = types && index < types->len ? types->pdata[index] : argument->type;
    const bool is_value = type->kind == TYPE_REFERENCE && type_is_floating(type->element) &&
                          (type->element->is_const || g_str_has_suffix(type->spelling, "&&"));
    return is_value ? type->element : type;
}

static const AstNode *parameter_of(const AstNode *function, guint index)
{
    FOR_EACH (const AstNode, child, function->children) {
        if (child->kind == AST_PARAMETER && index-- == 0) {
            return child;
        }
    }
    return NULL;
}

static bool is_constructor(const Call *call)
{
    return call->callee && call->callee->detail.form == FORM_CONSTRUCTOR;
}

static bool deduces(const Call *call)
{
    return !call->names_types && !call->object && !is_constructor(call);
}

static void read_object_of(Call *call)
{
    const AstNode *name = callee_name(call->node);
    const GPtrArray *types = call->callee->type->parameters;
    if (name && name->detail.form == FORM_MEMBER) {
        call->object = template_slot(call->walk, call->walk->node);
        FOR_EACH (const AstNode, child, name->children) {
            call->object = ast_is_expression(child) ? read_object(call->walk, child) : call->object;
        }
    } else if (call->callee->detail.form == FORM_METHOD && types &&
               call->arguments->len > types->len) {
        call->object = read_object(call->walk, g_ptr_array_steal_index(call->arguments, 0));
    }
}

static void read_head(Call *call)
{
    Walk *walk = call->walk;
    const AstNode *name = callee_name(call->node);
    read_object_of(call);
    if (name || is_constructor(call)) {
        g_auto(Words) words =
            name ? words_of_name(walk, name) : words_of_expression(walk, call->node);
        /* A copy that the compiler adds starts where its argument does. */
        const AstNode *first = ast_child(call->node, 0);
        if (name || !first || !ast_is_expression(first) || first->begin != call->node->begin) {
            slot_join(call->own, words_slot(walk, &words));
            call->names_types = words.spots->len > 0;
        }
    }
    FOR_EACH (const AstNode, child, call->node->children) {
        if (is_configuration(child)) {
            read_launch(walk, call->callee, child);
        }
    }
}

/* All its doubles are of one type, which the call decides. */
static Slot *read_generic(const Call *call, bool is_exact)
{
    slot_join(call->own, call->object);
    FOR_EACH (const AstNode, argument, call->arguments) {
        const AstType *type = parameter_type(call, argument_index);
        assign(call->walk, type_has_double(type) ? call->own : NULL, type, argument, is_exact);
    }
    return call->own;
}

static Slot *in_this_call(const Call *call, const AstNode *declaration)
{
    Slot *slot = declared_slot(call->walk, declaration);
    return slot && slot->is_template ? call->own : slot;
}

static Slot *read_own_call(const Call *call)
{
    Walk *walk = call->walk;
    visit_target(walk, call->callee);
    if (walk->function) {
        g_ptr_array_add(walk->function->callees, (char *)key_of(walk->model, call->callee));
    }
    use_template(walk, slot_join(call->own, call->object), call->callee);
    slot_keep(template_slot(walk, call->callee), spot_of(walk, call->node),
              reason_of_function(walk, call->callee, true));
    FOR_EACH (const AstNode, argument, call->arguments) {
        const AstNode *parameter = parameter_of(call->callee, argument_index);
        Slot *slot = parameter ? in_this_call(call, parameter) : NULL;
        const AstType *type = parameter_type(call, argument_index);
        if (parameter) {
            assign_integer(walk, parameter, argument);
        } else if (type_has_double(type)) {
            /* It goes to `...`, or to a function with no prototype, and a float would arrive
             * widened. */
            slot = keyed_slot(walk->survey,
                              model_text(walk->model, "%s %u", key_of(walk->model, call->callee),
                                         argument_index));
            slot_keep(slot, spot_of(walk, argument),
                      model_text(walk->model, "%s() does not declare that parameter",
                                 call->callee->name));
        }
        assign(walk, slot, type, argument,
               slot == call->own ? deduces(call) : parameter && is_overloaded(walk, call->callee));
    }
    return is_constructor(call) ? call->own : in_this_call(call, call->callee);
}

static bool is_of_runtime(const AstNode *callee)
{
    return g_str_has_prefix(callee->name, "cuda") || g_str_has_prefix(callee->name, "hip");
}

/* Nothing is known of it, so what it can reach stays as it is. */
static Slot *read_foreign(const Call *call, bool keeps_values, const char *reason)
{
    Walk *walk = call->walk;
    const Spot at = spot_of(walk, call->node);
    slot_keep(call->object, at, reason);
    /* A size may be a file's offset or a buffer's length. The runtime's others are only limits. */
    bool counts_bytes = !call->callee || !is_of_runtime(call->callee);
    FOR_EACH (const AstNode, argument, call->arguments) {
        const AstType *type = parameter_type(call, argument_index);
        const AstNode *operand = type->element ? without_casts(argument) : argument;
        if (type_is_floating(type) && !keeps_values) {
            visit(walk, argument);
            continue;
        }
        if (operand->type->element || type_has_double(operand->type)) {
            counts_bytes |= slot_keep(join_fields(walk->survey, operand->type), at, reason) != NULL;
            counts_bytes |=
                type_has_double(operand->type) || type_innermost(type)->kind == TYPE_VOID;
        }
        Slot *slot = read_object(walk, operand);
        slot_keep(slot_join(slot, operand != argument ? casts_slot(walk, argument) : NULL), at,
                  reason);
    }
    for (guint i = 0; counts_bytes && i < call->arguments->len; i++) {
        note_foreign_size(walk, call->arguments->pdata[i], reason);
    }
    return slot_keep(call->own, at, reason);
}

static Slot *read_harmless(const Call *call)
{
    FOR_EACH (const AstNode, argument, call->arguments) {
        const AstNode *operand = without_casts(argument);
        if (operand->type->result) {
            visit_target(call->walk, operand->target); /* a kernel, which is only named */
        } else {
            visit(call->walk, operand->type->element ? operand : argument);
        }
    }
    return call->own;
}

/* The `l` of each conversion of a format, in the order of the arguments; NULL where there is none.
 */
static GPtrArray *format_sites(const Walk *walk, Spot format)
{
    GPtrArray *sites = g_ptr_array_new();
    for (const Token *token = format.token; token && *token->text == '"'; token++) {
        const char *text = format.file->text;
        for (const char *at = text + token->begin; at < text + token->end; at++) {
            if (*at != '%' || *++at == '%') {
                continue;
            }
            const bool is_stored = *at != '*';
            at += strspn(at, "*" G_CSET_DIGITS);
            const guint offset = (guint)(at - text);
            const bool is_double = *at == 'l' && at[1] && strchr("aefgAEFG", at[1]);
            if (is_stored) {
                g_ptr_array_add(sites, is_double ? site_at(walk->model, (Spot){format.file, token},
                                                           offset, offset + 1, "")
                                                 : NULL);
            }
        }
    }
    return sites;
}

static Slot *read_scan(const Call *call)
{
    Walk *walk = call->walk;
    const guint first = call->callee->type->parameters->len;
    const AstNode *format = without_casts(call->arguments->pdata[first - 1]);
    g_autoptr(GPtrArray) sites = format_sites(
        walk, format->detail.form == FORM_STRING ? spelled_spot(walk, format) : (Spot){0});
    FOR_EACH (const AstNode, argument, call->arguments) {
        Slot *slot = read_object(walk, argument);
        Site *site = argument_index >= first && sites->len == call->arguments->len - first
                         ? sites->pdata[argument_index - first]
                         : NULL;
        if (site) {
            slot_join(slot, site_slot(walk->model, site, NULL));
        } else {
            slot_keep(slot, spot_of(walk, argument),
                      "it is read by a format that is not a plain literal");
        }
    }
    return NULL;
}

static Slot *read_renamed(const Call *call)
{
    const Walk *walk = call->walk;
    const Spot name =
        callee_name(call->node) ? spelled_spot(walk, callee_name(call->node)) : (Spot){0};
    if (!name.token) {
        return read_foreign(call, false, "a library's macro passes it to a function of doubles");
    }
    g_autofree char *as_float = library_float_name(call->callee->name);
    Site *site = site_at(walk->model, name, token_qualifier(name.token)->begin, name.token->end,
                         model_text(walk->model, "%s", as_float));
    slot_join(call->own, site_slot(walk->model, site, NULL));
    return read_generic(call, false);
}

/* The runtime's templates, such as cudaMallocPitch, only cast their pointers to void. */
static bool is_generic(const AstNode *callee)
{
    return callee->detail.pattern && !is_of_runtime(callee) &&
           (spelling_has_double(callee->detail.pattern_arguments) ||
            callee->detail.form == FORM_OTHER);
}

static Slot *read_library_call(const Call *call)
{
    Model *model = call->walk->model;
    const AstNode *callee = call->callee;
    switch (library_kind(callee->name)) {
    case LIBRARY_RENAMED:
        return type_has_double(callee->type) ? read_renamed(call) : read_harmless(call);
    case LIBRARY_GENERIC:
        return read_generic(call, false);
    case LIBRARY_HARMLESS:
        return read_harmless(call);
    case LIBRARY_SCAN:
        return read_scan(call);
    case LIBRARY_BITS:
        return read_foreign(call, true, model_text(model, "%s() works on its bits", callee->name));
    case LIBRARY_CLOCK:
        call->own->is_clock = true;
        return read_foreign(call, false, "it holds a time");
    default:
        break;
    }
    if (strstr(callee->detail.pattern_arguments, "chrono::")) {
        slot_keep(call->own, spot_of(call->walk, call->node), "it holds a time");
        slot_root(call->own)->is_clock = true;
    }
    /* The members of CUDA's vector types are no templates, and yet follow their type. */
    if (is_generic(callee) || call->object ||
        (is_constructor(call) && type_has_double(call->node->type))) {
        return read_generic(call, deduces(call));
    }
    if (callee->detail.form != FORM_OTHER && callee->detail.is_defaulted) {
        return read_harmless(call);
    }
    return read_foreign(
        call, false,
        model_text(model, "the library function %s() depends on its type", callee->name));
}

static Slot *dispatch(Call *call)
{
    Walk *walk = call->walk;
    if (!call->callee) {
        FOR_EACH (const AstNode, child, call->node->children) {
            if (!child->detail.is_argument) {
                visit(walk, child);
            }
        }
        return read_foreign(call, false,
                            "it is passed to a function that is called through a pointer");
    }
    read_head(call);
    if (call->callee->is_external) {
        return read_library_call(call);
    }
    if (has_float_twin(walk, call->callee)) {
        return read_generic(call, true);
    }
    return call->callee->detail.is_defaulted ? read_generic(call, false) : read_own_call(call);
}

Slot *read_call(Walk *walk, const AstNode *node)
{
    if (is_transfer(walk, node)) {
        read_transfer(walk, node, NULL, NULL);
        return NULL;
    }
    if (calls_math(walk, node)) {
        add_formula(walk, read_operation(walk, node), NULL);
        return NULL;
    }
    g_autoptr(GPtrArray) arguments = arguments_of(node);
    /* hipLaunchKernelGGL puts the kernel in parentheses, and then only the name has a target. */
    const AstNode *callee =
        node->target || !callee_name(node) ? node->target : callee_name(node)->target;
    const bool is_direct = callee && callee->kind == AST_FUNCTION;
    Slot *slot = dispatch(
        &(Call){walk, node, is_direct ? callee : NULL, arguments, .own = slot_new(walk->model)});
    if (slot && type_has_double(node->type) && walk->function) {
        g_ptr_array_add(walk->function->slots, slot);
    }
    return type_has_double(node->type) ? slot : NULL;
}
