/* Independent jobs on all the cores. Its threads end with the call, so the caller may still fork.
 */
#ifndef CORE_PARALLEL_H
#define CORE_PARALLEL_H

#include <glib.h>

typedef void ParallelJob(void *data, guint index);

/* Does jobs 0 to count - 1, starting them in order, and starts no more after an interrupt. */
void parallel_for(guint count, ParallelJob *job, void *data);

#endif
