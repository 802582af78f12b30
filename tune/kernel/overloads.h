/*
 * Finds overloads and specializations for float or double. A tuned name stands for neither, even in
 * f32, so the general template would be measured in their place.
 */
#ifndef TUNE_KERNEL_OVERLOADS_H
#define TUNE_KERNEL_OVERLOADS_H

#include "input/source/unit.h"

/* Fails if the parsed unit has one. `name` is a tuned type, for the message. */
bool overloads_check(const Unit *unit, const char *name, GError **error);

#endif
