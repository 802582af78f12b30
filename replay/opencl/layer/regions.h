/* The living allocations that have addresses: OpenCL's SVM, and Intel's USM. */
#ifndef REPLAY_OPENCL_LAYER_REGIONS_H
#define REPLAY_OPENCL_LAYER_REGIONS_H

#include "replay/opencl/layer/layer.h"

typedef struct {
    const char *start;
    size_t size;
    cl_context context;
    bool is_usm;
    bool is_host; /* USM that is the host's own memory */
} Region;

void regions_install(cl_icd_dispatch *table);

/* A context's, as an array of Region in order. They last while the gate is closed (waiting.h). */
GArray *regions_list(cl_context context);

/* The one of such a list that an address lies in or, failing that, just past; or NULL. */
const Region *regions_find(const GArray *list, uint64_t address);

#endif
