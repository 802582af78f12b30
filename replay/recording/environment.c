#include "replay/recording/environment.h"

#include "core/command.h"
#include "core/files.h"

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
    }
    return environment;
}

void environment_explain_no_launch(const PluginNames *plugins, GError **error)
{
    g_autofree char *cuda = files_find_library(plugins->cuda, NULL);
    g_autofree char *opencl = files_find_library(plugins->opencl, NULL);
    FAULT_SET(error, FAULT_RUN, "no kernel launch was seen. For CUDA, %s. For OpenCL and SYCL, %s",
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
