#include "replay/cuda/modules.h"

#include "device/cuda/call.h"
#include "replay/cuda/image.h"

/* What is known of a CUlibrary, a CUmodule, a CUkernel or a CUfunction. */
typedef struct {
    Module *module; /* or NULL */
    char *name;     /* of a kernel or a function */
    bool is_kernel;
} Handle;

const CUpti_CallbackId modules_calls[] = {
    CUPTI_DRIVER_TRACE_CBID_cuModuleLoad,
    CUPTI_DRIVER_TRACE_CBID_cuModuleLoadData,
    CUPTI_DRIVER_TRACE_CBID_cuModuleLoadDataEx,
    CUPTI_DRIVER_TRACE_CBID_cuModuleLoadFatBinary,
    CUPTI_DRIVER_TRACE_CBID_cuModuleUnload,
    CUPTI_DRIVER_TRACE_CBID_cuModuleGetFunction,
    CUPTI_DRIVER_TRACE_CBID_cuLibraryLoadData,
    CUPTI_DRIVER_TRACE_CBID_cuLibraryLoadFromFile,
    CUPTI_DRIVER_TRACE_CBID_cuLibraryUnload,
    CUPTI_DRIVER_TRACE_CBID_cuLibraryGetModule,
    CUPTI_DRIVER_TRACE_CBID_cuLibraryGetKernel,
    CUPTI_DRIVER_TRACE_CBID_cuKernelGetFunction,
    CUPTI_DRIVER_TRACE_CBID_cuLinkAddData,
    CUPTI_DRIVER_TRACE_CBID_cuLinkAddData_v2,
    CUPTI_DRIVER_TRACE_CBID_cuLinkAddFile,
    CUPTI_DRIVER_TRACE_CBID_cuLinkAddFile_v2,
    CUPTI_DRIVER_TRACE_CBID_cuLinkComplete,
    CUPTI_DRIVER_TRACE_CBID_cuLinkDestroy,
    0,
};

/* The driver is never called with this held. */
static GMutex lock;
static GHashTable *handles; /* to Handle */
static GHashTable *links;   /* a CUlinkState to its inputs so far */
static GHashTable *linked;  /* a cubin to the inputs that it was linked from */

static void clear_module(void *data)
{
    Module *module = data;
    g_ptr_array_unref(module->images);
    g_clear_pointer(&module->texts, g_ptr_array_unref);
    g_clear_pointer(&module->swap, module->free_swap);
}

void module_release(Module *module)
{
    g_atomic_rc_box_release_full(module, clear_module);
}

static void free_handle(void *data)
{
    Handle *handle = data;
    g_clear_pointer(&handle->module, module_release);
    g_free(handle->name);
    g_free(handle);
}

static GMutexLocker *lock_tables(void)
{
    GMutexLocker *locker = g_mutex_locker_new(&lock);
    if (!handles) {
        handles = g_hash_table_new_full(NULL, NULL, NULL, free_handle);
        links = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
        linked = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                       (GDestroyNotify)g_ptr_array_unref);
    }
    return locker;
}

static GPtrArray *images_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
}

static Module *read_load(const void *code, const char *path)
{
    Module *module = g_atomic_rc_box_new0(Module);
    module->images = images_new();
    if (code) {
        image_add(module->images, code);
    } else if (path) {
        image_add_file(module->images, path, NULL);
    }
    const GPtrArray *inputs = module->images->len == 1 && g_hash_table_size(linked) > 0
                                  ? g_hash_table_lookup(linked, module->images->pdata[0])
                                  : NULL;
    for (guint i = 0; inputs && i < inputs->len; i++) {
        g_ptr_array_add(module->images, g_bytes_ref(inputs->pdata[i]));
    }
    return module;
}

static void note_load(const LoadCall *load, Module *module)
{
    Handle *handle = g_new0(Handle, 1);
    handle->module = module;
    handle->module->library = load->library ? *load->library : NULL;
    handle->module->module = load->module ? *load->module : NULL;
    g_hash_table_insert(handles, module->library ? (void *)module->library : (void *)module->module,
                        handle);
}

static gboolean belongs_to(void *key G_GNUC_UNUSED, void *handle, void *module)
{
    return ((Handle *)handle)->module == module;
}

static void note_unload(void *key)
{
    const Handle *handle = g_hash_table_lookup(handles, key);
    if (handle && handle->module) {
        g_autoptr(Module) module = g_atomic_rc_box_acquire(handle->module);
        g_hash_table_foreach_remove(handles, belongs_to, module);
    }
}

static void note_part(void *key, void *parent_key, const char *name, bool is_kernel)
{
    const Handle *parent = g_hash_table_lookup(handles, parent_key);
    Handle *handle = g_new0(Handle, 1);
    handle->module = parent && parent->module ? g_atomic_rc_box_acquire(parent->module) : NULL;
    handle->name = g_strdup(name || !parent ? name : parent->name);
    handle->is_kernel = is_kernel;
    g_hash_table_insert(handles, key, handle);
}

static void note_input(CUlinkState state, CUjitInputType type, const void *data, size_t size,
                       const char *path)
{
    if (type != CU_JIT_INPUT_PTX && type != CU_JIT_INPUT_FATBINARY) {
        return;
    }
    if (!g_hash_table_contains(links, state)) {
        g_hash_table_insert(links, state, images_new());
    }
    GPtrArray *inputs = g_hash_table_lookup(links, state);
    if (path) {
        image_add_file(inputs, path, NULL);
    } else {
        g_ptr_array_add(inputs, g_bytes_new(data, size));
    }
}

/* A program may copy the cubin before it loads it, so it is known by its bytes. */
static void note_linked(const cuLinkComplete_params *call)
{
    GPtrArray *inputs = g_hash_table_lookup(links, call->state);
    if (inputs && call->cubinOut) {
        g_autoptr(GPtrArray) cubin = images_new();
        image_add(cubin, *call->cubinOut);
        g_hash_table_insert(linked, g_bytes_ref(cubin->pdata[0]), g_ptr_array_ref(inputs));
    }
}

SAME_PLACE(cuModuleLoadDataEx, image, cuModuleLoadData, image);
SAME_PLACE(cuModuleLoadFatBinary, fatCubin, cuModuleLoadData, image);
SAME_PLACE(cuLinkAddData, size, cuLinkAddData_v2, size);
SAME_PLACE(cuLinkAddFile, path, cuLinkAddFile_v2, path);

#define AS(call) ((call##_params *)parameters)

bool modules_find_load(CUpti_CallbackId call, const void *parameters, LoadCall *load)
{
    switch (call) {
    case CUPTI_DRIVER_TRACE_CBID_cuModuleLoad:
        *load = (LoadCall){.module = AS(cuModuleLoad)->module, .path = &AS(cuModuleLoad)->fname};
        return true;
    case CUPTI_DRIVER_TRACE_CBID_cuModuleLoadData:
    case CUPTI_DRIVER_TRACE_CBID_cuModuleLoadDataEx:
    case CUPTI_DRIVER_TRACE_CBID_cuModuleLoadFatBinary:
        *load = (LoadCall){.module = AS(cuModuleLoadData)->module,
                           .code = &AS(cuModuleLoadData)->image};
        return true;
    case CUPTI_DRIVER_TRACE_CBID_cuLibraryLoadData:
        *load = (LoadCall){.library = AS(cuLibraryLoadData)->library,
                           .code = &AS(cuLibraryLoadData)->code};
        return true;
    case CUPTI_DRIVER_TRACE_CBID_cuLibraryLoadFromFile:
        *load = (LoadCall){.library = AS(cuLibraryLoadFromFile)->library,
                           .path = &AS(cuLibraryLoadFromFile)->fileName};
        return true;
    default:
        return false;
    }
}

Module *modules_read(const LoadCall *load)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = lock_tables();
    return read_load(load->code ? *load->code : NULL, load->path ? *load->path : NULL);
}

void modules_note(CUpti_CallbackId call, const void *parameters, Module *read)
{
    LoadCall load;
    const bool loads = modules_find_load(call, parameters, &load);
    g_autoptr(Module) loaded = !loads ? NULL
                               : read ? g_atomic_rc_box_acquire(read)
                                      : modules_read(&load);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = lock_tables();
    if (loads) {
        note_load(&load, g_steal_pointer(&loaded));
    }
    switch (call) {
    case CUPTI_DRIVER_TRACE_CBID_cuModuleUnload:
        note_unload(AS(cuModuleUnload)->hmod);
        break;
    case CUPTI_DRIVER_TRACE_CBID_cuLibraryUnload:
        note_unload(AS(cuLibraryUnload)->library);
        break;
    case CUPTI_DRIVER_TRACE_CBID_cuModuleGetFunction:
        note_part(*AS(cuModuleGetFunction)->hfunc, AS(cuModuleGetFunction)->hmod,
                  AS(cuModuleGetFunction)->name, false);
        break;
    case CUPTI_DRIVER_TRACE_CBID_cuLibraryGetModule:
        note_part(*AS(cuLibraryGetModule)->pMod, AS(cuLibraryGetModule)->library, NULL, false);
        break;
    case CUPTI_DRIVER_TRACE_CBID_cuLibraryGetKernel:
        note_part(*AS(cuLibraryGetKernel)->pKernel, AS(cuLibraryGetKernel)->library,
                  AS(cuLibraryGetKernel)->name, true);
        break;
    case CUPTI_DRIVER_TRACE_CBID_cuKernelGetFunction:
        note_part(*AS(cuKernelGetFunction)->pFunc, AS(cuKernelGetFunction)->kernel, NULL, false);
        break;
    case CUPTI_DRIVER_TRACE_CBID_cuLinkAddData:
    case CUPTI_DRIVER_TRACE_CBID_cuLinkAddData_v2:
        note_input(AS(cuLinkAddData_v2)->state, AS(cuLinkAddData_v2)->type,
                   AS(cuLinkAddData_v2)->data, AS(cuLinkAddData_v2)->size, NULL);
        break;
    case CUPTI_DRIVER_TRACE_CBID_cuLinkAddFile:
    case CUPTI_DRIVER_TRACE_CBID_cuLinkAddFile_v2:
        note_input(AS(cuLinkAddFile_v2)->state, AS(cuLinkAddFile_v2)->type, NULL, 0,
                   AS(cuLinkAddFile_v2)->path);
        break;
    case CUPTI_DRIVER_TRACE_CBID_cuLinkComplete:
        note_linked(parameters);
        break;
    case CUPTI_DRIVER_TRACE_CBID_cuLinkDestroy:
        g_hash_table_remove(links, AS(cuLinkDestroy)->state);
        break;
    default:
        break;
    }
}

static char *noted_name(void *key)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = lock_tables();
    const Handle *handle = g_hash_table_lookup(handles, key);
    return handle ? g_strdup(handle->name) : NULL;
}

char *modules_name(CUfunction handle)
{
    char *noted = noted_name(handle);
    const char *name = NULL;
    if (!noted && (cuFuncGetName(&name, handle) == CUDA_SUCCESS ||
                   cuKernelGetName(&name, (CUkernel)handle) == CUDA_SUCCESS)) {
        return g_strdup(name);
    }
    return noted;
}

static Module *noted_module(void *key, bool *is_kernel)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = lock_tables();
    const Handle *handle = g_hash_table_lookup(handles, key);
    if (handle && is_kernel) {
        *is_kernel = handle->is_kernel;
    }
    return handle && handle->module ? g_atomic_rc_box_acquire(handle->module) : NULL;
}

Module *modules_find(void *handle)
{
    return noted_module(handle, NULL);
}

static GPtrArray *noted_libraries(void)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = lock_tables();
    GPtrArray *libraries = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, handles);
    for (void *key, *value; g_hash_table_iter_next(&each, &key, &value);) {
        const Module *module = ((Handle *)value)->module;
        if (module && module->library == key) {
            g_ptr_array_add(libraries, key);
        }
    }
    return libraries;
}

/* The driver does not say which library a module is of, so each with such a kernel is asked. */
static Module *find_library(CUmodule owner, const char *name)
{
    g_autoptr(GPtrArray) libraries = noted_libraries();
    for (guint i = 0; i < libraries->len; i++) {
        CUkernel kernel = NULL;
        CUmodule own = NULL;
        if (cuLibraryGetKernel(&kernel, libraries->pdata[i], name) == CUDA_SUCCESS &&
            cuLibraryGetModule(&own, libraries->pdata[i]) == CUDA_SUCCESS && own == owner) {
            return noted_module(libraries->pdata[i], NULL);
        }
    }
    return NULL;
}

bool modules_resolve(CUfunction *handle, const char *name, Module **module, GError **error)
{
    bool is_kernel = false;
    *module = noted_module(*handle, &is_kernel);
    CUmodule owner = NULL;
    if (!*module && !is_kernel && cuFuncGetModule(&owner, *handle) == CUDA_SUCCESS) {
        *module = noted_module(owner, NULL);
        *module = *module ? *module : find_library(owner, name);
    }
    CUlibrary library = NULL;
    if (!*module && cuKernelGetLibrary(&library, (CUkernel)*handle) == CUDA_SUCCESS) {
        *module = noted_module(library, NULL);
        is_kernel = true;
    }
    return !is_kernel || CALL(cuKernelGetFunction, handle, (CUkernel)*handle);
}
