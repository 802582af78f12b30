/* A row's kernels on a device: the implementation at single inputs, and screened over patches. */
#ifndef MICRO_MATH_SCANNER_H
#define MICRO_MATH_SCANNER_H

#include "device/device.h"
#include "micro/math/row.h"

/* Device memory that is used again, and grows when it must. */
typedef struct {
    char *memory;
    size_t size;
} Buffer;

typedef struct {
    Device *device;
    const MathRow *row;
    Buffer results;
    Buffer patches;
    Buffer fits;
    Buffer screenings;
    Buffer doubts;
} Scanner;

/* An array of the results' bits, as uint64_t. */
GArray *scanner_evaluate(Scanner *scanner, const Point *points, guint count, GError **error);

/*
 * An array with a Screening for each Patch. A row that is fitted also needs a Fit for each. Given
 * an array of Points for them, it leaves out the inputs whose truth is too near a tie to call.
 */
GArray *scanner_screen(Scanner *scanner, const GArray *patches, const GArray *fits, GArray *doubts,
                       GError **error);

#endif
