/* The captures that the Intercept Layer for OpenCL Applications writes, a folder for a launch. */
#ifndef REPLAY_RECORDING_INTERCEPT_H
#define REPLAY_RECORDING_INTERCEPT_H

#include "replay/recording/capture.h"

bool intercept_is_launch(const char *folder);

/* The launches' folders in a folder or in its Replay/, in order. It may be empty. */
GPtrArray *intercept_list(const char *folder, GError **error);

Capture *intercept_read(const char *launch_folder, GError **error);

#endif
