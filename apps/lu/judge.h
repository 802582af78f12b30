/*
 * How good a solution is, found on the host from the problem as it was given. Sizes are kept as
 * their base-2 logarithms, since mpN's errors are too small for a double.
 */
#ifndef APPS_LU_JUDGE_H
#define APPS_LU_JUDGE_H

#include "apps/lu/problem.h"

/* Of a vector's 2-norm. NaN or +infinity if an entry is not finite. */
double lu_log_norm(const Format *format, const void *vector, int count);

typedef struct {
    double residual; /* the 2-norms of b - Ax... */
    double right;    /* ...of b... */
    double solution; /* ...and of x */
    double matrix;   /* A's Frobenius norm; only for a user's system */
    double error;    /* the relative forward error; only for a synthetic one */
} LuSizes;

/* Of a finite solution. Sets `residual`, and x's `bits`, `rel_error` and `error_free`. */
LuSizes lu_judge(const LuProblem *problem, const Format *format, const void *solution,
                 json_t *record);

/* Of the relative residual. */
double lu_log_relative_residual(const LuSizes *sizes);

#endif
