/* Calls of math functions that something faster can replace. */
#ifndef TUNE_PROGRAM_EDIT_FASTER_H
#define TUNE_PROGRAM_EDIT_FASTER_H

#include "tune/program/edit/edits.h"
#include "tune/program/model/model.h"

/* 2, 3 or 4 if the term is a call of pow that can be a product; or else 0. */
int faster_exponent(const Term *term);

/* Such as "__expf", if the term is a call in device code that has one; or NULL. */
const char *faster_intrinsic(const Formula *formula, const Term *term);

/* The call of sqrt, if the term divides by one in device code; or NULL. */
Term *faster_reciprocal_root(const Formula *formula, const Term *term);

/* A call whose change is chosen. */
typedef struct {
    const Formula *formula;
    const Term *term;
    bool is_float; /* wherever its text is used */
    bool has_cast; /* before its first operand */
} Rewrite;

/* Also adds the functions that the products need, such as `square`. */
void faster_edit(const Model *model, const GArray *rewrites, GArray *edits);

#endif
