#include "tune/kernel/kernel.h"

#include <string.h>

#include "core/text.h"
#include "input/code.h"
#include "tune/kernel/widen.h"

void user_kernel_clear(UserKernel *kernel)
{
    g_free(kernel->name);
    g_free(kernel->original);
    g_free(kernel->text);
    g_free(kernel->strict_text);
    g_free(kernel->wide_text);
    g_clear_pointer(&kernel->parameters, g_array_unref);
    g_clear_pointer(&kernel->tokens, g_array_unref);
    g_clear_pointer(&kernel->outline, g_array_unref);
    g_clear_pointer(&kernel->constants, g_array_unref);
    g_clear_pointer(&kernel->pool, formula_free);
}

static bool is_named_type(const UserKernel *kernel, const Token *token)
{
    g_autofree char *word = token_text(token);
    return g_ptr_array_find_with_equal_func((GPtrArray *)kernel->types, word, g_str_equal, NULL);
}

static const Declaration *find_kernel(const UserKernel *kernel, const KernelRequest *request,
                                      GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    const Declaration *found = NULL;
    guint count = 0;
    for (guint i = 0; i < kernel->outline->len; i++) {
        const Declaration *declaration = &g_array_index(kernel->outline, Declaration, i);
        if (declaration->what == DECLARES_KERNEL && declaration->has_body) {
            g_autofree char *name = token_text(declaration->name);
            g_autofree char *qualified = g_strconcat(declaration->scope, name, NULL);
            const bool wanted = !request->name || strcmp(request->name, name) == 0 ||
                                strcmp(request->name, qualified) == 0;
            found = wanted && !found ? declaration : found;
            text_list_add(names, name);
            count++;
        }
    }
    if (count == 0) {
        FAULT_SET(error, FAULT_INPUT, "%s defines no __global__ function", request->path);
    } else if (!found || (!request->name && count > 1)) {
        FAULT_SET(error, FAULT_INPUT, "--kernel must name one of the kernels of %s: %.400s",
                  request->path, names->str);
        return NULL;
    }
    return found;
}

/* Without its template line, the kernel's type parameters are the named types themselves. */
static bool remove_template(const UserKernel *kernel, Token *first, GError **error)
{
    Token *closer = token_closer(first + 1);
    for (Token *token = first; token <= closer && token->kind != TOKEN_END; token++) {
        const bool starts =
            token > first + 1 && (token_is(token - 1, "<") || token_is(token - 1, ","));
        if (starts && !((token_is(token, "typename") || token_is(token, "class")) &&
                        is_named_type(kernel, token + 1))) {
            return token_refuse(token, error,
                                "the kernel's template parameters must all be among --types; make "
                                "'%s' one, or a constant",
                                span_excerpt(token[1].text).text);
        }
        token->edit = "";
    }
    return true;
}

static bool export_kernel(const UserKernel *kernel, const Declaration *declaration, GError **error)
{
    static const char *const linkage[] = {"static", "inline", "extern", "\"C\"", NULL};
    Token *first = declaration->all.first;
    bool bounded = false;
    if (token_is(first, "template") && !remove_template(kernel, first, error)) {
        return false;
    }
    for (Token *token = first; token < declaration->name; token++) {
        token->edit = token_is_any(token, linkage) ? "" : token->edit;
        bounded = bounded || token_is(token, "__launch_bounds__");
    }
    token_edit(first, "extern \"C\" %.*s", first->edit ? 0 : (int)span_length(first->text),
               first->text.start);
    token_edit(declaration->name, "%s" KERNEL_ENTRY, bounded ? "" : "FPMAP_BOUNDS ");
    return true;
}

static bool is_guarded(const UserKernel *kernel, const Token *name)
{
    g_autofree char *word = token_text(name);
    g_autofree char *pattern = g_strdup_printf("#\\s*if.*\\b(FPMAP_TYPES|%s)\\b", word);
    return g_regex_match_simple(pattern, kernel->original, 0, 0);
}

static bool edit_declarations(UserKernel *kernel, GError **error)
{
    for (guint i = 0; i < kernel->outline->len; i++) {
        const Declaration *declaration = &g_array_index(kernel->outline, Declaration, i);
        const Token *name = declaration->name;
        const bool alias = declaration->what == DECLARES_ALIAS;
        const bool own =
            alias && (is_named_type(kernel, name) ||
                      (token_is(name, "R") && name->directive && *name->text.end == '('));
        if (declaration->what == DECLARES_KERNEL && declaration->has_body &&
            token_is(name, kernel->name) && declaration->scope == kernel->scope) {
            if (!export_kernel(kernel, declaration, error)) {
                return false;
            }
        } else if (own || (!alias && declaration->what != DECLARES_OTHER)) {
            declaration_remove(declaration);
        }
        for (const Token *token = declaration->all.first;
             !alias && declaration->all.end[-1].edit && token < declaration->all.end; token++) {
            kernel->unchecked =
                !kernel->unchecked && is_named_type(kernel, token) ? token : kernel->unchecked;
        }
        if (own && !kernel->own_type && !is_guarded(kernel, name)) {
            kernel->own_type = name;
        }
    }
    return true;
}

/* extern __shared__ real s[] gets a length, and with it a size that follows the format. */
static void size_shared_arrays(UserKernel *kernel, size_t length)
{
    for (Token *token = &g_array_index(kernel->tokens, Token, 0); token->kind != TOKEN_END;
         token++) {
        if (token->edit || !token_is(token, "extern") || !token_is(token + 1, "__shared__")) {
            continue;
        }
        Token *bracket = token;
        while (bracket->kind != TOKEN_END && !token_is(bracket, "[")) {
            bracket++;
        }
        if (bracket->kind != TOKEN_END && token_is(bracket + 1, "]")) {
            g_autoptr(GString) types = g_string_new(NULL);
            for (guint i = 0; i < kernel->types->len; i++) {
                text_list_add(types, kernel->types->pdata[i]);
            }
            /* Bytes are for casting, so they get room for the widest type. */
            const bool bytes = token_is(bracket - 2, "char") || token_is(bracket - 2, "uint8_t");
            token->edit = "__attribute__((aligned(16)))";
            token_edit(bracket, "[%zu", length);
            if (bytes) {
                token_edit(bracket, "[%zu * sizeof(fpmap::Common<%s>)", length, types->str);
            }
            kernel->dynamic_shared = token;
        }
    }
}

static bool check_types_are_used(const UserKernel *kernel, const char *path, GError **error)
{
    for (guint i = 0; i < kernel->types->len; i++) {
        const char *type = kernel->types->pdata[i];
        const Token *token = &g_array_index(kernel->tokens, Token, 0);
        while (token->kind != TOKEN_END && (token->edit || !token_is(token, type))) {
            token++;
        }
        if (token->kind == TOKEN_END) {
            return FAIL(error, FAULT_INPUT,
                        "%s: the kernel does not use the type '%s'; write it where float or double "
                        "is to be chosen, or name yours with --types",
                        path, type);
        }
    }
    return true;
}

/* One that the host would fill is all zeros here. */
static bool check_constant_memory(const UserKernel *kernel, GError **error)
{
    for (guint i = 0; i < kernel->outline->len; i++) {
        const Tokens all = g_array_index(kernel->outline, Declaration, i).all;
        const Token *name = NULL;
        bool constant = false;
        bool initialized = all.first->directive;
        for (const Token *token = all.first; token < all.end; token++) {
            constant = constant || token_is(token, "__constant__");
            initialized = initialized || token_is(token, "=") || token_is(token, "{");
            name = !name && token > all.first && (token_is(token, "[") || token_is(token, ";"))
                       ? token - 1
                       : name;
        }
        g_autofree char *word = constant && !initialized && name ? token_text(name) : NULL;
        for (const Token *use = all.end; word && use->kind != TOKEN_END; use++) {
            if (!use->edit && token_is(use, word)) {
                return token_refuse(name, error,
                                    "nothing fills %.40s here; give it values, as in = {R(0.5), "
                                    "R(0.1)}, or make it a parameter",
                                    word);
            }
        }
    }
    return true;
}

static char *render_strictly(const UserKernel *kernel)
{
    g_autoptr(GArray) tokens = g_array_copy(kernel->tokens);
    literals_mark_exact(tokens);
    return tokens_render(tokens, kernel->original);
}

bool user_kernel_read(UserKernel *kernel, const KernelRequest *request, GError **error)
{
    *kernel = (UserKernel){.types = request->types, .pool = formula_new()};
    kernel->original = code_read(request->path, request->header, error);
    if (!kernel->original) {
        return false;
    }
    kernel->tokens = tokens_of(kernel->original);
    kernel->outline = outline_of(kernel->tokens);
    const Declaration *declaration = find_kernel(kernel, request, error);
    if (!declaration) {
        return false;
    }
    kernel->name = token_text(declaration->name);
    kernel->scope = declaration->scope;
    if (!edit_declarations(kernel, error) || !check_types_are_used(kernel, request->path, error) ||
        !check_constant_memory(kernel, error)) {
        return false;
    }
    size_shared_arrays(kernel, request->shared);
    kernel->parameters = parameters_of(declaration, kernel->outline, kernel->types, error);
    kernel->constants =
        kernel->parameters ? literals_find_constants(kernel->tokens, kernel->pool, error) : NULL;
    kernel->text = tokens_render(kernel->tokens, kernel->original);
    kernel->strict_text = render_strictly(kernel);
    kernel->plain = widen_find_plain(kernel);
    kernel->wide_text = kernel->constants && kernel->plain ? widen_render(kernel) : NULL;
    return kernel->constants != NULL;
}
