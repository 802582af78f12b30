/* What the loader calls. It puts each part of the layer into the table of calls. */
#include <string.h>

#include "replay/opencl/layer/kernels.h"
#include "replay/opencl/layer/programs.h"
#include "replay/opencl/layer/regions.h"
#include "replay/opencl/layer/waiting.h"

#define EXPORT __attribute__((visibility("default")))

/* Headers before 2023 lack it. */
#ifndef CL_LAYER_NAME
#define CL_LAYER_NAME 0x4241
#endif

EXPORT cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret)
{
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    switch (param_name) {
    case CL_LAYER_API_VERSION:
        return layer_answer(&version, sizeof version, param_value_size, param_value,
                            param_value_size_ret);
    case CL_LAYER_NAME:
        return layer_answer(plugin_name, strlen(plugin_name) + 1, param_value_size, param_value,
                            param_value_size_ret);
    default:
        return CL_INVALID_VALUE;
    }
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
    layer_install(&table);
    programs_install(&table);
    kernels_install(&table);
    regions_install(&table);
    waiting_install(&table);
    plugin_install(&table);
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
