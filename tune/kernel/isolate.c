#include "tune/kernel/isolate.h"

#include <string.h>

#include "core/text.h"
#include "input/bounds.h"
#include "input/source/preprocess.h"
#include "input/source/slice.h"
#include "tune/kernel/overloads.h"

static bool is_named_type(const GPtrArray *types, const char *name)
{
    return types_find(types, name) >= 0 && plain_called(name) == PLAIN_COUNT;
}

/* Such as `#define R(c) real(c)`, for builds without fpmap; but not R(i, j) for a matrix. */
static bool defines_users_constant(const Token *name, const GPtrArray *types)
{
    static const char *const casting[] = {"(", ")", "<", ">", "##", "f", "static_cast", NULL};
    bool casts =
        token_is(name, "R") && token_is(name + 1, "(") && token_closer(name + 1) == name + 3;
    for (const Token *token = name + 4; casts && !token->starts_line; token++) {
        casts = token_is_any(token, casting) || token_is(token, name[2].text) ||
                plain_called(token->text) < PLAIN_COUNT || is_named_type(types, token->text);
    }
    return casts;
}

static char *replace_definition(const Token *name, const void *types)
{
    if (is_named_type(types, name->text) &&
        !(token_is(name + 1, "(") && name[1].begin == name->end)) {
        return g_strdup_printf("typedef float %s;", name->text);
    }
    return defines_users_constant(name, types) ? g_strdup("") : NULL;
}

/* A tuned name is a macro for itself, as it is in the header, so `#ifndef real` is false. */
static Unit *read_file(const KernelRequest *request, const GPtrArray *types, GError **error)
{
    g_autoptr(GPtrArray) defines = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(defines, g_strdup("FPMAP_TUNING"));
    g_ptr_array_add(defines, g_strdup("FPMAP_TYPES"));
    g_ptr_array_add(defines, g_strdup(LITERAL_DEFINITION));
    for (guint i = 0; request->defines && i < request->defines->len; i++) {
        g_ptr_array_add(defines, g_strdup(request->defines->pdata[i]));
    }
    for (guint i = 0; i < types->len; i++) {
        if (is_named_type(types, types->pdata[i])) {
            g_ptr_array_add(defines, g_strjoin("=", types->pdata[i], types->pdata[i], NULL));
        }
    }
    return preprocess(&(PreprocessRequest){request->path, request->architecture, request->includes,
                                           defines, request->header, replace_definition, types},
                      error);
}

/* It takes the unit. */
static Unit *parsed(Unit *unit, const GPtrArray *types, GError **error)
{
    g_autoptr(Unit) own = unit;
    g_autofree char *declarations = retype_declarations(types, false, "long double");
    return own && unit_parse(own, declarations, error) ? g_steal_pointer(&own) : NULL;
}

static const AstNode *choose_kernel(const Unit *unit, const char *path, const char *wanted,
                                    GError **error)
{
    g_autoptr(GPtrArray) kernels = slice_find_kernels(unit, error);
    g_autoptr(GString) names = g_string_new(NULL);
    const AstNode *found = NULL;
    guint matches = 0;
    for (guint i = 0; kernels && i < kernels->len; i++) {
        const AstNode *node = kernels->pdata[i];
        g_autofree char *scope = declaration_scope(node);
        g_autofree char *qualified = g_strconcat(scope, node->name, NULL);
        if (!wanted || strcmp(wanted, node->name) == 0 || strcmp(wanted, qualified) == 0) {
            found = node;
            matches++;
        }
        text_list_add(names, qualified);
    }
    if (kernels && kernels->len == 0) {
        FAULT_SET(error, FAULT_INPUT, "%s defines no __global__ function", path);
    } else if (wanted && matches > 1) {
        unit_refuse(unit, found->name_at, error,
                    "this is not the only kernel called %s; put the others under #ifndef "
                    "FPMAP_TUNING",
                    wanted);
    } else if (kernels && matches != 1) {
        FAULT_SET(error, FAULT_INPUT, "--kernel must name one of the kernels of %s: %.400s", path,
                  names->str);
    }
    return matches == 1 ? found : NULL;
}

static bool names_type(const AstNode *node, const void *name)
{
    return node->kind == AST_TYPE_NAME && node->target && strcmp(node->target->name, name) == 0;
}

static bool has_word(const Unit *unit, const char *word)
{
    const Token *token = unit_token(unit, 0);
    while (token->kind != TOKEN_END && !token_is(token, word)) {
        token++;
    }
    return token->kind != TOKEN_END;
}

static bool is_type_parameter(const Unit *unit, const AstNode *node)
{
    const Token *first = unit_token(unit, node->begin);
    return node->kind == AST_TEMPLATE_PARAMETER &&
           (token_is(first, "typename") || token_is(first, "class"));
}

/* `real` if the kernel has it, and else its plain floating types; and its template's open types. */
static void choose_types(GPtrArray *types, const Unit *unit, const AstNode *kernel,
                         char **arguments)
{
    const bool has_real = ast_find(unit->ast->root, names_type, "real") != NULL;
    g_autofree char *given = g_strjoinv(",", arguments);
    g_auto(GStrv) words = g_regex_split_simple("\\W+", given, G_REGEX_RAW, 0);
    g_ptr_array_set_size(types, has_real);
    for (guint i = 0; i < kernel->children->len; i++) {
        const AstNode *node = ast_child(kernel, i);
        if (is_type_parameter(unit, node) && types_find(types, node->name) < 0 &&
            (i >= g_strv_length(arguments) || strcmp(arguments[i], node->name) == 0)) {
            g_ptr_array_add(types, g_strdup(node->name));
        }
    }
    for (Plain plain = 0; !has_real && plain < PLAIN_COUNT; plain++) {
        if (has_word(unit, plain_names[plain]) ||
            g_strv_contains((const char *const *)words, plain_names[plain])) {
            g_ptr_array_add(types, g_strdup(plain_names[plain]));
        }
    }
}

/* Adds the declaration that takes its place, unless it is a tuned type. */
static bool bind_parameter(const Unit *unit, const AstNode *node, const char *argument,
                           const GPtrArray *types, GString *declarations)
{
    const Token *after = unit_token(unit, node->name_at) + 1;
    if (is_named_type(types, node->name) && (!argument || strcmp(argument, node->name) == 0)) {
        return true;
    }
    g_autofree char *kind = unit_excerpt(unit, node->begin, node->name_at);
    g_autofree char *value = argument               ? g_strdup(argument)
                             : token_is(after, "=") ? unit_excerpt(unit, after->end, node->end)
                                                    : NULL;
    if (value && is_type_parameter(unit, node)) {
        g_string_append_printf(declarations, "using %s = %s; ", node->name, value);
    } else if (value) {
        g_string_append_printf(declarations, "constexpr %s%s = %s; ", kind, node->name, value);
    }
    return value != NULL;
}

static bool calls_parameter(const AstNode *node, const void *function)
{
    const AstNode *callee = node->kind == AST_CALL ? ast_child(node, 0) : NULL;
    return callee && callee->kind == AST_NAME && callee->target &&
           callee->target->kind == AST_PARAMETER && callee->target->parent == function &&
           callee->end < node->end && callee->begin == node->begin;
}

static bool remove_template(UserKernel *kernel, Unit *unit, const AstNode *function,
                            char **arguments, GError **error)
{
    g_autoptr(GString) declarations = g_string_new(NULL);
    const guint given = g_strv_length(arguments);
    const AstNode *call = given == 0 ? ast_find(function, calls_parameter, function) : NULL;
    if (call && call->type->kind == TYPE_OTHER) {
        return unit_refuse(
            unit, call->begin, error,
            "the kernel calls a function that the host passes it, which --arg cannot give");
    }
    const AstNode *last = NULL;
    guint count = 0;
    for (; count < function->children->len &&
           ast_child(function, count)->kind == AST_TEMPLATE_PARAMETER;
         count++) {
        last = ast_child(function, count);
        if (!bind_parameter(unit, last, count < given ? arguments[count] : NULL, kernel->types,
                            declarations)) {
            return unit_refuse(unit, last->begin, error,
                               "the template parameter %s needs a value: add it to --types, or "
                               "give all in order, as in --kernel '%s<T, float, 256>'",
                               last->name, function->name);
        }
    }
    if (given > count) {
        return FAIL(error, FAULT_INPUT, "--kernel: %s has %u template parameters", function->name,
                    count);
    }
    if (last) {
        unit_replace(unit, declaration_start(unit, function)->begin,
                     unit_token(unit, last->end)->end, "%s", declarations->str);
    }
    kernel->is_template = last != NULL;
    if (declarations->len > 0) {
        kernel->specialized = unit_place(unit, function->begin);
    }
    return true;
}

/* In `typedef float real, other;` the other keeps its type, in a typedef of its own. */
static void split_typedef(const GPtrArray *types, Unit *unit, const AstNode *node)
{
    const Token *comma = unit_token(unit, node->end);
    if (!token_is(comma, ",") || is_named_type(types, comma[1].text)) {
        return;
    }
    const Token *declarator = unit_token(unit, node->begin);
    while (declarator < comma && !token_is(declarator, "*") && !token_is(declarator + 1, ",")) {
        declarator++;
    }
    g_autofree char *specifiers = unit_excerpt(unit, node->begin, declarator->begin);
    unit_replace(unit, comma->begin, comma->end, "; %s", specifiers);
}

/* In `typedef float other, real;` the edit starts at the comma. */
static void retarget_typedef(UserKernel *kernel, Unit *unit, const AstNode *node)
{
    const Token *before = unit_token(unit, node->name_at) - 1;
    const bool listed = token_is(before, ",");
    unit_replace(unit, listed ? before->begin : node->begin, node->end, "%stypedef %s %s",
                 listed ? "; " : "", type_identifier(node->name), node->name);
    split_typedef(kernel->types, unit, node);
    if (!kernel->own_type.file) {
        kernel->own_type = unit_place(unit, node->name_at);
        kernel->own_type_name = g_intern_string(node->name);
    }
}

static void edit_declarations(UserKernel *kernel, Unit *unit, const AstNode *node)
{
    const Token *constant =
        node->kind == AST_FUNCTION ? declaration_word(unit, node, "constexpr") : NULL;
    if (node->kind == AST_TYPEDEF && is_named_type(kernel->types, node->name)) {
        retarget_typedef(kernel, unit, node);
    } else if (constant && !declaration_is_on_device(unit, node)) {
        unit_wrap(unit, constant->begin, constant->end, "__host__ __device__ ", "");
    }
    for (guint i = 0; i < node->children->len; i++) {
        edit_declarations(kernel, unit, ast_child(node, i));
    }
}

static bool is_users(const Unit *unit, const Token *token)
{
    return strcmp(unit_place(unit, token->begin).file, PREPROCESS_HEADERS) != 0;
}

/* With extern "C", a copy in a header would be the same function as the original. */
static void edit_words(UserKernel *kernel, Unit *unit, const AstNode *function)
{
    for (const Token *token = unit_token(unit, 0); token->kind != TOKEN_END; token++) {
        if (token_is(token, "extern") && token_is(token + 1, "\"C\"")) {
            unit_replace(unit, token->begin, token[1].end, "%s", "");
        }
        if (token_is(token, "struct") && !is_users(unit, token)) {
            kernel->specialized = unit_place(unit, function->name_at);
        }
    }
}

static bool is_use(const Unit *unit, const Token *token)
{
    return !token_is(token + 1, ";") && !token_is(token - 1, "using") && is_users(unit, token);
}

static bool check_types(const GPtrArray *types, const Unit *unit, const char *path, GError **error)
{
    for (guint i = 0; i < types->len; i++) {
        const char *type = types->pdata[i];
        const Token *token = unit_token(unit, 0);
        while (token->kind != TOKEN_END &&
               !(token_is(token, type) && (!is_named_type(types, type) || is_use(unit, token)))) {
            token++;
        }
        if (token->kind == TOKEN_END) {
            return FAIL(
                error, FAULT_INPUT,
                "%s: the kernel does not use the type '%s'; --types takes float, double, or "
                "the names of its typedefs, macros and template parameters",
                path, type);
        }
    }
    return (types->len > 0 && types->len <= LIMIT_TYPES) ||
           FAIL(error, FAULT_INPUT, "%s: the kernel has %s floating-point types to tune", path,
                types->len > 0 ? "too many" : "no");
}

static bool check_overloads(const GPtrArray *types, const Unit *unit, GError **error)
{
    for (guint i = 0; i < types->len; i++) {
        if (is_named_type(types, types->pdata[i])) {
            return overloads_check(unit, types->pdata[i], error);
        }
    }
    return true;
}

static void note_unchecked(UserKernel *kernel, const Unit *unit, const GPtrArray *removed)
{
    for (guint i = 0; !kernel->unchecked.file && i < removed->len; i++) {
        const AstNode *node = removed->pdata[i];
        for (const Token *token = unit_token(unit, node->begin);
             node->kind != AST_TYPEDEF && !kernel->unchecked.file && token->begin < node->end;
             token++) {
            if (is_named_type(kernel->types, token->text) && is_use(unit, token)) {
                kernel->unchecked = unit_place(unit, token->begin);
            }
        }
    }
}

/* The R() of the code that is left out are for the header, and one that is wrong there can wait. */
static Unit *cut_out(UserKernel *kernel, const KernelRequest *request, const char *name,
                     GError **error)
{
    g_autoptr(Unit) file = parsed(read_file(request, kernel->types, error), kernel->types, error);
    if (!file) {
        return NULL;
    }
    literals_take_users(file, &kernel->constants, false, NULL);
    unit_forget_edits(file);
    g_autoptr(GPtrArray) kernels = slice_find_kernels(file, NULL);
    if (!kernels) {
        g_autoptr(Unit) whole = file;
        slice_empty_host_functions(whole);
        file = parsed(unit_edited(whole), kernel->types, error);
    }
    const AstNode *function = file ? choose_kernel(file, request->path, name, error) : NULL;
    if (!function) {
        return NULL;
    }
    g_autoptr(GPtrArray) removed = slice_keep_only(file, function, name ? request->name : "");
    note_unchecked(kernel, file, removed);
    kernel->name = g_strdup(function->name);
    kernel->scope = declaration_scope(function);
    return parsed(unit_edited(file), kernel->types, error);
}

Unit *kernel_isolate(UserKernel *kernel, const KernelRequest *request, GError **error)
{
    const bool chosen = request->types && request->types->len > 0;
    for (guint i = 0; i < (chosen ? request->types->len : 1); i++) {
        g_ptr_array_add(kernel->types, g_strdup(chosen ? request->types->pdata[i] : "real"));
    }
    /* The name, and then any template arguments. */
    g_auto(GStrv) words =
        g_regex_split_simple("\\s*(?:<|,|>\\s*$)\\s*", request->name ? request->name : "", 0, 0);
    const guint count = g_strv_length(words);
    if (count > 1 && !*words[count - 1]) {
        g_clear_pointer(&words[count - 1], g_free);
    }
    char **arguments = words + (count > 0);
    g_autoptr(Unit) code = cut_out(kernel, request, words[0], error);
    const AstNode *function = code ? choose_kernel(code, request->path, NULL, error) : NULL;
    if (!function) {
        return NULL;
    }
    if (!chosen) {
        choose_types(kernel->types, code, function, arguments);
    }
    overloads_show_builtins(code);
    edit_declarations(kernel, code, code->ast->root);
    edit_words(kernel, code, function);
    g_autoptr(Unit) edited = remove_template(kernel, code, function, arguments, error) &&
                                     literals_take_users(code, &kernel->constants, true, error)
                                 ? parsed(unit_edited(code), kernel->types, error)
                                 : NULL;
    return edited && check_types(kernel->types, edited, request->path, error) &&
                   check_overloads(kernel->types, edited, error)
               ? g_steal_pointer(&edited)
               : NULL;
}
