/* A tuned stencil as a program of its own. */
#ifndef APPS_STENCIL_EMIT_H
#define APPS_STENCIL_EMIT_H

#include "apps/stencil/problem.h"

/* One file for nvcc or hipcc. `origin` is a line that says where the layout was measured. */
char *emit_program(const StencilProblem *problem, const Precision *precision, const Layout *layout,
                   const int size[STENCIL_AXES], const char *origin);

#endif
