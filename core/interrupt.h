/* Ctrl-C and a batch system's SIGTERM, turned into an error so that work stops in good order. */
#ifndef CORE_INTERRUPT_H
#define CORE_INTERRUPT_H

#include "core/fault.h"

bool interrupt_watch(GError **error);

/* For a child process, which its parent stops. */
bool interrupt_ignore(GError **error);

/* The signal that arrived, or 0. */
int interrupt_signal(void);

/* Fails if one has. */
bool interrupt_check(GError **error);

#endif
