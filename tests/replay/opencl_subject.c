/*
 * A program for test_opencl.c to record: opencl-subject SCENARIO SOURCE SPIR-V. Arrays start as 0,
 * 1, 2 and so on. It prints the sum of its result, and leaves its objects to the process's end.
 */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_ENABLE_BETA_EXTENSIONS
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <stdio.h>
#include <string.h>

#include <glib.h>

#define OK(call) g_assert_cmpint(call, ==, CL_SUCCESS)
#define EXTENSION(name)                                                                            \
    (G_GNUC_EXTENSION(name##_fn) clGetExtensionFunctionAddressForPlatform(platform, #name))

enum {
    COUNT = 256,
    BYTES = COUNT * sizeof(float),
    THREADS = 4,
};

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static char **paths;
static float ramp[COUNT];

static void *made(void *object)
{
    g_assert_nonnull(object);
    return object;
}

static cl_program load_source(void)
{
    char *source = NULL;
    g_assert_true(g_file_get_contents(paths[0], &source, NULL, NULL));
    const char *halves[] = {source, source + 100};
    return made(clCreateProgramWithSource(context, 2, halves, (size_t[]){100, 0}, NULL));
}

static cl_program built(cl_program program)
{
    OK(clBuildProgram(program, 0, NULL, "-D SIGN=-1", NULL, NULL));
    return program;
}

/* The kernel outlives its program's handle. */
static cl_kernel kernel_of(cl_program program, const char *name)
{
    cl_kernel kernel = made(clCreateKernel(program, name, NULL));
    OK(clReleaseProgram(program));
    return kernel;
}

static cl_kernel kernel_named(const char *name)
{
    return kernel_of(built(load_source()), name);
}

static cl_mem new_buffer(cl_mem_flags flags)
{
    return made(clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, BYTES, ramp, NULL));
}

static cl_mem pass_buffer(cl_kernel kernel, cl_uint index, cl_mem buffer)
{
    OK(clSetKernelArg(kernel, index, sizeof(cl_mem), &buffer));
    return buffer;
}

static cl_mem prepare_scale(cl_kernel kernel, float factor)
{
    OK(clSetKernelArg(kernel, 2, sizeof factor, &factor));
    pass_buffer(kernel, 1, new_buffer(CL_MEM_HOST_NO_ACCESS));
    return pass_buffer(kernel, 0, new_buffer(0));
}

static void launch(cl_kernel kernel, size_t count, cl_event after)
{
    cl_event done = NULL;
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, after != NULL,
                              after ? &after : NULL, &done));
    OK(clReleaseEvent(done));
}

static void print_sum(const float *values)
{
    double sum = 0;
    for (int i = 0; i < COUNT; i++) {
        sum += (double)values[i];
    }
    printf("%.0f\n", sum);
}

static void print_buffer(cl_mem buffer)
{
    float values[COUNT];
    OK(clFinish(queue));
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, BYTES, values, 0, NULL, NULL));
    print_sum(values);
}

static void run_scale(cl_kernel kernel, float factor)
{
    cl_mem to = prepare_scale(kernel, factor);
    launch(kernel, COUNT, NULL);
    print_buffer(to);
}

static void buffers(void)
{
    for (int i = 0; i < 8; i++) {
        OK(clReleaseMemObject(new_buffer(0)));
    }
    run_scale(kernel_named("scale"), 2);
}

static void rebuild(void)
{
    cl_program program = built(load_source());
    cl_kernel kernel = made(clCreateKernel(program, "scale", NULL));
    g_assert_cmpint(clBuildProgram(program, 0, NULL, "-D SIGN=1", NULL, NULL), ==,
                    CL_INVALID_OPERATION);
    run_scale(kernel, 2);
}

static void sub_buffer(void)
{
    cl_kernel kernel = kernel_named("scale");
    cl_mem whole = pass_buffer(kernel, 1, prepare_scale(kernel, 2));
    const cl_buffer_region half = {BYTES / 2, BYTES / 2};
    pass_buffer(kernel, 0, clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &half, NULL));
    launch(kernel, COUNT / 2, NULL);
    print_buffer(whole);
}

static void local_memory(void)
{
    cl_kernel all[8];
    cl_uint count = 0;
    OK(clCreateKernelsInProgram(built(load_source()), G_N_ELEMENTS(all), all, &count));
    cl_kernel kernel = NULL;
    for (cl_uint i = 0; i < count; i++) {
        char name[16];
        OK(clGetKernelInfo(all[i], CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL));
        kernel = strcmp(name, "reverse") == 0 ? all[i] : kernel;
    }
    cl_mem data = pass_buffer(kernel, 0, new_buffer(0));
    OK(clSetKernelArg(kernel, 1, 32 * sizeof(float), NULL));
    OK(clSetKernelArg(kernel, 2, sizeof(cl_mem), NULL));
    OK(clEnqueueNDRangeKernel(queue, kernel, 2, (size_t[]){0, 8}, (size_t[]){16, 8},
                              (size_t[]){16, 2}, 0, NULL, NULL));
    print_buffer(data);
}

static void clone_and_link(void)
{
    const char *helper = "float halve(float x) { return x / 2; }";
    cl_program parts[] = {made(clCreateProgramWithSource(context, 1, &helper, NULL, NULL)),
                          load_source()};
    OK(clCompileProgram(parts[0], 0, NULL, "-DSIGN=halve(2)", 0, NULL, NULL, NULL, NULL));
    OK(clCompileProgram(parts[1], 0, NULL, "-DSIGN=halve(2)", 0, NULL, NULL, NULL, NULL));
    cl_program whole = made(clLinkProgram(context, 0, NULL, NULL, 2, parts, NULL, NULL, NULL));
    OK(clReleaseProgram(parts[0]));
    OK(clReleaseProgram(parts[1]));
    cl_kernel model = kernel_of(whole, "scale");
    cl_mem to = prepare_scale(model, 3);
    cl_kernel twin = made(clCloneKernel(model, NULL));
    prepare_scale(model, 5);
    OK(clReleaseKernel(model));
    launch(twin, COUNT, NULL);
    print_buffer(to);
}

static void svm(void)
{
    cl_kernel kernel = kernel_named("chase");
    clSVMFree(context, clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0));
    made(clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0));
    float *values = made(clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0));
    void *table = made(clSVMAlloc(context, CL_MEM_READ_WRITE, 2 * sizeof(void *), 0));
    void *const entries[] = {values + COUNT / 2, NULL};
    const struct {
        float factor;
        float padding;
        void *table;
    } holder = {4, 0, table};
    OK(clEnqueueSVMMemcpy(queue, CL_TRUE, values, ramp, BYTES, 0, NULL, NULL));
    OK(clEnqueueSVMMemcpy(queue, CL_TRUE, table, entries, sizeof entries, 0, NULL, NULL));
    OK(clSetKernelArg(kernel, 0, sizeof holder, &holder));
    OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, 2 * sizeof(void *),
                           (void *[]){values, table}));
    launch(kernel, COUNT / 2, NULL);
    OK(clEnqueueSVMMemcpy(queue, CL_TRUE, ramp, values, BYTES, 0, NULL, NULL));
    print_sum(ramp);
}

static void usm(void)
{
    cl_kernel kernel = kernel_named("scale");
    float *to = made(EXTENSION(clSharedMemAllocINTEL)(context, device, NULL, BYTES, 0, NULL));
    float *from = made(EXTENSION(clDeviceMemAllocINTEL)(context, device, NULL, BYTES, 0, NULL));
    memcpy(to, ramp, BYTES);
    prepare_scale(kernel, 2);
    OK(EXTENSION(clEnqueueMemcpyINTEL)(queue, CL_FALSE, from, ramp, BYTES, 0, NULL, NULL));
    OK(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 0, to + 1));
    OK(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 1, from));
    launch(kernel, COUNT - 1, NULL);
    OK(EXTENSION(clMemBlockingFreeINTEL)(context, from));
    OK(clFinish(queue));
    print_sum(to);
}

static void constant(void)
{
    char *code = NULL;
    size_t size = 0;
    g_assert_true(g_file_get_contents(paths[1], &code, &size, NULL));
    cl_program program = made(clCreateProgramWithIL(context, code, size, NULL));
    OK(clSetProgramSpecializationConstant(program, 7, sizeof(float), &(float){1000}));
    cl_kernel kernel = kernel_of(built(program), "fill");
    cl_mem to = pass_buffer(kernel, 0, new_buffer(0));
    OK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    print_buffer(to);
}

static void *complete_soon(void *event)
{
    g_usleep(G_USEC_PER_SEC / 20);
    OK(clSetUserEventStatus(event, CL_COMPLETE));
    return NULL;
}

/* The kernel's input is written by a command that another thread lets start. */
static void out_of_order(void)
{
    queue =
        made(clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL));
    cl_kernel kernel = kernel_named("scale");
    cl_mem to = prepare_scale(kernel, 2);
    cl_mem from = pass_buffer(kernel, 1, new_buffer(0));
    cl_event start = made(clCreateUserEvent(context, NULL));
    cl_event filled = NULL;
    OK(clEnqueueFillBuffer(queue, from, &(float){5}, sizeof(float), 0, BYTES, 1, &start, &filled));
    GThread *thread = g_thread_new(NULL, complete_soon, start);
    launch(kernel, COUNT, filled);
    g_thread_join(thread);
    print_buffer(to);
}

static void user_event(void)
{
    cl_kernel kernel = kernel_named("scale");
    cl_mem to = prepare_scale(kernel, 2);
    cl_event start = made(clCreateUserEvent(context, NULL));
    launch(kernel, COUNT, start);
    complete_soon(start);
    print_buffer(to);
}

static void *launch_all(void *kernel)
{
    launch(kernel, COUNT, NULL);
    return NULL;
}

/* Each doubles one buffer in place, through one queue. */
static void threads(void)
{
    cl_program program = built(load_source());
    cl_mem data = new_buffer(0);
    GThread *all[THREADS];
    for (int i = 0; i < THREADS; i++) {
        cl_kernel kernel = made(clCreateKernel(program, "scale", NULL));
        prepare_scale(kernel, 2);
        pass_buffer(kernel, 0, pass_buffer(kernel, 1, data));
        all[i] = g_thread_new(NULL, launch_all, kernel);
    }
    for (int i = 0; i < THREADS; i++) {
        g_thread_join(all[i]);
    }
    print_buffer(data);
}

static GAsyncQueue *launched;

static void launch_from_callback(cl_event event G_GNUC_UNUSED, cl_int status G_GNUC_UNUSED,
                                 void *kernel)
{
    launch(kernel, COUNT, NULL);
    g_async_queue_push(launched, kernel);
}

static void callback(void)
{
    cl_kernel kernel = kernel_named("scale");
    cl_mem to = prepare_scale(kernel, 2);
    cl_event marker = NULL;
    launched = g_async_queue_new();
    OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
    OK(clSetEventCallback(marker, CL_COMPLETE, launch_from_callback, kernel));
    OK(clFlush(queue));
    g_async_queue_pop(launched);
    print_buffer(to);
}

static void binary(void)
{
    cl_program program = built(load_source());
    size_t size = 0;
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    const unsigned char *bytes = g_malloc0(size + 1);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL));
    size++; /* so that it is not traced back to its source, as one from a file would not be */
    program = made(clCreateProgramWithBinary(context, 1, &device, &size, &bytes, NULL, NULL));
    run_scale(kernel_of(built(program), "scale"), 2);
}

static void image(void)
{
    const cl_image_format format = {CL_RGBA, CL_FLOAT};
    const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = 4, .image_height = 4};
    cl_kernel kernel = kernel_named("look");
    pass_buffer(kernel, 0, made(clCreateImage(context, 0, &format, &shape, NULL, NULL)));
    cl_mem to = pass_buffer(kernel, 1, new_buffer(0));
    launch(kernel, COUNT, NULL);
    print_buffer(to);
}

static void command_buffer(void)
{
    cl_kernel kernel = kernel_named("scale");
    cl_mem to = prepare_scale(kernel, 2);
    cl_command_buffer_khr commands =
        made(EXTENSION(clCreateCommandBufferKHR)(1, &queue, NULL, NULL));
    OK(EXTENSION(clCommandNDRangeKernelKHR)(commands, NULL, NULL, kernel, 1, NULL,
                                            (size_t[]){COUNT}, NULL, 0, NULL, NULL, NULL));
    OK(EXTENSION(clFinalizeCommandBufferKHR)(commands));
    OK(EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, commands, 0, NULL, NULL));
    print_buffer(to);
}

#define SCENARIO(name)                                                                             \
    {                                                                                              \
#name, name                                                                                \
    }

static const struct {
    const char *name;
    void (*run)(void);
} scenarios[] = {
    SCENARIO(buffers),        SCENARIO(sub_buffer),   SCENARIO(local_memory),
    SCENARIO(clone_and_link), SCENARIO(svm),          SCENARIO(usm),
    SCENARIO(constant),       SCENARIO(out_of_order), SCENARIO(user_event),
    SCENARIO(threads),        SCENARIO(binary),       SCENARIO(image),
    SCENARIO(command_buffer), SCENARIO(callback),     SCENARIO(rebuild),
};

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 4);
    paths = argv + 2;
    for (int i = 0; i < COUNT; i++) {
        ramp[i] = (float)i;
    }
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = made(clCreateContext(NULL, 1, &device, NULL, NULL, NULL));
    queue = made(clCreateCommandQueue(context, device, 0, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(scenarios); i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return 0;
        }
    }
    return 2;
}
