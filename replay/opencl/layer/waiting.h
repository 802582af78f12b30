/*
 * The recorder waits where the program did not, and must never hang it. A command may depend on a
 * user event that the waiting thread was about to complete, and a driver may be stalled until its
 * callback into the program returns. In either case the recording gives way.
 */
#ifndef REPLAY_OPENCL_LAYER_WAITING_H
#define REPLAY_OPENCL_LAYER_WAITING_H

#include "replay/opencl/layer/layer.h"

void waiting_install(cl_icd_dispatch *table);

/* Whether any user event is incomplete, and whether this thread is in an event's callback. */
bool waiting_has_user_events(void);
bool waiting_is_in_callback(void);

/* CL_QUEUED down to CL_COMPLETE, or negative if the command or the question failed. */
cl_int waiting_progress(cl_event event);

/* Waits for a command of a queue, and releases its event. If it fails, that may yet run. */
bool waiting_finish(cl_command_queue queue, cl_event event, GError **error);

/* Launches and frees pass through a gate. Give gate_leave what gate_enter returned. */
bool gate_enter(void);
void gate_leave(bool entered);

/* Keeps the other threads out, while a launch is captured. */
bool gate_close(GError **error);
void gate_open(void);

/* Fails if a thread that could not wait has gone past the closed gate. */
bool gate_check(GError **error);

#endif
