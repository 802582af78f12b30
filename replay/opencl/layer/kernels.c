#include "replay/opencl/layer/kernels.h"

#include "replay/opencl/layer/programs.h"

typedef struct {
    guint holders;
    const char *name;
    cl_program program;
    bool holds_program;
    GArray *arguments;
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

static void free_kernel(void *data)
{
    Kernel *kernel = data;
    if (kernel->holds_program) {
        programs_drop(kernel->program);
    }
    g_array_unref(kernel->arguments);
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
    const Kernel kernel = {1, g_intern_string(name), program, programs_hold(program),
                           copy_arguments(original ? original->arguments : NULL, count)};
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
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    Kernel *kernel = g_hash_table_lookup(kernels, handle);
    if (kernel && (more ? ++kernel->holders : --kernel->holders) == 0) {
        g_hash_table_remove(kernels, handle);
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

static cl_int set_usm_pointer(cl_kernel handle, cl_uint index, const void *pointer)
{
    cl_context context = NULL;
    const clSetKernelArgMemPointerINTEL_fn set =
        ask(handle, CL_KERNEL_CONTEXT, &context, sizeof(cl_context))
            ? FIND_EXTENSION(context, clSetKernelArgMemPointerINTEL)
            : NULL;
    return note_argument(set ? set(handle, index, pointer) : CL_INVALID_KERNEL, handle, index,
                         (Given){GIVEN_POINTER, .pointer = pointer});
}

const char *kernels_name(cl_kernel handle)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    const Kernel *kernel = g_hash_table_lookup(kernels, handle);
    return kernel ? kernel->name : NULL;
}

GArray *kernels_arguments(cl_kernel handle, cl_program *program)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    const Kernel *kernel = g_hash_table_lookup(kernels, handle);
    *program = kernel ? kernel->program : NULL;
    return kernel ? copy_arguments(kernel->arguments, kernel->arguments->len)
                  : copy_arguments(NULL, 0);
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
    WRAP_EXTENSION(clSetKernelArgMemPointerINTEL, set_usm_pointer);
}
