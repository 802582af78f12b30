/* A folder of recorded launches, as it is read: fpmap's own, or the Intercept Layer's. */
#ifndef REPLAY_RECORDING_RECORDING_H
#define REPLAY_RECORDING_RECORDING_H

#include "core/record.h"
#include "replay/recording/capture.h"

/*
 * The folders of its launches, in order; at least one. `folder` may also be one launch's. A
 * recording that lacks a launch, or was cut off, is an error.
 */
GPtrArray *recording_list(const char *folder, GError **error);

/* The recording.json of a recording, or of the one that a launch's folder is in; NULL if none. */
json_t *recording_manifest(const char *folder);

/* One of those launches, checked whole: every size, index and checksum holds. */
Capture *recording_read(const char *launch_folder, GError **error);

#endif
