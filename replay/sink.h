/* Where finished records go. */
#ifndef REPLAY_SINK_H
#define REPLAY_SINK_H

#include "core/fault.h"
#include "core/record.h"

typedef struct {
    bool (*keep)(const void *data, json_t *record, GError **error);
    const void *data;
} Sink;

#endif
