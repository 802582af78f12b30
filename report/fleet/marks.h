/* What runs are compared on: a few figures of each result, small enough to hold for thousands. */
#ifndef REPORT_FLEET_MARKS_H
#define REPORT_FLEET_MARKS_H

#include "core/run.h"

typedef enum {
    MARK_GOPS,
    MARK_LATENCY,
    MARK_SECONDS,
    MARK_BITS,
    MARK_ULPS,
    MARK_WRONG,   /* results, over all the classes of operand */
    MARK_FLUSHES, /* of operands and of results: 0, 1 or 2 */
    MARK_UNFUSED,
    MARK_SPREAD,
    MARK_LATENCY_SPREAD,
    MARK_LAUNCH_BOUND, /* 0 or 1 */
    MARK_COUNT,
} MarkFigure;

typedef struct {
    GQuark id;
    GQuark kind; /* of work: a workload's name, or else the suite */
    bool ok;
    bool failed;
    bool point;                /* of a sweep */
    bool host;                 /* it times the host, whatever the device */
    bool unordered;            /* a sum whose error is partly luck */
    float figures[MARK_COUNT]; /* NaN where there is none */
} Mark;

/* An array of Marks, in the order that their ids were first seen in any run. */
GArray *marks_of(const Run *run);

const Mark *marks_find(const GArray *marks, GQuark id);

/* A run with each figure's median, for the rows that at least half of these arrays measured. */
GArray *marks_median(const GPtrArray *all);

#endif
