/* A row of the ops suite: one method of one operation in one format. */
#ifndef MICRO_OPS_ROW_H
#define MICRO_OPS_ROW_H

#include "formats/operation.h"
#include "study/settings.h"

typedef struct {
    Format format;
    const Operation *operation;
    const Method *method;
    const Settings *settings;
    int threads; /* for a point of the sweep */
    bool varied; /* every thread of a block has operands of its own, as drawing real power needs */
} Row;

/* Numbers in one `real`. */
static inline size_t row_lanes(const Row *row)
{
    return row->method->packed ? 2 : 1;
}

/* Whether the settings ask for a method. */
static inline bool row_selects(const Settings *settings, const Method *method)
{
    return settings_select(settings->variants, method->variant) &&
           (!method->on_request || settings->variants->len > 0);
}

#endif
