/* Device memory for a capture's allocations: at their recorded addresses, wherever those are free.
 */
#ifndef REPLAY_CUDA_ARENA_H
#define REPLAY_CUDA_ARENA_H

#include "replay/recording/capture.h"

typedef struct {
    GArray *spans;  /* recorded ranges, each reserved as one, with its shift */
    GArray *pieces; /* the ranges of this process that have memory behind them */
} Arena;

/* For all but the variables, which their module holds. Clear it even if this fails. */
bool arena_init(Arena *arena, const Capture *capture, int device, GError **error);

bool arena_clear(Arena *arena, GError **error);

/* Where an allocation's recorded address is now. */
uint64_t arena_locate(const Arena *arena, uint64_t recorded);

#endif
