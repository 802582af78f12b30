/*
 * A runner in a process of its own, since a rewritten kernel may crash or never end. Any failure
 * ends that process, and the next call starts another, with the same code loaded.
 */
#ifndef REPLAY_WORKER_H
#define REPLAY_WORKER_H

#include "core/child.h"
#include "replay/runner.h"

typedef struct Worker Worker;

/*
 * Opens the device, which is named as for Runner. The capture must outlive it. `control_words` is
 * the most that a run exchanges.
 */
Worker *worker_open(const Capture *capture, const char *device, size_t control_words,
                    GError **error);
void worker_close(Worker *worker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Worker, worker_close)

const DeviceInfo *worker_device(const Worker *worker);

/* As Runner's `load`. */
bool worker_load(Worker *worker, GBytes *code, size_t control_words, GError **error);

/* What a run takes as its control block, and leaves there. */
uint32_t *worker_control(Worker *worker);

bool worker_run(Worker *worker, int timeout_seconds, double *seconds, GError **error);

/* An allocation as the last run left it. The bytes stay until it is read again. */
char *worker_read(Worker *worker, guint allocation, GError **error);

#endif
