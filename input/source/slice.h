/* Cuts a file down to one kernel and what that needs. */
#ifndef INPUT_SOURCE_SLICE_H
#define INPUT_SOURCE_SLICE_H

#include "input/source/unit.h"

/* Where a declaration's words begin, such as __global__, which its extent may leave out. */
const Token *declaration_start(const Unit *unit, const AstNode *node);

/* The token of a word that stands before its name, or NULL. */
const Token *declaration_word(const Unit *unit, const AstNode *node, const char *word);

/* Whether it is __device__, __constant__, __shared__ or __managed__. */
bool declaration_is_on_device(const Unit *unit, const AstNode *node);

/* Whether it is outside any function and class. */
bool declaration_is_global(const AstNode *node);

/* The namespaces round it, as "a::b::", or "". */
char *declaration_scope(const AstNode *node);

/* The AstNodes that define __global__ functions. It fails if clang lost its way at device code. */
GPtrArray *slice_find_kernels(const Unit *unit, GError **error);

/*
 * Edits each one's body into `{};`, by the tokens alone. With a parameter of an unknown type, clang
 * can take a function for a variable, and skip all up to the next semicolon.
 */
void slice_empty_host_functions(Unit *unit);

/*
 * Edits away all but the kernel and the declarations that it reaches, which leaves no host code.
 * `also` is text whose words count as the kernel's. Returns the AstNodes of what went.
 */
GPtrArray *slice_keep_only(Unit *unit, const AstNode *kernel, const char *also);

#endif
