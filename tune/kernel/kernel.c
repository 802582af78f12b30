#include "tune/kernel/kernel.h"

#include <string.h>

#include "core/progress.h"
#include "input/source/slice.h"
#include "tune/kernel/isolate.h"

void user_kernel_clear(UserKernel *kernel)
{
    g_free(kernel->name);
    g_free(kernel->scope);
    g_free(kernel->text);
    g_free(kernel->copy);
    g_free(kernel->wide_text);
    g_free(kernel->doubt);
    g_clear_pointer(&kernel->types, g_ptr_array_unref);
    signature_clear(&kernel->signature);
    constants_clear(&kernel->constants);
    retyping_clear(&kernel->retyping);
}

static const AstNode *only_kernel(const Unit *unit, GError **error)
{
    g_autoptr(GPtrArray) kernels = slice_find_kernels(unit, error);
    if (kernels && kernels->len != 1) {
        FAULT_SET(error, FAULT_INPUT, "the kernel cannot be read with its types changed");
        return NULL;
    }
    return kernels ? kernels->pdata[0] : NULL;
}

static bool has_initializer(const Unit *unit, const AstNode *variable)
{
    const Token *token = unit_token(unit, variable->name_at) + 1;
    while (token_is(token, "[") && token_closer(token)->kind != TOKEN_END) {
        token = token_closer(token) + 1;
    }
    return token_is(token, "=") || token_is(token, "{") || token_is(token, "(");
}

static bool is_given(const KernelRequest *request, const char *name)
{
    for (guint i = 0; request->words && i < request->words->len; i++) {
        const char *word = request->words->pdata[i];
        if (g_str_has_prefix(word, name) && strchr(".= ", word[strlen(name)])) {
            return true;
        }
    }
    return false;
}

/* The variables that the host would fill: all in constant memory, and the others if --arg does. */
static void find_globals(const Unit *unit, const AstNode *node, const KernelRequest *request,
                         GPtrArray *globals, GPtrArray *zeroed)
{
    for (guint i = 0; node->kind == AST_NAMESPACE && i < node->children->len; i++) {
        find_globals(unit, ast_child(node, i), request, globals, zeroed);
    }
    if (node->kind != AST_VARIABLE || !declaration_is_on_device(unit, node) ||
        declaration_word(unit, node, "__shared__") || has_initializer(unit, node)) {
        return;
    }
    const bool filled =
        declaration_word(unit, node, "__constant__") || is_given(request, node->name);
    if (filled || zeroed) {
        g_ptr_array_add(filled ? globals : zeroed, (void *)node);
    }
}

/* Whether this is assigned to, or an element or a member of it is, or its address is passed on. */
static bool may_be_written(const Unit *unit, const AstNode *node)
{
    static const char *const parts[] = {"[", ".", NULL};
    static const char *const updates[] = {
        "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--", NULL};
    static const char *const prefixes[] = {"&", "++", "--", NULL};
    const AstNode *outer = node->parent;
    const Token *next = unit_token(unit, node->end);
    if (outer->kind == AST_IMPLICIT_CAST) {
        return outer->type->kind == TYPE_POINTER && !outer->type->element->is_const &&
               may_be_written(unit, outer);
    }
    if (outer->kind == AST_PARENTHESES || token_is_any(next, parts)) {
        return may_be_written(unit, outer);
    }
    return token_is_any(next, updates) || node->type->kind == TYPE_POINTER ||
           (outer->kind == AST_UNARY && token_is_any(unit_token(unit, outer->begin), prefixes)) ||
           (outer->kind == AST_CALL && outer->type->kind != TYPE_OTHER) ||
           outer->kind == AST_VARIABLE;
}

static bool writes_global(const AstNode *node, const void *unit)
{
    const AstNode *variable = node->kind == AST_NAME ? node->target : NULL;
    return variable && variable->kind == AST_VARIABLE && !variable->is_external &&
           declaration_is_global(variable) && !variable->type->is_const &&
           !declaration_word(unit, variable, "const") &&
           !declaration_word(unit, variable, "__constant__") &&
           !declaration_word(unit, variable, "__shared__") && may_be_written(unit, node);
}

/* Only the parameters' arrays are read back, so a result that is anywhere else would always pass.
 */
static bool check_results(const Unit *unit, const KernelRequest *request, GError **error)
{
    const AstNode *write = ast_find(unit->ast->root, writes_global, unit);
    return !write || (request->checked && request->checked->len > 0) ||
           unit_refuse(unit, write->begin, error,
                       "this can write to %s, which is no parameter and cannot be judged; if it is "
                       "not a result, name those that are with --check",
                       write->name);
}

/* Each tuned type is a struct of its own here, so that it can be told through any typedef. */
static bool read_signature(UserKernel *kernel, const KernelRequest *request, GError **error)
{
    const Unit *retyped = kernel->retyping.unit;
    g_autoptr(Unit) unit = unit_new(g_strdup(retyped->text), retyped->places);
    g_autofree char *declarations = retype_declarations(kernel->types, false, NULL);
    const AstNode *function =
        unit_parse(unit, declarations, error) ? only_kernel(unit, error) : NULL;
    if (!function) {
        return false;
    }
    g_autoptr(GPtrArray) globals = g_ptr_array_new();
    g_autoptr(GPtrArray) zeroed = g_ptr_array_new();
    find_globals(unit, unit->ast->root, request, globals, zeroed);
    for (guint i = 0; i < zeroed->len; i++) {
        const AstNode *variable = zeroed->pdata[i];
        const Place place = unit_place(unit, variable->name_at);
        progress_say("%s:%d: %s starts as zeros; --arg %s=VALUE changes that", place.file,
                     place.line, variable->name, variable->name);
    }
    return signature_read(&kernel->signature, unit, function, globals, kernel->types, error);
}

static void export_kernel(Unit *unit, const AstNode *function)
{
    static const char *const linkage[] = {"static", "inline", "extern", NULL};
    const Token *first = declaration_start(unit, function);
    const Token *name = unit_token(unit, function->name_at);
    unit_wrap(unit, first->begin, first->end, "extern \"C\" ", "");
    for (const Token *token = first; token < name; token++) {
        if (token_is_any(token, linkage)) {
            unit_replace(unit, token->begin, token->end, "%s", "");
        }
    }
    unit_replace(unit, name->begin, name->end, "%s" KERNEL_ENTRY,
                 declaration_word(unit, function, "__launch_bounds__") ? "" : "FPMAP_BOUNDS ");
}

/* extern __shared__ real s[] gets a length, and with it a size that follows the format. */
static void size_shared_arrays(UserKernel *kernel, Unit *unit, const AstNode *node, size_t length)
{
    for (guint i = 0; i < node->children->len; i++) {
        size_shared_arrays(kernel, unit, ast_child(node, i), length);
    }
    const Token *bracket = unit_token(unit, node->name_at) + 1;
    const Token *word = node->kind == AST_VARIABLE ? declaration_word(unit, node, "extern") : NULL;
    if (!word || !declaration_word(unit, node, "__shared__") || !token_is(bracket + 1, "]")) {
        return;
    }
    /* Bytes are for casting, so they get room for the widest type. */
    const bool bytes = node->type->element && node->type->element->size == 1;
    unit_replace(unit, word->begin, word->end, "__attribute__((aligned(16)))");
    unit_replace(unit, bracket->begin, bracket->end, "[%zu%s", length,
                 bytes ? " * sizeof(" TYPE_WIDEST ")" : "");
    kernel->dynamic_shared = unit_place(unit, node->name_at);
}

/* The text to measure: it has the entry's name, and what a launch and the host would supply. */
static char *print_for_launch(UserKernel *kernel, Unit *unit, const KernelRequest *request,
                              GError **error)
{
    const AstNode *function = only_kernel(unit, error);
    if (!function) {
        return NULL;
    }
    export_kernel(unit, function);
    size_shared_arrays(kernel, unit, unit->ast->root, request->shared);
    g_autoptr(GPtrArray) globals = g_ptr_array_new();
    find_globals(unit, unit->ast->root, request, globals, NULL);
    for (guint i = 0; i < globals->len; i++) {
        const AstNode *variable = globals->pdata[i];
        const Token *after = unit_token(unit, variable->end);
        const Token *word = declaration_word(unit, variable, "extern");
        unit_replace(unit, after->begin, after->end, " " KERNEL_VALUES "%s%s", variable->name,
                     after->text);
        if (word) {
            unit_replace(unit, word->begin, word->end, "%s", "");
        }
    }
    return unit_print(unit, true);
}

/* The reference is not timed, and its loops take long to compile once they are unrolled. */
static void forbid_unrolling(Unit *unit)
{
    for (const Token *token = unit_token(unit, 0); token->kind != TOKEN_END; token++) {
        if (token->in_directive && token_is(token, "unroll")) {
            const Token *last = token;
            while (!last[1].starts_line) {
                last++;
            }
            unit_replace(unit, token->begin, last->end, "unroll 1");
        }
    }
}

static bool widen(UserKernel *kernel, Unit *code, const KernelRequest *request, GError **error)
{
    g_auto(Retyping) wide = {kernel->types, true, .constants = &kernel->constants};
    if (!retype(&wide, code, error)) {
        return false;
    }
    if (wide.doubt) {
        kernel->doubt = g_strdup(wide.doubt->message);
        return true;
    }
    forbid_unrolling(wide.unit);
    kernel->wide_text = print_for_launch(kernel, wide.unit, request, error);
    return kernel->wide_text != NULL;
}

bool user_kernel_read(UserKernel *kernel, const KernelRequest *request, GError **error)
{
    *kernel = (UserKernel){.types = g_ptr_array_new_with_free_func(g_free)};
    constants_init(&kernel->constants);
    kernel->retyping = (Retyping){kernel->types, .constants = &kernel->constants};
    g_autoptr(Unit) code = kernel_isolate(kernel, request, error);
    if (!code || !check_results(code, request, error) || !retype(&kernel->retyping, code, error)) {
        return false;
    }
    if (kernel->retyping.doubt) {
        return FAIL(error, FAULT_INPUT, "%s", kernel->retyping.doubt->message);
    }
    kernel->copy = unit_print(kernel->retyping.unit, false);
    kernel->text = print_for_launch(kernel, kernel->retyping.unit, request, error);
    return kernel->text && read_signature(kernel, request, error) &&
           widen(kernel, code, request, error);
}
