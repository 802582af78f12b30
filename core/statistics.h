/* Summaries of repeated timings, which a few outliers do not move. */
#ifndef CORE_STATISTICS_H
#define CORE_STATISTICS_H

#include <glib.h>

typedef struct {
    double median;
    double spread; /* the interquartile range over the median */
} Summary;

/* Of at least one sample. */
Summary statistics_summarize(const double *samples, size_t count);

/* Of an array of doubles; NaN if it is empty. */
double statistics_median(const GArray *samples);

/* What a sort's comparison returns to put the smaller first. */
static inline int order_of(double a, double b)
{
    return (a > b) - (a < b);
}

#endif
