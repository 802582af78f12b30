/* The plug-in's entry: loads libclang, parses, and copies out the tokens and the errors. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "input/source/libclang/library.h"

struct Libclang clang;

static bool open_library(const char *name, GError **error)
{
    /* It looks for clang's own headers beside the name by which it was opened. */
    g_autofree char *real = strchr(name, '/') ? realpath(name, NULL) : NULL;
    void *library = dlopen(real ? real : name, RTLD_NOW | RTLD_LOCAL);
    bool whole = library != NULL;
#define LOOK_UP(call) whole = whole && (*(void **)&clang.call = dlsym(library, "clang_" #call));
    LIBCLANG_CALLS(LOOK_UP)
    if (!whole) {
        return FAIL(error, FAULT_RUN, "%s", dlerror());
    }
    LOOK_UP(getCursorBinaryOperatorKind)
    LOOK_UP(getCursorUnaryOperatorKind)
    LOOK_UP(getBinaryOperatorKindSpelling)
    LOOK_UP(getUnaryOperatorKindSpelling)
    clang.has_operators = whole;
    return true;
}

static bool has_details(void)
{
    return clang.has_operators;
}

const char *libclang_keep(Ast *ast, CXString string)
{
    const char *text = clang.getCString(string);
    const char *kept = g_string_chunk_insert_const(ast->strings, text ? text : "");
    clang.disposeString(string);
    return kept;
}

guint libclang_offset(CXSourceLocation location)
{
    unsigned offset = 0;
    clang.getExpansionLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

/* Of the blanks between two tokens. A backslash before a line's end joins it to the next. */
static bool ends_line(const char *blanks, const char *end)
{
    bool joined = false;
    for (const char *c = blanks; c < end; c++) {
        const bool newline = *c == '\n' || (*c == '\r' && c[1] != '\n');
        if (newline && !joined) {
            return true;
        }
        joined = !newline && (joined || *c == '\\');
    }
    return false;
}

static Token copy_token(Ast *ast, CXTranslationUnit unit, const char *text, CXToken from)
{
    const CXSourceRange extent = clang.getTokenExtent(unit, from);
    const CXTokenKind kind = clang.getTokenKind(from);
    Token token = {kind == CXToken_Punctuation ? TOKEN_PUNCTUATION
                   : kind == CXToken_Literal   ? TOKEN_LITERAL
                                               : TOKEN_WORD,
                   .end = libclang_offset(clang.getRangeEnd(extent))};
    clang.getExpansionLocation(clang.getRangeStart(extent), NULL, &token.line, NULL, &token.begin);
    g_autoptr(GString) spelling = g_string_new_len(text + token.begin, token.end - token.begin);
    g_string_replace(spelling, "\\\r\n", "", 0);
    g_string_replace(spelling, "\\\n", "", 0);
    token.text = g_string_chunk_insert_const(ast->strings, spelling->str);
    return token;
}

static void add_file(Ast *ast, CXTranslationUnit unit, CXFile handle)
{
    size_t size = 0;
    const char *text = clang.getFileContents(unit, handle, &size);
    const AstFile file = {libclang_keep(ast, clang.getFileName(handle)),
                          g_string_chunk_insert_len(ast->strings, text ? text : "", (gssize)size),
                          g_array_new(FALSE, FALSE, sizeof(Token))};
    CXToken *tokens = NULL;
    unsigned count = 0;
    clang.tokenize(unit,
                   clang.getRange(clang.getLocationForOffset(unit, handle, 0),
                                  clang.getLocationForOffset(unit, handle, (unsigned)size)),
                   &tokens, &count);
    Token last = {TOKEN_END, "", .line = 1};
    g_array_append_val(file.tokens, last);
    bool fresh_line = true;
    for (guint i = 0, end = 0; i < count; i++) {
        Token token = copy_token(ast, unit, file.text, tokens[i]);
        fresh_line = fresh_line || ends_line(file.text + end, file.text + token.begin);
        end = token.end;
        if (clang.getTokenKind(tokens[i]) != CXToken_Comment) {
            token.starts_line = fresh_line;
            token.in_directive = fresh_line ? strcmp(token.text, "#") == 0 : last.in_directive;
            fresh_line = false;
            last = token;
            g_array_append_val(file.tokens, token);
        }
    }
    clang.disposeTokens(unit, tokens, count);
    last = (Token){TOKEN_END, "", (guint)size, (guint)size, last.line, .starts_line = true};
    g_array_append_val(file.tokens, last);
    g_ptr_array_add(ast->arrays, file.tokens);
    g_array_append_val(ast->files, file);
}

static void note_file(CXFile file, CXSourceLocation *stack G_GNUC_UNUSED,
                      unsigned depth G_GNUC_UNUSED, CXClientData files)
{
    if (!g_ptr_array_find(files, file, NULL)) {
        g_ptr_array_add(files, file);
    }
}

static enum CXChildVisitResult note_global(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                           CXClientData data)
{
    Ast *ast = data;
    if (cursor.kind == CXCursor_MacroDefinition) {
        g_hash_table_add(ast->macros, (char *)libclang_keep(ast, clang.getCursorSpelling(cursor)));
    } else if (cursor.kind == CXCursor_StringLiteral) {
        g_ptr_array_add(ast->assertions,
                        (char *)libclang_keep(ast, clang.getCursorSpelling(cursor)));
    }
    return cursor.kind == CXCursor_StaticAssert ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

static void add_errors(Ast *ast, CXTranslationUnit unit)
{
    for (unsigned i = 0, count = clang.getNumDiagnostics(unit); i < count; i++) {
        CXDiagnostic diagnostic = clang.getDiagnostic(unit, i);
        if (clang.getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
            AstError found = {.message =
                                  libclang_keep(ast, clang.getDiagnosticSpelling(diagnostic))};
            found.is_fatal = clang.getDiagnosticSeverity(diagnostic) == CXDiagnostic_Fatal ||
                             g_str_has_suffix(found.message, "file not found");
            CXFile file = NULL;
            clang.getExpansionLocation(clang.getDiagnosticLocation(diagnostic), &file, &found.line,
                                       NULL, &found.offset);
            found.file = libclang_keep(ast, clang.getFileName(file));
            g_array_append_val(ast->errors, found);
        }
        clang.disposeDiagnostic(diagnostic);
    }
}

/* A file that is included twice is skipped the second time, and yet has declarations. */
static bool holds_declaration(const Ast *ast, const char *path, guint begin, guint end)
{
    FOR_EACH (const AstNode, node, ast->root->children) {
        const AstPlace place = node->detail.expanded;
        if (place.path == path && place.offset >= begin && place.offset < end) {
            return true;
        }
    }
    return false;
}

static void mark_range(const Ast *ast, const char *path, guint begin, guint end)
{
    FOR_EACH (const AstFile, file, ast->files) {
        if (file->path == path && !holds_declaration(ast, path, begin, end)) {
            FOR_EACH (Token, token, file->tokens) {
                token->is_skipped |= token->begin >= begin && token->begin < end;
            }
        }
    }
}

static void mark_skipped(const Ast *ast, const Focus *focus)
{
    CXSourceRangeList *skipped = clang.getAllSkippedRanges(focus->unit);
    for (unsigned i = 0; i < skipped->count; i++) {
        CXFile file = NULL;
        unsigned begin = 0;
        clang.getExpansionLocation(clang.getRangeStart(skipped->ranges[i]), &file, NULL, NULL,
                                   &begin);
        mark_range(ast, g_hash_table_lookup(focus->paths, file), begin,
                   libclang_offset(clang.getRangeEnd(skipped->ranges[i])));
    }
    clang.disposeSourceRangeList(skipped);
}

static void add_to_focus(Ast *ast, const Focus *focus, CXFile file)
{
    add_file(ast, focus->unit, file);
    g_hash_table_insert(focus->paths, file,
                        (char *)g_array_index(ast->files, AstFile, ast->files->len - 1).path);
}

static void focus_on_folder(Ast *ast, const Focus *focus, const AstRequest *request)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    clang.getInclusions(focus->unit, note_file, files);
    FOR_EACH (void, file, files) {
        g_autofree char *real = realpath(libclang_keep(ast, clang.getFileName(file)), NULL);
        if (real && (g_str_has_prefix(real, request->folder) || g_str_equal(real, request->path))) {
            add_to_focus(ast, focus, file);
        }
    }
}

static void copy_unit(Ast *ast, CXTranslationUnit unit, const AstRequest *request)
{
    add_errors(ast, unit);
    g_autoptr(GHashTable) paths = g_hash_table_new(NULL, NULL);
    const Focus focus = {unit, paths, request->folder != NULL};
    if (request->focus) {
        add_to_focus(ast, &focus, clang.getFile(unit, request->focus));
        ast->root = libclang_tree(ast, &focus);
        return;
    }
    if (request->folder) {
        focus_on_folder(ast, &focus, request);
        ast->root = libclang_tree(ast, &focus);
        mark_skipped(ast, &focus);
        return;
    }
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    clang.getInclusions(unit, note_file, files);
    for (guint i = 0; i < files->len; i++) {
        add_file(ast, unit, files->pdata[i]);
    }
    clang.visitChildren(clang.getTranslationUnitCursor(unit), note_global, ast);
}

static void add_overlay(void *path, void *text, void *overlays)
{
    g_array_append_vals(overlays, &(struct CXUnsavedFile){path, text, strlen(text)}, 1);
}

static bool read_code(const AstRequest *request, Ast *ast, GError **error)
{
    g_autoptr(GArray) overlays = g_array_new(FALSE, FALSE, sizeof(struct CXUnsavedFile));
    g_hash_table_foreach(request->overlays, add_overlay, overlays);
    const unsigned flags =
        CXTranslationUnit_KeepGoing |
        (request->focus ? 0 : CXTranslationUnit_DetailedPreprocessingRecord) |
        (request->focus || request->folder ? 0 : CXTranslationUnit_SkipFunctionBodies);
    CXIndex index = clang.createIndex(0, 0);
    CXTranslationUnit unit = NULL;
    const enum CXErrorCode code = clang.parseTranslationUnit2(
        index, request->path, request->options, (int)g_strv_length((char **)request->options),
        (struct CXUnsavedFile *)(void *)overlays->data, overlays->len, flags, &unit);
    if (code == CXError_Success) {
        copy_unit(ast, unit, request);
        clang.disposeTranslationUnit(unit);
    }
    clang.disposeIndex(index);
    /* Its signal handlers would otherwise pass to our workers. */
    clang.toggleCrashRecovery(0);
    return code == CXError_Success ||
           FAIL(error, FAULT_RUN, "libclang %s on %s",
                code == CXError_Crashed ? "crashed" : "failed", request->path);
}

__attribute__((visibility("default")))
const AstReader fpmap_ast_reader = {open_library, has_details, read_code};
