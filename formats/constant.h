/* A number of a format, as a kernel's source spells it. */
#ifndef FORMATS_CONSTANT_H
#define FORMATS_CONSTANT_H

#include "formats/format.h"

/* Appends a C++ constant expression of type FORMAT_t with exactly that value, which is no NaN. */
void constant_append(GString *source, const Format *format, const void *bytes);

#endif
