#include "replay/opencl/layer/layer.h"

#include <string.h>

#include "replay/opencl/layer/copies.h"
#include "replay/opencl/layer/kernels.h"
#include "replay/opencl/layer/launch.h"
#include "replay/opencl/layer/objects.h"
#include "replay/opencl/layer/programs.h"
#include "replay/opencl/layer/regions.h"
#include "replay/opencl/layer/waiting.h"

#define EXPORT __attribute__((visibility("default")))

/* Headers before 2023 lack it. */
#ifndef CL_LAYER_NAME
#define CL_LAYER_NAME 0x4241
#endif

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

EXPORT cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret)
{
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    static const char name[] = "fpmap record";
    const bool is_version = param_name == CL_LAYER_API_VERSION;
    const size_t size = is_version ? sizeof version : sizeof name;
    if ((!is_version && param_name != CL_LAYER_NAME) || (param_value && param_value_size < size)) {
        return CL_INVALID_VALUE;
    }
    if (param_value) {
        memcpy(param_value, is_version ? (const void *)&version : name, size);
    }
    if (param_value_size_ret) {
        *param_value_size_ret = size;
    }
    return CL_SUCCESS;
}

/* The loader fills the table's gaps from the next one. */
EXPORT cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                          cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static cl_icd_dispatch table;
    static cl_icd_dispatch target; /* a copy, since the loader may free its own at exit */
    const cl_uint entries =
        offsetof(cl_icd_dispatch, clCreateImageWithProperties) / sizeof(void *) + 1;

    /* There is one `next`, so a second loader in the process must go without. */
    if (next || !target_dispatch || !num_entries_ret || !layer_dispatch_ret ||
        num_entries < entries) {
        return CL_INVALID_VALUE;
    }
    next = memcpy(&target, target_dispatch, entries * sizeof(void *));
    wrappers = g_hash_table_new(g_str_hash, g_str_equal);
    table.clGetExtensionFunctionAddressForPlatform = get_platform_extension;
    table.clGetExtensionFunctionAddress = get_extension;
    programs_install(&table);
    kernels_install(&table);
    objects_install(&table);
    regions_install(&table);
    waiting_install(&table);
    copies_install(&table);
    launch_install(&table);
    *num_entries_ret = entries;
    *layer_dispatch_ret = &table;
    return CL_SUCCESS;
}

/* ocl-icd 2.3.5 passes over a layer that lacks these two, which earlier headers do not declare. */
#ifndef CL_LAYER_PROPERTIES_LIST_END
cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                 cl_uint *num_entries_ret,
                                 const cl_icd_dispatch **layer_dispatch_ret,
                                 const cl_properties *properties);
cl_int clDeinitLayer(void);
#endif

EXPORT cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                        cl_uint *num_entries_ret,
                                        const cl_icd_dispatch **layer_dispatch_ret,
                                        const cl_properties *properties G_GNUC_UNUSED)
{
    return clInitLayer(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}

/* Drivers may still call back, so the layer is never unloaded and keeps what it has. */
EXPORT cl_int clDeinitLayer(void)
{
    return CL_SUCCESS;
}
