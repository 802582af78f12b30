/*
 * A stencil's kernels, from its terms alone. The order of operations is the formula's, and each
 * fused multiply-add is written out, so every layout on every compiler gives the same bits.
 */
#ifndef APPS_STENCIL_GENERATE_H
#define APPS_STENCIL_GENERATE_H

#include "apps/stencil/layout.h"

/* The types and their arithmetic, `update`, and plain.cuh. Unless `packed`, there is no type for
 * pairs of cells. */
void generate_scheme(GString *source, const Scheme *scheme, bool packed);

/* `initial`, which gives a cell of any array its first value, and `stored_from`. */
void generate_initial(GString *source, const Scheme *scheme);

/* The kernel `tuned`. */
void generate_layout(GString *source, const Scheme *scheme, const Layout *layout);

/* The plain kernel and those of tools.cu, whose `compare` takes a field of the `compared` format.
 */
Program *generate_tools(const Scheme *scheme, const Format *compared, const DeviceInfo *device);

Program *generate_tuned(const Scheme *scheme, const Layout *layout, const DeviceInfo *device);

#endif
