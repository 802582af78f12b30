/* NumPy's .npy files, versions 1 to 3. */
#ifndef INPUT_NPY_H
#define INPUT_NPY_H

#include <stdint.h>

#include "input/numbers.h"
#include "input/source_file.h"

enum {
    NPY_RANK_LIMIT = 64
};

typedef struct {
    const Format *type;
    bool big_endian;
    bool fortran_order;
    bool is_complex; /* then `count` and indices are of real and imaginary parts, in turn */
    size_t rank;
    size_t shape[NPY_RANK_LIMIT];
    size_t count; /* SIZE_MAX if it overflows */
    Span data;
} NpyArray;

bool npy_recognize(const Source *source);

/* The array, which must be zeroed, then borrows the source's content. */
bool npy_describe(const Source *source, NpyArray *array, GError **error);

/* The same, and it also takes complex numbers, and booleans as bytes. */
bool npy_describe_any(const Source *source, NpyArray *array, GError **error);

/* An element's bits, with the last index varying fastest; and the nearest double to it. */
uint64_t npy_bits(const NpyArray *array, size_t index);
double npy_element(const NpyArray *array, size_t index);

/* What goes before the bytes of a three-dimensional array of floats. */
GString *npy_header(size_t element_size, const int shape[3]);

/* Adds one column, or with NULL all the elements, the last index varying fastest. */
bool npy_read(const Source *source, const char *column, Numbers *numbers, GError **error);

#endif
