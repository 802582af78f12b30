/* The part of a stencil's source that depends on its formats: types, operators and conversions. */
#ifndef APPS_STENCIL_ARITHMETIC_H
#define APPS_STENCIL_ARITHMETIC_H

#include "apps/stencil/layout.h"

/*
 * Defines Stored and Number, `widen` and `narrow` between them, `add`, `sub`, `mul`, `div`, `neg`
 * and `fused`; and if `packed`, the same for Pair. Any other function is FORMAT_name.
 */
void arithmetic_define(GString *source, const Scheme *scheme, bool packed);

#endif
