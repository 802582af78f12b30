/*
 * C++ as libclang reads it, copied into plain structs: tokens, a syntax tree and types.
 *
 * Only the plug-in in libclang/ calls the library, so the program starts without it. Code with
 * errors still has a tree, which lacks what clang could not understand.
 */
#ifndef INPUT_SOURCE_AST_H
#define INPUT_SOURCE_AST_H

#include "core/fault.h"

typedef enum {
    TOKEN_PUNCTUATION,
    TOKEN_WORD, /* a keyword or an identifier */
    TOKEN_LITERAL,
    TOKEN_END, /* one stands before a file's first token, and one after its last */
} TokenKind;

typedef struct {
    TokenKind kind;
    const char *text;
    guint begin; /* in bytes, from the start of the file */
    guint end;
    guint line;
    bool starts_line;  /* of those that backslashes join */
    bool in_directive; /* its line starts with # */
    bool is_skipped;   /* by an #if; set only for a request with a `folder` */
} Token;

typedef struct {
    const char *path;
    const char *text;
    GArray *tokens; /* without the comments */
} AstFile;

typedef enum {
    TYPE_OTHER,
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_INTEGER, /* or an enum */
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_LONG_DOUBLE,
    TYPE_POINTER,
    TYPE_REFERENCE,
    TYPE_ARRAY,
    TYPE_RECORD,
} TypeKind;

/* A type with its typedefs resolved. */
typedef struct AstType AstType;
struct AstType {
    TypeKind kind;
    const char *spelling;
    bool is_const;
    bool is_signed;         /* of an integer... */
    size_t size;            /* ...and its bytes */
    const AstType *element; /* of a pointer, a reference or an array */
    size_t length;          /* of an array; 0 for [] */
    GArray *fields;         /* a record's AstFields */
    bool is_union;
    bool has_base;
    bool has_attribute;    /* a record's, such as an alignment */
    const AstType *result; /* of a function... */
    GPtrArray *parameters; /* ...and its AstTypes */
};

typedef struct {
    const char *name;
    const AstType *type;
    bool is_addressable; /* it is public, and no bit-field */
    const char *usr;
} AstField;

typedef enum {
    AST_OTHER,
    AST_NAMESPACE, /* or an extern "C" */
    AST_FUNCTION,  /* or a method, or a template of either */
    AST_RECORD,    /* or a template of one */
    AST_ENUM,
    AST_ENUMERATOR,
    AST_TYPEDEF,
    AST_VARIABLE,
    AST_PARAMETER,
    AST_TEMPLATE_PARAMETER,
    AST_USING_NAMESPACE,
    AST_DECLARATION, /* any other */
    AST_TYPE_NAME,
    AST_NAME, /* of a variable or a function, in an expression */
    AST_FLOATING_LITERAL,
    AST_PARENTHESES,
    AST_UNARY,
    AST_BINARY, /* assignments too */
    AST_CONDITIONAL,
    AST_CALL, /* its first child is the function */
    AST_CAST,
    AST_IMPLICIT_CAST,
    AST_INITIALIZER_LIST,
    AST_EXPRESSION, /* any other */
} AstKind;

/* Finer than a kind. */
typedef enum {
    FORM_OTHER,
    FORM_FIELD,
    FORM_METHOD,
    FORM_CONSTRUCTOR,
    FORM_INITIALIZED_FIELD, /* before its value, in a constructor or as a designator */
    FORM_MEMBER,
    FORM_THIS,
    FORM_INTEGER,
    FORM_NULL,
    FORM_STRING,
    FORM_SIZEOF,
    FORM_NEW,
    FORM_LAMBDA,
    FORM_COMPOUND_LITERAL,
    FORM_BLOCK,
    FORM_RETURN,
    FORM_ASM,
    FORM_HOST, /* these four are CUDA's attributes */
    FORM_DEVICE,
    FORM_GLOBAL,
    FORM_SHARED,
} AstForm;

typedef struct {
    const char *path; /* as in AstFile; NULL if it is outside the request's `folder` */
    guint offset;
} AstPlace;

/* What a request with a `folder` adds to a node. */
typedef struct {
    AstForm form;

    /* A node's place is that of its name, or else of its first token. The three differ in macros.
     */
    AstPlace spelled;  /* the token itself, which may be in a #define */
    AstPlace written;  /* in a macro's argument the token, and in its body the macro's name */
    AstPlace expanded; /* the name of the outermost macro */
    AstPlace first;    /* where a declaration's first token is spelled */

    const char *operation; /* of a unary or binary operator: "+=" */
    const char *usr;       /* clang's name for a declaration, which is the same in every file */

    /* For an instance of a template, or a part of one: the template's USR, and its arguments. */
    const char *pattern;
    const char *pattern_arguments;

    bool is_template; /* or a part of one, whose types are not known yet */
    bool is_argument; /* of the call that is its parent */
    bool is_virtual;
    bool is_defaulted;
    bool is_extern;
} AstDetail;

typedef struct AstNode AstNode;
struct AstNode {
    AstKind kind;
    const char *name; /* or "" */
    guint begin;
    guint end;
    guint name_at;
    const AstType *type;
    const char *written_type; /* as it is spelt with its typedefs */
    const AstNode *parent;
    GPtrArray *children;

    /*
     * What a name or a call refers to, or NULL. For a function template that is the instance, whose
     * nodes have their own types and the template's offsets. It is no child of the root.
     */
    const AstNode *target;
    const char *scope; /* of a declaration: the name of the namespace or class that it belongs to */

    bool is_external; /* declared in another file, so it has no children or offsets */
    bool is_instance;
    bool is_invalid;
    bool is_definition;
    bool has_value; /* an integer constant: a sizeof, in a list, or to or from a floating type */
    long long value;
    AstDetail detail;
};

typedef struct {
    const char *file; /* "" for the command line */
    guint line;
    guint offset;
    const char *message;
    bool is_fatal; /* such as a missing header */
} AstError;

typedef struct {
    const AstNode *root; /* over the declarations of the request's `focus` or `folder` */
    GArray *files;       /* an AstFile for each that was read, or for those in the tree alone */
    GArray *errors;
    GHashTable *macros;    /* if there is no focus: their names... */
    GPtrArray *assertions; /* ...and the message of each global static_assert, as a literal */
    GStringChunk *strings;
    GPtrArray *blocks; /* nodes and types */
    GPtrArray *lists;
    GPtrArray *arrays;
} Ast;

typedef struct {
    const char *path;
    const char *const *options; /* clang's */
    GHashTable *overlays;       /* for a path, the text to read in its place */
    const char *focus;          /* the file whose tree is wanted, or NULL for no tree */

    /*
     * In place of a focus: the tree is of `path` and of all the files whose real paths start so,
     * and its nodes have details. That takes libclang 17.
     */
    const char *folder;
} AstRequest;

/* What the plug-in exports, as fpmap_ast_reader. */
typedef struct {
    bool (*open)(const char *library, GError **error);
    bool (*has_details)(void);
    bool (*read)(const AstRequest *request, Ast *ast, GError **error);
} AstReader;

/* Fails unless a request with a `folder` can be served. After it, any thread may read. */
bool ast_prepare_details(GError **error);

/* It fails if libclang is missing, saying what to install, but not on errors in the code. */
Ast *ast_read(const AstRequest *request, GError **error);
void ast_free(Ast *ast);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ast, ast_free)

static inline const AstNode *ast_child(const AstNode *node, guint index)
{
    return index < node->children->len ? node->children->pdata[index] : NULL;
}

static inline const AstNode *ast_last_child(const AstNode *node)
{
    return ast_child(node, node->children->len - 1);
}

static inline bool ast_is_expression(const AstNode *node)
{
    return node && node->kind >= AST_NAME;
}

/* The expression inside any parentheses and implicit casts. */
const AstNode *ast_unwrap(const AstNode *node);

/* The first node for which `test` holds, from this one down; or NULL. */
const AstNode *ast_find(const AstNode *node, bool (*test)(const AstNode *node, const void *data),
                        const void *data);

/* The first token that begins at that offset or later. */
const Token *ast_token_at(const AstFile *file, guint offset);

bool token_is(const Token *token, const char *text);

/* The list ends with NULL. */
bool token_is_any(const Token *token, const char *const *texts);

/* The bracket that closes a ( [ or {, or else TOKEN_END. */
const Token *token_closer(const Token *opener);

#endif
