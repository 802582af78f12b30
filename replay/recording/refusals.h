/* Word of the launches that were wanted and not saved, from the recorders to `fpmap record`. */
#ifndef REPLAY_RECORDING_REFUSALS_H
#define REPLAY_RECORDING_REFUSALS_H

#include "core/fault.h"
#include "core/record.h"

typedef enum {
    CAUSE_UNSUPPORTED, /* any that has no name of its own */
    CAUSE_LIMIT,
    CAUSE_NO_PTX,
    CAUSE_DISK,
    CAUSE_CUT_OFF,
} RefusalCause;

/* The values of a refusal's `cause`. */
extern const char *const refusal_causes[];

#define REFUSAL_DOMAIN g_quark_from_static_string("fpmap-refusal")

/* Like FAIL, for an error that will be a refusal's reason. */
#define REFUSE(error, cause, ...) (g_set_error(error, REFUSAL_DOMAIN, cause, __VA_ARGS__), false)

/* {number, kernel, cause, reason} */
json_t *refusal_new(const char *kernel, long number, const GError *reason);

/* Any thread of any process may add to a recording's. */
void refusals_add(const char *folder, const char *kernel, long number, const GError *reason);

json_t *refusals_read(const char *folder);

#endif
