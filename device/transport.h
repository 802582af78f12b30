/*
 * Messages between the ranks of a job. It is a plug-in that links MPI, so a machine without MPI
 * loses this and nothing else. Only one process of a rank may start it, and only once.
 */
#ifndef DEVICE_TRANSPORT_H
#define DEVICE_TRANSPORT_H

#include "core/fault.h"

enum {
    TRANSPORT_PENDING_LIMIT = 4
};

typedef struct {
    bool (*start)(int *rank, int *count, GError **error);
    bool (*stop)(GError **error);

    /* Ends every rank. */
    void (*abandon)(int status);

    /* Every rank gets all their `size` bytes, in order of rank. It is a barrier too. */
    bool (*gather)(const void *own, void *all, size_t size, GError **error);

    /* These two return at once, and the memory is in use until `wait` has returned. */
    bool (*send)(int to, const void *bytes, size_t size, GError **error);
    bool (*receive)(int from, void *bytes, size_t size, GError **error);
    bool (*wait)(GError **error);
} Transport;

/* What the plug-in exports. */
extern const Transport fpmap_transport;

const Transport *transport_load(GError **error);

#endif
