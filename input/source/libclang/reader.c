/* The plug-in's entry: loads libclang, parses, and copies out the tokens and the errors. */
#include <dlfcn.h>
#include <string.h>

#include "input/source/libclang/library.h"

struct Libclang clang;

static bool open_library(const char *name, GError **error)
{
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    bool whole = library != NULL;
#define LOOK_UP(call) whole = whole && (*(void **)&clang.call = dlsym(library, "clang_" #call));
    LIBCLANG_CALLS(LOOK_UP)
    return whole || FAIL(error, FAULT_RUN, "%s", dlerror());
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
            CXFile file = NULL;
            clang.getExpansionLocation(clang.getDiagnosticLocation(diagnostic), &file, &found.line,
                                       NULL, &found.offset);
            found.file = libclang_keep(ast, clang.getFileName(file));
            g_array_append_val(ast->errors, found);
        }
        clang.disposeDiagnostic(diagnostic);
    }
}

static void copy_unit(Ast *ast, CXTranslationUnit unit, const char *focus)
{
    add_errors(ast, unit);
    if (focus) {
        add_file(ast, unit, clang.getFile(unit, focus));
        ast->root = libclang_tree(ast, unit, clang.getFile(unit, focus));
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
    const unsigned no_tree =
        CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_SkipFunctionBodies;
    CXIndex index = clang.createIndex(0, 0);
    CXTranslationUnit unit = NULL;
    const enum CXErrorCode code = clang.parseTranslationUnit2(
        index, request->path, request->options, (int)g_strv_length((char **)request->options),
        (struct CXUnsavedFile *)(void *)overlays->data, overlays->len,
        CXTranslationUnit_KeepGoing | (request->focus ? 0 : no_tree), &unit);
    if (code == CXError_Success) {
        copy_unit(ast, unit, request->focus);
        clang.disposeTranslationUnit(unit);
    }
    clang.disposeIndex(index);
    /* Its signal handlers would otherwise pass to our workers. */
    clang.toggleCrashRecovery(0);
    return code == CXError_Success ||
           FAIL(error, FAULT_RUN, "libclang %s on %s",
                code == CXError_Crashed ? "crashed" : "failed", request->path);
}

__attribute__((visibility("default"))) const AstReader fpmap_ast_reader = {open_library, read_code};
