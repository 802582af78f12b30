/*
 * What the two recorders share. They live in the user's process, which `fpmap record` tells what to
 * save through its environment. Any thread may call these, and none ends or disturbs the program.
 */
#ifndef REPLAY_RECORDING_RECORDER_H
#define REPLAY_RECORDING_RECORDER_H

#include "replay/recording/capture.h"
#include "replay/recording/selection.h"

/* NULL outside `fpmap record`, where no launch is wanted. */
const Selection *recorder_selection(void);

/* Counts a launch, gives its number, and says whether it is one to save. */
bool recorder_wants(const char *kernel, uint64_t threads, long *number);

/* While an autotuner times its candidates, no launch is typical. The calls may nest. */
void recorder_begin_trials(void);
void recorder_end_trials(void);
bool recorder_is_in_trials(void);

/* Of a finished launch on the device. That of a captured one comes before it is saved. */
void recorder_add_time(const char *kernel, uint64_t nanoseconds);

/* Counts a copy or a mapping by which the program may pass a kernel's results elsewhere. */
void recorder_count_readback(void);
long recorder_readbacks(void);

/* Fails, saying what to do, if that much memory, saved twice, would pass the size limit. */
bool recorder_has_room(size_t bytes, GError **error);

/* If it cannot, that is a refusal. */
void recorder_save(const Capture *capture);

/* Leaves word that a launch that was wanted cannot be captured faithfully, and what to do. */
void recorder_refuse(const char *kernel, long number, const GError *reason);

#endif
