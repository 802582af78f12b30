/*
 * A stencil's error over its steps. MPFR could not follow a large grid, so it follows a small block
 * from the middle of it, as a grid of its own, with 64 bits more than the widest format.
 */
#ifndef APPS_STENCIL_TRUTH_H
#define APPS_STENCIL_TRUTH_H

#include "apps/stencil/field.h"

/* `size` is that of the grid that it is cut from. */
Cutout *cutout_new(const StencilProblem *problem, const int size[STENCIL_AXES],
                   const Settings *settings, bool large);

void cutout_free(Cutout *cutout);

/*
 * Steps the block in the field's formats, and records its error at 1, 2, 4, ... steps and at the
 * last. It fails unless `tuned` gives the plain kernel's bits there too. Of `like` it uses the
 * first four members.
 */
bool cutout_judge(const Cutout *cutout, const Field *like, const Tuned *tuned, json_t *record,
                  GError **error);

#endif
