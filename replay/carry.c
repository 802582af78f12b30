#include "replay/carry.h"

#include <string.h>

typedef struct {
    size_t offset; /* in its allocation */
    uint64_t recorded;
    uint64_t value;
} Change;

/* What one launch left in one output. */
typedef struct {
    uint64_t address;
    size_t allocation_size;
    size_t element_size;
    GArray *changes; /* in order, and never empty */
} Patch;

static void free_patch(void *data)
{
    g_array_unref(((Patch *)data)->changes);
    g_free(data);
}

Carry *carry_new(void)
{
    return g_ptr_array_new_with_free_func(free_patch);
}

static const Change *change_at(const Patch *patch, guint index)
{
    return &g_array_index(patch->changes, Change, index);
}

static bool holds_recorded(const Patch *patch, const Change *change, GBytes *memory)
{
    const char *bytes = g_bytes_get_data(memory, NULL);
    return memcmp(bytes + change->offset, &change->recorded, patch->element_size) == 0;
}

static bool belongs_to(const Patch *patch, const Allocation *allocation)
{
    if (g_bytes_get_size(allocation->before) != patch->allocation_size) {
        return false;
    }
    guint held = 0;
    for (guint i = 0; i < patch->changes->len; i++) {
        held += holds_recorded(patch, change_at(patch, i), allocation->before);
    }
    const bool same_address = patch->address != 0 && patch->address == allocation->address;
    return held > (same_address ? 0 : patch->changes->len / 2);
}

static void forget_overwritten(Carry *carry, const Allocation *allocation, const View *output,
                               const char *values)
{
    for (guint i = carry->len; i-- > 0;) {
        Patch *patch = carry->pdata[i];
        guint kept = 0;
        if (!belongs_to(patch, allocation)) {
            continue;
        }
        for (guint k = 0; k < patch->changes->len; k++) {
            const Change change = *change_at(patch, k);
            const size_t place = change.offset - output->offset;
            const bool inside =
                change.offset >= output->offset && place + patch->element_size <= output->size;
            if (!inside || (holds_recorded(patch, &change, allocation->after) &&
                            memcmp(values + place, &change.recorded, patch->element_size) == 0)) {
                g_array_index(patch->changes, Change, kept++) = change;
            }
        }
        if (g_array_set_size(patch->changes, kept)->len == 0) {
            g_ptr_array_remove_index(carry, i);
        }
    }
}

void carry_keep(Carry *carry, const RecordedLaunch *launch, const View *output, const char *values)
{
    const Allocation *allocation = capture_allocation(launch->capture, output->allocation);
    const char *recorded = view_bytes(output, allocation->after);
    const size_t size = type_or_bytes(output->type)->size;
    Patch patch = {allocation->address, g_bytes_get_size(allocation->after), size,
                   g_array_new(FALSE, FALSE, sizeof(Change))};
    forget_overwritten(carry, allocation, output, values);
    for (size_t at = 0; (at = view_next_difference(output, values, recorded, at)) < output->size;
         at += view_step(output)) {
        Change change = {.offset = output->offset + at};
        memcpy(&change.recorded, recorded + at, size);
        memcpy(&change.value, values + at, size);
        g_array_append_val(patch.changes, change);
    }
    if (patch.changes->len > 0) {
        g_ptr_array_add(carry, g_memdup2(&patch, sizeof patch));
    } else {
        g_array_unref(patch.changes);
    }
}

/* A view that is not seen to be written is there to be read. */
static bool is_read(const Patch *patch, const RecordedLaunch *launch, guint allocation)
{
    const size_t first = change_at(patch, 0)->offset;
    const size_t last = change_at(patch, patch->changes->len - 1)->offset;
    FOR_EACH (const View, view, launch->views) {
        if (view->allocation == allocation && (view->loaded || !view->stored) &&
            view->offset <= last && view->offset + view->size > first) {
            return belongs_to(patch, capture_allocation(launch->capture, allocation));
        }
    }
    return false;
}

bool carry_reaches(const Carry *carry, const RecordedLaunch *launch)
{
    for (guint allocation = 0; allocation < launch->capture->allocations->len; allocation++) {
        for (guint i = 0; i < carry->len; i++) {
            if (is_read(carry->pdata[i], launch, allocation)) {
                return true;
            }
        }
    }
    return false;
}

static void apply_patch(const Patch *patch, GBytes *before, char *memory)
{
    for (guint i = 0; i < patch->changes->len; i++) {
        const Change *change = change_at(patch, i);
        if (holds_recorded(patch, change, before)) {
            memcpy(memory + change->offset, &change->value, patch->element_size);
        }
    }
}

/* The memory that the launch starts with in one allocation. */
static GBytes *patch_allocation(const Carry *carry, const RecordedLaunch *launch, guint index,
                                GError **error)
{
    GBytes *before = capture_allocation(launch->capture, index)->before;
    const size_t size = g_bytes_get_size(before);
    char *memory = NULL;
    for (guint i = 0; i < carry->len; i++) {
        if (!is_read(carry->pdata[i], launch, index)) {
            continue;
        }
        if (!memory && !(memory = capture_copy(g_bytes_get_data(before, NULL), size, error))) {
            return NULL;
        }
        apply_patch(carry->pdata[i], before, memory);
    }
    return memory ? g_bytes_new_take(memory, size) : g_bytes_ref(before);
}

/* The copy owns only its array of allocations, and their `before`. */
Capture *carry_apply(const Carry *carry, const RecordedLaunch *launch, GError **error)
{
    Capture *carried = g_memdup2(launch->capture, sizeof *carried);
    carried->allocations = g_array_new(FALSE, FALSE, sizeof(Allocation));
    for (guint i = 0; i < launch->capture->allocations->len; i++) {
        Allocation allocation = *capture_allocation(launch->capture, i);
        allocation.before = patch_allocation(carry, launch, i, error);
        if (!allocation.before) {
            carry_release(carried);
            return NULL;
        }
        g_array_append_val(carried->allocations, allocation);
    }
    return carried;
}

void carry_release(Capture *carried)
{
    for (guint i = 0; i < carried->allocations->len; i++) {
        g_bytes_unref(capture_allocation(carried, i)->before);
    }
    g_array_unref(carried->allocations);
    g_free(carried);
}
