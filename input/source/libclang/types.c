/* Copies libclang's types. */
#include "input/source/libclang/library.h"

typedef struct {
    Ast *ast;
    GHashTable *known;
    AstType *record;
} Members;

static TypeKind kind_of(enum CXTypeKind kind)
{
    switch (kind) {
    case CXType_Void:
        return TYPE_VOID;
    case CXType_Bool:
        return TYPE_BOOL;
    case CXType_Float:
        return TYPE_FLOAT;
    case CXType_Double:
        return TYPE_DOUBLE;
    case CXType_LongDouble:
        return TYPE_LONG_DOUBLE;
    case CXType_Pointer:
        return TYPE_POINTER;
    case CXType_LValueReference:
    case CXType_RValueReference:
        return TYPE_REFERENCE;
    case CXType_ConstantArray:
    case CXType_IncompleteArray:
        return TYPE_ARRAY;
    case CXType_Record:
        return TYPE_RECORD;
    default:
        return kind == CXType_Enum || (kind >= CXType_Char_U && kind <= CXType_Int128)
                   ? TYPE_INTEGER
                   : TYPE_OTHER;
    }
}

static enum CXVisitorResult add_field(CXCursor cursor, CXClientData data)
{
    const Members *members = data;
    const AstField field = {
        libclang_keep(members->ast, clang.getCursorSpelling(cursor)),
        libclang_type(members->ast, members->known, clang.getCursorType(cursor)),
        clang.getCXXAccessSpecifier(cursor) == CX_CXXPublic && !clang.Cursor_isBitField(cursor),
        libclang_keep(members->ast, clang.getCursorUSR(cursor))};
    g_array_append_val(members->record->fields, field);
    return CXVisit_Continue;
}

static enum CXChildVisitResult note_base(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                         CXClientData record)
{
    ((AstType *)record)->has_base |= cursor.kind == CXCursor_CXXBaseSpecifier;
    return CXChildVisit_Continue;
}

static void describe_record(Members members, CXType type)
{
    const CXCursor declaration = clang.getTypeDeclaration(type);
    const CXCursor pattern = clang.getSpecializedCursorTemplate(declaration);
    members.record->is_union = declaration.kind == CXCursor_UnionDecl;
    members.record->has_attribute = clang.Cursor_hasAttrs(declaration);
    members.record->fields = g_array_new(FALSE, FALSE, sizeof(AstField));
    g_ptr_array_add(members.ast->arrays, members.record->fields);
    clang.visitChildren(declaration, note_base, members.record);
    if (!clang.Cursor_isNull(pattern)) {
        clang.visitChildren(pattern, note_base, members.record);
    }
    clang.Type_visitFields(type, add_field, &members);
}

static void describe_integer(AstType *copy, CXType type)
{
    if (type.kind == CXType_Enum) {
        type = clang.getCanonicalType(clang.getEnumDeclIntegerType(clang.getTypeDeclaration(type)));
    }
    const long long size = clang.Type_getSizeOf(type);
    copy->size = (size_t)MAX(size, 0);
    copy->is_signed = type.kind >= CXType_Char_S;
}

static void describe_function(Members members, CXType type)
{
    AstType *function = members.record;
    function->result = libclang_type(members.ast, members.known, clang.getResultType(type));
    function->parameters = g_ptr_array_new();
    g_ptr_array_add(members.ast->lists, function->parameters);
    for (int i = 0; i < clang.getNumArgTypes(type); i++) {
        g_ptr_array_add(
            function->parameters,
            (void *)libclang_type(members.ast, members.known, clang.getArgType(type, (unsigned)i)));
    }
}

const AstType *libclang_type(Ast *ast, GHashTable *known, CXType type)
{
    type = clang.getCanonicalType(type);
    AstType *copy = g_hash_table_lookup(known, type.data[0]);
    if (copy) {
        return copy;
    }
    copy = g_new(AstType, 1);
    *copy = (AstType){kind_of(type.kind), libclang_keep(ast, clang.getTypeSpelling(type)),
                      .is_const = clang.isConstQualifiedType(type)};
    g_ptr_array_add(ast->blocks, copy);
    g_hash_table_insert(known, type.data[0], copy);
    if (copy->kind == TYPE_POINTER || copy->kind == TYPE_REFERENCE) {
        copy->element = libclang_type(ast, known, clang.getPointeeType(type));
    } else if (copy->kind == TYPE_ARRAY) {
        copy->element = libclang_type(ast, known, clang.getArrayElementType(type));
        copy->length = type.kind == CXType_ConstantArray ? (size_t)clang.getArraySize(type) : 0;
    } else if (copy->kind == TYPE_RECORD) {
        describe_record((Members){ast, known, copy}, type);
    } else if (copy->kind == TYPE_INTEGER || copy->kind == TYPE_BOOL) {
        describe_integer(copy, type);
    } else if (type.kind == CXType_FunctionProto || type.kind == CXType_FunctionNoProto) {
        describe_function((Members){ast, known, copy}, type);
    } else if (type.kind == CXType_VariableArray) {
        copy->element = libclang_type(ast, known, clang.getArrayElementType(type));
    }
    return copy;
}
