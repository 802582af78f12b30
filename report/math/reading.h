/* What a math record says, for the tables, the figures and the choice alike. */
#ifndef REPORT_MATH_READING_H
#define REPORT_MATH_READING_H

#include "core/record.h"
#include "core/text.h"
#include "formats/range.h"

/* The errors for 2^first <= |x| < 2^end. The first group of a format also has zero. */
typedef struct {
    double first;
    double end;
    double ulps;
    double absolute; /* in ulps that are never finer than those of 1 */
    bool faulty;
} Binades;

size_t reading_group_count(const json_t *row);
Binades reading_group(const json_t *row, size_t index);

/* Whether it has the result at one input, and not a whole domain's errors. */
bool reading_is_at(const json_t *row);

/* Whether it was measured over a domain. */
bool reading_is_whole(const json_t *row);

double reading_faults(const json_t *row, const char *kind);

/*
 * The largest error that the row allows within some ranges, or for NULL within its own. It is
 * infinite if there is a wrong NaN or infinity or a flush, and NaN if the row does not cover them.
 */
double reading_error_within(const json_t *row, const Range *ranges);

/*
 * What may be promised of an error that the row found: the error itself if every input was judged.
 * That of a search gets a margin, and is never as little as correct rounding's.
 */
double reading_with_margin(const json_t *row, double ulps);

/* Whether the row names an input in the ranges, or for NULL anywhere, with a fault or a larger
 * error. */
bool reading_fails_within(const json_t *row, const Range *ranges, double ulps);

/* An error rounded up, so that it is never understated: 0.5001, 1.9311, 2.3e+09. */
Figure reading_ulps(double ulps);

/* The longest stretch of |x| within an error, in words: "|x| < 0.5". */
char *reading_safe_range(const json_t *row, double ulps, bool absolute);

#endif
