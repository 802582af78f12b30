#include "replay/opencl/runner/memory.h"

#include <string.h>

#include "replay/ranges.h"

typedef struct {
    size_t size;
    cl_mem buffer; /* or else... */
    char *shared;  /* ...shared virtual memory */
    GBytes *start; /* as it was before the launch, with its addresses moved */
} Block;

struct Memory {
    const Target *target;
    const Capture *capture;
    Block *blocks;
    GArray *inward; /* of Range */
    GArray *outward;
    GPtrArray *views; /* sub-buffers */
};

/* Bytes that hold no address are not copied. */
static GBytes *move_inward(const Memory *memory, GBytes *bytes, GError **error)
{
    if (memory->inward->len == 0 || !ranges_are_used_by(memory->inward, bytes, 0)) {
        return g_bytes_ref(bytes);
    }
    const size_t size = g_bytes_get_size(bytes);
    char *copy = capture_copy(g_bytes_get_data(bytes, NULL), size, error);
    ranges_relocate(memory->inward, copy, copy ? size : 0, 0);
    return copy ? g_bytes_new_take(copy, size) : NULL;
}

/* A sub-buffer cannot start just anywhere, and a buffer has no address. */
static bool is_best_shared(const Memory *memory, guint index)
{
    const GArray *arguments = memory->capture->arguments;
    FOR_EACH (const KernelArgument, passed, arguments) {
        if (passed->kind == ARGUMENT_MEMORY && passed->allocation == index && passed->offset > 0) {
            return true;
        }
    }
    return capture_allocation(memory->capture, index)->address != 0;
}

static bool allocate(Memory *memory, guint index, GError **error)
{
    const Target *target = memory->target;
    const Allocation *allocation = capture_allocation(memory->capture, index);
    Block *block = &memory->blocks[index];
    cl_int status = CL_SUCCESS;
    block->size = g_bytes_get_size(allocation->before);
    if (target->has_svm && is_best_shared(memory, index)) {
        block->shared = clSVMAlloc(target->context, CL_MEM_READ_WRITE, block->size, 0);
        status = block->shared ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE;
    } else {
        block->buffer =
            clCreateBuffer(target->context, CL_MEM_READ_WRITE, block->size, NULL, &status);
    }
    const uint64_t from = allocation->address;
    const uint64_t to = (uintptr_t)block->shared;
    if (from != 0) {
        ranges_add(memory->inward, (Range){from, from + block->size, to - from});
    }
    if (from != 0 && to != 0) {
        ranges_add(memory->outward, (Range){to, to + block->size, from - to});
    }
    g_autofree char *action = g_strdup_printf("allocate %zu bytes", block->size);
    return opencl_check(status, action, error);
}

static GBytes *prepare(const Memory *memory, GBytes *recorded, GError **error)
{
    g_autoptr(GBytes) moved = move_inward(memory, recorded, error);
    if (moved && moved != recorded && !memory->target->has_svm) {
        FAULT_SET(error, FAULT_RUN,
                  "the launch keeps pointers in memory, and %s has no shared virtual memory: "
                  "choose another with --device",
                  memory->target->info.name);
        return NULL;
    }
    return g_steal_pointer(&moved);
}

static void release_view(void *view)
{
    clReleaseMemObject(view);
}

Memory *memory_new(const Target *target, const Capture *capture, GError **error)
{
    const guint count = capture->allocations->len;
    Memory *memory = g_new(Memory, 1);
    *memory = (Memory){target,       capture,      g_new0(Block, count),
                       ranges_new(), ranges_new(), g_ptr_array_new_with_free_func(release_view)};
    bool good = true;
    for (guint i = 0; good && i < count; i++) {
        good = allocate(memory, i, error);
    }
    for (guint i = 0; good && i < count; i++) {
        memory->blocks[i].start =
            prepare(memory, capture_allocation(memory->capture, i)->before, error);
        good = memory->blocks[i].start != NULL;
    }
    if (!good) {
        g_clear_pointer(&memory, memory_free);
    }
    return memory;
}

void memory_free(Memory *memory)
{
    g_ptr_array_unref(memory->views);
    for (guint i = 0; i < memory->capture->allocations->len; i++) {
        const Block *block = &memory->blocks[i];
        if (block->buffer) {
            clReleaseMemObject(block->buffer);
        }
        if (block->shared) {
            clSVMFree(memory->target->context, block->shared);
        }
        g_bytes_unref(block->start);
    }
    g_array_unref(memory->inward);
    g_array_unref(memory->outward);
    g_free(memory->blocks);
    g_free(memory);
}

static cl_int pass_block(Memory *memory, cl_kernel kernel, guint index,
                         const KernelArgument *passed)
{
    const Block *block = &memory->blocks[passed->allocation];
    if (block->shared) {
        return clSetKernelArgSVMPointer(kernel, index, block->shared + passed->offset);
    }
    cl_mem buffer = block->buffer;
    if (passed->offset > 0) {
        const cl_buffer_region region = {passed->offset, block->size - passed->offset};
        cl_int status = CL_SUCCESS;
        buffer = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
        if (status != CL_SUCCESS) {
            return status;
        }
        g_ptr_array_add(memory->views, buffer);
    }
    return clSetKernelArg(kernel, index, sizeof(cl_mem), &buffer);
}

/* A driver would follow any bytes that it is given for a pointer. Not every one can be asked. */
static bool suits_parameter(cl_kernel kernel, guint index, const KernelArgument *passed)
{
    cl_kernel_arg_address_qualifier space = 0;
    if (clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space,
                           NULL) != CL_SUCCESS) {
        return true;
    }
    if (space == CL_KERNEL_ARG_ADDRESS_PRIVATE) {
        return passed->kind == ARGUMENT_VALUE;
    }
    if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
        return passed->kind == ARGUMENT_LOCAL || passed->kind == ARGUMENT_NULL;
    }
    if (passed->kind == ARGUMENT_VALUE) {
        return g_bytes_get_size(passed->value) == sizeof(uint64_t) &&
               ranges_word_at(g_bytes_get_data(passed->value, NULL), 0) == 0;
    }
    return passed->kind != ARGUMENT_LOCAL || passed->size == sizeof(cl_mem);
}

static bool pass_argument(Memory *memory, cl_kernel kernel, guint index, GError **error)
{
    const KernelArgument *passed =
        &g_array_index(memory->capture->arguments, KernelArgument, index);
    g_autofree char *action = g_strdup_printf("pass argument %u", index);
    if (!suits_parameter(kernel, index, passed)) {
        return FAIL(error, FAULT_INPUT,
                    "argument %u is not of the kind that %s takes: the recording is damaged", index,
                    memory->capture->kernel);
    }
    if (passed->kind == ARGUMENT_MEMORY) {
        return opencl_check(pass_block(memory, kernel, index, passed), action, error);
    }
    if (passed->kind != ARGUMENT_VALUE) {
        const size_t size = passed->kind == ARGUMENT_LOCAL ? passed->size : sizeof(cl_mem);
        return opencl_check(clSetKernelArg(kernel, index, size, NULL), action, error);
    }
    g_autoptr(GBytes) value = prepare(memory, passed->value, error);
    return value && opencl_check(clSetKernelArg(kernel, index, g_bytes_get_size(value),
                                                g_bytes_get_data(value, NULL)),
                                 action, error);
}

bool memory_pass(Memory *memory, cl_kernel kernel, GError **error)
{
    g_ptr_array_set_size(memory->views, 0);
    for (guint i = 0; i < memory->capture->arguments->len; i++) {
        if (!pass_argument(memory, kernel, i, error)) {
            return false;
        }
    }
    g_autoptr(GPtrArray) reachable = g_ptr_array_new();
    for (guint i = 0; i < memory->capture->allocations->len; i++) {
        if (memory->blocks[i].shared) {
            g_ptr_array_add(reachable, memory->blocks[i].shared);
        }
    }
    return reachable->len == 0 ||
           opencl_check(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                                            reachable->len * sizeof(void *), reachable->pdata),
                        "let the kernel reach shared memory", error);
}

bool memory_restore(const Memory *memory, GError **error)
{
    cl_command_queue queue = memory->target->queue;
    cl_int status = CL_SUCCESS;
    for (guint i = 0; status == CL_SUCCESS && i < memory->capture->allocations->len; i++) {
        const Block *block = &memory->blocks[i];
        const void *from = g_bytes_get_data(block->start, NULL);
        status = block->shared ? clEnqueueSVMMemcpy(queue, CL_TRUE, block->shared, from,
                                                    block->size, 0, NULL, NULL)
                               : clEnqueueWriteBuffer(queue, block->buffer, CL_TRUE, 0, block->size,
                                                      from, 0, NULL, NULL);
    }
    return opencl_check(status, "copy to the device", error);
}

bool memory_read(const Memory *memory, guint allocation, void *to, GError **error)
{
    cl_command_queue queue = memory->target->queue;
    const Block *block = &memory->blocks[allocation];
    const cl_int status =
        block->shared
            ? clEnqueueSVMMemcpy(queue, CL_TRUE, to, block->shared, block->size, 0, NULL, NULL)
            : clEnqueueReadBuffer(queue, block->buffer, CL_TRUE, 0, block->size, to, 0, NULL, NULL);
    if (!opencl_check(status, "copy from the device", error)) {
        return false;
    }
    /* A word that the kernel left alone is the recorded one, whatever it looks like. */
    const void *start = g_bytes_get_data(block->start, NULL);
    const void *recorded =
        g_bytes_get_data(capture_allocation(memory->capture, allocation)->before, NULL);
    for (size_t at = 0; memory->outward->len > 0 && at + sizeof(uint64_t) <= block->size;
         at += sizeof(uint64_t)) {
        const uint64_t word = ranges_word_at(to, at) == ranges_word_at(start, at)
                                  ? ranges_word_at(recorded, at)
                                  : ranges_move(memory->outward, ranges_word_at(to, at));
        memcpy((char *)to + at, &word, sizeof word);
    }
    return true;
}
