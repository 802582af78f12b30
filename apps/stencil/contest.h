/* Times layouts against each other on the device, and searches on from the best. */
#ifndef APPS_STENCIL_CONTEST_H
#define APPS_STENCIL_CONTEST_H

#include "apps/stencil/candidates.h"
#include "apps/stencil/field.h"

typedef struct {
    const Aim *aim;
    Field *field;            /* filled; the contest writes only its `next` */
    const GPtrArray *spares; /* programs that may be built already */

    GArray *entries; /* all that were tried, as Tuned, the fastest first; 0 is the rate of one that
                        cannot run */
    GPtrArray *programs;
    uint64_t sums[LAYOUT_STEP_LIMIT + 1]; /* the plain kernel's checksum after each step */
    bool searched;
} Contest;

/* The first three members must be set. It fails if any layout's bits are not the plain kernel's. */
bool contest_hold(Contest *contest, const GArray *first, bool settled, GError **error);

/* The fastest with that many steps in a pass, or for 0 with any; or NULL. */
const Tuned *contest_best(const Contest *contest, int steps);

/* Times it for as long as a headline figure takes. */
bool contest_time(const Contest *contest, Tuned *tuned, double *spread, GError **error);

void contest_clear(Contest *contest);

#endif
