/* The functions that a patch adds to a program, such as `square`, and where they go. */
#ifndef TUNE_PROGRAM_EDIT_HELPERS_H
#define TUNE_PROGRAM_EDIT_HELPERS_H

#include "tune/program/edit/edits.h"
#include "tune/program/model/model.h"

typedef struct Helpers Helpers;

Helpers *helpers_new(const Sources *sources);
void helpers_free(Helpers *helpers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Helpers, helpers_free)

/* The name of the function for that power, from 2 to 4. The program has no other use for it. */
const char *helpers_need(Helpers *helpers, const Function *caller, Spot use, int exponent,
                         bool is_float);

void helpers_define(const Helpers *helpers, GArray *edits);

#endif
