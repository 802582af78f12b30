/* What a card is held to: one run, or a row for each id made from several. */
#ifndef REPORT_FLEET_BASELINE_H
#define REPORT_FLEET_BASELINE_H

#include "report/fleet/fleet.h"

typedef struct {
    GPtrArray *members;  /* borrowed */
    const Member *first; /* that is finished, or failing that any; it stands for their options */
    GArray *metrics;
    double band;
    bool one_build;  /* they all ran the same code... */
    bool one_sample; /* ...and on the same operands */
} Baseline;

/* Of at least one Member. It is counted by reference, since many comparisons share it. */
Baseline *baseline_from(const GPtrArray *members, double band);
Baseline *baseline_ref(Baseline *baseline);
void baseline_unref(Baseline *baseline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Baseline, baseline_unref)

bool baseline_includes(const Baseline *baseline, const Member *member);

#endif
