/* A launch's arguments, and copies of all the memory that they lead to. The gate must be closed. */
#ifndef REPLAY_OPENCL_RECORDER_SNAPSHOT_H
#define REPLAY_OPENCL_RECORDER_SNAPSHOT_H

#include "replay/opencl/layer/layer.h"
#include "replay/recording/capture.h"

typedef struct Snapshot Snapshot;

/* It fills in the capture's arguments and allocations, from an array of Given. It copies nothing.
 */
Snapshot *snapshot_new(cl_context context, cl_device_id device, cl_kernel kernel,
                       const GArray *arguments, Capture *capture, GError **error);
void snapshot_free(Snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_free)

/* Also adds the allocations that any aligned word of a copy points into. */
bool snapshot_take_before(Snapshot *snapshot, GError **error);

bool snapshot_take_after(Snapshot *snapshot, GError **error);

#endif
