/* Judges an array of binary numbers against the same array in other runs. */
#ifndef STUDY_PROGRAM_ARRAYS_ARRAY_H
#define STUDY_PROGRAM_ARRAYS_ARRAY_H

#include "study/program/scorecard.h"

/* Borrowed, and perhaps not aligned. */
typedef struct {
    const char *bytes;
    size_t size;
    const Format *type; /* an integer or a float of one word; NULL if it is not known */
} NumberArray;

size_t array_length(const NumberArray *array);
long double array_element(const NumberArray *array, size_t index);
bool array_is_same(const NumberArray *first, const NumberArray *second);

/* Its first NaN or infinity, or SIZE_MAX. */
size_t array_find_not_finite(const NumberArray *array, bool only_nan);

/* One array in every run. They all have one length, but a rebuilt program's may have another type.
 */
typedef struct {
    NumberArray reference;
    GArray *unmodified; /* of NumberArray */
    GArray *samples;
    bool depends; /* on the GPU's arithmetic */
    uint64_t copy;
} ArrayRuns;

ArrayRuns array_runs_new(void);

/* Whether any differs from the reference. */
bool array_runs_differ(const ArrayRuns *runs);

void array_runs_score(const ArrayRuns *runs, Scorecard *card);

void array_runs_clear(ArrayRuns *runs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ArrayRuns, array_runs_clear)

#endif
