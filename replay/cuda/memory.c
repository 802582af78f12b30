#include "replay/cuda/memory.h"

#include <string.h>

#include "device/cuda/call.h"
#include "replay/cuda/arena.h"
#include "replay/ranges.h"

enum {
    SPARE_ALIGNMENT = 256,
    HEADROOM = 1 << 30, /* left free for modules, local memory and the control block */
};

typedef struct {
    const Allocation *recorded;
    size_t size;
    CUdeviceptr address;
    CUdeviceptr spare; /* a copy on the device to restore it from, or 0 */
    bool is_plain;     /* it has been found to hold no address that moves */
    void *translated;  /* `before`, if that does hold one */
} Placed;

static const Capture *capture;
static Arena arena;
static Placed *placed;
static CUdeviceptr spares;
static GArray *forward;  /* every allocation's recorded range */
static GArray *backward; /* the present ranges of those that have moved */
static GPtrArray *arguments;

static size_t spare_size(const Placed *one)
{
    const size_t rounded = (one->size + SPARE_ALIGNMENT - 1) / SPARE_ALIGNMENT * SPARE_ALIGNMENT;
    return one->recorded->variable ? 0 : rounded;
}

static bool make_spares(GError **error)
{
    size_t size = 0;
    for (guint i = 0; i < capture->allocations->len; i++) {
        size += spare_size(&placed[i]);
    }
    size_t available = 0;
    size_t total = 0;
    if (!CALL(cuMemGetInfo, &available, &total)) {
        return false;
    }
    if (size == 0 || size + HEADROOM > available || cuMemAlloc(&spares, size) != CUDA_SUCCESS) {
        spares = 0;
        return true;
    }
    CUdeviceptr next = spares;
    for (guint i = 0; i < capture->allocations->len; i++) {
        placed[i].spare = spare_size(&placed[i]) ? next : 0;
        next += spare_size(&placed[i]);
    }
    return true;
}

bool memory_open(const Capture *opened, int device, GError **error)
{
    capture = opened;
    placed = g_new0(Placed, capture->allocations->len);
    forward = ranges_new();
    backward = ranges_new();
    arguments = g_ptr_array_new_with_free_func(g_free);
    if (!arena_init(&arena, capture, device, error)) {
        return false;
    }
    for (guint i = 0; i < capture->allocations->len; i++) {
        const Allocation *recorded = capture_allocation(capture, i);
        placed[i] = (Placed){.recorded = recorded, .size = g_bytes_get_size(recorded->before)};
        if (!recorded->variable) {
            placed[i].address = arena_locate(&arena, recorded->address);
        }
    }
    return make_spares(error);
}

static bool find_variable(Placed *variable, CUmodule module, GError **error)
{
    const char *name = variable->recorded->variable;
    size_t size = 0;
    if (cuModuleGetGlobal(&variable->address, &size, module, name) != CUDA_SUCCESS ||
        size != variable->size) {
        return FAIL(error, FAULT_RUN, "the code lacks the recorded variable %s, of %zu bytes", name,
                    variable->size);
    }
    return true;
}

static const void *start_of(const Placed *one)
{
    return one->translated ? one->translated : g_bytes_get_data(one->recorded->before, NULL);
}

/* `moving` has the recorded ranges of whatever any module may put elsewhere. */
static bool prepare(Placed *one, const GArray *moving, GError **error)
{
    if (one->is_plain) {
        return true;
    }
    one->is_plain = !one->translated &&
                    !ranges_are_used_by(moving, one->recorded->before, one->recorded->address);
    if (!one->is_plain) {
        if (!one->translated && !(one->translated = capture_copy(NULL, one->size, error))) {
            return false;
        }
        memcpy(one->translated, g_bytes_get_data(one->recorded->before, NULL), one->size);
        ranges_relocate(forward, one->translated, one->size, one->recorded->address);
    }
    return !one->spare || CALL(cuMemcpyHtoD, one->spare, start_of(one), one->size);
}

bool memory_bind(CUmodule module, GError **error)
{
    g_autoptr(GArray) moving = ranges_new();
    g_array_set_size(forward, 0);
    g_array_set_size(backward, 0);
    for (guint i = 0; i < capture->allocations->len; i++) {
        Placed *one = &placed[i];
        if (one->recorded->variable && !find_variable(one, module, error)) {
            return false;
        }
        const uint64_t recorded = one->recorded->address;
        const Range range = {recorded, recorded + one->size, one->address - recorded};
        ranges_add(forward, range);
        if (range.shift != 0 || one->recorded->variable) {
            ranges_add(moving, range);
            ranges_add(backward, (Range){one->address, one->address + one->size, -range.shift});
        }
    }
    g_ptr_array_set_size(arguments, 0);
    for (guint i = 0; i < capture->arguments->len; i++) {
        size_t size = 0;
        const void *value =
            g_bytes_get_data(g_array_index(capture->arguments, KernelArgument, i).value, &size);
        g_ptr_array_add(arguments, g_memdup2(value, size));
        ranges_relocate(forward, arguments->pdata[i], size, 0);
    }
    bool prepared = true;
    for (guint i = 0; prepared && i < capture->allocations->len; i++) {
        prepared = prepare(&placed[i], moving, error);
    }
    return prepared;
}

void **memory_arguments(void)
{
    return arguments->pdata;
}

bool memory_restore(GError **error)
{
    bool restored = true;
    for (guint i = 0; restored && i < capture->allocations->len; i++) {
        const Placed *one = &placed[i];
        restored = one->spare ? CALL(cuMemcpyDtoD, one->address, one->spare, one->size)
                              : CALL(cuMemcpyHtoD, one->address, start_of(one), one->size);
    }
    return restored;
}

bool memory_read(guint allocation, void *to, GError **error)
{
    const Placed *one = &placed[allocation];
    if (!CALL(cuMemcpyDtoH, to, one->address, one->size)) {
        return false;
    }
    if (backward->len > 0) {
        ranges_relocate(backward, to, one->size, one->recorded->address);
    }
    return true;
}

bool memory_close(GError **error)
{
    for (guint i = 0; placed && i < capture->allocations->len; i++) {
        g_free(placed[i].translated);
    }
    g_clear_pointer(&placed, g_free);
    g_clear_pointer(&forward, g_array_unref);
    g_clear_pointer(&backward, g_array_unref);
    g_clear_pointer(&arguments, g_ptr_array_unref);
    return arena_clear(&arena, error) && (!spares || CALL(cuMemFree, spares));
}
