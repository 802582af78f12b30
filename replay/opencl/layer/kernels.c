#include "replay/opencl/layer/kernels.h"

#include "replay/opencl/layer/programs.h"

typedef struct {
    guint holders;
    const char *name;
    cl_program program;
    bool holds_program;
    GArray *arguments;
    GHashTable *settings; /* of clSetKernelExecInfo: GBytes, by name */
} Kernel;

static GMutex lock;
static GHashTable *kernels;

static void clear_given(void *data)
{
    g_bytes_unref(((Given *)data)->bytes);
}

/* `from` may be NULL. */
static GArray *copy_arguments(const GArray *from, guint count)
{
    GArray *arguments = g_array_new(FALSE, TRUE, sizeof(Given));
    g_array_set_clear_func(arguments, clear_given);
    for (guint i = 0; from && i < from->len; i++) {
        Given given = g_array_index(from, Given, i);
        given.bytes = given.bytes ? g_bytes_ref(given.bytes) : NULL;
        g_array_append_val(arguments, given);
    }
    return g_array_set_size(arguments, count);
}

/* `from` may be NULL. */
static GHashTable *copy_settings(GHashTable *from)
{
    GHashTable *settings = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref);
    if (from) {
        GHashTableIter each;
        g_hash_table_iter_init(&each, from);
        for (void *name, *value; g_hash_table_iter_next(&each, &name, &value);) {
            g_hash_table_insert(settings, name, g_bytes_ref(value));
        }
    }
    return settings;
}

static void free_kernel(void *data)
{
    Kernel *kernel = data;
    if (kernel->holds_program) {
        programs_drop(kernel->program);
    }
    g_array_unref(kernel->arguments);
    g_hash_table_unref(kernel->settings);
    g_free(kernel);
}

static bool ask(cl_kernel handle, cl_kernel_info question, void *answer, size_t size)
{
    return next->clGetKernelInfo(handle, question, size, answer, NULL) == CL_SUCCESS;
}

/* A clone starts with the arguments of its `model`. */
static cl_kernel note(cl_kernel handle, cl_kernel model)
{
    size_t size = 0;
    if (!handle ||
        next->clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size) != CL_SUCCESS) {
        return handle;
    }
    g_autofree char *name = g_malloc0(size + 1);
    cl_program program = NULL;
    cl_uint count = 0;
    if (!ask(handle, CL_KERNEL_FUNCTION_NAME, name, size) ||
        !ask(handle, CL_KERNEL_PROGRAM, &program, sizeof(cl_program)) ||
        !ask(handle, CL_KERNEL_NUM_ARGS, &count, sizeof count)) {
        return handle;
    }
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    const Kernel *original = g_hash_table_lookup(kernels, model);
    const Kernel kernel = {1,
                           g_intern_string(name),
                           program,
                           programs_hold(program),
                           copy_arguments(original ? original->arguments : NULL, count),
                           copy_settings(original ? original->settings : NULL)};
    g_hash_table_insert(kernels, handle, g_memdup2(&kernel, sizeof kernel));
    return handle;
}

static cl_kernel create(cl_program program, const char *name, cl_int *status)
{
    return note(next->clCreateKernel(program, name, status), NULL);
}

static cl_kernel clone_kernel(cl_kernel model, cl_int *status)
{
    return note(next->clCloneKernel(model, status), model);
}

static cl_int create_all(cl_program program, cl_uint room, cl_kernel *handles, cl_uint *count)
{
    cl_uint own_count = 0;
    count = count ? count : &own_count;
    const cl_int status = next->clCreateKernelsInProgram(program, room, handles, count);
    for (cl_uint i = 0; status == CL_SUCCESS && handles && i < MIN(*count, room); i++) {
        note(handles[i], NULL);
    }
    return status;
}

static void count_holder(cl_kernel handle, bool more)
{
    g_mutex_lock(&lock);
    Kernel *kernel = g_hash_table_lookup(kernels, handle);
    const bool is_over = kernel && (more ? ++kernel->holders : --kernel->holders) == 0;
    if (is_over) {
        g_hash_table_steal(kernels, handle);
    }
    g_mutex_unlock(&lock);
    if (is_over) {
        free_kernel(kernel);
    }
}

static cl_int retain(cl_kernel handle)
{
    count_holder(handle, true);
    return next->clRetainKernel(handle);
}

static cl_int release(cl_kernel handle)
{
    count_holder(handle, false);
    return next->clReleaseKernel(handle);
}

static cl_int note_argument(cl_int status, cl_kernel handle, cl_uint index, Given given)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    const Kernel *kernel = g_hash_table_lookup(kernels, handle);
    if (status == CL_SUCCESS && kernel && index < kernel->arguments->len) {
        Given *slot = &g_array_index(kernel->arguments, Given, index);
        clear_given(slot);
        *slot = given;
    } else {
        clear_given(&given);
    }
    return status;
}

static cl_int set_argument(cl_kernel handle, cl_uint index, size_t size, const void *value)
{
    const cl_int status = next->clSetKernelArg(handle, index, size, value);
    const Given given = value && status == CL_SUCCESS
                            ? (Given){GIVEN_BYTES, .bytes = g_bytes_new(value, size)}
                            : (Given){GIVEN_SIZE, .size = size};
    return note_argument(status, handle, index, given);
}

static cl_int set_svm_pointer(cl_kernel handle, cl_uint index, const void *pointer)
{
    return note_argument(next->clSetKernelArgSVMPointer(handle, index, pointer), handle, index,
                         (Given){GIVEN_POINTER, .pointer = pointer});
}

static cl_int pass_usm_pointer(cl_kernel handle, cl_uint index, const void *pointer)
{
    const clSetKernelArgMemPointerINTEL_fn set =
        FIND_EXTENSION(layer_context_of(handle), clSetKernelArgMemPointerINTEL);
    return set ? set(handle, index, pointer) : CL_INVALID_KERNEL;
}

static cl_int set_usm_pointer(cl_kernel handle, cl_uint index, const void *pointer)
{
    return note_argument(pass_usm_pointer(handle, index, pointer), handle, index,
                         (Given){GIVEN_POINTER, .pointer = pointer, .is_usm = true});
}

static cl_int set_setting(cl_kernel handle, cl_kernel_exec_info name, size_t size,
                          const void *value)
{
    const cl_int status = next->clSetKernelExecInfo(handle, name, size, value);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    const Kernel *kernel = g_hash_table_lookup(kernels, handle);
    if (status == CL_SUCCESS && kernel) {
        g_hash_table_insert(kernel->settings, GUINT_TO_POINTER(name),
                            g_bytes_new(value, value ? size : 0));
    }
    return status;
}

const char *kernels_name(cl_kernel handle)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    const Kernel *kernel = g_hash_table_lookup(kernels, handle);
    return kernel ? kernel->name : NULL;
}

GArray *kernels_arguments(cl_kernel handle)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    const Kernel *kernel = g_hash_table_lookup(kernels, handle);
    return kernel ? copy_arguments(kernel->arguments, kernel->arguments->len)
                  : copy_arguments(NULL, 0);
}

cl_program kernels_program(cl_kernel handle)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    const Kernel *kernel = g_hash_table_lookup(kernels, handle);
    return kernel ? kernel->program : NULL;
}

static cl_int pass_argument(cl_kernel to, cl_uint index, const Given *given)
{
    switch (given->kind) {
    case GIVEN_BYTES:
        return next->clSetKernelArg(to, index, g_bytes_get_size(given->bytes),
                                    g_bytes_get_data(given->bytes, NULL));
    case GIVEN_SIZE:
        return next->clSetKernelArg(to, index, given->size, NULL);
    case GIVEN_POINTER:
        return given->is_usm ? pass_usm_pointer(to, index, given->pointer)
                             : next->clSetKernelArgSVMPointer(to, index, given->pointer);
    default:
        return CL_INVALID_KERNEL_ARGS;
    }
}

static GHashTable *settings_of(cl_kernel handle)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    const Kernel *kernel = g_hash_table_lookup(kernels, handle);
    return copy_settings(kernel ? kernel->settings : NULL);
}

cl_int kernels_pass_on(cl_kernel handle, cl_kernel to)
{
    g_autoptr(GArray) arguments = kernels_arguments(handle);
    g_autoptr(GHashTable) settings = settings_of(handle);
    cl_int status = CL_SUCCESS;
    for (guint i = 0; status == CL_SUCCESS && i < arguments->len; i++) {
        status = pass_argument(to, i, &g_array_index(arguments, Given, i));
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, settings);
    for (void *name, *value;
         status == CL_SUCCESS && g_hash_table_iter_next(&each, &name, &value);) {
        status = next->clSetKernelExecInfo(to, GPOINTER_TO_UINT(name), g_bytes_get_size(value),
                                           g_bytes_get_data(value, NULL));
    }
    return status;
}

void kernels_install(cl_icd_dispatch *table)
{
    kernels = g_hash_table_new_full(NULL, NULL, NULL, free_kernel);
    table->clCreateKernel = create;
    table->clCloneKernel = clone_kernel;
    table->clCreateKernelsInProgram = create_all;
    table->clRetainKernel = retain;
    table->clReleaseKernel = release;
    table->clSetKernelArg = set_argument;
    table->clSetKernelArgSVMPointer = set_svm_pointer;
    table->clSetKernelExecInfo = set_setting;
    WRAP_EXTENSION(clSetKernelArgMemPointerINTEL, set_usm_pointer);
}
