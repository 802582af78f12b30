/* One run against a baseline, row by row. */
#ifndef REPORT_FLEET_COMPARISON_H
#define REPORT_FLEET_COMPARISON_H

#include "report/fleet/fleet.h"

#define COMPARISON_BAND 0.05

/* The spread of two timings widens the band by at most this, so that noise cannot pass a card. */
#define COMPARISON_SPREAD_LIMIT 0.10

typedef enum {
    LAPSE_SLOWER,
    LAPSE_LESS_ACCURATE,
    LAPSE_MISSING,
    LAPSE_COUNT,
} LapseKind;

extern const char *const comparison_lapse_names[LAPSE_COUNT];

typedef struct {
    LapseKind kind;
    GQuark id;
    const char *field; /* of the record; for a missing row, "failed", "unsupported" or "absent" */
    double base;
    double run;
    double speed; /* over the baseline's, if it is slower */
    bool point;   /* of a sweep, if it is missing */
} Lapse;

typedef struct {
    const Member *member;
    GArray *lapses; /* at most one of a kind for a row, by kind and then the slowest first */
    size_t counts[LAPSE_COUNT];
    size_t compared;
    size_t excused; /* rows outside the band, but within their spread */
    double typical; /* the median of the rows' speeds over the baseline's; NaN with none */
    double worst;
} Comparison;

typedef struct {
    const GArray *marks;
    double band;
    bool same_operands; /* if not, errors may differ by the luck of the sample */
} Baseline;

/* A row's speed over the baseline's: by its rate, or else by a time. NaN if `run` has none. */
double comparison_speed(const Mark *base, const Mark *run);

Comparison *comparison_new(const Baseline *baseline, const Member *member);
void comparison_free(Comparison *comparison);

bool comparison_passes(const Comparison *comparison);

/* "slower in 3 rows, lacks 1 row", or "passes". */
char *comparison_verdict(const Comparison *comparison);

/* "gops 15.6 against 19.4, 19.6% slower". */
char *comparison_describe(const Lapse *lapse);

json_t *comparison_to_json(const Comparison *comparison);

#endif
