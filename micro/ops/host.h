/* The baseline rows: the host's own MPFR and GMP, on the same chains and operands as mpN. */
#ifndef MICRO_OPS_HOST_H
#define MICRO_OPS_HOST_H

#include "formats/method.h"
#include "study/plan.h"

extern const Method host_methods[];

/* Why the library cannot do the method's operation, or NULL if it can. */
const char *host_lacks(const Method *method);

/* The task's data is its Row. */
Measure host_measure;

#endif
