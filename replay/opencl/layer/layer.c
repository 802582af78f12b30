#include "replay/opencl/layer/layer.h"

#include <string.h>

/* ISO C has no cast between these. */
typedef union {
    void *object;
    LayerFunction *function;
} Address;

const cl_icd_dispatch *next;
static GHashTable *wrappers; /* by name; fixed once the layer has started */

void layer_wrap_extension(const char *name, LayerFunction *wrapper)
{
    g_hash_table_insert(wrappers, (char *)name, (Address){.function = wrapper}.object);
}

LayerFunction *layer_find_extension(cl_context context, const char *name)
{
    size_t size = 0;
    if (next->clGetContextInfo(context, CL_CONTEXT_DEVICES, 0, NULL, &size) != CL_SUCCESS ||
        size == 0) {
        return NULL;
    }
    g_autofree cl_device_id *devices = g_malloc(size);
    cl_platform_id platform = NULL;
    if (next->clGetContextInfo(context, CL_CONTEXT_DEVICES, size, devices, NULL) != CL_SUCCESS ||
        next->clGetDeviceInfo(devices[0], CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform,
                              NULL) != CL_SUCCESS) {
        return NULL;
    }
    return (Address){next->clGetExtensionFunctionAddressForPlatform(platform, name)}.function;
}

cl_int layer_answer(const void *value, size_t size, size_t room, void *to, size_t *size_to)
{
    if (to && room < size) {
        return CL_INVALID_VALUE;
    }
    if (to && size > 0) {
        memcpy(to, value, size);
    }
    if (size_to) {
        *size_to = size;
    }
    return CL_SUCCESS;
}

cl_int layer_launch(const LayerLaunch *launch, cl_event *event)
{
    return next->clEnqueueNDRangeKernel(launch->queue, launch->kernel, launch->dimensions,
                                        launch->offset, launch->global, launch->local,
                                        launch->event_count, launch->events, event);
}

size_t layer_sub_group_size(const LayerLaunch *launch, cl_device_id device)
{
    cl_uint most = 0;
    size_t size = 0;
    if (next->clGetDeviceInfo(device, CL_DEVICE_MAX_NUM_SUB_GROUPS, sizeof most, &most, NULL) !=
            CL_SUCCESS ||
        most == 0 || !launch->local) {
        return 0;
    }
    const cl_int status = next->clGetKernelSubGroupInfo(
        launch->kernel, device, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
        launch->dimensions * sizeof(size_t), launch->local, sizeof size, &size, NULL);
    return status == CL_SUCCESS ? size : 0;
}

cl_context layer_context_of(cl_kernel kernel)
{
    cl_context context = NULL;
    const cl_int status =
        next->clGetKernelInfo(kernel, CL_KERNEL_CONTEXT, sizeof(cl_context), &context, NULL);
    return status == CL_SUCCESS ? context : NULL;
}

static void *wrap(const char *name, void *own)
{
    void *wrapper = own ? g_hash_table_lookup(wrappers, name) : NULL;
    return wrapper ? wrapper : own;
}

static void *get_platform_extension(cl_platform_id platform, const char *name)
{
    return wrap(name, next->clGetExtensionFunctionAddressForPlatform(platform, name));
}

static void *get_extension(const char *name)
{
    return wrap(name, next->clGetExtensionFunctionAddress(name));
}

void layer_install(cl_icd_dispatch *table)
{
    wrappers = g_hash_table_new(g_str_hash, g_str_equal);
    table->clGetExtensionFunctionAddressForPlatform = get_platform_extension;
    table->clGetExtensionFunctionAddress = get_extension;
}
