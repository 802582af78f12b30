#include "replay/recording/environment.h"

#include "core/command.h"
#include "core/files.h"
#include "replay/recording/python.h"

/* An OpenCL program that loads a binary from a cache on disk never shows its source. */
static const char *const no_binaries[][2] = {
    {"PYOPENCL_NO_CACHE", "1"},
    {"SYCL_CACHE_PERSISTENT", "0"},
    {"OPENCV_OPENCL_CACHE_ENABLE", "0"},
};

char **environment_with_plugins(const PluginNames *plugins)
{
    g_autofree char *cuda = files_find_library(plugins->cuda, NULL);
    g_autofree char *opencl = files_find_library(plugins->opencl, NULL);
    char **environment = g_get_environ();
    if (cuda) {
        environment = g_environ_setenv(environment, "CUDA_INJECTION64_PATH", cuda, TRUE);
    }
    if (opencl) {
        const char *others = g_getenv("OPENCL_LAYERS");
        g_autofree char *layers = g_strjoin(":", opencl, others && *others ? others : NULL, NULL);
        environment = g_environ_setenv(environment, "OPENCL_LAYERS", layers, TRUE);
        for (size_t i = 0; i < G_N_ELEMENTS(no_binaries); i++) {
            environment = g_environ_setenv(environment, no_binaries[i][0], no_binaries[i][1], TRUE);
        }
    }
    return cuda ? python_show_ptx(environment) : environment;
}

static bool any_is_from(const GPtrArray *kernels, KernelLibrary library)
{
    for (guint i = 0; i < kernels->len; i++) {
        if (library_of(kernels->pdata[i]) == library) {
            return true;
        }
    }
    return false;
}

char *environment_describe_changes(const GPtrArray *kernels)
{
    const bool cub = python_stops_cub() && any_is_from(kernels, LIBRARY_CUPY_REDUCTION);
    const bool xla = python_stops_xla_autotuning() && any_is_from(kernels, LIBRARY_XLA);
    if (!cub && !xla) {
        return NULL;
    }
    return g_strconcat(
        cub ? "CuPy ran its own reductions, since CUB's have no PTX (CUPY_ACCELERATORS is empty)"
            : "",
        cub && xla ? ", and " : "",
        xla ? "XLA ran its default kernels, so that every run has the same "
              "(--xla_gpu_autotune_level=0)"
            : "",
        "; sums may be added in another order than in a plain run", NULL);
}

void environment_explain_no_launch(const PluginNames *plugins, GError **error)
{
    g_autofree char *cuda = files_find_library(plugins->cuda, NULL);
    g_autofree char *opencl = files_find_library(plugins->opencl, NULL);
    FAULT_SET(error, FAULT_RUN,
              "no kernel launch was seen: give a program that runs CUDA, OpenCL or SYCL kernels "
              "(HIP's cannot be followed). For CUDA, %s. For OpenCL and SYCL, %s",
              cuda ? "check that the program finds a GPU, that no profiler is attached, and that "
                     "libcupti is installed or on LD_LIBRARY_PATH"
                   : "build fpmap again with CUDA's CUPTI installed",
              opencl
                  ? "the loader must honour OPENCL_LAYERS, as ocl-icd 2.3 and later do, and SYCL "
                    "needs ONEAPI_DEVICE_SELECTOR='opencl:*'"
                  : "build fpmap again with OpenCL's headers installed");
}

/* A program is run as it is, so it does not see the PoCL that replay does. */
void environment_point_to_pocl(GError **error)
{
    g_autofree char *pocl = files_find_library("pocl.icd", NULL);
    if (pocl && !g_getenv("OCL_ICD_VENDORS")) {
        g_autofree char *quoted = command_quote(pocl);
        fault_append(error, ". If it finds no OpenCL platform, set OCL_ICD_VENDORS=");
        fault_append(error, quoted);
    }
}
