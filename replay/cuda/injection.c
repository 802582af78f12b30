/*
 * The CUDA recorder. The driver loads it from CUDA_INJECTION64_PATH, and CUPTI then shows it the
 * program's calls of the driver, on the way in and on the way out.
 *
 * CUPTI's manual lets a callback only synchronise. A snapshot also queries and copies there, which
 * works with CUDA 13.0's driver and is not promised by any.
 */
#include <stdatomic.h>

#include "core/progress.h"
#include "device/cuda/call.h"
#include "replay/cuda/activity.h"
#include "replay/cuda/modules.h"
#include "replay/cuda/snapshot.h"
#include "replay/recording/recorder.h"

#define GRAPH_ADVICE "only direct launches can be recorded, so run the program without its graphs"

/* A launch that is being saved holds this alone, so that no other kernel changes its memory. */
static GRWLock gate;
static atomic_int graph_captures; /* that are under way */

static _Thread_local struct {
    bool busy; /* the calls that it sees are its own */
    int depth; /* of watched calls, should the driver make one inside another */
    LaunchCall launch;
    Capture *capture;
} thread;

static bool check_no_graph(CUstream stream, GError **error)
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (graph_captures == 0 && !CALL(cuStreamIsCapturing, stream, &status)) {
        return false;
    }
    return (graph_captures == 0 && status == CU_STREAM_CAPTURE_STATUS_NONE) ||
           FAIL(error, FAULT_RUN,
                "the program was capturing a CUDA graph; " GRAPH_ADVICE
                ", or choose another launch with --skip");
}

static uint64_t count_threads(const LaunchCall *launch)
{
    uint64_t threads = 1;
    for (int i = 0; i < 3; i++) {
        threads *= (uint64_t)launch->grid[i] * launch->block[i];
    }
    return threads;
}

/* If that gives a capture, the gate is held. */
static Capture *begin_launch(const Watched *call, const CUpti_CallbackData *data)
{
    LaunchCall *launch = &thread.launch;
    *launch = calls_read_launch(call, data->functionParams);
    if (!launch->handle) {
        return NULL;
    }
    g_autofree char *name = modules_name(launch->handle);
    const char *kernel = name ? name : data->symbolName;
    long number = 0;
    if (!kernel || !recorder_wants(kernel, count_threads(launch), &number)) {
        return NULL;
    }
    g_autoptr(Capture) capture = capture_new();
    g_autoptr(GError) error = NULL;
    capture->kernel = g_strdup(kernel);
    capture->number = number;
    capture->readbacks = recorder_readbacks();
    g_rw_lock_writer_lock(&gate);
    if (check_no_graph(launch->stream, &error) && snapshot_before(launch, capture, &error)) {
        return g_steal_pointer(&capture);
    }
    g_rw_lock_writer_unlock(&gate);
    recorder_refuse(kernel, number, error);
    return NULL;
}

static void end_launch(CUresult result)
{
    g_autoptr(Capture) capture = g_steal_pointer(&thread.capture);
    g_autoptr(GError) error = NULL;
    const bool taken = call_check(result, "the launch failed in the program itself", &error) &&
                       snapshot_after(&thread.launch, capture, &error);
    g_rw_lock_writer_unlock(&gate);
    if (taken) {
        activity_flush();
        recorder_save(capture);
    } else {
        recorder_refuse(capture->kernel, capture->number, error);
    }
}

/* Whichever kernels were chosen may be in it, so the first always gets word. */
static void refuse_graph(void)
{
    static const char name[] = "a CUDA graph";
    static atomic_flag said = ATOMIC_FLAG_INIT;
    long number = 0;
    recorder_wants(name, 1, &number);
    if (!atomic_flag_test_and_set(&said)) {
        g_autoptr(GError) reason = NULL;
        FAULT_SET(&reason, FAULT_RUN, GRAPH_ADVICE);
        recorder_refuse(name, number, reason);
    }
}

static void enter(const Watched *call, const CUpti_CallbackData *data)
{
    activity_note_launch(data->correlationId, recorder_is_in_trials());
    if (call->kind == CALL_GRAPH) {
        refuse_graph();
    } else if (call->kind < CALL_GRAPH) {
        thread.capture = begin_launch(call, data);
    }
    if (!thread.capture) {
        g_rw_lock_reader_lock(&gate);
    }
}

static void leave(const Watched *call, CUresult result)
{
    if (thread.capture) {
        end_launch(result);
        return;
    }
    if (call->kind == CALL_BEGIN_CAPTURE && result == CUDA_SUCCESS) {
        graph_captures++;
    } else if (call->kind == CALL_END_CAPTURE && graph_captures > 0 &&
               (result == CUDA_SUCCESS || result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
                result == CUDA_ERROR_STREAM_CAPTURE_UNJOINED)) {
        graph_captures--;
    }
    g_rw_lock_reader_unlock(&gate);
}

static void CUPTIAPI on_call(void *unused G_GNUC_UNUSED, CUpti_CallbackDomain domain,
                             CUpti_CallbackId id, const void *callback)
{
    if (thread.busy || domain != CUPTI_CB_DOMAIN_DRIVER_API) {
        return;
    }
    thread.busy = true;
    const int programs_errno = errno;
    const CUpti_CallbackData *data = callback;
    const Watched *call = calls_find(id);
    if (call && call->kind == CALL_READBACK) {
        if (data->callbackSite == CUPTI_API_ENTER) {
            recorder_count_readback();
        }
    } else if (data->callbackSite == CUPTI_API_ENTER) {
        if (call && thread.depth++ == 0) {
            enter(call, data);
        }
    } else {
        const CUresult result = *(const CUresult *)data->functionReturnValue;
        if (!call && result == CUDA_SUCCESS) {
            modules_note(id, data->functionParams, NULL);
        } else if (call && thread.depth > 0 && --thread.depth == 0) {
            leave(call, result);
        }
    }
    errno = programs_errno;
    thread.busy = false;
}

__attribute__((visibility("default"))) int InitializeInjection(void);
__attribute__((visibility("default"))) void fpmap_mark_trials(int begin);

int InitializeInjection(void)
{
    static atomic_flag started = ATOMIC_FLAG_INIT;
    g_autoptr(GError) error = NULL;
    if (atomic_flag_test_and_set(&started) || !recorder_selection()) {
        return 1;
    }
    if (!calls_subscribe(on_call, NULL, &error)) {
        progress_warn("CUDA is not recorded, since %s", error->message);
    } else if (!activity_start(&error)) {
        progress_warn("CUDA's kernels are not timed, since %s", error->message);
    }
    return 1;
}

/* sitecustomize.py calls this before and after an autotuner times a candidate. */
void fpmap_mark_trials(int begin)
{
    if (begin) {
        recorder_begin_trials();
    } else {
        recorder_end_trials();
    }
}
