/*
 * Launches and copies that have been enqueued, and that exec hears of once they are complete. The
 * layer never waits for them: it looks whenever the program has waited, and as the process ends.
 */
#ifndef REPLAY_OPENCL_EXEC_PENDING_H
#define REPLAY_OPENCL_EXEC_PENDING_H

#include "replay/opencl/exec/twin.h"

/* These take the event. `name` is never freed, and `twin` may be NULL. */
void pending_add_launch(cl_event event, const char *name, long number, Twin *twin);

/* It takes `bytes` too, which the event's command fills. */
void pending_add_copy(cl_event event, uint64_t address, void *bytes, size_t size);

/* Whether this process has launched a kernel yet. */
bool pending_has_launched(void);

/* Reports those that are complete. In a callback it does nothing. */
void pending_collect(void);

#endif
