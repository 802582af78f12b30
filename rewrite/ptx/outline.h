/*
 * A site's steps as a call of a small function, which all sites with the same steps share.
 *
 * ptxas takes more than linear time over a long function: a kernel of a thousand sites under Monte
 * Carlo arithmetic would take it minutes. A call costs about ten instructions more, and gives the
 * same bits.
 */
#ifndef REWRITE_PTX_OUTLINE_H
#define REWRITE_PTX_OUTLINE_H

#include "rewrite/ptx/translate.h"

/* Whether a function has so many steps that its sites should be calls. */
bool outline_is_due(const Translation *translation, const GArray *statements);

/* Writes the call, and defines its function if that is new. False if the steps should stay. */
bool outline_steps(Translation *translation, StepRange range);

#endif
