/*
 * exec-opencl float|double CASE [ARGUMENT...] is a user's program for `fpmap exec`. It takes
 * kernels.cl from the folder in $KERNELS. The host always computes in double.
 */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "tests/replay/exec/device.h"

cl_device_id device;
cl_context context;
cl_command_queue queue;
_Thread_local cl_int status;

static char **arguments;
static bool wide;
static cl_program program;

static void build(void)
{
    const char *source = "#include \"kernels.cl\"\n";
    g_autofree char *options =
        g_strdup_printf("-I %s -DREAL=%s", g_getenv("KERNELS"), arguments[1]);
    program = MADE(clCreateProgramWithSource(context, 1, &source, NULL, &status));
    CHECK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
}

/* Takes y to the device, launches a kernel on it, and brings it back. */
static void apply(const char *name, double *y, double p)
{
    float narrow[COUNT];
    for (int i = 0; i < COUNT; i++) {
        narrow[i] = (float)y[i];
    }
    void *values = wide ? (void *)y : narrow;
    const size_t size = wide ? sizeof(double) : sizeof(float);
    static _Thread_local cl_mem buffer;
    buffer = buffer ? buffer : MADE(clCreateBuffer(context, 0, COUNT * size, NULL, &status));
    cl_kernel kernel = MADE(clCreateKernel(program, name, &status));
    CHECK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, COUNT * size, values, 0, NULL, NULL));
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    CHECK(clSetKernelArg(kernel, 1, size, wide ? (void *)&p : &(float){(float)p}));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){COUNT}, &(size_t){GROUP}, 0,
                                 NULL, NULL));
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, COUNT * size, values, 0, NULL, NULL));
    CHECK(clReleaseKernel(kernel));
    for (int i = 0; !wide && i < COUNT; i++) {
        y[i] = (double)narrow[i];
    }
}

static void ramp(double *y)
{
    for (int i = 0; i < COUNT; i++) {
        y[i] = 1.1 + i / 70.0;
    }
}

/* 1.1 times that, as the device has it. */
static double scaled(double p)
{
    double y[COUNT];
    ramp(y);
    apply("scale", y, p);
    return y[0];
}

/* The later results are about 1, less the digits that a sum with a large number takes.
 */
static int cancel(void)
{
    const double large = g_ascii_strtod(arguments[3], NULL);
    double y[COUNT];
    ramp(y);
    apply("scale", y, 1.3);
    printf("steady %.17g\n", y[0]);
    apply("shift", y, large);
    for (int i = 0; i < 16; i++) {
        printf("cancelled %.17g\n", y[i] - large);
    }
    return 0;
}

/* A step is lost, in any one launch, unless it rounds up; and it does so one time in four. */
static int creep(void)
{
    double y[COUNT];
    for (int i = 0; i < COUNT; i++) {
        y[i] = 1.5;
    }
    for (int i = 0; i < 400; i++) {
        apply("scale", y, 1 + 0x1p-23);
    }
    for (int i = 0; i < COUNT; i++) {
        printf("%.17g\n", y[i]);
    }
    return 0;
}

/* Of the kernel and the p that the arguments give. */
static int launch_once(void)
{
    double y[COUNT];
    ramp(y);
    apply(arguments[3], y, g_ascii_strtod(arguments[4], NULL));
    printf("value %.17g\n", y[0]);
    return 0;
}

static int converge(void)
{
    double y[COUNT];
    ramp(y);
    while (fabs(y[0] * y[0] - 2) > 1e-12) {
        apply("newton", y, 2);
    }
    printf("root %.17g\n", y[0]);
    return 0;
}

static bool is_accurate(void)
{
    return fabs(scaled(1.1) - 1.21) < 1e-12;
}

static int end_badly(void)
{
    printf("value %.17g\n", scaled(1.3));
    return is_accurate() ? 0 : 4;
}

static int verify(void)
{
    printf("value %.17g\nverification: %s\n", scaled(1.3), is_accurate() ? "PASS" : "FAIL");
    return 0;
}

static int time_only(void)
{
    const gint64 start = g_get_monotonic_time();
    scaled(1.3);
    printf("elapsed %.6f s\n", 1e-6 * (double)(g_get_monotonic_time() - start));
    return 0;
}

/* It writes result.txt and adds to history.txt. In float it then makes `waiting` and hangs. */
static int write_files(void)
{
    const double value = scaled(1.3);
    FILE *result = fopen("result.txt", "w");
    FILE *history = fopen("history.txt", "a");
    check(result && fprintf(result, "%.17g\n", value) > 0 && fclose(result) == 0, "result");
    check(history && fprintf(history, "%.17g\n", value) > 0 && fclose(history) == 0, "history");
    if (arguments[3] && !is_accurate()) {
        check(g_file_set_contents("waiting", "", 0, NULL), "waiting");
        g_usleep((gulong)60 * G_USEC_PER_SEC);
    }
    return 0;
}

static int read_input(void)
{
    char line[100];
    check(fgets(line, sizeof line, stdin), "read a number");
    printf("value %.17g\n", scaled(g_ascii_strtod(line, NULL)));
    return 0;
}

static void *scale_in_thread(void *data)
{
    double *value = data;
    *value = scaled(*value);
    return NULL;
}

/* With an argument it starts a child that does the same. It ends with no exit handlers. */
static int use_threads(void)
{
    double values[] = {1.3, 1.7, 2.3, arguments[3] ? 2.9 : 3.1};
    GThread *threads[G_N_ELEMENTS(values)];
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        threads[i] = g_thread_new(NULL, scale_in_thread, values + i);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        g_thread_join(threads[i]);
        printf("%s %c %.17g\n", arguments[3] ? "parent" : "child", (char)('a' + i), values[i]);
    }
    check(fflush(stdout) == 0, "print");
    char *child[] = {arguments[0], arguments[1], arguments[2], NULL};
    int ending = 0;
    check(!arguments[3] ||
              g_spawn_sync(NULL, child, NULL, 0, NULL, NULL, NULL, NULL, &ending, NULL),
          "start a child");
    _exit(ending != 0);
}

/* The third of four launches of root makes the NaN that is printed. */
static int make_nan(void)
{
    double y[COUNT];
    ramp(y);
    apply("scale", y, 1.3);
    for (int i = 0; i < 4; i++) {
        apply("root", y, i == 2 ? -3 : 3);
    }
    printf("value %.17g\n", y[0]);
    return 0;
}

static void load_binary(const char *bytes, size_t size)
{
    const unsigned char *binary = (const void *)bytes;
    program = MADE(clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, &status));
    CHECK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    printf("value %.17g\n", scaled(1.3));
}

/* It runs the binary that the driver gives back, and saves that in any file that is named. */
static int save_binary(void)
{
    size_t size = 0;
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    g_autofree char *bytes = g_malloc(size);
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL));
    check(!arguments[3] || g_file_set_contents(arguments[3], bytes, (gssize)size, NULL), "save");
    load_binary(bytes, size);
    return 0;
}

static int run_binary(void)
{
    g_autofree char *bytes = NULL;
    size_t size = 0;
    check(g_file_get_contents(arguments[3], &bytes, &size, NULL), "load");
    load_binary(bytes, size);
    return 0;
}

static int run_everything(void)
{
    use_everything();
    return 0;
}

static const struct {
    const char *name;
    int (*run)(void);
    bool builds_its_own;
} cases[] = {
    {"cancel", cancel, false},    {"creep", creep, false},
    {"once", launch_once, false}, {"converge", converge, false},
    {"status", end_badly, false}, {"verify", verify, false},
    {"timer", time_only, false},  {"files", write_files, false},
    {"input", read_input, false}, {"threads", use_threads, false},
    {"nan", make_nan, false},     {"save", save_binary, false},
    {"binary", run_binary, true}, {"everything", run_everything, true},
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc >= 3 && i < G_N_ELEMENTS(cases); i++) {
        if (strcmp(argv[2], cases[i].name) != 0) {
            continue;
        }
        cl_platform_id platform = NULL;
        arguments = argv;
        wide = strcmp(argv[1], "double") == 0;
        CHECK(clGetPlatformIDs(1, &platform, NULL));
        CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
        context = MADE(clCreateContext(NULL, 1, &device, NULL, NULL, &status));
        queue = MADE(clCreateCommandQueueWithProperties(context, device, NULL, &status));
        if (!cases[i].builds_its_own) {
            build();
        }
        return cases[i].run();
    }
    return 2;
}
