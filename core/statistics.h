/* Summaries of repeated timings, which a few outliers do not move. */
#ifndef CORE_STATISTICS_H
#define CORE_STATISTICS_H

#include <stddef.h>

typedef struct {
    double median;
    double spread; /* the interquartile range over the median */
} Summary;

/* Of at least one sample. */
Summary statistics_summarize(const double *samples, size_t count);

#endif
