#include "replay/opencl/exec/copies.h"

#include "replay/live/agent.h"
#include "replay/opencl/exec/pending.h"
#include "replay/opencl/layer/regions.h"

enum {
    OFFSET_BITS = 40 /* of the address that a buffer or an image is given here */
};

/* The layer's own copy. The program's call waits for `events`, which is that copy if it is made. */
typedef struct {
    cl_uint event_count;
    const cl_event *events;
    bool is_wanted;
    void *bytes;
    size_t size;
    uint64_t address;
    cl_int status;
    cl_event event;
} Extra;

static GMutex lock;
static GHashTable *numbers; /* of the living memory objects that have been read */

static void forget(cl_mem memory, void *data G_GNUC_UNUSED)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    g_hash_table_remove(numbers, memory);
}

/* Whether a handle is used again is up to malloc, so an object goes by when it was first read. */
static uint64_t address_in(cl_mem memory, size_t offset)
{
    static guint count;
    g_mutex_lock(&lock);
    const guint known = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, memory));
    const guint number = known ? known : ++count;
    g_hash_table_insert(numbers, memory, GUINT_TO_POINTER(number));
    g_mutex_unlock(&lock);
    if (!known) {
        next->clSetMemObjectDestructorCallback(memory, forget, NULL);
    }
    return (UINT64_C(1) << 63 | (uint64_t)number << OFFSET_BITS) + offset;
}

/* Until a kernel has been launched, nothing is a result. */
static bool is_saving(void)
{
    return agent_order()->saves_copies && pending_has_launched();
}

/* If it has `bytes`, enqueue the copy, set `status` and call extra_lead. */
static Extra extra_begin(size_t size, cl_uint event_count, const cl_event *events)
{
    const bool is_wanted = size > 0 && is_saving();
    return (Extra){event_count, events,
                   is_wanted,   is_wanted ? g_try_malloc(size) : NULL,
                   size,        .status = CL_OUT_OF_HOST_MEMORY};
}

static void extra_lead(Extra *extra, uint64_t address)
{
    if (extra->status == CL_SUCCESS) {
        extra->address = address;
        extra->event_count = 1;
        extra->events = &extra->event;
    }
}

/* Takes the status of the program's own call, and gives it back. */
static cl_int extra_end(Extra *extra, cl_int status, cl_bool blocking)
{
    g_autoptr(GError) error = NULL;
    if (extra->status == CL_SUCCESS) {
        pending_add_copy(extra->event, extra->address, extra->bytes, extra->size);
    } else {
        g_free(extra->bytes);
    }
    if (extra->is_wanted && status == CL_SUCCESS &&
        !opencl_check(extra->status, "save an array that the program reads", &error)) {
        agent_fault(error);
    }
    if (blocking || extra->is_wanted) {
        pending_collect();
    }
    return status;
}

static void read_extra(Extra *extra, cl_command_queue queue, cl_mem buffer, size_t offset)
{
    if (extra->bytes) {
        extra->status =
            next->clEnqueueReadBuffer(queue, buffer, CL_FALSE, offset, extra->size, extra->bytes,
                                      extra->event_count, extra->events, &extra->event);
        extra_lead(extra, address_in(buffer, offset));
    }
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t size, void *to, cl_uint event_count, const cl_event *events,
                          cl_event *event)
{
    Extra extra = extra_begin(size, event_count, events);
    read_extra(&extra, queue, buffer, offset);
    return extra_end(&extra,
                     next->clEnqueueReadBuffer(queue, buffer, blocking, offset, size, to,
                                               extra.event_count, extra.events, event),
                     blocking);
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                        size_t offset, size_t size, cl_uint event_count, const cl_event *events,
                        cl_event *event, cl_int *status)
{
    Extra extra = extra_begin(flags & CL_MAP_READ ? size : 0, event_count, events);
    read_extra(&extra, queue, buffer, offset);
    void *mapped = next->clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size,
                                            extra.event_count, extra.events, event, status);
    extra_end(&extra, mapped ? CL_SUCCESS : CL_MAP_FAILURE, blocking);
    return mapped;
}

static size_t volume(const size_t *origin, const size_t *region)
{
    return origin && region ? region[0] * region[1] * region[2] : 0;
}

/* It only has to tell one box from another. */
static size_t offset_of_box(const size_t *origin)
{
    return origin[0] + (origin[1] << 16) + (origin[2] << 28);
}

static cl_int read_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                             const size_t *origin, const size_t *host_origin, const size_t *region,
                             size_t row_pitch, size_t slice_pitch, size_t host_row_pitch,
                             size_t host_slice_pitch, void *to, cl_uint event_count,
                             const cl_event *events, cl_event *event)
{
    static const size_t start[3];
    Extra extra = extra_begin(volume(origin, region), event_count, events);
    if (extra.bytes) {
        extra.status = next->clEnqueueReadBufferRect(queue, buffer, CL_FALSE, origin, start, region,
                                                     row_pitch, slice_pitch, 0, 0, extra.bytes,
                                                     event_count, events, &extra.event);
        extra_lead(&extra, address_in(buffer, offset_of_box(origin)));
    }
    return extra_end(&extra,
                     next->clEnqueueReadBufferRect(queue, buffer, blocking, origin, host_origin,
                                                   region, row_pitch, slice_pitch, host_row_pitch,
                                                   host_slice_pitch, to, extra.event_count,
                                                   extra.events, event),
                     blocking);
}

static void begin_image(Extra *extra, cl_command_queue queue, cl_mem image, const size_t *origin,
                        const size_t *region)
{
    size_t element = 0;
    if (next->clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof element, &element, NULL) !=
        CL_SUCCESS) {
        return;
    }
    *extra = extra_begin(element * volume(origin, region), extra->event_count, extra->events);
    if (extra->bytes) {
        extra->status =
            next->clEnqueueReadImage(queue, image, CL_FALSE, origin, region, 0, 0, extra->bytes,
                                     extra->event_count, extra->events, &extra->event);
        extra_lead(extra, address_in(image, offset_of_box(origin)));
    }
}

static cl_int read_image(cl_command_queue queue, cl_mem image, cl_bool blocking,
                         const size_t *origin, const size_t *region, size_t row_pitch,
                         size_t slice_pitch, void *to, cl_uint event_count, const cl_event *events,
                         cl_event *event)
{
    Extra extra = extra_begin(0, event_count, events);
    begin_image(&extra, queue, image, origin, region);
    return extra_end(&extra,
                     next->clEnqueueReadImage(queue, image, blocking, origin, region, row_pitch,
                                              slice_pitch, to, extra.event_count, extra.events,
                                              event),
                     blocking);
}

static void *map_image(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                       const size_t *origin, const size_t *region, size_t *row_pitch,
                       size_t *slice_pitch, cl_uint event_count, const cl_event *events,
                       cl_event *event, cl_int *status)
{
    Extra extra = extra_begin(0, event_count, events);
    if (flags & CL_MAP_READ) {
        begin_image(&extra, queue, image, origin, region);
    }
    void *mapped =
        next->clEnqueueMapImage(queue, image, blocking, flags, origin, region, row_pitch,
                                slice_pitch, extra.event_count, extra.events, event, status);
    extra_end(&extra, mapped ? CL_SUCCESS : CL_MAP_FAILURE, blocking);
    return mapped;
}

static cl_context context_of(cl_command_queue queue)
{
    cl_context context = NULL;
    return next->clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context,
                                       NULL) == CL_SUCCESS
               ? context
               : NULL;
}

static bool is_on_device(const GArray *regions, const void *address)
{
    const Region *region = regions_find(regions, (uintptr_t)address);
    return region && !region->is_host && (const char *)address < region->start + region->size;
}

static bool comes_back(cl_command_queue queue, const void *to, const void *from)
{
    g_autoptr(GArray) regions = is_saving() ? regions_list(context_of(queue)) : NULL;
    return regions && is_on_device(regions, from) && !is_on_device(regions, to);
}

/* SVM's call and USM's take the same arguments. */
static void copy_extra(Extra *extra, clEnqueueMemcpyINTEL_fn copy, cl_command_queue queue,
                       const void *from)
{
    if (extra->bytes) {
        extra->status = copy(queue, CL_FALSE, extra->bytes, from, extra->size, extra->event_count,
                             extra->events, &extra->event);
        extra_lead(extra, (uintptr_t)from);
    }
}

static cl_int copy_by(clEnqueueMemcpyINTEL_fn copy, cl_command_queue queue, cl_bool blocking,
                      void *to, const void *from, size_t size, cl_uint event_count,
                      const cl_event *events, cl_event *event)
{
    Extra extra = extra_begin(comes_back(queue, to, from) ? size : 0, event_count, events);
    copy_extra(&extra, copy, queue, from);
    return extra_end(&extra,
                     copy(queue, blocking, to, from, size, extra.event_count, extra.events, event),
                     blocking);
}

static cl_int copy_svm(cl_command_queue queue, cl_bool blocking, void *to, const void *from,
                       size_t size, cl_uint event_count, const cl_event *events, cl_event *event)
{
    return copy_by(next->clEnqueueSVMMemcpy, queue, blocking, to, from, size, event_count, events,
                   event);
}

static cl_int copy_usm(cl_command_queue queue, cl_bool blocking, void *to, const void *from,
                       size_t size, cl_uint event_count, const cl_event *events, cl_event *event)
{
    const clEnqueueMemcpyINTEL_fn copy = FIND_EXTENSION(context_of(queue), clEnqueueMemcpyINTEL);
    return copy ? copy_by(copy, queue, blocking, to, from, size, event_count, events, event)
                : CL_INVALID_COMMAND_QUEUE;
}

static cl_int map_svm(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *start,
                      size_t size, cl_uint event_count, const cl_event *events, cl_event *event)
{
    Extra extra = extra_begin(start && flags & CL_MAP_READ ? size : 0, event_count, events);
    copy_extra(&extra, next->clEnqueueSVMMemcpy, queue, start);
    return extra_end(&extra,
                     next->clEnqueueSVMMap(queue, blocking, flags, start, size, extra.event_count,
                                           extra.events, event),
                     blocking);
}

void copies_install(cl_icd_dispatch *table)
{
    numbers = g_hash_table_new(NULL, NULL);
    table->clEnqueueReadBuffer = read_buffer;
    table->clEnqueueReadBufferRect = read_rectangle;
    table->clEnqueueMapBuffer = map_buffer;
    table->clEnqueueReadImage = read_image;
    table->clEnqueueMapImage = map_image;
    table->clEnqueueSVMMemcpy = copy_svm;
    table->clEnqueueSVMMap = map_svm;
    WRAP_EXTENSION(clEnqueueMemcpyINTEL, copy_usm);
}
