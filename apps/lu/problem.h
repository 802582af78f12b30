/* The system to solve, a user's or a synthetic one, and its numbers in any format. */
#ifndef APPS_LU_PROBLEM_H
#define APPS_LU_PROBLEM_H

#include "apps/app.h"

enum {
    LU_PARALLEL_ORDER = 256, /* up to which one core is quicker than waking the others */
    LU_ENTRY_SCALE = 128,
    LU_SOLUTION_SCALE = 1021, /* odd, so that no format holds the solution exactly */
};

typedef struct {
    int order;
    const System *system; /* or NULL, and then it is made up of these integers: */
    int16_t *entries;     /* A, by rows, times LU_ENTRY_SCALE */
    long *solution;       /* x, times LU_SOLUTION_SCALE */
    long *right;          /* b, times both */
} LuProblem;

/* The order and the seed count only if there is no system. */
LuProblem lu_problem_make(const System *system, int order, uint64_t seed);
void lu_problem_clear(LuProblem *problem);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LuProblem, lu_problem_clear)

/* A by rows, and b, with each entry rounded once. The caller frees them. */
void *lu_problem_matrix(const LuProblem *problem, const Format *format, GError **error);
void *lu_problem_right(const LuProblem *problem, const Format *format);

/* An entry of b, to the precision that `value` has. */
void lu_problem_get_right(const LuProblem *problem, int row, mpfr_ptr value);

#endif
