/*
 * The error of a whole run, from the same steps in a wider format beside it: f64 for 16 and 32
 * bits, dd for ff and f64, and an mpN for the rest. That is not exact, but it sees all of the grid,
 * which MPFR cannot.
 */
#ifndef APPS_STENCIL_SHADOW_H
#define APPS_STENCIL_SHADOW_H

#include "apps/stencil/slab.h"

/* False if the format is too wide to have one. */
bool shadow_scheme(const Scheme *scheme, Scheme *wider);

/*
 * Where there can be no shadow, the error is that of MPFR's block. This takes it back if the slab,
 * after its last step, is not finite somewhere else. The ranks must call it together.
 */
bool shadow_check_finite(const Slab *slab, json_t *record, GError **error);

/*
 * Starts the slab again, and steps it beside `shadow`, an open slab of the same planes. Replaces
 * the record's error. The ranks must call it together.
 */
bool shadow_judge(Slab *slab, const Tuned *tuned, Slab *shadow, json_t *record, GError **error);

#endif
