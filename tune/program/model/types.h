/* Where the doubles are in a type. */
#ifndef TUNE_PROGRAM_MODEL_TYPES_H
#define TUNE_PROGRAM_MODEL_TYPES_H

#include "input/source/ast.h"

/* `double`, or a vector of them such as `double2`. */
bool word_is_double(const char *word, size_t length);

/* Whether such a word is in a type as clang prints it, as in `std::vector<double> *`. */
bool spelling_has_double(const char *spelling);

/* The same text with float for double. */
char *spelling_as_float(const char *spelling);

/* Such a type has a slot. A struct has none, since each of its fields does. */
static inline bool type_has_double(const AstType *type)
{
    return spelling_has_double(type->spelling);
}

static inline bool type_is_floating(const AstType *type)
{
    return type->kind == TYPE_FLOAT || type->kind == TYPE_DOUBLE;
}

/* What is left under all pointers, references and arrays. */
const AstType *type_innermost(const AstType *type);

/* Whether it points to void or to chars, as memory of any type is passed. */
bool type_is_untyped(const AstType *type);

/* Adds the AstFields with doubles that lie in the memory of a struct, or of an array of them. */
void type_add_double_fields(const AstType *type, GPtrArray *fields);

/* Whether its innermost type is a struct with such fields. */
bool type_holds_doubles(const AstType *type);

/* Whether that struct has nothing else, and no padding: it can pass for an array of doubles. */
bool type_is_all_doubles(const AstType *type);

/* Whether the innermost types of two are the same, but for const and volatile. */
bool types_share_record(const AstType *a, const AstType *b);

#endif
