#include "replay/cuda/reach.h"

#include <string.h>

#include "device/cuda/call.h"
#include "replay/ranges.h"
#include "replay/recording/format.h"
#include "replay/recording/recorder.h"

typedef struct {
    Capture *capture;
    GArray *known;  /* the ranges of its allocations */
    GArray *mapped; /* those of this process, among which the driver keeps the devices' too */
    size_t bytes;
} Reach;

static bool read_mapped(GArray *mapped, GError **error)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/proc/self/maps", &text, NULL, error)) {
        return false;
    }
    char *place = NULL;
    for (char *line = strtok_r(text, "\n", &place); line; line = strtok_r(NULL, "\n", &place)) {
        char *dash = NULL;
        const uint64_t start = g_ascii_strtoull(line, &dash, 16);
        if (*dash == '-' && start <= INT64_MAX) {
            ranges_add(mapped,
                       (Range){.start = start, .end = g_ascii_strtoull(dash + 1, NULL, 16)});
        }
    }
    return true;
}

/* Its memory type is 0 unless the address is CUDA's. */
static unsigned describe_address(uint64_t address, Range *reserved)
{
    CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                   CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                   CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    unsigned type = 0;
    CUdeviceptr start = 0;
    size_t size = 0;
    void *answers[] = {&type, &start, &size};
    const CUresult result = cuPointerGetAttributes(G_N_ELEMENTS(asked), asked, answers, address);
    *reserved = (Range){.start = start, .end = start + size};
    return result == CUDA_SUCCESS ? type : 0;
}

static bool widen(Range *range, uint64_t address)
{
    CUdeviceptr start = 0;
    size_t size = 0;
    if (cuMemGetAddressRange(&start, &size, address) != CUDA_SUCCESS || address - start >= size) {
        return false;
    }
    range->start = MIN(range->start, start);
    range->end = MAX(range->end, start + size);
    return true;
}

/* A program that maps memory itself may have one array in many pieces, with more room reserved. */
static bool find_allocation(uint64_t address, Range *range)
{
    Range reserved;
    const unsigned type = describe_address(address, &reserved);
    *range = (Range){.start = address, .end = address};
    if (type == 0) {
        return false;
    }
    if (!widen(range, address)) {
        *range = reserved;
        unsigned mapped = type == CU_MEMORYTYPE_HOST;
        return address >= reserved.start && address < reserved.end &&
               (mapped || cuPointerGetAttribute(&mapped, CU_POINTER_ATTRIBUTE_MAPPED, address) ==
                              CUDA_SUCCESS) &&
               mapped;
    }
    for (bool wider = true; wider;) {
        wider = (range->end < reserved.end && widen(range, range->end)) ||
                (reserved.start && range->start > reserved.start && widen(range, range->start - 1));
    }
    return true;
}

static GBytes *read_memory(uint64_t address, size_t size, GError **error)
{
    g_autofree void *copy = capture_copy(NULL, size, error);
    if (!copy) {
        return NULL;
    }
    Range reserved;
    const bool copied = describe_address(address, &reserved) == CU_MEMORYTYPE_HOST
                            ? CALL(cuMemcpy, (CUdeviceptr)(uintptr_t)copy, address, size)
                            : CALL(cuMemcpyDtoH, copy, address, size);
    return copied ? g_bytes_new_take(g_steal_pointer(&copy), size) : NULL;
}

static void suspect_pool(size_t size, GError **error)
{
    if (size > recorder_selection()->limit / 2) {
        g_autofree char *amount = g_format_size_full(size, G_FORMAT_SIZE_IEC_UNITS);
        g_autofree char *advice = g_strdup_printf(
            ". One allocation is %s: if that is a memory pool, turn the pool off or have it use "
            "cudaMallocAsync",
            amount);
        fault_append(error, advice);
    }
}

static bool take(Reach *reach, Allocation *allocation, size_t size, GError **error)
{
    reach->bytes += size;
    if (!recorder_has_room(reach->bytes, error)) {
        suspect_pool(size, error);
        return false;
    }
    ranges_add(reach->known,
               (Range){.start = allocation->address, .end = allocation->address + size});
    allocation->before = read_memory(allocation->address, size, error);
    return allocation->before != NULL;
}

static bool follow(Reach *reach, uint64_t address, GError **error)
{
    Range range;
    if (address == 0 || ranges_find(reach->known, address, 0) ||
        !find_allocation(address, &range)) {
        return true;
    }
    /* A module's variables may share one allocation, of which some are known by name. */
    const guint below = ranges_below(reach->known, address);
    if (below > 0) {
        range.start = MAX(range.start, ranges_at(reach->known, below - 1)->end);
    }
    if (below < reach->known->len) {
        range.end = MIN(range.end, ranges_at(reach->known, below)->start);
    }
    GArray *allocations = reach->capture->allocations;
    if (allocations->len >= RECORDING_MOST_ALLOCATIONS) {
        return FAIL(error, FAULT_RUN, TOO_MANY_ALLOCATIONS, RECORDING_MOST_ALLOCATIONS);
    }
    const Allocation allocation = {.address = range.start};
    g_array_append_val(allocations, allocation);
    return take(reach, &g_array_index(allocations, Allocation, allocations->len - 1),
                range.end - range.start, error);
}

/* `address` is 0 for an argument, whose few words are all put to the driver. */
static bool scan(Reach *reach, GBytes *bytes, uint64_t address, GError **error)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    uint64_t last = 0;
    for (size_t i = ranges_first_word(address); i + sizeof last <= size; i += sizeof last) {
        const uint64_t word = ranges_word_at(data, i);
        if (word != last && (address == 0 || ranges_find(reach->mapped, word, 0)) &&
            !follow(reach, word, error)) {
            return false;
        }
        last = word;
    }
    return true;
}

bool reach_read_before(Capture *capture, const GArray *sizes, GError **error)
{
    g_autoptr(GArray) known = ranges_new();
    g_autoptr(GArray) mapped = ranges_new();
    Reach reach = {capture, known, mapped, 0};
    bool read = read_mapped(mapped, error);
    for (guint i = 0; read && i < sizes->len; i++) {
        read = take(&reach, capture_allocation(capture, i), g_array_index(sizes, size_t, i), error);
    }
    for (guint i = 0; read && i < capture->arguments->len; i++) {
        read = scan(&reach, g_array_index(capture->arguments, KernelArgument, i).value, 0, error);
    }
    for (guint i = 0; read && i < capture->allocations->len; i++) {
        const Allocation allocation = g_array_index(capture->allocations, Allocation, i);
        read = scan(&reach, allocation.before, allocation.address, error);
    }
    return read;
}

/* The host can read managed and pinned memory in place, with no call that could be counted. */
static bool is_shared_with_host(uint64_t address)
{
    Range reserved;
    unsigned managed = 0;
    return describe_address(address, &reserved) == CU_MEMORYTYPE_HOST ||
           (cuPointerGetAttribute(&managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, address) ==
                CUDA_SUCCESS &&
            managed);
}

bool reach_read_after(Capture *capture, GError **error)
{
    for (guint i = 0; i < capture->allocations->len; i++) {
        Allocation *allocation = capture_allocation(capture, i);
        g_autoptr(GBytes) after =
            read_memory(allocation->address, g_bytes_get_size(allocation->before), error);
        if (!after) {
            return false;
        }
        allocation->after =
            g_bytes_ref(g_bytes_equal(after, allocation->before) ? allocation->before : after);
        if (allocation->after != allocation->before && is_shared_with_host(allocation->address)) {
            recorder_count_readback();
        }
    }
    return true;
}
