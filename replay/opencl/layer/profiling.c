#include "replay/opencl/layer/profiling.h"

static GMutex lock;
static GHashTable *unprofiled; /* a queue that did not ask for it, to the properties that it gave */

/* `given` is NULL for one that asked. An entry stays until its handle is used again. */
static cl_command_queue note(cl_command_queue queue, GBytes *given)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    if (queue && given) {
        g_hash_table_insert(unprofiled, queue, g_bytes_ref(given));
    } else {
        g_hash_table_remove(unprofiled, queue);
    }
    return queue;
}

static GBytes *find_unprofiled(cl_command_queue queue)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    GBytes *given = g_hash_table_lookup(unprofiled, queue);
    return given ? g_bytes_ref(given) : NULL;
}

static cl_command_queue create(cl_context context, cl_device_id device,
                               cl_command_queue_properties flags, cl_int *status)
{
    g_autoptr(GBytes) given = flags & CL_QUEUE_PROFILING_ENABLE ? NULL : g_bytes_new(NULL, 0);
    return note(
        next->clCreateCommandQueue(context, device, flags | CL_QUEUE_PROFILING_ENABLE, status),
        given);
}

static cl_command_queue create_by(clCreateCommandQueueWithPropertiesKHR_fn make, cl_context context,
                                  cl_device_id device, const cl_queue_properties *properties,
                                  cl_int *status)
{
    g_autoptr(GArray) list = g_array_new(TRUE, FALSE, sizeof(cl_queue_properties));
    cl_queue_properties flags = 0;
    size_t count = 0;
    for (; properties && properties[count]; count += 2) {
        if (properties[count] == CL_QUEUE_PROPERTIES) {
            flags = properties[count + 1];
        } else {
            g_array_append_vals(list, properties + count, 2);
        }
    }
    if (flags & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)) {
        return note(make(context, device, properties, status), NULL);
    }
    const cl_queue_properties profiled[] = {CL_QUEUE_PROPERTIES, flags | CL_QUEUE_PROFILING_ENABLE};
    g_array_append_vals(list, profiled, 2);
    g_autoptr(GBytes) given = g_bytes_new(properties, properties ? (count + 1) * sizeof flags : 0);
    return note(make(context, device, (void *)list->data, status), given);
}

static cl_command_queue create_with(cl_context context, cl_device_id device,
                                    const cl_queue_properties *properties, cl_int *status)
{
    return create_by(next->clCreateCommandQueueWithProperties, context, device, properties, status);
}

static cl_command_queue create_with_khr(cl_context context, cl_device_id device,
                                        const cl_queue_properties *properties, cl_int *status)
{
    const clCreateCommandQueueWithPropertiesKHR_fn make =
        FIND_EXTENSION(context, clCreateCommandQueueWithPropertiesKHR);
    return make ? create_by(make, context, device, properties, status)
                : layer_lacks_extension(status);
}

static cl_int get_queue_info(cl_command_queue queue, cl_command_queue_info question, size_t room,
                             void *answer, size_t *size)
{
    const bool tells = question == CL_QUEUE_PROPERTIES || question == CL_QUEUE_PROPERTIES_ARRAY;
    g_autoptr(GBytes) given = tells ? find_unprofiled(queue) : NULL;
    if (given && question == CL_QUEUE_PROPERTIES_ARRAY) {
        const cl_int status = next->clGetCommandQueueInfo(queue, question, 0, NULL, &(size_t){0});
        return status != CL_SUCCESS ? status
                                    : layer_answer(g_bytes_get_data(given, NULL),
                                                   g_bytes_get_size(given), room, answer, size);
    }
    const cl_int status = next->clGetCommandQueueInfo(queue, question, room, answer, size);
    if (given && answer && status == CL_SUCCESS) {
        *(cl_command_queue_properties *)answer &=
            ~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
    }
    return status;
}

static cl_int get_profiling_info(cl_event event, cl_profiling_info question, size_t room,
                                 void *answer, size_t *size)
{
    cl_command_queue queue = NULL;
    const cl_int status =
        next->clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue, NULL);
    g_autoptr(GBytes) given = status == CL_SUCCESS ? find_unprofiled(queue) : NULL;
    return given ? CL_PROFILING_INFO_NOT_AVAILABLE
                 : next->clGetEventProfilingInfo(event, question, room, answer, size);
}

static cl_ulong read_clock(cl_event event, cl_profiling_info moment)
{
    cl_ulong time = 0;
    return next->clGetEventProfilingInfo(event, moment, sizeof time, &time, NULL) == CL_SUCCESS
               ? time
               : 0;
}

cl_ulong profiling_between(cl_event event, cl_profiling_info first, cl_profiling_info second)
{
    const cl_ulong start = read_clock(event, first);
    const cl_ulong end = read_clock(event, second);
    return end > start ? end - start : 0;
}

void profiling_install(cl_icd_dispatch *table)
{
    unprofiled = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref);
    table->clCreateCommandQueue = create;
    table->clCreateCommandQueueWithProperties = create_with;
    table->clGetCommandQueueInfo = get_queue_info;
    table->clGetEventProfilingInfo = get_profiling_info;
    WRAP_EXTENSION(clCreateCommandQueueWithPropertiesKHR, create_with_khr);
}
