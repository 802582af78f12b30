/* What runs are compared on: a few figures of each result, small enough to hold for thousands. */
#ifndef REPORT_FLEET_MARKS_H
#define REPORT_FLEET_MARKS_H

#include "core/run.h"

#define MARK_MEMORY "memory"

typedef enum {
    /* Speeds, in the order in which they stand for a row: rates, and then times. */
    MARK_GOPS,
    MARK_COPY, /* a plain copy's rate, beside a stencil's */
    MARK_LATENCY,
    MARK_SECONDS,
    MARK_CLOCK,

    /* Accuracy. Of all but the first, less is better. */
    MARK_BITS,
    MARK_ULPS,
    MARK_WRONG, /* results, over all the classes of operand */
    MARK_MISROUNDED,
    MARK_FLUSHES, /* of operands and of results: 0, 1 or 2 */
    MARK_UNFUSED,
    MARK_BROKE_DOWN, /* 1 if it overflowed, diverged or missed its tolerance */

    MARK_SPREAD,
    MARK_LATENCY_SPREAD,
    MARK_LAUNCH_BOUND, /* 0 or 1 */
    MARK_COUNT,
} MarkFigure;

typedef enum {
    MARK_OK,
    MARK_FAILED,
    MARK_DISTURBED,
    MARK_UNSUPPORTED,
} MarkStatus;

/* The texts are interned, so they compare as integers. */
typedef struct {
    GQuark id;
    GQuark suite;
    GQuark kind; /* of work: a workload's name, or else the suite */
    GQuark unit; /* that does its arithmetic, as an operator would name it: f64, tensor cores */
    GQuark text; /* if it is ok, a result that must repeat exactly, or 0; if not, the reason */

    unsigned status : 2;
    unsigned drift : 4;  /* percent by which it moves between runs on healthy cards */
    bool point : 1;      /* of a sweep */
    bool host : 1;       /* it times the host, whatever the device */
    bool unordered : 1;  /* a sum whose error is partly luck */
    bool moves_data : 1; /* it works on arrays... */
    bool streams : 1;    /* ...at over half of the memory's bandwidth */
    bool hardware : 1;   /* it times one instruction, which any build of fpmap does alike */
    bool software : 1;   /* its arithmetic is fpmap's own code: ff, dd or mpN */
    bool lone : 1;       /* of a baseline of several runs: only one of them measured it */
    bool disputed : 1;   /* of such a baseline: no result has a majority among its runs */

    float figures[MARK_COUNT]; /* NaN where there is none */
} Mark;

/* An array of Marks, in the order that their ids were first seen in any run. */
GArray *marks_of(const Run *run);

void marks_sort(GArray *marks);
const Mark *marks_find(const GArray *marks, GQuark id);

/* NaN for a mark that is NULL or not ok. */
double mark_figure(const Mark *mark, MarkFigure figure);

/* A row's speed over the baseline's, by one of the speeds, or by the first that it has. Or NaN. */
double mark_speed_by(const Mark *base, const Mark *run, MarkFigure figure);
double mark_speed(const Mark *base, const Mark *run);

/* The spreads of the two timings, added in quadrature. */
double mark_noise(const Mark *base, const Mark *run, MarkFigure figure);

bool mark_is_launch_bound(const Mark *base, const Mark *run);

/* What limits its speed: MARK_MEMORY, or its unit. */
GQuark mark_limit(const Mark *mark);

#endif
