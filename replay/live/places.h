/*
 * Names for parts of a program's device code, by which blame switches a mode off. They come from
 * the source, and so hold from run to run even where a JIT compiler's output does not.
 */
#ifndef REPLAY_LIVE_PLACES_H
#define REPLAY_LIVE_PLACES_H

#include "core/record.h"

/* Each takes one of a Rewritten's sites. This is its kernel, or its function that is not inlined.
 */
const char *place_of_function(const json_t *site);

/* Its source line in that function, as reached through its callers. */
char *place_of_line(const json_t *site);

/* Whether a set, which is an object with such names, has either. */
bool places_have(const json_t *places, const json_t *site);

#endif
