/* Copies libclang's cursors, and then the instances of templates that they refer to. */
#include "input/source/libclang/library.h"

typedef struct {
    AstNode *node;
    CXCursor declaration;
} Reference;

typedef struct {
    Ast *ast;
    const Focus *focus;
    GHashTable *types;
    GHashTable *declarations; /* nodes, by the first word of their cursors */
    GArray *references;       /* to be resolved once all is copied */
    AstNode *parent;
} Copier;

static const struct {
    enum CXCursorKind from;
    AstKind to;
} kinds[] = {
    {CXCursor_Namespace, AST_NAMESPACE},
    {CXCursor_LinkageSpec, AST_NAMESPACE},
    {CXCursor_FunctionDecl, AST_FUNCTION},
    {CXCursor_FunctionTemplate, AST_FUNCTION},
    {CXCursor_CXXMethod, AST_FUNCTION},
    {CXCursor_Constructor, AST_FUNCTION},
    {CXCursor_Destructor, AST_FUNCTION},
    {CXCursor_ConversionFunction, AST_FUNCTION},
    {CXCursor_StructDecl, AST_RECORD},
    {CXCursor_UnionDecl, AST_RECORD},
    {CXCursor_ClassDecl, AST_RECORD},
    {CXCursor_ClassTemplate, AST_RECORD},
    {CXCursor_ClassTemplatePartialSpecialization, AST_RECORD},
    {CXCursor_EnumDecl, AST_ENUM},
    {CXCursor_EnumConstantDecl, AST_ENUMERATOR},
    {CXCursor_TypedefDecl, AST_TYPEDEF},
    {CXCursor_TypeAliasDecl, AST_TYPEDEF},
    {CXCursor_VarDecl, AST_VARIABLE},
    {CXCursor_ParmDecl, AST_PARAMETER},
    {CXCursor_TemplateTypeParameter, AST_TEMPLATE_PARAMETER},
    {CXCursor_NonTypeTemplateParameter, AST_TEMPLATE_PARAMETER},
    {CXCursor_TemplateTemplateParameter, AST_TEMPLATE_PARAMETER},
    {CXCursor_UsingDirective, AST_USING_NAMESPACE},
    {CXCursor_TypeRef, AST_TYPE_NAME},
    {CXCursor_TemplateRef, AST_TYPE_NAME},
    {CXCursor_DeclRefExpr, AST_NAME},
    {CXCursor_MemberRefExpr, AST_NAME},
    {CXCursor_FloatingLiteral, AST_FLOATING_LITERAL},
    {CXCursor_ParenExpr, AST_PARENTHESES},
    {CXCursor_UnaryOperator, AST_UNARY},
    {CXCursor_BinaryOperator, AST_BINARY},
    {CXCursor_CompoundAssignOperator, AST_BINARY},
    {CXCursor_ConditionalOperator, AST_CONDITIONAL},
    {CXCursor_CallExpr, AST_CALL},
    {CXCursor_CStyleCastExpr, AST_CAST},
    {CXCursor_CXXStaticCastExpr, AST_CAST},
    {CXCursor_CXXReinterpretCastExpr, AST_CAST},
    {CXCursor_CXXFunctionalCastExpr, AST_CAST},
    {CXCursor_InitListExpr, AST_INITIALIZER_LIST},
};

static AstKind kind_of(CXCursor cursor)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (kinds[i].from == cursor.kind) {
            return kinds[i].to;
        }
    }
    return clang.isDeclaration(cursor.kind)  ? AST_DECLARATION
           : clang.isExpression(cursor.kind) ? AST_EXPRESSION
                                             : AST_OTHER;
}

static bool is_in_focus(const Copier *copier, CXCursor cursor)
{
    CXFile file = NULL;
    clang.getExpansionLocation(clang.getCursorLocation(cursor), &file, NULL, NULL, NULL);
    /* To clang_File_isEqual, all files that are only in memory are the same. */
    return g_hash_table_contains(copier->focus->paths, file);
}

static AstNode *new_node(const Copier *copier, CXCursor cursor, CXCursor parent)
{
    Ast *ast = copier->ast;
    const CXSourceRange extent = clang.getCursorExtent(cursor);
    const CXType type = clang.getCursorType(cursor);
    AstNode *node = g_new(AstNode, 1);
    *node = (AstNode){kind_of(cursor),
                      libclang_keep(ast, clang.getCursorSpelling(cursor)),
                      libclang_offset(clang.getRangeStart(extent)),
                      libclang_offset(clang.getRangeEnd(extent)),
                      libclang_offset(clang.getCursorLocation(cursor)),
                      libclang_type(ast, copier->types, type),
                      libclang_keep(ast, clang.getTypeSpelling(type)),
                      .children = g_ptr_array_new(),
                      .scope = ""};
    if (copier->focus->with_details) {
        node->detail = libclang_detail(ast, copier->focus, cursor, parent);
    }
    g_ptr_array_add(ast->blocks, node);
    g_ptr_array_add(ast->lists, node->children);
    if (clang.isDeclaration(cursor.kind)) {
        node->scope =
            libclang_keep(ast, clang.getCursorSpelling(clang.getCursorSemanticParent(cursor)));
        node->is_invalid = clang.isInvalidDeclaration(cursor);
        node->is_definition = clang.isCursorDefinition(cursor);
        g_hash_table_insert(copier->declarations, (void *)cursor.data[0], node);
    }
    return node;
}

static bool is_floating(const AstNode *node)
{
    return node && node->type->kind >= TYPE_FLOAT && node->type->kind <= TYPE_LONG_DOUBLE;
}

static bool is_worth_evaluating(const AstNode *node, CXCursor cursor)
{
    return ast_is_expression(node) && node->type->kind == TYPE_INTEGER &&
           (is_floating(node->parent) || is_floating(ast_last_child(node)) ||
            node->parent->kind == AST_INITIALIZER_LIST || cursor.kind == CXCursor_UnaryExpr);
}

static void evaluate(AstNode *node, CXCursor cursor)
{
    CXEvalResult result = clang.Cursor_Evaluate(cursor);
    if (result) {
        node->has_value = clang.EvalResult_getKind(result) == CXEval_Int;
        node->value = node->has_value ? clang.EvalResult_getAsLongLong(result) : 0;
        clang.EvalResult_dispose(result);
    }
}

/*
 * The C API has no kind for an implicit cast: it is an unexposed expression with the extent of its
 * only child. Nor had it one for extern "C" before release 18.
 */
static void expose(AstNode *node, CXCursor cursor)
{
    const AstNode *child = ast_child(node, 0);
    if (cursor.kind == CXCursor_UnexposedExpr && node->children->len == 1 &&
        ast_is_expression(child) && child->begin == node->begin && child->end == node->end) {
        node->kind = AST_IMPLICIT_CAST;
    } else if (cursor.kind == CXCursor_UnexposedDecl && !*node->name && child) {
        node->kind = AST_NAMESPACE;
    }
}

static void copy_children(const Copier *copier, AstNode *node, CXCursor cursor);

static enum CXChildVisitResult copy_child(CXCursor cursor, CXCursor parent, CXClientData data)
{
    const Copier *copier = data;
    if (cursor.kind >= CXCursor_FirstPreprocessing && cursor.kind <= CXCursor_LastPreprocessing) {
        return CXChildVisit_Continue;
    }
    if (copier->parent == copier->ast->root && !is_in_focus(copier, cursor)) {
        return cursor.kind == CXCursor_Namespace ? CXChildVisit_Recurse : CXChildVisit_Continue;
    }
    AstNode *node = new_node(copier, cursor, parent);
    node->parent = copier->parent;
    g_ptr_array_add(copier->parent->children, node);
    copy_children(copier, node, cursor);
    expose(node, cursor);
    if (is_worth_evaluating(node, cursor)) {
        evaluate(node, cursor);
    }
    if (node->kind == AST_NAME || node->kind == AST_CALL || node->kind == AST_TYPE_NAME ||
        node->detail.form == FORM_INITIALIZED_FIELD) {
        g_array_append_vals(copier->references,
                            &(Reference){node, clang.getCursorReferenced(cursor)}, 1);
    }
    return CXChildVisit_Continue;
}

static void copy_children(const Copier *copier, AstNode *node, CXCursor cursor)
{
    Copier inner = *copier;
    inner.parent = node;
    clang.visitChildren(cursor, copy_child, &inner);
}

static const AstNode *resolve(const Copier *copier, CXCursor declaration)
{
    if (!clang.isDeclaration(declaration.kind)) {
        return NULL;
    }
    const CXCursor definition = clang.getCursorDefinition(declaration);
    const CXCursor cursor = clang.isDeclaration(definition.kind) ? definition : declaration;
    AstNode *node = g_hash_table_lookup(copier->declarations, cursor.data[0]);
    if (!node) {
        node = new_node(copier, cursor, cursor);
        node->is_external = !is_in_focus(copier, cursor);
        node->is_instance = !node->is_external;
        if (node->is_instance) {
            copy_children(copier, node, cursor);
        }
    }
    return node;
}

const AstNode *libclang_tree(Ast *ast, const Focus *focus)
{
    g_autoptr(GHashTable) types = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) declarations = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) references = g_array_new(FALSE, FALSE, sizeof(Reference));
    const Copier copier = {ast, focus, types, declarations, references, NULL};
    const CXCursor cursor = clang.getTranslationUnitCursor(focus->unit);
    AstNode *root = new_node(&copier, cursor, cursor);
    root->kind = AST_NAMESPACE;
    ast->root = root;
    copy_children(&copier, root, cursor);
    /* Each instance that is copied adds references of its own. */
    for (guint i = 0; i < references->len; i++) {
        const Reference reference = g_array_index(references, Reference, i);
        reference.node->target = resolve(&copier, reference.declaration);
    }
    return root;
}
