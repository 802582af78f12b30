/* The edits that a subset of the changes takes. It does not alter the model. */
#ifndef TUNE_PROGRAM_EDIT_RETYPE_H
#define TUNE_PROGRAM_EDIT_RETYPE_H

#include "tune/program/edit/edits.h"
#include "tune/program/model/listing.h"

/* `chosen` has a flag for each change. The lines are added in the order of files and lines. */
GArray *retype_subset(const Model *model, const bool *chosen, GArray *lines);

#endif
