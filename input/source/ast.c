#include "input/source/ast.h"

#include <string.h>

#include "core/files.h"
#include "core/plugin.h"

#define INSTALL_LIBCLANG                                                                           \
    "Install libclang 14 or later (apt: libclang1; dnf: clang-libs; conda-forge: libclang13), or " \
    "set FPMAP_LIBCLANG to its file"

enum {
    OLDEST_LIBCLANG = 14,
    NEWEST_LIBCLANG = 40,
};

/* The one that the build found, and then the names that distributions give it, the newest first. */
static GPtrArray *libclang_names(void)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    char *found = files_find_library("libclang.so", NULL);
    if (found) {
        g_ptr_array_add(names, found);
    }
    for (int version = NEWEST_LIBCLANG; version >= OLDEST_LIBCLANG; version--) {
        g_ptr_array_add(names, g_strdup_printf("libclang-%d.so.%d", version, version));
        g_ptr_array_add(names, g_strdup_printf("libclang-%d.so.1", version));
        g_ptr_array_add(names, g_strdup_printf("libclang.so.%d.1", version));
        g_ptr_array_add(names, g_strdup_printf("libclang.so.%d", version));
    }
    /* From 14 to 17 the library kept 13 in its name. */
    g_ptr_array_add(names, g_strdup("libclang.so.13"));
    g_ptr_array_add(names, g_strdup("libclang.so"));
    return names;
}

static bool open_libclang(const AstReader *reader, GError **error)
{
    const char *chosen = g_getenv("FPMAP_LIBCLANG");
    if (chosen && *chosen) {
        const bool opened = reader->open(chosen, error);
        g_prefix_error(error, "FPMAP_LIBCLANG does not name a libclang: ");
        fault_append(error, ". " INSTALL_LIBCLANG);
        return opened;
    }
    g_autoptr(GPtrArray) names = libclang_names();
    for (guint i = 0; i < names->len; i++) {
        if (reader->open(names->pdata[i], NULL)) {
            return true;
        }
    }
    return FAIL(error, FAULT_RUN, "C++ is read with libclang, which is missing. " INSTALL_LIBCLANG);
}

static const AstReader *load_reader(GError **error)
{
    static const AstReader *loaded;
    if (loaded) {
        return loaded;
    }
    const AstReader *reader = plugin_load("ast-reader.so", "fpmap_ast_reader", RTLD_LOCAL,
                                          "the plug-in that reads C++ does not load", error);
    if (!reader) {
        fault_append(error, ". It is built where libclang's headers are, which `scripts/setup.sh "
                            "libclang` installs");
    }
    loaded = reader && open_libclang(reader, error) ? reader : NULL;
    return loaded;
}

bool ast_prepare_details(GError **error)
{
    const AstReader *reader = load_reader(error);
    return reader && (reader->has_details() ||
                      FAIL(error, FAULT_RUN,
                           "whole programs are read with libclang 17 or later, and this one is "
                           "older. Install a newer clang (apt: clang-19; conda-forge: clangdev), "
                           "or set FPMAP_LIBCLANG to its libclang"));
}

Ast *ast_read(const AstRequest *request, GError **error)
{
    const AstReader *reader = load_reader(error);
    g_autoptr(Ast) ast = g_new(Ast, 1);
    *ast = (Ast){.files = g_array_new(FALSE, FALSE, sizeof(AstFile)),
                 .errors = g_array_new(FALSE, FALSE, sizeof(AstError)),
                 .macros = g_hash_table_new(g_str_hash, g_str_equal),
                 .assertions = g_ptr_array_new(),
                 .strings = g_string_chunk_new(1 << 16),
                 .blocks = g_ptr_array_new_with_free_func(g_free),
                 .lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                 .arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    return reader && reader->read(request, ast, error) ? g_steal_pointer(&ast) : NULL;
}

void ast_free(Ast *ast)
{
    g_array_unref(ast->files);
    g_array_unref(ast->errors);
    g_hash_table_unref(ast->macros);
    g_ptr_array_unref(ast->assertions);
    g_string_chunk_free(ast->strings);
    g_ptr_array_unref(ast->blocks);
    g_ptr_array_unref(ast->lists);
    g_ptr_array_unref(ast->arrays);
    g_free(ast);
}

const AstNode *ast_unwrap(const AstNode *node)
{
    while ((node->kind == AST_PARENTHESES || node->kind == AST_IMPLICIT_CAST) &&
           node->children->len == 1) {
        node = node->children->pdata[0];
    }
    return node;
}

const AstNode *ast_find(const AstNode *node, bool (*test)(const AstNode *node, const void *data),
                        const void *data)
{
    if (test(node, data)) {
        return node;
    }
    const AstNode *found = NULL;
    for (guint i = 0; !found && i < node->children->len; i++) {
        found = ast_find(node->children->pdata[i], test, data);
    }
    return found;
}

const Token *ast_token_at(const AstFile *file, guint offset)
{
    guint low = 1;
    for (guint high = file->tokens->len - 1; low < high;) {
        const guint middle = (low + high) / 2;
        if (g_array_index(file->tokens, Token, middle).begin < offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return &g_array_index(file->tokens, Token, low);
}

bool token_is(const Token *token, const char *text)
{
    return strcmp(token->text, text) == 0;
}

bool token_is_any(const Token *token, const char *const *texts)
{
    return g_strv_contains(texts, token->text);
}

const Token *token_closer(const Token *opener)
{
    const char *closer = token_is(opener, "(") ? ")" : token_is(opener, "[") ? "]" : "}";
    const Token *token = opener;
    for (int depth = 0; token->kind != TOKEN_END; token++) {
        depth += token_is(token, opener->text) - token_is(token, closer);
        if (depth == 0) {
            break;
        }
    }
    return token;
}
