#include "core/statistics.h"

#include <math.h>
#include <stdlib.h>

#include <glib.h>

static int compare_doubles(const void *left, const void *right)
{
    return order_of(*(const double *)left, *(const double *)right);
}

static double quantile(const double *sorted, size_t count, double fraction)
{
    const double position = fraction * (double)(count - 1);
    const size_t below = (size_t)position;
    const size_t above = MIN(below + 1, count - 1);
    return sorted[below] + (position - (double)below) * (sorted[above] - sorted[below]);
}

Summary statistics_summarize(const double *samples, size_t count)
{
    double *sorted = g_memdup2(samples, count * sizeof *samples);
    qsort(sorted, count, sizeof *sorted, compare_doubles);
    const double median = quantile(sorted, count, 0.5);
    const double range = quantile(sorted, count, 0.75) - quantile(sorted, count, 0.25);
    g_free(sorted);
    return (Summary){median, range / median};
}

double statistics_median(const GArray *samples)
{
    const double *values = (const void *)samples->data;
    return samples->len > 0 ? statistics_summarize(values, samples->len).median : (double)NAN;
}
