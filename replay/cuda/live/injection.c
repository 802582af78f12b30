/*
 * The CUDA plug-in of `fpmap exec`. The driver loads it from CUDA_INJECTION64_PATH, and CUPTI then
 * shows it the program's calls of the driver, on the way in and on the way out.
 *
 * Method. As a module is about to be loaded, the call's parameter is changed to point at a
 * rewritten cubin with the same kernels and variables. Launches, graphs, textures and streams then
 * need nothing more. CUPTI does not promise that a changed parameter takes effect, so each module
 * is checked for its control block before its first kernel runs. Launches are otherwise only noted,
 * and whatever the kernels have to tell is read when the program waits for them.
 */
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "device/cuda/call.h"
#include "replay/cuda/live/controls.h"
#include "replay/cuda/live/kernels.h"
#include "replay/cuda/live/readback.h"
#include "replay/cuda/live/swap.h"
#include "replay/cuda/live/timing.h"

#define ID(call) CUPTI_DRIVER_TRACE_CBID_##call
#define AS(call) ((const call##_params *)data->functionParams)

/* After so many waits, catching up may take only one part in so many of the program's time. */
enum {
    EAGER_WAITS = 1000,
    CATCH_UP_SHARE = 20,
};

static const CUpti_CallbackId waits[] = {
    ID(cuCtxSynchronize),
#if CUDA_VERSION >= 13000
    ID(cuCtxSynchronize_v2),
#endif
    ID(cuStreamSynchronize), ID(cuStreamSynchronize_ptsz), ID(cuEventSynchronize), 0,
};

static const CUpti_CallbackId endings[] = {
    ID(cuCtxDestroy),
    ID(cuCtxDestroy_v2),
    ID(cuDevicePrimaryCtxRelease),
    ID(cuDevicePrimaryCtxRelease_v2),
    ID(cuDevicePrimaryCtxReset),
    ID(cuDevicePrimaryCtxReset_v2),
    0,
};

static const CUpti_CallbackId managed_calls[] = {ID(cuMemAllocManaged), ID(cuMemFree_v2), 0};

static pid_t process;

static _Thread_local struct {
    bool busy; /* the calls that it sees are its own */
    int depth; /* should the driver make one call inside another */
    bool launches_swapped;

    /* During a load: the module, and the parameter as the program gave it. */
    Module *module;
    const void *code;
    const char *path;
} thread;

static bool is_among(const CUpti_CallbackId *calls, CUpti_CallbackId call)
{
    while (*calls && *calls != call) {
        calls++;
    }
    return *calls != 0;
}

/* A process may end with no warning, as Python's workers do, so nothing is left for its exit. */
static void catch_up(void)
{
    static atomic_long count;
    static _Atomic gint64 due;
    const gint64 start = g_get_monotonic_time();
    if (++count <= EAGER_WAITS || start >= due) {
        controls_read();
        timing_flush(false);
        due = start + CATCH_UP_SHARE * (g_get_monotonic_time() - start);
    }
}

static void begin_load(const LoadCall *load)
{
    thread.code = load->code ? *load->code : NULL;
    thread.path = load->path ? *load->path : NULL;
    if (agent_order()->rewrites && (thread.code || thread.path)) {
        thread.module = modules_read(load);
        swap_load(thread.module, load, timing_epoch());
    }
}

static void blame_swap(CUresult result, const char *what)
{
    g_autoptr(GError) error = NULL;
    call_check(result, what, &error);
    agent_fault(error);
}

static void end_load(const LoadCall *load, CUresult result)
{
    if (load->code) {
        *load->code = thread.code;
    } else {
        *load->path = thread.path;
    }
    /* Once a kernel has crashed, every call gives its error. */
    const bool crashed = result >= CUDA_ERROR_ILLEGAL_ADDRESS && result <= CUDA_ERROR_LAUNCH_FAILED;
    if (result != CUDA_SUCCESS && !crashed && thread.module && thread.module->swap->rebuilt) {
        blame_swap(result, "the driver refused a rewritten module");
    }
}

static void launch_graph(const Watched *call, const CUpti_CallbackData *data)
{
    const Order *order = agent_order();
    agent_count_launch();
    const uint32_t epoch = timing_begin_epoch(data->correlationId);
    if (order->rewrites && (order->recipe.watched || order->recipe.mode.noise != NOISE_NONE)) {
        controls_set_epoch(epoch, calls_stream(call, AS(cuGraphLaunch)->hStream));
    }
    readback_launch_graph();
}

static void unload(void *handle)
{
    g_autoptr(Module) module = modules_find(handle);
    if (module && module->swap && module->swap->rebuilt) {
        controls_read();
        controls_forget(module);
    }
    kernels_forget();
}

static void enter(CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    const Watched *call = calls_find(id);
    const bool launches = call && call->kind < CALL_GRAPH;
    const LaunchCall launch = launches ? calls_read_launch(call, data->functionParams)
                                       : kernels_read_node(id, data->functionParams);
    LoadCall load;
    thread.launches_swapped = launch.handle && kernels_note(&launch, data->contextUid);
    if (launches) {
        agent_count_launch();
    } else if (call && call->kind == CALL_GRAPH) {
        launch_graph(call, data);
    } else if (modules_find_load(id, data->functionParams, &load)) {
        begin_load(&load);
    } else if (id == ID(cuModuleUnload)) {
        unload(AS(cuModuleUnload)->hmod);
    } else if (id == ID(cuLibraryUnload)) {
        unload(AS(cuLibraryUnload)->library);
    } else if (id == ID(cuMemFree_v2) && AS(cuMemFree_v2)->dptr) {
        readback_free_managed(AS(cuMemFree_v2)->dptr);
    } else if (is_among(endings, id)) {
        controls_read();
        timing_flush(false);
    }
    if (id == ID(cuDevicePrimaryCtxReset) || id == ID(cuDevicePrimaryCtxReset_v2)) {
        readback_free_managed(0);
    } else if (id == ID(cuCtxDestroy) || id == ID(cuCtxDestroy_v2)) {
        controls_forget_context(AS(cuCtxDestroy_v2)->ctx);
    }
}

static void succeed(CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    const Watched *call = calls_find(id);
    const bool saves = agent_order()->saves_copies;
    if (call && call->kind == CALL_READBACK) {
        if (saves) {
            readback_copy(call, data->functionParams);
        }
        catch_up();
    } else if (is_among(waits, id)) {
        readback_waited();
        catch_up();
    } else if (id == ID(cuMemAllocManaged) && saves) {
        readback_note_managed(*AS(cuMemAllocManaged)->dptr, AS(cuMemAllocManaged)->bytesize);
    } else if (is_among(endings, id)) {
        controls_forget(NULL);
        kernels_forget();
    } else if (!call) {
        modules_note(id, data->functionParams, thread.module);
    }
}

static void leave(CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    const CUresult result = *(const CUresult *)data->functionReturnValue;
    LoadCall load;
    if (modules_find_load(id, data->functionParams, &load)) {
        end_load(&load, result);
    }
    if (result == CUDA_SUCCESS) {
        succeed(id, data);
    } else if (thread.launches_swapped && (result == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES ||
                                           result == CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE)) {
        blame_swap(result, "a rewritten kernel could not be launched");
    }
    g_clear_pointer(&thread.module, module_release);
}

/* While any thread captures a graph, many calls are refused to a thread that has not opted out. */
static void CUPTIAPI on_call(void *unused G_GNUC_UNUSED, CUpti_CallbackDomain domain,
                             CUpti_CallbackId id, const void *callback)
{
    if (thread.busy || domain != CUPTI_CB_DOMAIN_DRIVER_API) {
        return;
    }
    const CUpti_CallbackData *data = callback;
    const bool enters = data->callbackSite == CUPTI_API_ENTER;
    if (enters ? thread.depth++ > 0 : thread.depth == 0 || --thread.depth > 0) {
        return;
    }
    const Watched *call = calls_find(id);
    if (call && (call->kind == CALL_BEGIN_CAPTURE || call->kind == CALL_END_CAPTURE)) {
        return;
    }
    thread.busy = true;
    const int programs_errno = errno;
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    const bool relaxed = cuThreadExchangeStreamCaptureMode(&mode) == CUDA_SUCCESS;
    (enters ? enter : leave)(id, data);
    if (relaxed) {
        cuThreadExchangeStreamCaptureMode(&mode);
    }
    errno = programs_errno;
    thread.busy = false;
}

/* This runs before the driver shuts down. A forked child cannot use its parent's CUDA. */
static void finish(void)
{
    if (getpid() == process) {
        thread.busy = true;
        controls_read();
        readback_free_managed(0);
        timing_flush(true);
        thread.busy = false;
    }
}

static bool start(GError **error)
{
    g_autoptr(GArray) others = g_array_new(TRUE, FALSE, sizeof(CUpti_CallbackId));
    const CUpti_CallbackId *const lists[] = {waits, endings, managed_calls, kernels_graph_calls};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        for (const CUpti_CallbackId *call = lists[i]; *call; call++) {
            g_array_append_vals(others, call, 1);
        }
    }
    process = getpid();
    return timing_start(error) &&
           calls_subscribe(on_call, (const CUpti_CallbackId *)(void *)others->data, error) &&
           (atexit(finish) == 0 ||
            FAIL(error, FAULT_RUN, "the program has too many exit handlers"));
}

__attribute__((visibility("default"))) int InitializeInjection(void);

int InitializeInjection(void)
{
    static atomic_flag started = ATOMIC_FLAG_INIT;
    g_autoptr(GError) error = NULL;
    if (!atomic_flag_test_and_set(&started) && agent_order() && !start(&error)) {
        g_prefix_error(&error, "the program's CUDA cannot be followed: ");
        agent_fault(error);
    }
    return 1;
}
