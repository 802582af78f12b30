/*
 * What the CUDA and OpenCL plug-ins of `fpmap exec` share. They live in the user's processes, take
 * an Order, and tell exec what happened through the run's log (log.h). Any thread may call these,
 * and none ends the program: whatever goes wrong is logged, and exec then gives no verdict.
 */
#ifndef REPLAY_LIVE_AGENT_H
#define REPLAY_LIVE_AGENT_H

#include "replay/live/store.h"

/* NULL outside `fpmap exec`, where nothing else here may be called. */
const Order *agent_order(void);

/* Something that a plug-in could not do, or that the program met only because of the swap. */
void agent_fault(const GError *error);

/* `backend` is "cuda" or "opencl". */
void agent_note_device(const char *backend, const char *name);

/* Call it before a launch of a kernel or a graph. It may sleep. Gives how many came before. */
long agent_count_launch(void);

/* Holds the run's time limit while something is compiled, or lets it go on. The calls nest. */
void agent_hold_limit(bool holds);

/* store_rebuild, with the run's time limit held meanwhile. */
Rebuilt *agent_rebuild(const ModuleCode *module, GError **error);

/* The words that its control block starts with: the seed, the switches and the epoch. */
uint32_t *agent_start_control(const Rebuilt *rebuilt, uint32_t epoch, GError **error);

/* Whether its code has anything to tell. If so, read its control block when the device is idle. */
bool agent_listens(const Rebuilt *rebuilt);

/*
 * Code that has something new to tell changes the first CONTROL_SITES words. Given those as they
 * are now, this says whether the whole block must be read, and updates the ones last `seen`.
 */
bool agent_has_news(const uint32_t *header, uint32_t *seen);
void agent_report_control(const Rebuilt *rebuilt, const uint32_t *words);

typedef struct {
    const char *name;
    const char *module;  /* its id, or NULL if that is not known */
    size_t block;        /* in threads; 0 if it does not matter */
    int registers;       /* of the original, if it is launched cooperatively */
    int usual_registers; /* of the original, in an unmodified run; or 0 */

    const Rebuilt *rebuilt; /* if it is certain that this is what runs */

    /* Otherwise why it is not rewritten, or in an unmodified run could not be, and the remedy. */
    const char *reason;
    const char *remedy;
    bool missing;    /* the module's code lacks it */
    bool unforeseen; /* it would have been rewritten, had an earlier run launched it so */

    /* Its code may not be what the driver runs: it is clang's SPIR-V, or PTX for an older GPU. */
    bool from_source;
    bool relaxed; /* these two are opencl_is_relaxed and opencl_may_flush of its options */
    bool may_flush;
} KernelUse;

/* Call it at a kernel's first launch, and whenever its block is larger than before. */
void agent_note_kernel(const KernelUse *use);

typedef struct {
    const char *kernel;
    uint32_t epoch; /* CONTROL_EPOCH when it ran... */
    uint64_t grid;  /* ...and PTX's %gridid, or 0 */
    uint64_t start; /* in nanoseconds, of a clock that all the run's processes share */
    uint64_t nanoseconds;
} TimedLaunch;

/* The times reach the log at the next agent_flush. Flush often: a process may end at any moment. */
void agent_add_time(const TimedLaunch *launch);
void agent_flush(void);

/* An array that has arrived on the host. Call it only if the order `saves_copies`. */
void agent_save_copy(uint64_t device_address, const void *bytes, size_t size);

#endif
