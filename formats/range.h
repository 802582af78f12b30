/* Ranges of arguments, as users type them and as records have them: -10:10, or 0.1:10,-4:4. */
#ifndef FORMATS_RANGE_H
#define FORMATS_RANGE_H

#include "core/fault.h"

typedef struct {
    double low;
    double high;
} Range;

/* One range stands for both arguments. An end is a number, inf or pi, with any sign. */
bool range_parse(const char *text, Range ranges[2], GError **error);

/* In one spelling, which reads back as the same ranges. */
char *range_text(const Range *ranges, int count);

#endif
