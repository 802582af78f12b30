/* A program's own files, as libclang read them with the options of its build. */
#ifndef TUNE_PROGRAM_MODEL_SOURCES_H
#define TUNE_PROGRAM_MODEL_SOURCES_H

#include "input/source/ast.h"
#include "tune/program/build/build.h"

typedef struct {
    char *name;           /* from the top of the user's folder */
    char *text;           /* as it was built */
    char *original;       /* as the user has it; NULL if the build made it, so it takes no edits */
    const AstFile *lexed; /* a token is skipped only if every translation unit skips it */
    bool in_host_unit;
    bool in_gpu_unit;
    guint shift;      /* how many lines `text` has that the original lacks... */
    guint shift_from; /* ...and at what offset */
} SourceFile;

/* A token of one of those files, or two NULLs. */
typedef struct {
    SourceFile *file;
    const Token *token;
} Spot;

typedef struct {
    Spot name;
    const Token *body;
    const Token *end;
    bool takes_arguments;
} Macro;

/* A translation unit. One that tests __CUDA_ARCH__ is read twice, for the host and the device. */
typedef struct {
    Ast *ast;
    Language language;
} Reading;

typedef struct {
    GPtrArray *files; /* by name */
    GArray *readings;
    GHashTable *by_path;       /* files, by the address of an AstPlace's path */
    GHashTable *macros;        /* for a name, an array of the Macros that are not skipped */
    GHashTable *double_macros; /* names that a command line defines as `double` */
} Sources;

/* `edited` is what the build was given. */
Sources *sources_read(const char *original, const Build *build, GHashTable *edited, GError **error);
void sources_release(Sources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sources, sources_release)

Spot sources_spot(const Sources *sources, AstPlace place);

/* The first definition of the macro that a token names, or NULL. */
const Macro *sources_macro(const Sources *sources, const Token *token);

/* The first token of the next line, where lines that backslashes join are one. */
const Token *token_next_line(const Token *token);

/* Whether a token starts a line with # and that word. */
bool token_is_directive(const Token *token, const char *word);

static inline const Token *source_first_token(const SourceFile *file)
{
    return &g_array_index(file->lexed->tokens, Token, 1);
}

#define IS_ANY(token, ...) token_is_any(token, (const char *const[]){__VA_ARGS__, NULL})
#define IS_ONE_OF(text, ...) g_strv_contains((const char *const[]){__VA_ARGS__, NULL}, text)

#endif
