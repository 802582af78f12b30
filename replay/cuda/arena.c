#include "replay/cuda/arena.h"

#include "device/cuda/call.h"
#include "replay/ranges.h"

/* The driver takes up a hint of where to reserve only if it is aligned to this. */
enum {
    SPAN_ALIGNMENT = 32 << 20
};

/* The allocations rounded outwards, and joined where they then touch. */
static GArray *cover(const Capture *capture, uint64_t unit)
{
    g_autoptr(GArray) each = ranges_new();
    for (guint i = 0; i < capture->allocations->len; i++) {
        const Allocation *allocation = capture_allocation(capture, i);
        const uint64_t end = allocation->address + g_bytes_get_size(allocation->before);
        if (!allocation->variable) {
            ranges_add(each, (Range){.start = allocation->address, .end = end});
        }
    }
    GArray *joined = ranges_new();
    for (guint i = 0; i < each->len; i++) {
        const Range range = {.start = ranges_at(each, i)->start / unit * unit,
                             .end = (ranges_at(each, i)->end + unit - 1) / unit * unit};
        if (joined->len > 0 && range.start <= ranges_at(joined, joined->len - 1)->end) {
            ranges_at(joined, joined->len - 1)->end = range.end;
        } else {
            g_array_append_val(joined, range);
        }
    }
    return joined;
}

static bool reserve(Arena *arena, Range span, GError **error)
{
    const size_t size = span.end - span.start;
    CUdeviceptr start = 0;
    if (cuMemAddressReserve(&start, size, 0, span.start, 0) != CUDA_SUCCESS &&
        !CALL(cuMemAddressReserve, &start, size, 0, 0, 0)) {
        return false;
    }
    span.shift = start - span.start;
    g_array_append_val(arena->spans, span);
    return true;
}

static bool back(Arena *arena, const Range *recorded, const CUmemAllocationProp *kind,
                 GError **error)
{
    const size_t size = recorded->end - recorded->start;
    const uint64_t start = arena_locate(arena, recorded->start);
    CUmemGenericAllocationHandle memory = 0;
    if (!CALL(cuMemCreate, &memory, size, kind, 0)) {
        return false;
    }
    if (!CALL(cuMemMap, start, size, 0, memory, 0)) {
        cuMemRelease(memory);
        return false;
    }
    ranges_add(arena->pieces, (Range){.start = start, .end = start + size});
    const CUmemAccessDesc access = {kind->location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    /* Once released, it lasts as long as it is mapped. */
    return CALL(cuMemRelease, memory) && CALL(cuMemSetAccess, start, size, &access, 1) &&
           CALL(cuMemsetD8, start, 0, size);
}

bool arena_init(Arena *arena, const Capture *capture, int device, GError **error)
{
    *arena = (Arena){ranges_new(), ranges_new()};
    const CUmemAllocationProp kind = {
        .type = CU_MEM_ALLOCATION_TYPE_PINNED,
        .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = device}};
    size_t granule = 0;
    if (!CALL(cuMemGetAllocationGranularity, &granule, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM)) {
        return false;
    }
    g_autoptr(GArray) spans = cover(capture, MAX(granule, SPAN_ALIGNMENT));
    g_autoptr(GArray) pieces = cover(capture, granule);
    bool made = true;
    for (guint i = 0; made && i < spans->len; i++) {
        made = reserve(arena, *ranges_at(spans, i), error);
    }
    for (guint i = 0; made && i < pieces->len; i++) {
        made = back(arena, ranges_at(pieces, i), &kind, error);
    }
    return made;
}

bool arena_clear(Arena *arena, GError **error)
{
    g_autoptr(GArray) pieces = g_steal_pointer(&arena->pieces);
    g_autoptr(GArray) spans = g_steal_pointer(&arena->spans);
    bool cleared = true;
    for (guint i = 0; cleared && pieces && i < pieces->len; i++) {
        const Range *piece = ranges_at(pieces, i);
        cleared = CALL(cuMemUnmap, piece->start, piece->end - piece->start);
    }
    for (guint i = 0; cleared && spans && i < spans->len; i++) {
        const Range *span = ranges_at(spans, i);
        cleared = CALL(cuMemAddressFree, span->start + span->shift, span->end - span->start);
    }
    return cleared;
}

uint64_t arena_locate(const Arena *arena, uint64_t recorded)
{
    return recorded + ranges_find(arena->spans, recorded, 0)->shift;
}
