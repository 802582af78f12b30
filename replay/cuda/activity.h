/* The time that each kernel takes in the recorded process, from CUPTI, added to the tally. */
#ifndef REPLAY_CUDA_ACTIVITY_H
#define REPLAY_CUDA_ACTIVITY_H

#include <stdint.h>

#include "core/fault.h"

bool activity_start(GError **error);

/* Takes each launch's correlation id, so that the time of an autotuner's trials is left out. */
void activity_note_launch(uint32_t correlation, bool is_trial);

/* Brings the tally up to date with the launches that have finished. */
void activity_flush(void);

#endif
