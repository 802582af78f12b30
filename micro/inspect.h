/* What operations and instructions compile to on an architecture. It needs no device. */
#ifndef MICRO_INSPECT_H
#define MICRO_INSPECT_H

#include "study/settings.h"

/*
 * Adds a record for all that the settings select: for the name of an operation of the ops suite,
 * its every format and variant; for any other, the instructions that it names.
 */
bool inspect_architecture(GPtrArray *records, const Settings *settings, const char *architecture,
                          GError **error);

#endif
