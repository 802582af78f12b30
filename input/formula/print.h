/* A tree as text in infix notation, with only the brackets that it needs. */
#ifndef INPUT_FORMULA_PRINT_H
#define INPUT_FORMULA_PRINT_H

#include "input/formula/tree.h"

char *formula_print(const Formula *formula, const Node *node);

/* At most about `width` characters of that: the deepest parts give way to "...". */
char *formula_print_briefly(const Formula *formula, const Node *node, size_t width);

#endif
