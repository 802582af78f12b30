/*
 * A stencil file: named values, arrays that are defined cell by cell, and last the update.
 *
 *     r = 0.1
 *     c[i,j,k] = 1 + k/nk
 *     v[i,j,k] = u[i,j,k] + r*c[i,j,k]*(u[i,j,k-1] - 2*u[i,j,k] + u[i,j,k+1])
 *
 * Each right side becomes a list of terms, in the order that the formula gives its operations.
 */
#ifndef INPUT_FORMULA_STENCIL_H
#define INPUT_FORMULA_STENCIL_H

#include "input/formula/tree.h"

enum {
    STENCIL_AXES = 3, /* as NumPy has them: the last is the fastest */
    STENCIL_REACH_LIMIT = 8,
};

typedef enum {
    TERM_CONSTANT, /* all that has no array or index in it, to be rounded once */
    TERM_ELEMENT,
    TERM_INDEX,  /* along `axis`; this and the next only where an array is defined */
    TERM_LENGTH, /* of the grid */
    TERM_CALL,
} TermKind;

typedef struct {
    TermKind kind;
    const Node *constant;
    int axis;
    guint array;
    int offset[STENCIL_AXES];
    const Primitive *primitive;
    guint operands[PRIMITIVE_MAX_ARITY]; /* earlier terms */
} Term;

typedef struct {
    const char *name;
    GArray *terms; /* that define it, the last being its value; or NULL */
} StencilArray;

typedef struct {
    Formula *formula;
    GArray *arrays; /* the field that is stepped, and then the coefficients */
    GArray *terms;  /* of the update */

    /* How far any element lies before the cell, and after it. */
    int before[STENCIL_AXES];
    int after[STENCIL_AXES];
} Stencil;

/* `given` has the names of arrays that come from files. Errors have a line and a column. */
Stencil *stencil_parse(Span text, const GPtrArray *given, GError **error);

void stencil_free(Stencil *stencil);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stencil, stencil_free)

static inline const Term *term_at(const GArray *terms, guint index)
{
    return &g_array_index(terms, Term, index);
}

static inline const StencilArray *stencil_array(const Stencil *stencil, guint index)
{
    return &g_array_index(stencil->arrays, StencilArray, index);
}

#endif
