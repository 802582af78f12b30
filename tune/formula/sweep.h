/* Tries every number that the format has in a short range of a formula's only variable. */
#ifndef TUNE_FORMULA_SWEEP_H
#define TUNE_FORMULA_SWEEP_H

#include "tune/formula/boxes.h"
#include "tune/formula/runner.h"

/* How many of the format's numbers a box's points round to; 0 if it cannot be swept. */
guint sweep_count(const Model *model, const Box *box);

/* The inputs for runner_run_encoded, of some Boxes that can be swept, one after the other. */
guint8 *sweep_encode(const Runner *runner, const Model *model, const GPtrArray *boxes, guint count);

/* Tightens a box's bound by the results of its numbers, which start at `first`. */
void sweep_judge(const Model *model, Box *box, const Results *results, guint first);

#endif
