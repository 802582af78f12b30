/*
 * `PROGRAM KERNEL [HOW]` is a user's program for `fpmap exec --nan`, in OpenCL or, built by nvcc,
 * in CUDA. It launches one kernel of kernels.cl 20 times and prints the sum of the results. HOW is
 * `input` for a NaN among the inputs, `best` to print an infinity too, or `check` to print nothing
 * and fail unless the sum is 0.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    THREADS = 32,
    STEPS = 20,
    BYTES = THREADS * sizeof(double),
};

static void check(int status)
{
    if (status != 0) {
        fprintf(stderr, "a call failed with %d\n", status);
        exit(9);
    }
}

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <map>
#include <string>

static std::map<std::string, void *> kernels;

#include "kernels.cl"

static void compute(const char *name, double *values)
{
    void *kernel = kernels[name];
    double *in = NULL;
    check(cudaMalloc(&in, 3 * BYTES));
    double *out = in + THREADS;
    check(cudaMemset(out, 0, 2 * BYTES));
    check(cudaMemcpy(in, values, BYTES, cudaMemcpyDefault));
    for (int step = 0; step < STEPS; step++) {
        void *arguments[] = {&in, &out, &step};
        check(cudaLaunchKernel(kernel, 1, THREADS, arguments, 0, 0));
    }
    check(cudaMemcpy(values, out, BYTES, cudaMemcpyDefault));
}
#else
#include "replay/opencl/status.h"

static cl_kernel build(cl_context context, const char *name)
{
    const char *source = "#include \"kernels.cl\"\n";
    g_autofree char *options = g_strconcat("-I ", g_getenv("KERNELS"), NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    return clCreateKernel(program, name, NULL);
}

static void compute(const char *name, double *values)
{
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_kernel kernel = build(context, name);
    double zeros[2 * THREADS] = {0};
    cl_mem in = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, BYTES, values, NULL);
    cl_mem out = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, NULL);
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &in));
    check(clSetKernelArg(kernel, 1, sizeof(cl_mem), &out));
    for (int step = 0; step < STEPS; step++) {
        check(clSetKernelArg(kernel, 2, sizeof step, &step));
        check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){THREADS}, &(size_t){THREADS},
                                     0, NULL, NULL));
    }
    check(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, BYTES, values, 0, NULL, NULL));
}
#endif

int main(int argc, char **argv)
{
    const char *how = argc > 2 ? argv[2] : "";
    double values[THREADS];
    for (int i = 0; i < THREADS; i++) {
        values[i] = i == 9 && strcmp(how, "input") == 0 ? (double)NAN : 1 + i / 4.0;
    }
    check(argc < 2);
    compute(argv[1], values);
    double sum = 0;
    for (int i = 0; i < THREADS; i++) {
        sum += values[i];
    }
    if (strcmp(how, "check") == 0) {
        return sum == 0 ? 0 : 3;
    }
    printf("%ssum %.12g\n", strcmp(how, "best") == 0 ? "best inf\n" : "", sum);
    return 0;
}
