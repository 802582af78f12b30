/* Keeps each call with the overload that the user's own compiler would give it. */
#ifndef TUNE_KERNEL_OVERLOADS_H
#define TUNE_KERNEL_OVERLOADS_H

#include "input/source/unit.h"

/*
 * Fails if a template has an overload or a specialization for float or double. The tuned type
 * `name` is neither, even in f32, so the general form would be measured in its place.
 */
bool overloads_check(const Unit *unit, const char *name, GError **error);

/* The kernel is moved into a namespace, where its min(int2, int2) would hide the built-in min. */
void overloads_show_builtins(Unit *unit);

/* Whether it calls an exp(float) or the like of the user's own, to which numbers bring a rival. */
bool overloads_has_rival(const AstNode *call);

#endif
