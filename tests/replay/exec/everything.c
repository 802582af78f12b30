/*
 * Each part prints a number that the device computed in double, and checks whatever else OpenCL
 * tells it. So a part that runs rewritten has a float's error, and one that notices ends the
 * program.
 */
#include <string.h>

#include "tests/replay/exec/device.h"

static const char source[] =
    "#if __OPENCL_VERSION__ >= 120 && defined POCL_DEVICE_ADDRESS_BITS && !defined __SPIR__\n"
    "#define OF_THIS_COMPILER 1\n"
    "#endif\n"
    "global double kept = 0.1;\n"
    "kernel void mix_all(global double *y, double p, local double *shared, read_only image2d_t "
    "image,\n"
    "                    sampler_t sampler, global double *nothing) {\n"
    "    shared[get_local_id(0)] = y[get_global_id(0)] * p;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    y[get_global_id(0)] = shared[7 - get_local_id(0)] * OF_THIS_COMPILER +\n"
    "        read_imagef(image, sampler, (int2)(1, 0)).x + (nothing ? 1 : 0); }\n"
    "kernel void keep(global double *y, double p) { y[0] = kept; kept = kept * p; }\n";

static cl_mem new_buffer(void)
{
    double y[COUNT];
    for (int i = 0; i < COUNT; i++) {
        y[i] = 1.1;
    }
    return MADE(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof y, y, &status));
}

static void print_buffer(const char *name, cl_command_queue from, cl_mem buffer, cl_event after)
{
    double *y = MADE(clEnqueueMapBuffer(from, buffer, CL_TRUE, CL_MAP_READ, 0, sizeof *y,
                                        after != NULL, after ? &after : NULL, NULL, &status));
    printf("%s %.17g\n", name, *y);
    CHECK(clEnqueueUnmapMemObject(from, buffer, y, 0, NULL, NULL));
}

static cl_event launch_one(cl_command_queue to, cl_kernel kernel, cl_mem buffer, double p,
                           cl_event after)
{
    cl_event event = NULL;
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    CHECK(clSetKernelArg(kernel, 1, sizeof p, &p));
    CHECK(clEnqueueTask(to, kernel, after != NULL, after ? &after : NULL, &event));
    return event;
}

static cl_program compile_and_link(void)
{
    const char *text = source;
    cl_program part = MADE(clCreateProgramWithSource(context, 1, &text, NULL, &status));
    CHECK(clCompileProgram(part, 0, NULL, "-cl-std=CL3.0 -cl-kernel-arg-info", 0, NULL, NULL, NULL,
                           NULL));
    cl_program whole = MADE(clLinkProgram(context, 0, NULL, "", 1, &part, NULL, NULL, &status));
    CHECK(clReleaseProgram(part));
    return whole;
}

static void use_arguments(cl_kernel kernel)
{
    float pixels[8] = {0, 0, 0, 0, 0.25F, 0, 0, 0};
    const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = 2, .image_height = 1};
    cl_mem image =
        MADE(clCreateImage(context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_RGBA, CL_FLOAT},
                           &shape, pixels, &status));
    cl_sampler sampler =
        MADE(clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, &status));
    cl_mem buffer = new_buffer();
    const size_t shapes[] = {COUNT, GROUP, 1, 1};
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    CHECK(clSetKernelArg(kernel, 1, sizeof(double), &(double){1.3}));
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, shapes, shapes + 1, 0, NULL, NULL) ==
              CL_INVALID_KERNEL_ARGS,
          "a launch that lacks arguments fails");
    CHECK(clSetKernelArg(kernel, 2, GROUP * sizeof(double), NULL));
    CHECK(clSetKernelArg(kernel, 3, sizeof(cl_mem), &image));
    CHECK(clSetKernelArg(kernel, 4, sizeof(cl_sampler), &sampler));
    CHECK(clSetKernelArg(kernel, 5, sizeof(cl_mem), NULL));
    check(clEnqueueNDRangeKernel(queue, kernel, 4, NULL, shapes, NULL, 0, NULL, NULL) ==
              CL_INVALID_WORK_DIMENSION,
          "a launch in four dimensions fails");
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, shapes, shapes + 1, 0, NULL, NULL));
    print_buffer("arguments", queue, buffer, NULL);
}

/* A second handle and a clone share the program's variables. */
static void use_variables(cl_program program, cl_kernel keep)
{
    cl_mem buffer = new_buffer();
    launch_one(queue, keep, buffer, 1.3, NULL);
    launch_one(queue, MADE(clCreateKernel(program, "keep", &status)), buffer, 1, NULL);
    print_buffer("variable", queue, buffer, NULL);

    CHECK(clSetKernelArg(keep, 1, sizeof(double), &(double){1.1}));
    cl_kernel clone = MADE(clCloneKernel(keep, &status));
    CHECK(clSetKernelArg(keep, 1, sizeof(double), &(double){99}));
    CHECK(clEnqueueTask(queue, clone, 0, NULL, NULL));
    CHECK(clEnqueueTask(queue, clone, 0, NULL, NULL));
    CHECK(clReleaseKernel(clone));
    print_buffer("clone", queue, buffer, NULL);
}

/* The launch that is enqueued first runs last. */
static void use_events(cl_kernel keep)
{
    const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES,
                                              CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    cl_command_queue other =
        MADE(clCreateCommandQueueWithProperties(context, device, properties, &status));
    cl_event gate = MADE(clCreateUserEvent(context, &status));
    cl_mem buffer = new_buffer();
    cl_event late = launch_one(queue, keep, buffer, 1, gate);
    cl_event early = launch_one(other, keep, new_buffer(), 1.7, NULL);
    CHECK(clWaitForEvents(1, &early));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFlush(queue));
    print_buffer("events", other, buffer, late);

    cl_queue_properties told[8];
    size_t size = 0;
    CHECK(clGetCommandQueueInfo(other, CL_QUEUE_PROPERTIES_ARRAY, sizeof told, told, &size));
    check(size == sizeof properties && memcmp(told, properties, size) == 0, "the queue's list");
    CHECK(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof *told, told, NULL));
    check(*told == 0, "the queue's properties");
    check(clGetEventProfilingInfo(late, CL_PROFILING_COMMAND_END, sizeof *told, told, NULL) ==
              CL_PROFILING_INFO_NOT_AVAILABLE,
          "a queue without profiling tells no time");
}

static void use_shared_memory(cl_kernel keep)
{
    double *y = MADE(clSVMAlloc(context, CL_MEM_READ_WRITE, sizeof *y, 0));
    double value = 0;
    CHECK(clSetKernelArgSVMPointer(keep, 0, y));
    CHECK(clSetKernelArg(keep, 1, sizeof value, &(double){1}));
    CHECK(clEnqueueTask(queue, keep, 0, NULL, NULL));
    CHECK(clEnqueueSVMMemcpy(queue, CL_FALSE, &value, y, sizeof value, 0, NULL, NULL));
    CHECK(clFinish(queue));
    printf("svm %.17g\n", value);
}

static void check_queries(cl_program program, cl_kernel keep)
{
    char names[100];
    cl_program owner = NULL;
    CHECK(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL));
    check(strlen(names) == strlen("mix_all;keep"), "the kernels' names");
    CHECK(clGetKernelInfo(keep, CL_KERNEL_PROGRAM, sizeof(cl_program), &owner, NULL));
    check(owner == program, "a kernel's program");
}

void use_everything(void)
{
    cl_program program = compile_and_link();
    cl_kernel kernels[2];
    cl_uint count = 0;
    CHECK(clCreateKernelsInProgram(program, 2, kernels, NULL));
    CHECK(clGetKernelInfo(kernels[0], CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    cl_kernel keep = kernels[count != 2];
    use_arguments(kernels[count == 2]);
    use_variables(program, keep);
    use_events(keep);
    use_shared_memory(keep);
    check_queries(program, keep);
}
