/* What a vector from the device is really worth, against the system as it was typed. */
#ifndef APPS_CG_JUDGE_H
#define APPS_CG_JUDGE_H

#include "apps/cg/problem.h"

/*
 * ||b - Ax|| / ||b||, which is 0 if both are, and not finite if x is not. With a stride above 1 it
 * is an estimate, from one row in each run of that many.
 */
void cg_judge_residual(mpfr_ptr residual, const CgProblem *problem, Vector x, int stride);

/* Sets the `bits`, `rel_error` and `error_free` of a finite x. */
void cg_judge_error(const CgProblem *problem, Vector x, json_t *record);

/* Whether p is not zero and p.Ap <= 0, which no positive definite matrix allows. */
bool cg_judge_indefinite(const CgProblem *problem, Vector p);

#endif
