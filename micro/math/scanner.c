#include "micro/math/scanner.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

#include "device/catalog.h"

enum {
    GPU_BATCH_BYTES = 512 << 20,
    UNIT_BATCH_BYTES = 8 << 20, /* so that a small card is not long over one launch */
    CPU_BATCH_BYTES = 1 << 20,
    MEMORY_SHARE = 8,
};

/* The wide function may be this many of its own ulps off. CUDA documents 10 at most. */
#define WIDE_ERROR_ULPS 16.0

static bool reserve(Scanner *scanner, Buffer *buffer, size_t size, GError **error)
{
    if (size > buffer->size) {
        buffer->size = (size_t)1 << g_bit_storage(size - 1);
        buffer->memory = device_allocate(scanner->device, NULL, buffer->size, error);
    }
    return buffer->memory != NULL;
}

static bool upload(Scanner *scanner, Buffer *buffer, const GArray *array, GError **error)
{
    const size_t size = (size_t)array->len * g_array_get_element_size((GArray *)array);
    return reserve(scanner, buffer, size, error) &&
           scanner->device->backend->upload(buffer->memory, array->data, size, error);
}

static bool clear(Scanner *scanner, Buffer *buffer, size_t size, GError **error)
{
    return reserve(scanner, buffer, size, error) &&
           scanner->device->backend->fill(buffer->memory, 0, size, error);
}

static bool download(Scanner *scanner, GArray *array, guint count, const void *memory,
                     GError **error)
{
    const size_t size = (size_t)count * g_array_get_element_size(array);
    g_array_set_size(array, count);
    return count == 0 || scanner->device->backend->download(array->data, memory, size, error);
}

static void *subject_kernel(Scanner *scanner, GError **error)
{
    return device_kernel(scanner->device, scanner->row->subject, "evaluate", error);
}

GArray *scanner_evaluate(Scanner *scanner, const Point *points, guint count, GError **error)
{
    const size_t size = scanner->row->format.size;
    g_autoptr(GArray) patches = g_array_new(FALSE, FALSE, sizeof(Patch));
    g_autoptr(GArray) words = g_array_new(FALSE, FALSE, (guint)size);
    for (guint i = 0; i < count; i++) {
        const Patch single = {points[i], 1, 1, 1};
        g_array_append_val(patches, single);
    }
    int one = 1;
    double seconds = 0;
    void *arguments[] = {&scanner->results.memory, &scanner->patches.memory, &one, &one};
    void *kernel = subject_kernel(scanner, error);
    if (!kernel ||
        (count > 0 &&
         !(upload(scanner, &scanner->patches, patches, error) &&
           reserve(scanner, &scanner->results, count * size, error) &&
           device_launch(scanner->device, kernel, (int)count, 1, arguments, &seconds, error) &&
           download(scanner, words, count, scanner->results.memory, error)))) {
        return NULL;
    }
    GArray *results = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(uint64_t)), count);
    for (guint i = 0; i < count; i++) {
        memcpy(&g_array_index(results, uint64_t, i), words->data + i * size, size);
    }
    return results;
}

/* Where f64 is itself exact or correctly rounded, rounding it again cannot go wrong. */
static double tie_margin(const MathRow *row)
{
    return row->function->flags & (FUNCTION_JUMPS | FUNCTION_BASIC)
               ? 0
               : ldexp(WIDE_ERROR_ULPS, row->format.bits - 53);
}

static double gpu_batch_bytes(const DeviceInfo *info)
{
    return fmin(fmin(GPU_BATCH_BYTES, (double)info->units * UNIT_BATCH_BYTES),
                info->memory_bytes / MEMORY_SHARE);
}

static bool enqueue_batches(Scanner *scanner, guint count, int slot, double margin, GError **error)
{
    Device *device = scanner->device;
    const MathRow *row = scanner->row;
    const bool cpu = catalog_is_cpu(&device->info);
    const double budget = cpu ? CPU_BATCH_BYTES : gpu_batch_bytes(&device->info);
    const size_t patch_bytes = (size_t)slot * row->format.size;
    const guint batch = (guint)CLAMP(budget / (double)patch_bytes, 1, count);
    const int block = cpu ? MIN((slot - 1) / SCAN_DEPTH + 1, 16) : SCAN_BLOCK;
    int tiles = (slot - 1) / (block * SCAN_DEPTH) + 1;

    g_autofree char *name = g_strconcat("screen_", row->format.name, NULL);
    void *subject = subject_kernel(scanner, error);
    void *screen = subject ? device_kernel(device, row->screen, name, error) : NULL;
    bool enqueued = screen && reserve(scanner, &scanner->results, batch * patch_bytes, error);
    for (guint first = 0; enqueued && first < count; first += batch) {
        const int grid = (int)MIN(batch, count - first) * tiles;
        void *results = scanner->results.memory;
        void *patches = scanner->patches.memory + first * sizeof(Patch);
        void *fits = row->fitted ? scanner->fits.memory + first * sizeof(Fit) : NULL;
        void *screenings = scanner->screenings.memory + first * sizeof(Screening);
        void *for_subject[] = {&results, &patches, &tiles, &slot};
        void *for_screen[] = {&screenings,
                              &results,
                              &patches,
                              &fits,
                              &tiles,
                              &slot,
                              &scanner->doubts.memory,
                              &margin,
                              (void *)&row->bound};
        enqueued = device_enqueue(device, subject, grid, block, for_subject, error) &&
                   device_enqueue(device, screen, grid, block, for_screen, error);
    }
    return enqueued;
}

static bool download_doubts(Scanner *scanner, GArray *doubts, GError **error)
{
    const char *memory = scanner->doubts.memory;
    uint32_t count = 0;
    return scanner->device->backend->download(&count, memory, sizeof count, error) &&
           download(scanner, doubts, MIN(count, SCAN_DOUBTS), memory + offsetof(Doubts, points),
                    error);
}

GArray *scanner_screen(Scanner *scanner, const GArray *patches, const GArray *fits, GArray *doubts,
                       GError **error)
{
    g_autoptr(GArray) screenings = g_array_new(FALSE, FALSE, sizeof(Screening));
    uint32_t slot = 0;
    FOR_EACH (const Patch, patch, patches) {
        slot = MAX(slot, patch->count);
    }
    double seconds = 0;
    const bool screened =
        slot == 0 ||
        (upload(scanner, &scanner->patches, patches, error) &&
         (!scanner->row->fitted || upload(scanner, &scanner->fits, fits, error)) &&
         clear(scanner, &scanner->screenings, patches->len * sizeof(Screening), error) &&
         (!doubts || clear(scanner, &scanner->doubts, sizeof(Doubts), error)) &&
         device_start_clock(scanner->device, error) &&
         enqueue_batches(scanner, patches->len, (int)slot, doubts ? tie_margin(scanner->row) : 0,
                         error) &&
         device_stop_clock(scanner->device, &seconds, error) &&
         download(scanner, screenings, patches->len, scanner->screenings.memory, error) &&
         (!doubts || download_doubts(scanner, doubts, error)));
    return screened ? g_steal_pointer(&screenings) : NULL;
}
