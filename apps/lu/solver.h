/* A system on the device, and the launches that factor it, solve it and refine the solution. */
#ifndef APPS_LU_SOLVER_H
#define APPS_LU_SOLVER_H

#include "apps/lu/problem.h"
#include "apps/lu/shape.h"

typedef enum {
    LU_BEGIN,
    LU_SEARCH,
    LU_ELIMINATE,
    LU_FINISH_ROWS,
    LU_UPDATE,
    LU_PERMUTE,
    LU_SUBSTITUTE,
    LU_RESIDUAL, /* from here on, only for refinement */
    LU_NARROW,
    LU_CORRECT,
    LU_KERNELS,
} LuKernel;

/* What a task measures. */
typedef struct {
    Precision precision;
    LuShape shape;
    const System *system; /* or NULL */
    int order;
    bool refines;
} LuJob;

typedef struct {
    Device *device;
    const LuJob *job;
    int order;
    int corrections; /* that lu_solver_solve makes after its first solution */
    void *kernels[LU_KERNELS];

    /* On the device, in `real`. */
    void *original;
    void *factors; /* L and U in one, with the rows where they were */
    void *right;
    void *rest;    /* what is left of the right-hand side */
    void *halfway; /* the solution with L alone */
    void *unknowns;

    /* In `accum`. Without refinement there is only the solution, which is the unknowns. */
    void *solution;
    void *wide_matrix;
    void *wide_right;
    void *residual;
    void *scale;

    void *pivots; /* a 64-bit bid for each column */
    void *unchosen;
} LuSolver;

Program *lu_solver_program(const LuJob *job, const DeviceInfo *device);

/* Its memory belongs to the device. */
bool lu_solver_init(LuSolver *solver, Device *device, const Task *task, const LuProblem *problem,
                    GError **error);

/* Puts the matrix back where the factors were. This and the next serve as a Work's functions. */
bool lu_solver_reset(void *solver, GError **error);

/* These only enqueue. */
bool lu_solver_factor(void *solver, GError **error);
bool lu_solver_solve(LuSolver *solver, GError **error);
bool lu_solver_find_residual(LuSolver *solver, GError **error);
bool lu_solver_correct(LuSolver *solver, GError **error); /* by the residual that was last found */

#endif
