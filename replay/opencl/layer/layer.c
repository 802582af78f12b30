#include "replay/opencl/layer/layer.h"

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
