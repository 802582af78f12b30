#include "replay/opencl/runner/target.h"

#include <string.h>
#include <unistd.h>

#include "core/files.h"
#include "core/text.h"

#define PREFIX "opencl:"
#define VENDORS_VARIABLE "OCL_ICD_VENDORS"
#define SYSTEM_VENDORS "/etc/OpenCL/vendors"

enum {
    MOST_PLATFORMS = 32,
    MOST_DEVICES = 256,
};

static bool link_vendor(const char *path, const char *folder, const char *name, GError **error)
{
    g_autofree char *link = g_build_filename(folder, name, NULL);
    return symlink(path, link) == 0 || FAIL_SYSTEM(error, "make the link", link);
}

static bool link_vendors(const char *folder, const char *own, GError **error)
{
    g_autoptr(GDir) entries = g_dir_open(SYSTEM_VENDORS, 0, NULL);
    for (const char *name = NULL; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(SYSTEM_VENDORS, name, NULL);
        if (!link_vendor(path, folder, name, error)) {
            return false;
        }
    }
    return link_vendor(own, folder, "fpmap-pocl.icd", error);
}

/*
 * The loader reads one folder of vendors, at its first call. Unless the user has named that, it is
 * shown the system's together with the PoCL that set-up installed.
 */
static bool start_loader(GError **error)
{
    g_autofree char *own = files_find_library("pocl.icd", NULL);
    if (!own || g_getenv(VENDORS_VARIABLE)) {
        return true;
    }
    g_autofree char *folder = files_make_scratch(error);
    if (!folder) {
        return false;
    }
    const bool linked = link_vendors(folder, own, error);
    if (linked) {
        cl_uint count = 0;
        g_setenv(VENDORS_VARIABLE, folder, TRUE);
        clGetPlatformIDs(0, NULL, &count);
        g_unsetenv(VENDORS_VARIABLE);
    }
    files_remove_tree(folder);
    return linked;
}

/* A platform that fails, as one with no card does, has no devices. */
static cl_uint list_devices(cl_device_id devices[MOST_DEVICES])
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    cl_uint count = 0;
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS) {
        return 0;
    }
    for (cl_uint i = 0; i < MIN(platform_count, MOST_PLATFORMS) && count < MOST_DEVICES; i++) {
        cl_uint found = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST_DEVICES - count, devices + count,
                           &found) == CL_SUCCESS) {
            count = MIN(count + found, MOST_DEVICES);
        }
    }
    return count;
}

/* "" where the device is too old for the question. */
static void ask_text(cl_device_id device, cl_device_info question, char *answer, size_t size)
{
    char whole[4096] = "";
    if (clGetDeviceInfo(device, question, sizeof whole - 1, whole, NULL) != CL_SUCCESS) {
        whole[0] = '\0';
    }
    g_autofree char *line = text_one_line(whole);
    g_strlcpy(answer, g_strstrip(line), size);
}

/* Before OpenCL 2.1 only an extension takes it, and the loader's own call would crash. */
static TakeSpirv *find_spirv_call(cl_device_id device, const char *version)
{
    char languages[256];
    ask_text(device, CL_DEVICE_IL_VERSION, languages, sizeof languages);
    if (!strstr(languages, "SPIR-V")) {
        return NULL;
    }
    if (strverscmp(version, "OpenCL 2.1") >= 0) {
        return clCreateProgramWithIL;
    }
    cl_platform_id platform = NULL;
    if (clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL) !=
        CL_SUCCESS) {
        return NULL;
    }
    void *call = clGetExtensionFunctionAddressForPlatform(platform, "clCreateProgramWithILKHR");
    return G_GNUC_EXTENSION(TakeSpirv *) call;
}

static Target describe(cl_device_id device, cl_uint index)
{
    Target target = {.info = {.backend = "opencl", .index = (int)index}, .device = device};
    DeviceInfo *info = &target.info;
    cl_device_svm_capabilities svm = 0;
    ask_text(device, CL_DEVICE_NAME, info->name, sizeof info->name);
    ask_text(device, CL_DEVICE_VERSION, info->architecture, sizeof info->architecture);
    ask_text(device, CL_DRIVER_VERSION, info->driver, sizeof info->driver);
    target.take_spirv = find_spirv_call(device, info->architecture);
    target.has_svm =
        clGetDeviceInfo(device, CL_DEVICE_SVM_CAPABILITIES, sizeof svm, &svm, NULL) == CL_SUCCESS &&
        svm != 0;
    return target;
}

static int suitability(const Target *target, const Capture *capture)
{
    return 2 * (target->take_spirv != NULL) + (strcmp(target->info.name, capture->device) == 0);
}

static bool choose(Target *target, const Capture *capture, const char *wanted, GError **error)
{
    cl_device_id devices[MOST_DEVICES];
    const cl_uint count = list_devices(devices);
    if (count == 0) {
        return FAIL(error, FAULT_RUN, "there is no OpenCL device: `make opencl` installs PoCL%s",
                    g_getenv(VENDORS_VARIABLE) ? ", which " VENDORS_VARIABLE " may be hiding" : "");
    }
    g_autoptr(GString) all = g_string_new(NULL);
    for (cl_uint i = 0; i < count; i++) {
        const Target candidate = describe(devices[i], i);
        g_autofree char *label = g_strdup_printf(PREFIX "%u", i);
        g_autofree char *entry = g_strdup_printf("%s (%s)", label, candidate.info.name);
        text_list_add(all, entry);
        if (wanted ? strcmp(wanted, label) == 0
                   : i == 0 || suitability(&candidate, capture) > suitability(target, capture)) {
            *target = candidate;
        }
    }
    return target->device ||
           FAIL(error, g_str_has_prefix(wanted, PREFIX) ? FAULT_RUN : FAULT_INPUT,
                "an OpenCL launch cannot be replayed on %s; the devices are %s", wanted, all->str);
}

static bool measure(Target *target, GError **error)
{
    cl_uint units = 0;
    cl_ulong memory = 0;
    if (!opencl_check(clGetDeviceInfo(target->device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units,
                                      &units, NULL),
                      "count the device's units", error) ||
        !opencl_check(clGetDeviceInfo(target->device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory,
                                      &memory, NULL),
                      "size the device's memory", error)) {
        return false;
    }
    target->info.units = (int)units;
    target->info.memory_bytes = (double)memory;
    return true;
}

bool target_open(Target *target, const Capture *capture, const char *wanted, GError **error)
{
    cl_int status = CL_SUCCESS;
    *target = (Target){0};
    if (!start_loader(error) || !choose(target, capture, wanted, error) ||
        !measure(target, error)) {
        return false;
    }
    target->context = clCreateContext(NULL, 1, &target->device, NULL, NULL, &status);
    if (!opencl_check(status, "open the device", error)) {
        return false;
    }
    target->queue =
        clCreateCommandQueue(target->context, target->device, CL_QUEUE_PROFILING_ENABLE, &status);
    return opencl_check(status, "make a queue", error);
}

bool target_close(Target *target, GError **error)
{
    const Target old = *target;
    *target = (Target){0};
    return (!old.queue || opencl_check(clReleaseCommandQueue(old.queue), "end a queue", error)) &&
           (!old.context || opencl_check(clReleaseContext(old.context), "close the device", error));
}
