/*
 * HACC's short-range force on the first OpenCL device. It reads force.cl from beside this file, by
 * the path that the compiler was given.
 *
 *   cc -O2 examples/hacc/force_opencl.c -lOpenCL -o force && ./force [PARTICLES]
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "particles.h"

enum {
    X,
    Y,
    Z,
    MASS,
    AX,
    AY,
    AZ,
    ARRAYS
};

enum {
    GROUP = 64
};

static void check(cl_int status, const char *action)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "cannot %s: OpenCL error %d\n", action, status);
        exit(1);
    }
}

static cl_device_id first_device(void)
{
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "find a device");
    return device;
}

static const char *read_source(void)
{
    static char source[1 << 14];
    char path[sizeof __FILE__];
    snprintf(path, sizeof path, "%.*sforce.cl", (int)(strlen(__FILE__) - strlen("force_opencl.c")),
             __FILE__);
    FILE *file = fopen(path, "r");
    if (!file || fread(source, 1, sizeof source - 1, file) == 0) {
        perror(path);
        exit(1);
    }
    fclose(file);
    return source;
}

static cl_kernel build_kernel(cl_context context)
{
    const char *source = read_source();
    cl_int status = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(status, "load force.cl");
    check(clBuildProgram(program, 0, NULL, "", NULL, NULL), "build force.cl");
    cl_kernel kernel = clCreateKernel(program, "force", &status);
    check(status, "find the kernel");
    clReleaseProgram(program);
    return kernel;
}

static void accelerate(cl_context context, cl_command_queue queue, int count, float **arrays)
{
    const size_t bytes = (size_t)count * sizeof(float);
    const size_t local = GROUP;
    const size_t global = ((size_t)count + GROUP - 1) / GROUP * GROUP;
    const float cutoff_squared = CUTOFF * CUTOFF;
    const float softening_squared = SOFTENING * SOFTENING;
    cl_kernel kernel = build_kernel(context);
    cl_mem buffers[ARRAYS];

    check(clSetKernelArg(kernel, 0, sizeof count, &count), "pass the count");
    for (cl_uint i = 0; i < ARRAYS; i++) {
        cl_int status = CL_SUCCESS;
        buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, arrays[i], &status);
        check(status, "make a buffer");
        check(clSetKernelArg(kernel, 1 + i, sizeof(cl_mem), &buffers[i]), "pass a buffer");
    }
    check(clSetKernelArg(kernel, 1 + ARRAYS, sizeof(float), &cutoff_squared), "pass the cutoff");
    check(clSetKernelArg(kernel, 2 + ARRAYS, sizeof(float), &softening_squared),
          "pass the softening");
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL), "launch");
    for (int i = AX; i <= AZ; i++) {
        check(clEnqueueReadBuffer(queue, buffers[i], CL_TRUE, 0, bytes, arrays[i], 0, NULL, NULL),
              "read the result");
    }
    for (int i = 0; i < ARRAYS; i++) {
        clReleaseMemObject(buffers[i]);
    }
    clReleaseKernel(kernel);
}

int main(int argc, char **argv)
{
    const int count = particles_count(argc, argv);
    float *all = calloc((size_t)count * ARRAYS, sizeof(float));
    if (!all) {
        perror("particles");
        return 1;
    }
    float *arrays[ARRAYS];
    for (size_t i = 0; i < ARRAYS; i++) {
        arrays[i] = all + i * (size_t)count;
    }
    particles_fill(count, arrays[X], arrays[Y], arrays[Z], arrays[MASS]);

    cl_device_id device = first_device();
    cl_int status = CL_SUCCESS;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "open the device");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "make a queue");
    accelerate(context, queue, count, arrays);
    particles_report(count, arrays[AX], arrays[AY], arrays[AZ]);

    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    free(all);
    return 0;
}
