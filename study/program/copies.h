/*
 * The arrays that a program copies back from the device: saved by a plug-in inside its processes,
 * and read when the run is over. This file depends on core/ alone.
 *
 * Each process appends to a log of its own, and a counter in a file that they all map puts the
 * copies in one order, which under MPI is rank by rank. Once a run has saved its limit, a copy
 * overwrites the latest one of the same place, which is an address and a size in one process. So
 * the final state is always there.
 */
#ifndef STUDY_PROGRAM_COPIES_H
#define STUDY_PROGRAM_COPIES_H

#include <stdint.h>

#include "core/fault.h"

/* New places are still saved past the limit, up to this many times it. Then the copies are lost. */
#define COPIES_DEFAULT_LIMIT ((uint64_t)1 << 30)
enum {
    COPIES_OVERDRAFT = 8
};

/*
 * Call it when the bytes have arrived on the host, from any thread of any process. It makes the
 * folder, which is one run's. After a failure the reader knows that the copies are incomplete, so
 * the caller may carry on.
 */
bool copies_save(const char *folder, uint64_t device_address, const void *bytes, size_t size,
                 GError **error);

/* Optional, before the run: another limit, in bytes. */
bool copies_set_limit(const char *folder, uint64_t limit, GError **error);

typedef struct {
    uint64_t sequence; /* from 0, among all that the run made */
    guint place;       /* from 0, in the order of their first copies */
    bool is_last;      /* of its place */
    const char *bytes; /* aligned to 8 */
    size_t size;
} Copy;

typedef struct {
    GArray *kept;  /* of Copy, in order */
    uint64_t made; /* counting those that were overwritten */
    guint places;
    bool concurrent; /* several threads or processes made them, so their order may be chance */
    bool incomplete; /* one could not be saved */
    GPtrArray *logs; /* the mapped files */
} Copies;

/* A folder that was never made holds no copies. */
Copies *copies_read(const char *folder, GError **error);

void copies_free(Copies *copies);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Copies, copies_free)

#endif
