#include "replay/opencl/status.h"

#include <string.h>

#include "core/text.h"

#define NAME(status) [-(status)] = #status

static const char *const names[] = {
    NAME(CL_DEVICE_NOT_FOUND),
    NAME(CL_DEVICE_NOT_AVAILABLE),
    NAME(CL_COMPILER_NOT_AVAILABLE),
    NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    NAME(CL_OUT_OF_RESOURCES),
    NAME(CL_OUT_OF_HOST_MEMORY),
    NAME(CL_PROFILING_INFO_NOT_AVAILABLE),
    NAME(CL_BUILD_PROGRAM_FAILURE),
    NAME(CL_MISALIGNED_SUB_BUFFER_OFFSET),
    NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    NAME(CL_INVALID_VALUE),
    NAME(CL_INVALID_PLATFORM),
    NAME(CL_INVALID_DEVICE),
    NAME(CL_INVALID_CONTEXT),
    NAME(CL_INVALID_QUEUE_PROPERTIES),
    NAME(CL_INVALID_COMMAND_QUEUE),
    NAME(CL_INVALID_MEM_OBJECT),
    NAME(CL_INVALID_BINARY),
    NAME(CL_INVALID_BUILD_OPTIONS),
    NAME(CL_INVALID_PROGRAM_EXECUTABLE),
    NAME(CL_INVALID_KERNEL_NAME),
    NAME(CL_INVALID_KERNEL_DEFINITION),
    NAME(CL_INVALID_KERNEL),
    NAME(CL_INVALID_ARG_INDEX),
    NAME(CL_INVALID_ARG_VALUE),
    NAME(CL_INVALID_ARG_SIZE),
    NAME(CL_INVALID_KERNEL_ARGS),
    NAME(CL_INVALID_WORK_DIMENSION),
    NAME(CL_INVALID_WORK_GROUP_SIZE),
    NAME(CL_INVALID_WORK_ITEM_SIZE),
    NAME(CL_INVALID_GLOBAL_OFFSET),
    NAME(CL_INVALID_EVENT_WAIT_LIST),
    NAME(CL_INVALID_OPERATION),
    NAME(CL_INVALID_BUFFER_SIZE),
    NAME(CL_INVALID_GLOBAL_WORK_SIZE),
};

bool opencl_check(cl_int status, const char *action, GError **error)
{
    if (status == CL_SUCCESS) {
        return true;
    }
    if (status < 0 && status > -(cl_int)G_N_ELEMENTS(names) && names[-status]) {
        const bool full =
            status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_INVALID_BUFFER_SIZE;
        return FAIL(error, full ? FAULT_NO_MEMORY : FAULT_RUN, "OpenCL cannot %s: %s", action,
                    names[-status]);
    }
    return FAIL(error, FAULT_RUN, "OpenCL cannot %s: error %d", action, status);
}

/* From the first error on, since warnings may come before it. */
void opencl_append_build_log(GetBuildInfo *ask, cl_program program, cl_device_id device,
                             GError **error)
{
    size_t size = 0;
    if (ask(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) != CL_SUCCESS) {
        return;
    }
    g_autofree char *log = g_malloc0(size + 1);
    if (ask(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL) == CL_SUCCESS &&
        *g_strstrip(log)) {
        const char *start = strstr(log, "error") ? strstr(log, "error") : log;
        while (start > log && start[-1] != '\n') {
            start--;
        }
        g_autofree char *quoted = g_strdup_printf(": %.600s", start);
        g_autofree char *line = text_one_line(quoted);
        fault_append(error, line);
    }
}
