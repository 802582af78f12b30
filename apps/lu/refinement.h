/* How far iterative refinement is worth taking. */
#ifndef APPS_LU_REFINEMENT_H
#define APPS_LU_REFINEMENT_H

#include "apps/lu/solver.h"

/*
 * Refines with the host watching each residual, and sets the solver's `corrections` to the number
 * that helped. The kernels are deterministic, so a timed run can then repeat them unwatched.
 * It needs the factors. `diverged` says that the very first correction made the residual larger.
 */
bool lu_refinement_rehearse(LuSolver *solver, bool *diverged, GError **error);

#endif
