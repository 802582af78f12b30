/*
 * Code that has no tree: the branches of #if that this build skips, and what clang finds errors in.
 * Only its tokens are known, and the variables that they name.
 *
 * In a skipped branch, another declaration of a variable changes with it. A variable whose memory
 * is read as doubles there stays as it is. Any other mention is reported.
 */
#include "tune/program/model/library.h"
#include "tune/program/model/walk.h"

typedef struct {
    const Walk *walk;
    GHashTable *by_name; /* lists of Declarations */
    SourceFile *file;
    const Token *begin; /* of one statement */
    const Token *end;
    int depth;         /* of the braces that the branch has opened */
    GHashTable *noted; /* the declarations that this branch is reported for */
} Statement;

static bool is_within(const Function *function, Spot spot)
{
    return function->begin.file == spot.file && function->begin.token <= spot.token &&
           spot.token < function->end;
}

static const Function *function_around(const Model *model, Spot spot)
{
    FOR_EACH (const Function, function, model->functions) {
        if (is_within(function, spot)) {
            return function;
        }
    }
    return NULL;
}

static bool is_local(const Declaration *declaration)
{
    return declaration->function && declaration->node->kind != AST_FUNCTION;
}

static bool is_visible(const Declaration *declaration, Spot spot)
{
    const bool is_member = IS_ANY(spot.token - 1, ".", "->");
    return is_local(declaration) ? !is_member && is_within(declaration->function, spot)
                                 : !is_member || declaration->node->detail.form != FORM_OTHER;
}

static bool declares(const Statement *statement, const Token *name, const Declaration *declaration)
{
    const Token *type = name - 1;
    while (type > statement->begin &&
           IS_ANY(type, "*", "&", "(", "const", "__restrict__", "restrict")) {
        type--;
    }
    if (type < statement->begin || !token_has_double(statement->walk->survey, type) ||
        token_is(type + 1, "(") != token_is(name + 1, ")") ||
        declaration->node->kind == AST_FUNCTION) {
        return false;
    }
    const Spot spot = {statement->file, name};
    return is_local(declaration) || (statement->depth == 0 && !IS_ANY(type - 1, "(", ",") &&
                                     !function_around(statement->walk->model, spot));
}

/* The word that would make a statement wrong for floats and still let it compile, or NULL. */
static const Token *find_hazard(const Statement *statement)
{
    const Token *found = NULL;
    bool takes_bytes = false;
    for (const Token *token = statement->begin; token < statement->end; token++) {
        const LibraryKind kind =
            token->kind == TOKEN_WORD ? library_kind(token->text) : LIBRARY_UNKNOWN;
        takes_bytes |= kind == LIBRARY_MEMORY;
        if (kind == LIBRARY_SCAN || word_is_double(token->text, strlen(token->text)) ||
            strstr(token->text, "DOUBLE") || strstr(token->text, "_64F") ||
            IS_ANY(token, "fread", "fwrite", "read", "write", "asm", "__asm__",
                   "reinterpret_cast") ||
            (takes_bytes && token_is(token, "8"))) {
            found = found ? found : token;
        }
    }
    return found;
}

static void note_mention(const Statement *statement, const Token *name,
                         const Declaration *declaration)
{
    const Walk *walk = statement->walk;
    const Spot spot = {statement->file, name};
    if (declares(statement, name, declaration)) {
        for (const Token *token = statement->begin; token < statement->end; token++) {
            if (token_has_double(walk->survey, token)) {
                slot_join(declaration->slot, word_slot(walk, (Spot){spot.file, token}, NULL));
            }
        }
        return;
    }
    const bool by_address = token_is(name - 1, "&") || IS_ANY(name + 1, ".") ||
                            (declaration->node->type->element && !token_is(name + 1, "["));
    const Token *hazard = find_hazard(statement);
    if (hazard && (by_address || strstr(hazard->text, "asm"))) {
        slot_keep(declaration->slot, spot,
                  model_text(walk->model, "code that this build leaves out uses it with %s",
                             hazard->text));
    } else if (g_hash_table_add(statement->noted, (void *)declaration)) {
        g_ptr_array_add(walk->model->unchecked,
                        MODEL_NEW(walk->model, Unchecked, spot, declaration));
    }
}

/* A constant that such code uses keeps its own type. */
static void fix_macro(const Model *model, const Token *name)
{
    const Macro *macro = sources_macro(model->sources, name);
    for (guint i = 0; macro && i < model->sites->len; i++) {
        Site *site = model->sites->pdata[i];
        site->is_fixed |= site->at.file == macro->name.file && site->at.token >= macro->body &&
                          site->at.token < macro->end && g_ascii_isdigit(*site->as_float);
    }
}

static void read_statement(const Statement *statement)
{
    for (const Token *token = statement->begin; token < statement->end; token++) {
        const GPtrArray *named = g_hash_table_lookup(statement->by_name, token->text);
        fix_macro(statement->walk->model, token);
        for (guint i = 0; named && i < named->len; i++) {
            if (is_visible(named->pdata[i], (Spot){statement->file, token})) {
                note_mention(statement, token, named->pdata[i]);
            }
        }
    }
}

/* Reads a run of skipped tokens, and gives the one after it. */
static const Token *read_branch(Statement statement, const Token *token)
{
    g_autoptr(GHashTable) noted = g_hash_table_new(NULL, NULL);
    const bool is_comment = token_is_directive(token, "if") && token_is(token + 2, "0");
    statement.noted = noted;
    for (statement.begin = token; token->is_skipped && token->kind != TOKEN_END; token++) {
        if (token->in_directive || IS_ANY(token, ";", "{", "}")) {
            statement.end = token;
            if (!is_comment) {
                read_statement(&statement);
            }
            statement.begin = token + 1;
            statement.depth += token_is(token, "{") - token_is(token, "}");
        }
    }
    return token;
}

/* Clang drops what it cannot make sense of, so nothing is known of the function's variables. */
static void keep_around_error(const Statement *statement, Spot at, const char *message)
{
    Model *model = statement->walk->model;
    const Function *function = function_around(model, at);
    const Token *begin = function ? function->begin.token : at.token;
    const Token *end = function ? function->end : at.token;
    while (!function && !IS_ANY(begin - 1, ";", "}", "")) {
        begin--;
    }
    for (; !function && !IS_ANY(end, ";", ""); end++) {
        if (token_is(end, "{")) {
            end = token_closer(end);
            break;
        }
    }
    for (const Token *token = begin; token < end; token++) {
        const GPtrArray *named = g_hash_table_lookup(statement->by_name, token->text);
        for (guint i = 0; named && i < named->len; i++) {
            const Declaration *declaration = named->pdata[i];
            if (is_visible(declaration, (Spot){at.file, token})) {
                slot_keep(declaration->slot, at,
                          model_text(model, "clang cannot read code that uses it: %s", message));
            }
        }
    }
}

void settle_unread_code(const Walk *walk)
{
    Model *model = walk->model;
    Statement statement = {walk, .by_name = model_table(model, true)};
    FOR_EACH (Declaration, declaration, model->declarations) {
        g_ptr_array_add(model_list_in(model, statement.by_name, declaration->name), declaration);
    }
    FOR_EACH (SourceFile, file, model->sources->files) {
        statement.file = file;
        for (const Token *token = source_first_token(file); token->kind != TOKEN_END;) {
            token = token->is_skipped ? read_branch(statement, token) : token + 1;
        }
    }
    FOR_EACH (const Reading, reading, model->sources->readings) {
        FOR_EACH (const AstError, error, reading->ast->errors) {
            const Spot at = sources_spot(model->sources, (AstPlace){error->file, error->offset});
            if (at.token) {
                keep_around_error(&statement, at, error->message);
            }
        }
    }
}
