/* NumPy's .npy files, versions 1 to 3. */
#ifndef INPUT_NPY_H
#define INPUT_NPY_H

#include "input/numbers.h"
#include "input/source.h"

bool npy_recognize(const Source *source);

/* Adds one column, or with NULL all the elements, the last index varying fastest. */
bool npy_read(const Source *source, const char *column, Numbers *numbers, GError **error);

#endif
