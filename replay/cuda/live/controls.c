#include "replay/cuda/live/controls.h"

#include "device/cuda/call.h"
#include "replay/cuda/live/swap.h"
#include "rewrite/control.h"

typedef struct {
    Module *module;
    CUcontext context;
    unsigned long long context_id; /* a primary context keeps its handle when it is reset */
    CUdeviceptr address;
    CUstream stream; /* that waits for none of the program's; made when first needed */
    uint32_t seen[CONTROL_SITES];
    bool lost; /* a kernel has crashed, and taken the context with it */
} Control;

static GMutex lock;
static GPtrArray *controls;

static void free_control(void *data)
{
    module_release(((Control *)data)->module);
    g_free(data);
}

static GMutexLocker *lock_controls(void)
{
    GMutexLocker *locker = g_mutex_locker_new(&lock);
    controls = controls ? controls : g_ptr_array_new_with_free_func(free_control);
    return locker;
}

bool controls_add(Module *module, GError **error)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = lock_controls();
    Control control = {0};
    if (!CALL(cuCtxGetCurrent, &control.context) ||
        !CALL(cuCtxGetId, control.context, &control.context_id)) {
        return false;
    }
    FOR_EACH (const Control, known, controls) {
        if (known->module == module && known->context_id == control.context_id) {
            return true;
        }
    }
    if (module->library
            ? !CALL(cuLibraryGetGlobal, &control.address, NULL, module->library, CONTROL_VARIABLE)
            : !CALL(cuModuleGetGlobal, &control.address, NULL, module->module, CONTROL_VARIABLE)) {
        g_prefix_error(error, "the driver did not load the rewritten module that it was given (");
        fault_append(error, ")");
        return false;
    }
    control.module = g_atomic_rc_box_acquire(module);
    g_ptr_array_add(controls, g_memdup2(&control, sizeof control));
    return true;
}

void controls_set_epoch(uint32_t epoch, CUstream stream)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = lock_controls();
    g_autoptr(GError) error = NULL;
    CUcontext context = NULL;
    call_check(cuStreamGetCtx(stream, &context), "cuStreamGetCtx", &error);
    FOR_EACH (const Control, control, controls) {
        if (!error && control->context == context) {
            const CUdeviceptr word = control->address + sizeof epoch * CONTROL_EPOCH;
            call_check(cuMemsetD32Async(word, epoch, 1, stream), "cuMemsetD32Async", &error);
        }
    }
    /* After one of the program's kernels has crashed, every call fails, and that is no fault here.
     */
    if (error && cuStreamQuery(stream) == CUDA_SUCCESS) {
        agent_fault(error);
    }
}

static bool read_words(const Control *control, uint32_t *words, size_t count, GError **error)
{
    return CALL(cuMemcpyDtoHAsync, words, control->address, count * sizeof *words,
                control->stream) &&
           CALL(cuStreamSynchronize, control->stream);
}

static bool read_block(Control *control, GError **error)
{
    const Rebuilt *rebuilt = control->module->swap->rebuilt;
    uint32_t header[CONTROL_SITES];
    if ((!control->stream && !CALL(cuStreamCreate, &control->stream, CU_STREAM_NON_BLOCKING)) ||
        !read_words(control, header, CONTROL_SITES, error)) {
        return false;
    }
    if (!agent_has_news(header, control->seen)) {
        return true;
    }
    g_autofree uint32_t *words = g_new(uint32_t, rebuilt->control_words);
    if (!read_words(control, words, rebuilt->control_words, error)) {
        return false;
    }
    agent_report_control(rebuilt, words);
    return true;
}

void controls_read(void)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = lock_controls();
    FOR_EACH (Control, control, controls) {
        if (agent_listens(control->module->swap->rebuilt) &&
            cuCtxPushCurrent(control->context) == CUDA_SUCCESS) {
            g_autoptr(GError) error = NULL;
            if (!control->lost && !read_block(control, &error) && agent_order()->recipe.watched) {
                g_prefix_error(&error,
                               "what the kernels noted was lost when one of them crashed: ");
                agent_fault(error);
            }
            control->lost |= error != NULL;
            CUcontext ours = NULL;
            cuCtxPopCurrent(&ours);
        }
    }
}

void controls_forget(const Module *module)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = lock_controls();
    for (guint i = controls->len; i-- > 0;) {
        const Control *control = controls->pdata[i];
        unsigned long long id = 0;
        const bool is_alive =
            cuCtxGetId(control->context, &id) == CUDA_SUCCESS && id == control->context_id;
        if (is_alive && control->module == module && control->stream) {
            cuStreamDestroy(control->stream);
        }
        if (!is_alive || control->module == module) {
            g_ptr_array_remove_index_fast(controls, i);
        }
    }
}

void controls_forget_context(CUcontext context)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = lock_controls();
    for (guint i = controls->len; i-- > 0;) {
        if (((const Control *)controls->pdata[i])->context == context) {
            g_ptr_array_remove_index_fast(controls, i);
        }
    }
}
