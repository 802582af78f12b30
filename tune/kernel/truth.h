/*
 * The reference's results for one array of a kernel, and how others are held to them.
 *
 * The reference is the kernel itself in a wide mpN. A second run in a narrower, noisy one shows
 * which of its values can be trusted. The memory is shared, since each run is in its own process.
 */
#ifndef TUNE_KERNEL_TRUTH_H
#define TUNE_KERNEL_TRUTH_H

#include "reference/tolerance.h"
#include "tune/kernel/encode.h"

typedef struct {
    Format format;
    size_t count;
    guint8 *values;
    double *updates; /* how far each moved from an old value that was not 0 */
} ArrayTruth;

/* An array as one run left it. */
typedef struct {
    Format format;
    const guint8 *before;
    const guint8 *after;
} ArrayResult;

ArrayTruth *array_truth_new(const Format *format, size_t count, GError **error);

/* Safe on NULL. */
void array_truth_free(ArrayTruth *truth);

/*
 * Holds the noisy run's values to the reference's, and returns how far they differ. A value that
 * the noise swamps is set to 0, which is all that is known of it. `before` is the reference's own
 * input.
 */
Deviation array_truth_check(const ArrayTruth *truth, const guint8 *before, const ArrayResult *noisy,
                            Tolerance agreement);

Deviation array_truth_compare(const ArrayTruth *truth, const ArrayResult *result,
                              Tolerance tolerance);

#endif
