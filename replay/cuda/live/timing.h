/* The time of every kernel, a graph's too, from CUPTI's activity records. */
#ifndef REPLAY_CUDA_LIVE_TIMING_H
#define REPLAY_CUDA_LIVE_TIMING_H

#include <stdint.h>

#include "core/fault.h"

bool timing_start(GError **error);

/* Takes the correlation id of a call that launches a graph, and gives the epoch that it begins. */
uint32_t timing_begin_epoch(uint32_t correlation);
uint32_t timing_epoch(void);

/* Logs the kernels that have finished; or at the end, all that there are. */
void timing_flush(bool is_last);

#endif
