#include "replay/opencl/recorder/snapshot.h"

#include <string.h>

#include "replay/opencl/layer/kernels.h"
#include "replay/opencl/layer/regions.h"
#include "replay/opencl/layer/waiting.h"
#include "replay/opencl/recorder/objects.h"
#include "replay/recording/recorder.h"

/* Where an allocation is copied from: a buffer, or else a region. */
typedef struct {
    cl_mem buffer;
    const Region *region;
    size_t size;
} Source;

struct Snapshot {
    Capture *capture;
    cl_context context;
    cl_command_queue queue; /* its own, so that the program's sees none of this */
    GArray *regions;
    GArray *sources;     /* one for each allocation */
    GHashTable *indices; /* of those, by buffer or region */
    size_t bytes;
};

static guint add_source(Snapshot *snapshot, Source source)
{
    void *key = source.buffer ? (void *)source.buffer : (void *)source.region;
    void *known = NULL;
    if (g_hash_table_lookup_extended(snapshot->indices, key, NULL, &known)) {
        return GPOINTER_TO_UINT(known);
    }
    const guint index = snapshot->sources->len;
    const Allocation allocation = {.address = source.region ? (uintptr_t)source.region->start : 0};
    g_hash_table_insert(snapshot->indices, key, GUINT_TO_POINTER(index));
    g_array_append_val(snapshot->sources, source);
    g_array_append_val(snapshot->capture->allocations, allocation);
    snapshot->bytes += source.size;
    return index;
}

static guint add_region(Snapshot *snapshot, const Region *region)
{
    return add_source(snapshot, (Source){.region = region, .size = region->size});
}

static void follow_pointers(Snapshot *snapshot, GBytes *bytes)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    for (size_t at = 0; snapshot->regions->len > 0 && at + sizeof(uint64_t) <= size;
         at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, data + at, sizeof word);
        const Region *region = regions_find(snapshot->regions, word);
        if (region) {
            add_region(snapshot, region);
        }
    }
}

static bool pass_pointer(Snapshot *snapshot, const void *pointer, KernelArgument *passed)
{
    const Region *region = regions_find(snapshot->regions, (uintptr_t)pointer);
    if (region) {
        passed->kind = ARGUMENT_MEMORY;
        passed->allocation = add_region(snapshot, region);
        passed->offset += (size_t)((const char *)pointer - region->start);
    }
    return region != NULL;
}

static bool ask(cl_mem buffer, cl_mem_info question, void *answer, size_t size, GError **error)
{
    return opencl_check(next->clGetMemObjectInfo(buffer, question, size, answer, NULL),
                        "describe a buffer", error);
}

/* A sub-buffer is a place in its parent, and a buffer laid over shared memory a place in that. */
static bool pass_buffer(Snapshot *snapshot, cl_mem buffer, KernelArgument *passed, GError **error)
{
    cl_mem parent = NULL;
    void *host = NULL;
    if (!ask(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, &parent, sizeof(cl_mem), error) ||
        !ask(buffer, CL_MEM_OFFSET, &passed->offset, sizeof passed->offset, error)) {
        return false;
    }
    Source source = {.buffer = parent ? parent : buffer};
    cl_mem_flags flags = 0;
    if (!ask(source.buffer, CL_MEM_SIZE, &source.size, sizeof source.size, error) ||
        !ask(source.buffer, CL_MEM_FLAGS, &flags, sizeof flags, error) ||
        !ask(source.buffer, CL_MEM_HOST_PTR, &host, sizeof host, error)) {
        return false;
    }
    const Region *region = regions_find(snapshot->regions, (uintptr_t)host);
    if ((flags & CL_MEM_USE_HOST_PTR) && region && host != region->start + region->size) {
        return pass_pointer(snapshot, host, passed);
    }
    passed->kind = ARGUMENT_MEMORY;
    passed->allocation = add_source(snapshot, source);
    return true;
}

static bool pass_bytes(Snapshot *snapshot, GBytes *bytes, KernelArgument *passed, GError **error)
{
    static const char *const nouns[] = {
        [OBJECT_IMAGE] = "an image", [OBJECT_PIPE] = "a pipe", [OBJECT_SAMPLER] = "a sampler"};
    void *handle = NULL;
    if (g_bytes_get_size(bytes) == sizeof handle) {
        memcpy(&handle, g_bytes_get_data(bytes, NULL), sizeof handle);
    }
    const ObjectKind kind = objects_kind(handle);
    if (kind == OBJECT_BUFFER) {
        return pass_buffer(snapshot, handle, passed, error);
    }
    if (kind != OBJECT_NONE) {
        return FAIL(error, FAULT_RUN, "is %s, which cannot be recorded: pass the data in a buffer",
                    nouns[kind]);
    }
    passed->value = g_bytes_ref(bytes);
    follow_pointers(snapshot, bytes);
    return true;
}

/* A null buffer is set just as 8 bytes of local memory are, so either replays the other. */
static bool is_local(cl_kernel kernel, guint index, size_t size)
{
    cl_kernel_arg_address_qualifier space = 0;
    return size != sizeof(cl_mem) ||
           (next->clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space,
                                     &space, NULL) == CL_SUCCESS &&
            space == CL_KERNEL_ARG_ADDRESS_LOCAL);
}

static bool pass(Snapshot *snapshot, cl_kernel kernel, guint index, const Given *given,
                 GError **error)
{
    KernelArgument *passed = &g_array_index(snapshot->capture->arguments, KernelArgument, index);
    switch (given->kind) {
    case GIVEN_BYTES:
        return pass_bytes(snapshot, given->bytes, passed, error);
    case GIVEN_SIZE:
        *passed = is_local(kernel, index, given->size)
                      ? (KernelArgument){ARGUMENT_LOCAL, .size = given->size}
                      : (KernelArgument){.kind = ARGUMENT_NULL};
        return true;
    case GIVEN_POINTER:
        passed->kind = ARGUMENT_NULL;
        return !given->pointer || pass_pointer(snapshot, given->pointer, passed) ||
               FAIL(error, FAULT_RUN,
                    "points to memory that OpenCL did not allocate, so its size is unknown: get "
                    "that from clSVMAlloc or sycl::malloc_shared");
    default:
        return FAIL(error, FAULT_RUN,
                    "was not set, or by an extension that fpmap does not know: set it with "
                    "clSetKernelArg, or as an SVM or USM pointer");
    }
}

Snapshot *snapshot_new(cl_context context, cl_device_id device, cl_kernel kernel,
                       const GArray *arguments, Capture *capture, GError **error)
{
    g_autoptr(Snapshot) snapshot = g_new(Snapshot, 1);
    *snapshot = (Snapshot){.capture = capture,
                           .context = context,
                           .regions = regions_list(context),
                           .sources = g_array_new(FALSE, FALSE, sizeof(Source)),
                           .indices = g_hash_table_new(NULL, NULL)};
    g_array_set_size(capture->arguments, arguments->len);
    for (guint i = 0; i < arguments->len; i++) {
        if (!pass(snapshot, kernel, i, &g_array_index(arguments, Given, i), error)) {
            g_prefix_error(error, "argument %u ", i);
            return NULL;
        }
    }
    cl_int status = CL_SUCCESS;
    snapshot->queue = next->clCreateCommandQueue(context, device, 0, &status);
    return opencl_check(status, "make a queue", error) && recorder_has_room(snapshot->bytes, error)
               ? g_steal_pointer(&snapshot)
               : NULL;
}

void snapshot_free(Snapshot *snapshot)
{
    if (snapshot->queue) {
        next->clReleaseCommandQueue(snapshot->queue);
    }
    g_array_unref(snapshot->regions);
    g_array_unref(snapshot->sources);
    g_hash_table_unref(snapshot->indices);
    g_free(snapshot);
}

/* A buffer that the host may not read goes through one that it may. */
static cl_int read_buffer(const Snapshot *snapshot, const Source *source, void *to, cl_event *event)
{
    cl_mem_flags flags = 0;
    cl_mem from = source->buffer;
    cl_int status = next->clGetMemObjectInfo(from, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    cl_mem relay = NULL;
    if (flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) {
        from = relay =
            next->clCreateBuffer(snapshot->context, CL_MEM_READ_WRITE, source->size, NULL, &status);
    }
    if (relay) {
        status = next->clEnqueueCopyBuffer(snapshot->queue, source->buffer, relay, 0, 0,
                                           source->size, 0, NULL, NULL);
    }
    if (status == CL_SUCCESS) {
        status = next->clEnqueueReadBuffer(snapshot->queue, from, CL_FALSE, 0, source->size, to, 0,
                                           NULL, event);
    }
    if (relay) {
        next->clReleaseMemObject(relay);
    }
    return status;
}

static cl_int read_region(const Snapshot *snapshot, const Region *region, void *to, cl_event *event)
{
    const clEnqueueMemcpyINTEL_fn copy =
        region->is_usm ? FIND_EXTENSION(snapshot->context, clEnqueueMemcpyINTEL)
                       : next->clEnqueueSVMMemcpy;
    return copy ? copy(snapshot->queue, CL_FALSE, to, region->start, region->size, 0, NULL, event)
                : CL_INVALID_OPERATION;
}

static GBytes *copy_source(const Snapshot *snapshot, guint index, GError **error)
{
    const Source *source = &g_array_index(snapshot->sources, Source, index);
    g_autofree void *room = capture_copy(NULL, source->size, error);
    cl_event event = NULL;
    if (!room) {
        return NULL;
    }
    if (!gate_check(error) ||
        !opencl_check(source->buffer ? read_buffer(snapshot, source, room, &event)
                                     : read_region(snapshot, source->region, room, &event),
                      "copy its memory", error)) {
        return NULL;
    }
    /* A copy that is given up on may still be made, so its memory is never freed. */
    void *copy = g_steal_pointer(&room);
    return waiting_finish(snapshot->queue, event, error) ? g_bytes_new_take(copy, source->size)
                                                         : NULL;
}

bool snapshot_take_before(Snapshot *snapshot, GError **error)
{
    for (guint i = 0; i < snapshot->sources->len; i++) {
        GBytes *copy =
            recorder_has_room(snapshot->bytes, error) ? copy_source(snapshot, i, error) : NULL;
        if (!copy) {
            return false;
        }
        capture_allocation(snapshot->capture, i)->before = copy;
        follow_pointers(snapshot, copy);
    }
    return true;
}

bool snapshot_take_after(Snapshot *snapshot, GError **error)
{
    for (guint i = 0; i < snapshot->sources->len; i++) {
        Allocation *allocation = capture_allocation(snapshot->capture, i);
        if (!(allocation->after = copy_source(snapshot, i, error))) {
            return false;
        }
    }
    return gate_check(error);
}
