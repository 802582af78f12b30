/* An OpenCL layer that has every device say it is of version 2.0, and lack a call of 2.1's. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdlib.h>
#include <string.h>

static cl_icd_dispatch next;

static cl_int get_device_info(cl_device_id device, cl_device_info question, size_t room,
                              void *answer, size_t *size)
{
    static const char version[] = "OpenCL 2.0 ";
    const cl_int status = next.clGetDeviceInfo(device, question, room, answer, size);
    if (status == CL_SUCCESS && question == CL_DEVICE_VERSION && answer) {
        memcpy(answer, version, sizeof version - 1);
    }
    return status;
}

static cl_program create_with_il(cl_context context __attribute__((unused)),
                                 const void *code __attribute__((unused)),
                                 size_t size __attribute__((unused)),
                                 cl_int *status __attribute__((unused)))
{
    abort();
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret __attribute__((unused)))
{
    if (param_name != CL_LAYER_API_VERSION || param_value_size < sizeof(cl_layer_api_version)) {
        return CL_INVALID_VALUE;
    }
    *(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static const cl_icd_dispatch table = {.clGetDeviceInfo = get_device_info,
                                          .clCreateProgramWithIL = create_with_il};
    next.clGetDeviceInfo = target_dispatch->clGetDeviceInfo;
    const cl_uint entries = sizeof table / sizeof(void *);
    *num_entries_ret = num_entries < entries ? num_entries : entries;
    *layer_dispatch_ret = &table;
    return CL_SUCCESS;
}
