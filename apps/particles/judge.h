/* Judging a kernel's sums against the truth, on a sample of the particles. */
#ifndef APPS_PARTICLES_JUDGE_H
#define APPS_PARTICLES_JUDGE_H

#include "apps/particles/lattice.h"

/* Records their error. Fails with FAULT_CHECK if it is more than rounding can explain. */
bool particles_judge(const Lattice *lattice, const void *results, json_t *record, GError **error);

#endif
