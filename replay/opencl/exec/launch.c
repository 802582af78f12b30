#include "replay/opencl/exec/launch.h"

#include <string.h>

#include "core/text.h"
#include "replay/live/agent.h"
#include "replay/opencl/exec/code.h"
#include "replay/opencl/exec/pending.h"
#include "replay/opencl/layer/kernels.h"
#include "replay/opencl/layer/launches.h"
#include "replay/opencl/layer/programs.h"
#include "replay/opencl/spirv.h"

/* What is known of a cl_program, as it was last built. */
typedef struct {
    GRecMutex lock;    /* held through a launch, during which a driver may call back */
    GHashTable *swaps; /* of Swap, by device and kernel */
    GHashTable *twins; /* by device and module, since a module's kernels share its variables */
} Build;

/* What runs in place of one kernel on one device. Both are NULL if it runs as it is. */
typedef struct {
    Twin *twin;
    cl_kernel kernel;
    bool has_failed;
} Swap;

typedef struct {
    const LayerLaunch *launch;
    const char *name;
    cl_program program;
    cl_context context;
    cl_device_id device;
} Call;

static void free_swap(void *data)
{
    Swap *swap = data;
    g_clear_pointer(&swap->kernel, next->clReleaseKernel);
    g_free(swap);
}

static void release_twin(void *twin)
{
    twin_unref(twin);
}

static void *new_build(void)
{
    Build *build = g_new0(Build, 1);
    g_rec_mutex_init(&build->lock);
    build->swaps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_swap);
    build->twins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release_twin);
    return build;
}

static void free_build(void *data)
{
    Build *build = data;
    g_hash_table_unref(build->swaps);
    g_hash_table_unref(build->twins);
    g_rec_mutex_clear(&build->lock);
    g_free(build);
}

static bool find_twin(Build *build, const Call *call, const ModuleCode *module,
                      const Capture *capture, Swap *swap, GError **error)
{
    g_autofree char *key = g_strdup_printf("%p %s", (void *)call->device, module->id);
    Twin *twin = g_hash_table_lookup(build->twins, key);
    if (!twin && (twin = twin_new(call->context, call->device, module, capture, error))) {
        g_hash_table_insert(build->twins, g_steal_pointer(&key), twin);
    }
    swap->kernel = twin ? twin_kernel(twin, call->name, error) : NULL;
    swap->twin = swap->kernel ? twin : NULL;
    return swap->kernel != NULL;
}

/* An obstacle has a remedy after its colon. A tool's or a driver's failure has its own words. */
static void note_kernel(KernelUse use, const GError *error)
{
    g_autofree char *reason = error ? text_one_line(error->message) : NULL;
    char *colon = reason && !use.module ? strstr(reason, ": ") : NULL;
    if (colon) {
        *colon = '\0';
    }
    use.reason = reason;
    use.remedy = colon ? colon + 2 : NULL;
    agent_note_kernel(&use);
}

/* A kernel that gets no twin runs as it is, and exec counts it as not covered. */
static Swap *new_swap(Build *build, const Call *call)
{
    Swap *swap = g_new0(Swap, 1);
    g_autofree char *device = code_ask_device(call->device, CL_DEVICE_NAME);
    g_autoptr(Capture) capture = capture_new();
    g_auto(ModuleCode) module = {0};
    g_autoptr(GError) error = NULL;
    capture->kernel = g_strdup(call->name);
    agent_note_device("opencl", device);
    agent_hold_limit(true);
    if (code_find(call->program, call->context, call->device, capture, &module, &error) &&
        agent_order()->rewrites) {
        find_twin(build, call, &module, capture, swap, &error);
    }
    agent_hold_limit(false);
    const char *options = capture->options ? capture->options : "";
    note_kernel((KernelUse){.name = call->name,
                            .module = module.id,
                            .rebuilt = swap->twin ? twin_rebuilt(swap->twin) : NULL,
                            .from_source = capture->kind == CODE_OPENCL_C,
                            .relaxed = opencl_is_relaxed(options),
                            .may_flush = opencl_may_flush(options)},
                error);
    return swap;
}

static Swap *find_swap(Build *build, const Call *call)
{
    g_autofree char *key = g_strdup_printf("%p %s", (void *)call->device, call->name);
    Swap *swap = g_hash_table_lookup(build->swaps, key);
    if (!swap) {
        swap = new_swap(build, call);
        g_hash_table_insert(build->swaps, g_steal_pointer(&key), swap);
    }
    return swap;
}

/* If the twin's kernel is refused, the program's own tells whether the swap is to blame. */
static cl_int enqueue_either(Swap *swap, const Call *call, long number, cl_event *event)
{
    g_autoptr(GError) error = NULL;
    if (swap->twin &&
        (*event = twin_launch(swap->twin, swap->kernel, call->launch, number, &error))) {
        return CL_SUCCESS;
    }
    const cl_int status = layer_launch(call->launch, event);
    if (error && status == CL_SUCCESS && !swap->has_failed) {
        swap->has_failed = true;
        g_prefix_error(&error, "%s cannot run rewritten: ", call->name);
        agent_fault(error);
    }
    return status;
}

static cl_int enqueue_known(const Call *call, Build *build, cl_event *event)
{
    const long number = agent_count_launch();
    cl_event own = NULL;
    g_rec_mutex_lock(&build->lock);
    Swap *swap = find_swap(build, call);
    const cl_int status = enqueue_either(swap, call, number, &own);
    g_rec_mutex_unlock(&build->lock);
    if (status != CL_SUCCESS) {
        return status;
    }
    if (event) {
        *event = own;
        next->clRetainEvent(own);
    }
    pending_add_launch(own, call->name, number, swap->twin);
    return status;
}

/* A program that the layer did not see being made, such as one of built-in kernels, has this. */
static Build *build_of_strangers(void)
{
    static Build *build;
    if (g_once_init_enter(&build)) {
        g_once_init_leave(&build, new_build());
    }
    return build;
}

static bool describe(Call *call)
{
    const LayerLaunch *launch = call->launch;
    call->name = kernels_name(launch->kernel);
    call->program = kernels_program(launch->kernel);
    call->context = layer_context_of(launch->kernel);
    return call->name && (launch->event_count > 0) == (launch->events != NULL) &&
           next->clGetCommandQueueInfo(launch->queue, CL_QUEUE_DEVICE, sizeof(cl_device_id),
                                       &call->device, NULL) == CL_SUCCESS;
}

/* It makes no sense to the layer, so the driver should refuse it too. */
static cl_int enqueue_unknown(const LayerLaunch *launch, cl_event *event)
{
    const cl_int status = layer_launch(launch, event);
    if (status == CL_SUCCESS) {
        g_autoptr(GError) error = NULL;
        FAULT_SET(&error, FAULT_RUN, "an OpenCL kernel was made in a way that fpmap cannot see");
        agent_fault(error);
    }
    return status;
}

static cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                             const size_t *offset, const size_t *global, const size_t *local,
                             cl_uint event_count, const cl_event *events, cl_event *event)
{
    const LayerLaunch launch = {queue,  kernel, dimensions,  offset,
                                global, local,  event_count, events};
    Call call = {.launch = &launch};
    if (!describe(&call)) {
        return enqueue_unknown(&launch, event);
    }
    Build *build = programs_attachment(call.program, new_build, free_build);
    return enqueue_known(&call, build ? build : build_of_strangers(), event);
}

/* Such a launch has no event to time it by, so not even its share of the time could be told. */
static void refuse_command(const char *name)
{
    g_autoptr(GError) error = NULL;
    FAULT_SET(&error, FAULT_RUN,
              "%s is in a command buffer or a SYCL graph, whose launches exec cannot follow: "
              "enqueue it directly",
              name);
    agent_fault(error);
}

void launch_install(cl_icd_dispatch *table)
{
    launches_install(table, enqueue_kernel, refuse_command);
}
