/*
 * The calls of libclang that the plug-in makes. They are looked up when it runs, and all but four
 * are in release 14, so one build serves with any later libclang, whatever its file is called.
 */
#ifndef INPUT_SOURCE_LIBCLANG_LIBRARY_H
#define INPUT_SOURCE_LIBCLANG_LIBRARY_H

#include <clang-c/Index.h>

#include "input/source/ast.h"

/* clang-format off */
#define LIBCLANG_CALLS(X)                                                                          \
    X(createIndex) X(disposeIndex) X(toggleCrashRecovery) X(parseTranslationUnit2)                 \
    X(disposeTranslationUnit) X(getTranslationUnitCursor) X(getCString) X(disposeString)           \
    X(getInclusions) X(getFile) X(getFileName) X(getFileContents)                                  \
    X(getLocationForOffset) X(getExpansionLocation) X(getRange) X(getRangeStart) X(getRangeEnd)    \
    X(tokenize) X(disposeTokens) X(getTokenKind) X(getTokenExtent) X(getNumDiagnostics)            \
    X(getDiagnostic) X(disposeDiagnostic) X(getDiagnosticSeverity) X(getDiagnosticLocation)        \
    X(getDiagnosticSpelling) X(visitChildren) X(getCursorSpelling) X(getCursorExtent)              \
    X(getCursorLocation) X(getCursorType) X(getCursorReferenced) X(getCursorDefinition)            \
    X(getCursorSemanticParent) X(getSpecializedCursorTemplate) X(isDeclaration) X(isExpression)    \
    X(isInvalidDeclaration) X(isCursorDefinition) X(Cursor_isNull) X(Cursor_isBitField)            \
    X(getCXXAccessSpecifier) X(Cursor_Evaluate) X(EvalResult_getKind) X(EvalResult_getAsLongLong)  \
    X(EvalResult_dispose) X(getCanonicalType) X(getTypeSpelling) X(getTypeDeclaration)             \
    X(isConstQualifiedType) X(getPointeeType) X(getArrayElementType) X(getArraySize)               \
    X(getEnumDeclIntegerType) X(Type_getSizeOf) X(Type_visitFields) X(getFileLocation)             \
    X(getTokenLocation) X(getCursorUSR) X(getAllSkippedRanges) X(disposeSourceRangeList)           \
    X(Cursor_getNumArguments) X(Cursor_getArgument) X(Cursor_getNumTemplateArguments)              \
    X(Cursor_getTemplateArgumentType) X(CXXMethod_isVirtual) X(CXXMethod_isDefaulted)              \
    X(Cursor_getStorageClass) X(Cursor_hasAttrs) X(getResultType) X(getNumArgTypes) X(getArgType)
/* clang-format on */

#define LIBCLANG_POINTER(name) __typeof__(clang_##name) *name;

extern struct Libclang {
    LIBCLANG_CALLS(LIBCLANG_POINTER)

    bool has_operators; /* the calls below, which came with release 17 */
    int (*getCursorBinaryOperatorKind)(CXCursor cursor);
    int (*getCursorUnaryOperatorKind)(CXCursor cursor);
    CXString (*getBinaryOperatorKindSpelling)(int kind);
    CXString (*getUnaryOperatorKindSpelling)(int kind);
} clang;

/* The files whose declarations are copied. */
typedef struct {
    CXTranslationUnit unit;
    GHashTable *paths; /* by CXFile */
    bool with_details;
} Focus;

/* A copy that lasts as long as the Ast. It disposes of the string. */
const char *libclang_keep(Ast *ast, CXString string);

guint libclang_offset(CXSourceLocation location);

const AstNode *libclang_tree(Ast *ast, const Focus *focus);

/* `parent` is the cursor itself for a declaration that is reached by a reference. */
AstDetail libclang_detail(Ast *ast, const Focus *focus, CXCursor cursor, CXCursor parent);

/* `known` holds the types that have been copied so far. */
const AstType *libclang_type(Ast *ast, GHashTable *known, CXType type);

#endif
