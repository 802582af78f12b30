/*
 * program float|double KERNEL FIRST STEP P LAUNCHES prints y and n, through OpenCL. It takes
 * kernels.h from the folder in $KERNELS.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <glib.h>

#include "replay/opencl/status.h"

enum {
    COUNT = 256
};

typedef union {
    float floats[COUNT];
    double doubles[COUNT];
} Reals;

static cl_int status;

static void check(cl_int result)
{
    if (result != CL_SUCCESS) {
        g_error("OpenCL gave %d", result);
    }
}

static cl_kernel build(cl_context context, const char *name, bool wide)
{
    const char *source = "#include \"kernels.h\"\n";
    g_autofree char *options =
        g_strdup_printf("-I %s %s", g_getenv("KERNELS"),
                        wide ? "-DREAL=double -DWORD=long -DSWAP=atom_cmpxchg"
                             : "-DREAL=float -DWORD=int -DSWAP=atomic_cmpxchg");
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(status);
    check(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, name, &status);
    check(status);
    return kernel;
}

static cl_mem upload(cl_context context, void *values, size_t size)
{
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, values, &status);
    check(status);
    return buffer;
}

static Reals ramp(double first, double step, bool wide)
{
    Reals values = {0};
    for (int i = 0; i < COUNT; i++) {
        if (wide) {
            values.doubles[i] = first + i * step;
        } else {
            values.floats[i] = (float)(first + i * step);
        }
    }
    return values;
}

int main(int argc, char **argv)
{
    if (argc != 7) {
        return 2;
    }
    const bool wide = strcmp(argv[1], "double") == 0;
    const size_t size = wide ? sizeof(double) : sizeof(float);
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
    check(status);
    cl_kernel kernel = build(context, argv[2], wide);

    Reals y = ramp(g_ascii_strtod(argv[3], NULL), g_ascii_strtod(argv[4], NULL), wide);
    Reals p = ramp(g_ascii_strtod(argv[5], NULL), 0, wide);
    int n[COUNT];
    memset(n, -1, sizeof n);
    cl_mem buffers[] = {upload(context, &y, COUNT * size), upload(context, &y, COUNT * size),
                        upload(context, n, sizeof n)};
    int output = 1;
    for (long launch = 0; launch < g_ascii_strtoll(argv[6], NULL, 10); launch++) {
        output ^= launch > 0 && strcmp(argv[2], "grow") == 0;
        check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffers[1 - output]));
        check(clSetKernelArg(kernel, 1, sizeof(cl_mem), &buffers[output]));
        check(clSetKernelArg(kernel, 2, sizeof(cl_mem), &buffers[2]));
        check(clSetKernelArg(kernel, 3, size, &p));
        check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){COUNT}, &(size_t){8}, 0,
                                     NULL, NULL));
        check(clEnqueueReadBuffer(queue, buffers[output], CL_TRUE, 0, COUNT * size, &y, 0, NULL,
                                  NULL));
        if (strcmp(argv[2], "rescale") == 0) {
            p = ramp((wide ? y.doubles[0] : (double)y.floats[0]) - 1, 0, wide);
        }
    }
    check(clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, sizeof n, n, 0, NULL, NULL));
    for (int i = 0; i < COUNT; i++) {
        printf("%.17g %d\n", wide ? y.doubles[i] : (double)y.floats[i], n[i]);
    }
    return 0;
}
