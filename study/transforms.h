/*
 * The check that this compiler, in these modes, keeps ff and dd exact. One that fuses or
 * reassociates their steps gives no error, only half the bits.
 */
#ifndef STUDY_TRANSFORMS_H
#define STUDY_TRANSFORMS_H

#include "formats/format.h"
#include "study/plan.h"

/* The plan's check of a format, added if it is not there. NULL for a format that needs none. */
const Task *transforms_check(Plan *plan, const Format *format, CompileModes modes);

#endif
