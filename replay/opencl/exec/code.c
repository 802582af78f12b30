#include "replay/opencl/exec/code.h"

#include <string.h>

#include "core/text.h"
#include "replay/live/agent.h"
#include "replay/opencl/exec/macros.h"
#include "replay/opencl/layer/module.h"
#include "replay/opencl/layer/programs.h"
#include "replay/opencl/spirv.h"

char *code_ask_device(cl_device_id device, cl_device_info question)
{
    char answer[4096] = "";
    const cl_int status = next->clGetDeviceInfo(device, question, sizeof answer - 1, answer, NULL);
    return g_strstrip(text_one_line(status == CL_SUCCESS ? answer : ""));
}

static bool check_device(cl_device_id device, GError **error)
{
    g_autofree char *languages = code_ask_device(device, CL_DEVICE_IL_VERSION);
    return strstr(languages, "SPIR-V") ||
           FAIL(error, FAULT_RUN,
                "its OpenCL device takes no SPIR-V: run it on one that does, such as the PoCL that "
                "`make opencl` installs, by setting OCL_ICD_VENDORS to fpmap's lib/fpmap/pocl.icd");
}

/* The macros that a source tests may differ from one device to the next. */
static char *identify(const Capture *capture, cl_device_id device)
{
    g_autofree char *code = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, capture->code);
    g_autofree char *name = code_ask_device(device, CL_DEVICE_NAME);
    g_autofree char *driver = code_ask_device(device, CL_DRIVER_VERSION);
    g_autofree char *all = g_strjoin("\n", code, name, driver, capture->options, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);
}

static GBytes *compile(const Capture *capture, cl_context context, cl_device_id device,
                       GError **error)
{
    const Order *order = agent_order();
    if (!*order->clang || !*order->llvm_spirv) {
        FAULT_SET(
            error, FAULT_RUN,
            "OpenCL C is rewritten through clang and llvm-spirv, and one is missing: put both "
            "on the PATH, or run `make opencl`");
        return NULL;
    }
    Capture as_on_device = *capture;
    g_autoptr(GBytes) source = macros_prepend(capture, context, device, error);
    as_on_device.code = source;
    g_autoptr(GBytes) code =
        source ? opencl_compile(&as_on_device, order->clang, order->llvm_spirv, error) : NULL;
    /* llvm-spirv writes a * b + c as mad. PoCL fuses that expression in a source, but not mad. */
    return code ? module_fuse_mads(code) : NULL;
}

bool code_find(cl_program program, cl_context context, cl_device_id device, Capture *capture,
               ModuleCode *module, GError **error)
{
    if (!programs_describe(program, capture, error) || !check_device(device, error)) {
        return false;
    }
    g_autofree char *id = identify(capture, device);
    if (store_get(agent_order(), id, module)) {
        return true;
    }
    GBytes *code = capture->kind == CODE_SPIRV ? g_bytes_ref(capture->code)
                                               : compile(capture, context, device, error);
    *module = (ModuleCode){g_steal_pointer(&id), CODE_SPIRV, .code = code};
    return code && store_put(agent_order(), module, error);
}

/* Before OpenCL 2.1 only an extension takes SPIR-V, and the loader's own call would crash. */
static cl_program create(cl_context context, cl_device_id device, GBytes *spirv, cl_int *status)
{
    g_autofree char *version = code_ask_device(device, CL_DEVICE_VERSION);
    const clCreateProgramWithILKHR_fn take =
        strverscmp(version, "OpenCL 2.1") >= 0 ? next->clCreateProgramWithIL
                                               : FIND_EXTENSION(context, clCreateProgramWithILKHR);
    return take ? take(context, g_bytes_get_data(spirv, NULL), g_bytes_get_size(spirv), status)
                : layer_lacks_extension(status);
}

cl_program code_build(cl_context context, cl_device_id device, GBytes *spirv, const char *options,
                      GError **error)
{
    cl_int status = CL_SUCCESS;
    cl_program program = create(context, device, spirv, &status);
    if (program) {
        status = next->clBuildProgram(program, 1, &device, options, NULL, NULL);
    }
    if (opencl_check(status, "build the rewritten code", error)) {
        return program;
    }
    if (program) {
        opencl_append_build_log(next->clGetProgramBuildInfo, program, device, error);
        next->clReleaseProgram(program);
    }
    return NULL;
}
