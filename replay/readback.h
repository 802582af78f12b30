/*
 * Results that reach a later launch by way of the host.
 *
 * A program may copy partial sums back, add them up, and pass the total to its next kernel. A real
 * build would pass that total on with its errors, but a replay can only give the kernel the total
 * that was recorded. The same goes for a copy of part of an array, which carry.h cannot follow.
 *
 * So once the host could have seen any result, a launch is in doubt if it is given a floating-point
 * argument or an array that no earlier launch had or produced. A program that only prints what it
 * copies back is not affected.
 */
#ifndef REPLAY_READBACK_H
#define REPLAY_READBACK_H

#include "replay/launch.h"

typedef struct Readback Readback;

Readback *readback_new(void);
void readback_free(Readback *readback);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Readback, readback_free)

/*
 * Takes the launches in order; they must outlive it. Returns the name of an input of this one that
 * may have been derived from the results of earlier ones, or NULL.
 */
char *readback_add(Readback *readback, const RecordedLaunch *launch);

#endif
