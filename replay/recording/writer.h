/* A capture, written as a launch's folder. */
#ifndef REPLAY_RECORDING_WRITER_H
#define REPLAY_RECORDING_WRITER_H

#include "replay/recording/capture.h"

/* The bytes of code and memory that its files take. */
size_t writer_size(const Capture *capture);

/* Makes launch-N in a folder that exists, or else leaves nothing. recording_read can read it. */
bool writer_save(const char *folder, const Capture *capture, GError **error);

#endif
