/*
 * A function run in a forked process, which sends JSON back.
 *
 * Every use of a device goes through one. A kernel that faults poisons its process's GPU context
 * for good, one on the CPU kills the process, and one that hangs cannot be stopped from inside.
 * The parent must stay clear of GPU drivers and OpenMP regions, since neither survives a fork.
 */
#ifndef CORE_CHILD_H
#define CORE_CHILD_H

#include <sys/types.h>

#include "core/fault.h"
#include "core/record.h"

typedef struct {
    pid_t process;
    int channel;
    GString *unread;
} Child;

typedef void ChildFunction(int channel, const void *data);

bool child_start(Child *child, ChildFunction *function, const void *data, GError **error);

/* In the child. */
void child_send(int channel, const json_t *message);

/* For a child that takes orders. Listening waits for that many bytes, or the parent's end. */
bool child_tell(Child *child, const void *bytes, size_t size, GError **error);
bool child_listen(int channel, void *bytes, size_t size);

/* The next message. It fails, saying why, if the child dies or is silent for too long. */
json_t *child_receive(Child *child, int timeout_seconds, GError **error);

/* Waits for a child that has sent its last message, and fails unless it ended well. */
bool child_finish(Child *child, GError **error);

/* Kills the child, if it is still there. */
void child_clear(Child *child);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Child, child_clear)

#endif
