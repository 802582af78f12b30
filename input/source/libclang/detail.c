/* What editing a program's own files takes: where macros put each token, and what names mean. */
#include "input/source/libclang/library.h"

static const struct {
    enum CXCursorKind from;
    AstForm to;
} forms[] = {
    {CXCursor_FieldDecl, FORM_FIELD},
    {CXCursor_CXXMethod, FORM_METHOD},
    {CXCursor_ConversionFunction, FORM_METHOD},
    {CXCursor_Constructor, FORM_CONSTRUCTOR},
    {CXCursor_MemberRef, FORM_INITIALIZED_FIELD},
    {CXCursor_MemberRefExpr, FORM_MEMBER},
    {CXCursor_CXXThisExpr, FORM_THIS},
    {CXCursor_IntegerLiteral, FORM_INTEGER},
    {CXCursor_GNUNullExpr, FORM_NULL},
    {CXCursor_CXXNullPtrLiteralExpr, FORM_NULL},
    {CXCursor_StringLiteral, FORM_STRING},
    {CXCursor_UnaryExpr, FORM_SIZEOF},
    {CXCursor_CXXNewExpr, FORM_NEW},
    {CXCursor_LambdaExpr, FORM_LAMBDA},
    {CXCursor_CompoundLiteralExpr, FORM_COMPOUND_LITERAL},
    {CXCursor_CompoundStmt, FORM_BLOCK},
    {CXCursor_ReturnStmt, FORM_RETURN},
    {CXCursor_GCCAsmStmt, FORM_ASM},
    {CXCursor_CUDAHostAttr, FORM_HOST},
    {CXCursor_CUDADeviceAttr, FORM_DEVICE},
    {CXCursor_CUDAGlobalAttr, FORM_GLOBAL},
    {CXCursor_CUDASharedAttr, FORM_SHARED},
};

static AstForm form_of(CXCursor cursor)
{
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        if (forms[i].from == cursor.kind) {
            return forms[i].to;
        }
    }
    return FORM_OTHER;
}

typedef void Locator(CXSourceLocation location, CXFile *file, unsigned *line, unsigned *column,
                     unsigned *offset);

static AstPlace place_of(const Focus *focus, Locator *locate, CXSourceLocation location)
{
    CXFile file = NULL;
    unsigned offset = 0;
    locate(location, &file, NULL, NULL, &offset);
    return (AstPlace){g_hash_table_lookup(focus->paths, file), offset};
}

/* Before release 19, clang_getSpellingLocation does not look into a #define. The lexer does. */
static AstPlace spelling_of(const Focus *focus, CXSourceLocation location)
{
    CXToken *tokens = NULL;
    unsigned count = 0;
    clang.tokenize(focus->unit, clang.getRange(location, location), &tokens, &count);
    const AstPlace place = count > 0 ? place_of(focus, clang.getFileLocation,
                                                clang.getTokenLocation(focus->unit, tokens[0]))
                                     : (AstPlace){0};
    clang.disposeTokens(focus->unit, tokens, count);
    return place;
}

static const char *operation_of(Ast *ast, CXCursor cursor)
{
    switch (cursor.kind) {
    case CXCursor_UnaryOperator:
        return libclang_keep(
            ast, clang.getUnaryOperatorKindSpelling(clang.getCursorUnaryOperatorKind(cursor)));
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        return libclang_keep(
            ast, clang.getBinaryOperatorKindSpelling(clang.getCursorBinaryOperatorKind(cursor)));
    default:
        return "";
    }
}

/* The second word of an expression's cursor is clang's node. */
static bool is_argument(CXCursor cursor, CXCursor call)
{
    const int count = call.kind == CXCursor_CallExpr ? clang.Cursor_getNumArguments(call) : 0;
    for (int i = 0; clang.isExpression(cursor.kind) && i < count; i++) {
        if (clang.Cursor_getArgument(call, (unsigned)i).data[1] == cursor.data[1]) {
            return true;
        }
    }
    return false;
}

static void add_type(Ast *ast, GString *text, CXType type)
{
    g_string_append_printf(text, "%s;",
                           libclang_keep(ast, clang.getTypeSpelling(clang.getCanonicalType(type))));
}

static void add_template_arguments(Ast *ast, GString *text, CXCursor instance)
{
    if (instance.kind == CXCursor_StructDecl || instance.kind == CXCursor_ClassDecl) {
        add_type(ast, text, clang.getCursorType(instance));
        return;
    }
    /* libclang gives the arguments of free functions only. A method's show in its type. */
    const int count = clang.Cursor_getNumTemplateArguments(instance);
    if (count < 0) {
        add_type(ast, text, clang.getCursorType(instance));
    }
    for (int i = 0; i < count; i++) {
        add_type(ast, text, clang.Cursor_getTemplateArgumentType(instance, (unsigned)i));
    }
}

static bool is_template(CXCursor cursor)
{
    return cursor.kind == CXCursor_FunctionTemplate || cursor.kind == CXCursor_ClassTemplate ||
           cursor.kind == CXCursor_ClassTemplatePartialSpecialization;
}

static void describe_templates(Ast *ast, CXCursor cursor, AstDetail *detail)
{
    g_autoptr(GString) arguments = g_string_new(NULL);
    for (; clang.isDeclaration(cursor.kind); cursor = clang.getCursorSemanticParent(cursor)) {
        const CXCursor pattern = clang.getSpecializedCursorTemplate(cursor);
        detail->is_template |= is_template(cursor);
        if (is_template(pattern)) {
            detail->pattern = libclang_keep(ast, clang.getCursorUSR(pattern));
            add_template_arguments(ast, arguments, cursor);
        }
    }
    detail->pattern_arguments = g_string_chunk_insert_const(ast->strings, arguments->str);
}

AstDetail libclang_detail(Ast *ast, const Focus *focus, CXCursor cursor, CXCursor parent)
{
    const CXSourceLocation location = clang.getCursorLocation(cursor);
    AstDetail detail = {form_of(cursor),
                        .written = place_of(focus, clang.getFileLocation, location),
                        .expanded = place_of(focus, clang.getExpansionLocation, location),
                        .operation = operation_of(ast, cursor),
                        .usr = "",
                        .pattern_arguments = "",
                        .is_argument = is_argument(cursor, parent)};
    if (detail.expanded.path) {
        detail.spelled = spelling_of(focus, location);
    }
    if (clang.isDeclaration(cursor.kind)) {
        detail.first = spelling_of(focus, clang.getRangeStart(clang.getCursorExtent(cursor)));
        detail.usr = libclang_keep(ast, clang.getCursorUSR(cursor));
        detail.is_virtual = clang.CXXMethod_isVirtual(cursor);
        detail.is_defaulted = clang.CXXMethod_isDefaulted(cursor);
        detail.is_extern = clang.Cursor_getStorageClass(cursor) == CX_SC_Extern;
        describe_templates(ast, cursor, &detail);
    }
    return detail;
}
