/* One run against a baseline, row by row, and whether that shows its card to be sound. */
#ifndef REPORT_FLEET_COMPARISON_H
#define REPORT_FLEET_COMPARISON_H

#include "report/fleet/baseline.h"
#include "study/verdict.h"

#define COMPARISON_BAND 0.05

/* How a row falls short. The first three fail a card, and the others leave it not shown. */
typedef enum {
    REGRESSION_FAILED,
    REGRESSION_LESS_ACCURATE,
    REGRESSION_SLOWER,

    REGRESSION_MISSING, /* absent, unsupported or disturbed, where the baseline has it */
    REGRESSION_NOISY,   /* its timing shows neither that it is within the band nor that it is not */
    REGRESSION_NO_BASELINE,    /* the baseline has nothing to hold it to */
    REGRESSION_OTHER_BUILD,    /* it is worse, but the baseline ran other code */
    REGRESSION_OTHER_OPERANDS, /* it is a little less accurate, but on other operands */
    REGRESSION_DISPUTED, /* the baseline's own cards give different results, and none has most */
    REGRESSION_COUNT,
} RegressionKind;

typedef struct {
    RegressionKind kind;
    const Metrics *base; /* either may be NULL */
    const Metrics *run;
    Metric metric; /* that is worse; METRIC_COUNT for none, or for a result that differs */
    double speed;  /* over the baseline's; NaN unless that is what is worse */
} Regression;

typedef struct {
    const Member *member;
    Baseline *baseline;
    bool alone; /* it is all of its own baseline, so nothing independent vouches for it */
    bool same_build;
    bool same_operands;

    GArray *regressions; /* by kind, and then the slowest first */
    size_t counts[REGRESSION_COUNT];
    size_t compared;
    size_t steady;  /* rows that show the card to be fast enough */
    size_t excused; /* rows that cannot tell, which steady ones like them outnumber */
    size_t rebuilt; /* rows left out, because another build of fpmap changed their code */
    double typical; /* the median of the rows' speeds over the baseline's; NaN with none */
    double worst;
} Comparison;

Comparison *comparison_new(Baseline *baseline, const Member *member);
void comparison_free(Comparison *comparison);

Verdict comparison_verdict(const Comparison *comparison);

/* Whether something is amiss with the run itself, and it does not merely lack a baseline. */
bool comparison_stands_out(const Comparison *comparison);

/* The baseline's metrics if it has one, else the run's. */
const Metrics *regression_row(const Regression *regression);

#endif
