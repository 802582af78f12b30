#include "replay/opencl/layer/regions.h"

#include "replay/opencl/layer/waiting.h"

static GMutex lock;
static GHashTable *regions;

static void *note(void *start, Region region)
{
    if (start) {
        region.start = start;
        g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
        g_hash_table_insert(regions, start, g_memdup2(&region, sizeof region));
    }
    return start;
}

static void forget(const void *start)
{
    const bool entered = gate_enter();
    g_mutex_lock(&lock);
    g_hash_table_remove(regions, start);
    g_mutex_unlock(&lock);
    gate_leave(entered);
}

static void *allocate_svm(cl_context context, cl_svm_mem_flags flags, size_t size,
                          cl_uint alignment)
{
    return note(next->clSVMAlloc(context, flags, size, alignment),
                (Region){.size = size, .context = context});
}

static void free_svm(cl_context context, void *start)
{
    forget(start);
    next->clSVMFree(context, start);
}

static cl_int enqueue_free_svm(cl_command_queue queue, cl_uint count, void **starts,
                               void (*release)(cl_command_queue, cl_uint, void **, void *),
                               void *data, cl_uint event_count, const cl_event *events,
                               cl_event *event)
{
    /* A program's own function may keep them for use again, and calls clSVMFree if it does not. */
    for (cl_uint i = 0; starts && !release && i < count; i++) {
        forget(starts[i]);
    }
    return next->clEnqueueSVMFree(queue, count, starts, release, data, event_count, events, event);
}

static void *allocate_host(cl_context context, const cl_mem_properties_intel *properties,
                           size_t size, cl_uint alignment, cl_int *status)
{
    const clHostMemAllocINTEL_fn allocate = FIND_EXTENSION(context, clHostMemAllocINTEL);
    return allocate
               ? note(allocate(context, properties, size, alignment, status),
                      (Region){.size = size, .context = context, .is_usm = true, .is_host = true})
               : layer_lacks_extension(status);
}

static void *allocate_on(clDeviceMemAllocINTEL_fn allocate, cl_context context, cl_device_id device,
                         const cl_mem_properties_intel *properties, size_t size, cl_uint alignment,
                         cl_int *status)
{
    return allocate ? note(allocate(context, device, properties, size, alignment, status),
                           (Region){.size = size, .context = context, .is_usm = true})
                    : layer_lacks_extension(status);
}

static void *allocate_device(cl_context context, cl_device_id device,
                             const cl_mem_properties_intel *properties, size_t size,
                             cl_uint alignment, cl_int *status)
{
    return allocate_on(FIND_EXTENSION(context, clDeviceMemAllocINTEL), context, device, properties,
                       size, alignment, status);
}

static void *allocate_shared(cl_context context, cl_device_id device,
                             const cl_mem_properties_intel *properties, size_t size,
                             cl_uint alignment, cl_int *status)
{
    return allocate_on(FIND_EXTENSION(context, clSharedMemAllocINTEL), context, device, properties,
                       size, alignment, status);
}

static cl_int free_with(clMemFreeINTEL_fn release, cl_context context, void *start)
{
    forget(start);
    return release ? release(context, start) : CL_INVALID_CONTEXT;
}

static cl_int free_usm(cl_context context, void *start)
{
    return free_with(FIND_EXTENSION(context, clMemFreeINTEL), context, start);
}

static cl_int wait_and_free_usm(cl_context context, void *start)
{
    return free_with(FIND_EXTENSION(context, clMemBlockingFreeINTEL), context, start);
}

static int compare_regions(const void *first, const void *second)
{
    const uintptr_t a = (uintptr_t)((const Region *)first)->start;
    const uintptr_t b = (uintptr_t)((const Region *)second)->start;
    return (a > b) - (a < b);
}

GArray *regions_list(cl_context context)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(Region));
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, regions);
    for (void *region = NULL; g_hash_table_iter_next(&iterator, NULL, &region);) {
        if (((const Region *)region)->context == context) {
            g_array_append_vals(list, region, 1);
        }
    }
    g_array_sort(list, compare_regions);
    return list;
}

const Region *regions_find(const GArray *list, uint64_t address)
{
    const Region *found = NULL;
    for (guint low = 0, high = list->len; low < high;) {
        const guint middle = low + (high - low) / 2;
        const Region *region = &g_array_index(list, Region, middle);
        if ((uintptr_t)region->start <= address) {
            found = region;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return found && address - (uintptr_t)found->start <= found->size ? found : NULL;
}

void regions_install(cl_icd_dispatch *table)
{
    regions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    table->clSVMAlloc = allocate_svm;
    table->clSVMFree = free_svm;
    table->clEnqueueSVMFree = enqueue_free_svm;
    WRAP_EXTENSION(clHostMemAllocINTEL, allocate_host);
    WRAP_EXTENSION(clDeviceMemAllocINTEL, allocate_device);
    WRAP_EXTENSION(clSharedMemAllocINTEL, allocate_shared);
    WRAP_EXTENSION(clMemFreeINTEL, free_usm);
    WRAP_EXTENSION(clMemBlockingFreeINTEL, wait_and_free_usm);
}
