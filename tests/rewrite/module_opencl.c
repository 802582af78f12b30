/*
 * module-opencl FILE SEED runs the SPIR-V of module.cu, rewritten or not, as its own program would:
 * both kernels, in launches of two shapes. It prints the outputs, and then the seed as it reads
 * it back from the control block. With a seed of 0 it leaves that block alone.
 */
#include <stdio.h>

#include <glib.h>

#include "replay/opencl/status.h"
#include "rewrite/control.h"

enum {
    COUNT = 6144
};

static cl_int status;
static cl_command_queue queue;
static cl_program program;

static void check(cl_int result)
{
    if (result != CL_SUCCESS) {
        g_error("OpenCL gave %d", result);
    }
}

static cl_context build(const char *path)
{
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    g_autofree char *code = NULL;
    size_t size = 0;
    check(!g_file_get_contents(path, &code, &size, NULL));
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
    check(status);
    program = clCreateProgramWithIL(context, code, size, &status);
    check(status);
    check(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    return context;
}

/* The kernel has one argument, which it gets a copy of and gives back. */
static void launch(cl_context context, const char *name, void *data, size_t size,
                   const size_t shape[2][2])
{
    cl_kernel kernel = clCreateKernel(program, name, &status);
    check(status);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, data, &status);
    check(status);
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, shape[0], shape[1], 0, NULL, NULL));
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, data, 0, NULL, NULL));
}

int main(int argc, char **argv)
{
    static const size_t line[2][2] = {{COUNT, 1}, {1, 1}};
    static const size_t plane[2][2] = {{96, COUNT / 96}, {2, 2}};
    static const size_t words[2][2] = {{CONTROL_SITES, 1}, {1, 1}};
    static double values[COUNT];
    if (argc != 3) {
        return 2;
    }
    cl_context context = build(argv[1]);
    cl_uint control[CONTROL_SITES] = {(cl_uint)g_ascii_strtoull(argv[2], NULL, 10)};
    const gboolean steers = control[CONTROL_SEED] != 0;
    for (int i = 0; i < COUNT; i++) {
        values[i] = 1 + (double)i / COUNT;
    }
    if (steers) {
        launch(context, CONTROL_WRITER, control, sizeof control, words);
        control[CONTROL_SEED] = 0;
    }
    launch(context, "first", values, sizeof values, line);
    launch(context, "second", values, sizeof values, plane);
    if (steers) {
        launch(context, CONTROL_READER, control, sizeof control, words);
    }
    for (int i = 0; i < COUNT; i++) {
        printf("%a\n", values[i]);
    }
    printf("%u\n", control[CONTROL_SEED]);
    return 0;
}
