/* A problem on the device, and the launches that solve it. The device owns all its memory. */
#ifndef APPS_CG_SOLVER_H
#define APPS_CG_SOLVER_H

#include "apps/cg/shape.h"

typedef struct {
    Device *device;
    const Precision *precision;
    CgShape shape;
    void *kernels[CG_KERNELS];
    int grid;
    int packs; /* in a vector */
    int tiles;
    int done; /* the iterations enqueued since the start */

    void *starts, *columns, *values, *borders;
    void *b, *x, *r, *p, *q;
    void *square_parts, *curvature_parts, *scalars;
} CgSolver;

/* The solver has its device, precision and shape already. */
bool cg_solver_load(CgSolver *solver, const Program *program, const CgProblem *problem,
                    GError **error);

/* These two only enqueue: going back to x = 0, and going on until that many iterations are done. */
bool cg_solver_start(CgSolver *solver, GError **error);
bool cg_solver_advance(CgSolver *solver, int iterations, GError **error);

/* Waits for r.r, and for the last iteration's p.Ap. */
bool cg_solver_read(const CgSolver *solver, mpfr_ptr square, mpfr_ptr curvature, GError **error);

#endif
