#include "replay/cuda/live/swap.h"

#include <string.h>
#include <unistd.h>

#include "core/files.h"
#include "device/cuda/call.h"
#include "replay/cuda/image.h"
#include "replay/recording/library.h"
#include "rewrite/ptx/assemble.h"
#include "rewrite/ptx/ptx.h"

#define NO_PTX "it has no PTX that this GPU can run"
#define PARTLY_PTX "some of its module's kernels have no PTX"

/* Of every Swap after its module is loaded. */
static GMutex lock;

static void swap_free(Swap *swap)
{
    module_code_clear(&swap->code);
    g_free(swap->reason);
    g_clear_pointer(&swap->rebuilt, rebuilt_free);
    g_clear_pointer(&swap->cubin, g_bytes_unref);
    g_free(swap->path);
    g_free(swap);
}

static Swap *swap_of(Module *module)
{
    if (!module->swap) {
        g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
        FOR_EACH (GBytes, image, module->images) {
            g_checksum_update(digest, g_bytes_get_data(image, NULL),
                              (gssize)g_bytes_get_size(image));
        }
        module->swap = g_new0(Swap, 1);
        module->swap->code =
            (ModuleCode){g_strdup(g_checksum_get_string(digest)), .kind = CODE_PTX};
        module->free_swap = swap_free;
    }
    return module->swap;
}

/* A library is loaded for all the devices at once, and so is one cubin in its place. */
static bool find_architecture(int *architecture, GError **error)
{
    int count = 0;
    bool found = CALL(cuDeviceGetCount, &count);
    for (int i = 0; found && i < count; i++) {
        CUdevice device = 0;
        int major = 0;
        int minor = 0;
        found = CALL(cuDeviceGet, &device, i) &&
                CALL(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                     device) &&
                CALL(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                     device);
        if (found && i > 0 && *architecture != 10 * major + minor) {
            return FAIL(error, FAULT_RUN,
                        "the program sees GPUs of several kinds; choose one kind with "
                        "CUDA_VISIBLE_DEVICES");
        }
        *architecture = 10 * major + minor;
    }
    return found;
}

static GPtrArray *texts_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
}

/* A module has PTX of its own, or else that of each object that it was linked from. */
static GBytes *extract_ptx(const Module *module, int architecture, GError **error)
{
    g_autoptr(GPtrArray) parts = texts_new();
    for (guint i = 0; i < module->images->len && !(i == 1 && parts->len > 0); i++) {
        g_autoptr(GPtrArray) texts = texts_new();
        if (!image_add_ptx(texts, module->images->pdata[i], agent_order()->cuobjdump, error)) {
            return NULL;
        }
        image_add_newest_ptx(parts, texts, architecture);
    }
    if (parts->len == 0) {
        FAULT_SET(error, FAULT_RUN, NO_PTX);
        return NULL;
    }
    return parts->len == 1 ? g_bytes_ref(parts->pdata[0])
                           : ptx_link((GBytes *const *)parts->pdata, parts->len, error);
}

/* What is found goes in the store, a reason too, so that each module is searched in one run only.
 */
static void search(const Module *module, Swap *swap)
{
    const Order *order = agent_order();
    g_autofree char *id = g_strdup(swap->code.id);
    g_autofree char *reason_path = g_strconcat(order->store, "/", id, ".reason", NULL);
    ModuleCode stored;
    swap->searched = true;
    if (store_get(order, id, &stored)) {
        module_code_clear(&swap->code);
        swap->code = stored;
        return;
    }
    if (g_file_get_contents(reason_path, &swap->reason, NULL, NULL)) {
        return;
    }
    g_autoptr(GError) cause = NULL;
    g_autoptr(GError) error = NULL;
    if (find_architecture(&swap->code.architecture, &cause)) {
        swap->code.code = extract_ptx(module, swap->code.architecture, &cause);
    }
    swap->reason = cause ? g_strdup(cause->message) : NULL;
    if (cause ? !files_replace(reason_path, cause->message, strlen(cause->message), &error)
              : !store_put(order, &swap->code, &error)) {
        agent_fault(error);
    }
}

static bool lacks_kernel(json_t *launched)
{
    bool lacks = false;
    const char *name = NULL;
    json_t *use = NULL;
    json_object_foreach (launched, name, use) {
        lacks |= record_flag(use, "missing");
    }
    return lacks;
}

static bool write_copy(Swap *swap, GError **error)
{
    static _Atomic int copies;
    swap->path = g_strdup_printf("%s/%d-%d.cubin", agent_order()->folder, (int)getpid(), copies++);
    return files_replace(swap->path, g_bytes_get_data(swap->cubin, NULL),
                         g_bytes_get_size(swap->cubin), error);
}

static bool rebuild(Swap *swap, bool as_file, uint32_t epoch, GError **error)
{
    if (lacks_kernel(json_object_get(agent_order()->launched, swap->code.id))) {
        return FAIL(error, FAULT_RUN, PARTLY_PTX);
    }
    if (!*agent_order()->ptxas) {
        return FAIL(error, FAULT_RUN,
                    "rewritten code is assembled by ptxas, which is not installed: put the CUDA "
                    "Toolkit's on the PATH, or that of conda-forge's cuda-nvcc-tools");
    }
    g_autoptr(Rebuilt) rebuilt = agent_rebuild(&swap->code, error);
    g_autofree uint32_t *words = rebuilt ? agent_start_control(rebuilt, epoch, error) : NULL;
    swap->cubin =
        words ? ptx_set_control(rebuilt->image, words, rebuilt->control_words, error) : NULL;
    if (!swap->cubin || (as_file && !write_copy(swap, error))) {
        return false;
    }
    swap->rebuilt = g_steal_pointer(&rebuilt);
    return true;
}

/*
 * A library may load a thousand fatbins and launch from three, so a fatbin waits until some run has
 * launched from it. Anything else has just been compiled, and may be different in every run.
 */
static bool is_worth_swapping(const Module *module, const Swap *swap)
{
    return module->images->len > 0 && (json_object_get(agent_order()->launched, swap->code.id) ||
                                       !image_is_fatbin(module->images->pdata[0]));
}

void swap_load(Module *module, const LoadCall *load, uint32_t epoch)
{
    Swap *swap = swap_of(module);
    g_autoptr(GError) error = NULL;
    if (is_worth_swapping(module, swap)) {
        search(module, swap);
    }
    size_t size = 0;
    const char *ptx = swap->code.code ? g_bytes_get_data(swap->code.code, &size) : NULL;
    if (!ptx || !memmem(ptx, size, ".entry", strlen(".entry"))) {
        return;
    }
    if (!rebuild(swap, load->path != NULL, epoch, &error)) {
        swap->reason = g_strdup(error->message);
    } else if (load->path) {
        *load->path = swap->path;
    } else {
        *load->code = g_bytes_get_data(swap->cubin, NULL);
    }
}

/* Its registers were capped for the largest block that was known. */
static bool was_foreseen(const Swap *swap, const KernelUse *use)
{
    const json_t *launched = json_object_get(agent_order()->launched, swap->code.id);
    const json_t *known = json_object_get(launched, use->name);
    return swap->rebuilt &&
           (!launched || (known && record_number(known, "block") >= (double)use->block));
}

void swap_describe(Module *module, KernelUse *use)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    Swap *swap = swap_of(module);
    if (!swap->searched) {
        search(module, swap);
    }
    use->module = swap->code.id;
    use->missing = swap->code.code && !ptx_has_kernel(swap->code.code, use->name);
    use->reason = use->missing ? NO_PTX : swap->reason;
    if (g_strcmp0(use->reason, NO_PTX) == 0) {
        int architecture = 0;
        find_architecture(&architecture, NULL);
        g_autofree char *remedy = library_ptx_remedy(use->name, architecture);
        use->remedy = g_intern_string(remedy);
    }
    g_autoptr(GError) error = NULL;
    if (use->reason && module->images->len > 0) {
        g_autofree char *image =
            store_put_image(agent_order(), use->module, module->images->pdata[0], &error);
    } else if (agent_order()->rewrites) {
        use->unforeseen = !was_foreseen(swap, use);
        use->rebuilt = use->unforeseen ? NULL : swap->rebuilt;
        use->from_source =
            use->rebuilt && ptx_architecture(swap->code.code) < swap->code.architecture;
        use->reason = use->unforeseen ? "each run launches it in another way" : NULL;
    }
    if (error) {
        agent_fault(error);
    }
}
