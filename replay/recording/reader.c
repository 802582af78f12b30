#include "replay/recording/reader.h"

#include <string.h>

#include "replay/recording/format.h"

enum {
    MOST_ARGUMENTS = 1 << 15,
    MOST_VALUE_BYTES = 1 << 16,
    MOST_BLOCK_THREADS = 1 << 20,
    MOST_SHARED_BYTES = 1 << 30,
    MOST_SUB_GROUP = 1 << 10,
};

/* Far above any real launch, and low enough that multiplying it by a size cannot wrap. */
#define MOST_THREADS ((size_t)1 << 56)
#define MOST_ADDRESS (UINT64_MAX - UINT32_MAX)

static bool check_size(const json_t *value, const char *field, size_t most, size_t *size,
                       GError **error)
{
    *size = (size_t)json_integer_value(value);
    return (json_is_integer(value) && *size <= most) ||
           FAIL(error, FAULT_INPUT, "\"%s\" must be a whole number from 0 to %zu", field, most);
}

static bool read_size(const json_t *owner, const char *field, size_t most, size_t *size,
                      GError **error)
{
    return check_size(json_object_get(owner, field), field, most, size, error);
}

static bool read_text(const json_t *owner, const char *field, bool may_be_empty, char **text,
                      GError **error)
{
    *text = g_strdup(json_string_value(json_object_get(owner, field)));
    return (*text && (**text || may_be_empty)) ||
           FAIL(error, FAULT_INPUT, "\"%s\" must be text", field);
}

static int read_choice(const json_t *owner, const char *field, const char *const *names, int count,
                       GError **error)
{
    for (int i = 0; i < count; i++) {
        if (record_has(owner, field, names[i])) {
            return i;
        }
    }
    FAULT_SET(error, FAULT_INPUT, "unknown \"%s\" '%.40s'", field, record_text(owner, field));
    return -1;
}

static const json_t *read_array(const json_t *owner, const char *field, size_t most, GError **error)
{
    const json_t *array = json_object_get(owner, field);
    if (!json_is_array(array) || json_array_size(array) > most) {
        FAULT_SET(error, FAULT_INPUT, "\"%s\" must be a list of at most %zu", field, most);
        return NULL;
    }
    return array;
}

static bool read_file(const char *folder, const char *name, const json_t *description,
                      GBytes **bytes, GError **error)
{
    size_t size = 0;
    if (!read_size(description, "size", G_MAXSSIZE, &size, error)) {
        g_prefix_error(error, "for %s, ", name);
        return false;
    }
    *bytes = format_map(folder, name, error);
    if (!*bytes) {
        return false;
    }
    if (g_bytes_get_size(*bytes) != size) {
        return FAIL(error, FAULT_INPUT, "%s has %zu bytes, where %zu were recorded", name,
                    g_bytes_get_size(*bytes), size);
    }
    g_autofree char *checksum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, *bytes);
    return record_has(description, "sha256", checksum) ||
           FAIL(error, FAULT_INPUT, "%s does not match its checksum", name);
}

static bool read_code(const char *folder, const json_t *launch, Capture *capture, GError **error)
{
    const int kind = read_choice(launch, "language", format_code_names, CODE_KINDS, error);
    if (kind < 0) {
        return false;
    }
    capture->kind = (CodeKind)kind;
    const json_t *image = json_object_get(launch, "image");
    return read_file(folder, format_code_files[kind], json_object_get(launch, "code"),
                     &capture->code, error) &&
           (g_bytes_get_size(capture->code) > 0 || FAIL(error, FAULT_INPUT, "the code is empty")) &&
           (!image || read_file(folder, IMAGE_FILE, image, &capture->image, error));
}

static bool read_extent(const json_t *launch, const char *field, const Capture *capture,
                        size_t *extent, GError **error)
{
    const json_t *array = json_object_get(launch, field);
    if (json_array_size(array) != (size_t)capture->dimensions) {
        return FAIL(error, FAULT_INPUT, "\"%s\" must have as many numbers as \"grid\"", field);
    }
    const size_t most = capture->kind == CODE_PTX ? G_MAXINT : MOST_THREADS;
    for (int i = 0; i < capture->dimensions; i++) {
        if (!check_size(json_array_get(array, (size_t)i), field, most, &extent[i], error)) {
            return false;
        }
    }
    return true;
}

/* Unless it may be all zeros and is, fills it with ones and multiplies `product` by it. */
static bool check_extent(size_t *extent, const char *field, int dimensions, bool optional,
                         size_t most, size_t *product, GError **error)
{
    if (optional && (extent[0] | extent[1] | extent[2]) == 0) {
        return true;
    }
    for (int i = 0; i < 3; i++) {
        extent[i] = i < dimensions ? extent[i] : 1;
        if (extent[i] == 0 || !g_size_checked_mul(product, *product, extent[i]) ||
            *product > most) {
            return FAIL(error, FAULT_INPUT, "\"%s\" is empty, or too large", field);
        }
    }
    return true;
}

static bool read_shape(const json_t *launch, Capture *capture, GError **error)
{
    const int dimensions = (int)json_array_size(json_object_get(launch, "grid"));
    if (dimensions < 1 || dimensions > 3) {
        return FAIL(error, FAULT_INPUT, "\"grid\" must have 1, 2 or 3 numbers");
    }
    capture->dimensions = dimensions;
    capture->cooperative = record_flag(launch, "cooperative");
    const json_t *readbacks = json_object_get(launch, "readbacks");
    capture->readbacks =
        json_is_integer(readbacks) ? (long)json_integer_value(readbacks) : READBACKS_UNKNOWN;
    const bool cuda = capture->kind == CODE_PTX;
    size_t threads = 1;
    size_t items = 1;
    size_t blocks = 1;
    return read_extent(launch, "grid", capture, capture->grid, error) &&
           read_extent(launch, "block", capture, capture->block, error) &&
           read_extent(launch, "offset", capture, capture->offset, error) &&
           read_extent(launch, "cluster", capture, capture->cluster, error) &&
           check_extent(capture->block, "block", dimensions, !cuda, MOST_BLOCK_THREADS, &threads,
                        error) &&
           check_extent(capture->grid, "grid", dimensions, false, MOST_THREADS,
                        cuda ? &threads : &items, error) &&
           check_extent(capture->cluster, "cluster", dimensions, true, MOST_BLOCK_THREADS, &blocks,
                        error) &&
           read_size(launch, "shared_bytes", MOST_SHARED_BYTES, &capture->shared_bytes, error) &&
           read_size(launch, "sub_group", MOST_SUB_GROUP, &capture->sub_group, error);
}

static bool read_allocation(const char *folder, const json_t *entry, guint index,
                            Allocation *allocation, GError **error)
{
    g_autofree char *before = format_memory_file("before", index);
    g_autofree char *after = format_memory_file("after", index);
    if (!read_file(folder, before, json_object_get(entry, "before"), &allocation->before, error)) {
        return false;
    }
    const json_t *changed = json_object_get(entry, "after");
    if (!changed) {
        allocation->after = g_bytes_ref(allocation->before);
    } else if (!read_file(folder, after, changed, &allocation->after, error)) {
        return false;
    }
    const size_t size = g_bytes_get_size(allocation->before);
    if (g_bytes_get_size(allocation->after) != size) {
        return FAIL(error, FAULT_INPUT, "%s and %s differ in size", before, after);
    }
    const char *address = record_text(entry, "address");
    if (!g_str_has_prefix(address, "0x") ||
        !g_ascii_string_to_unsigned(address + 2, 16, 0, MOST_ADDRESS - size, &allocation->address,
                                    NULL)) {
        return FAIL(error, FAULT_INPUT, "'%.40s' is no address for %s", address, before);
    }
    return !json_object_get(entry, "variable") ||
           read_text(entry, "variable", false, &allocation->variable, error);
}

static int compare_addresses(const void *first, const void *second)
{
    const uint64_t a = ((const Allocation *)first)->address;
    const uint64_t b = ((const Allocation *)second)->address;
    return (a > b) - (a < b);
}

static bool check_apart(const GArray *allocations, GError **error)
{
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(Allocation));
    g_array_append_vals(sorted, allocations->data, allocations->len);
    g_array_sort(sorted, compare_addresses);
    for (guint i = 1; i < sorted->len; i++) {
        const Allocation *low = &g_array_index(sorted, Allocation, i - 1);
        if (low->address != 0 && low[1].address - low->address < g_bytes_get_size(low->before)) {
            return FAIL(error, FAULT_INPUT, "two allocations overlap");
        }
    }
    return true;
}

static bool read_allocations(const char *folder, const json_t *launch, Capture *capture,
                             GError **error)
{
    const json_t *list = read_array(launch, "allocations", RECORDING_MOST_ALLOCATIONS, error);
    g_array_set_size(capture->allocations, (guint)json_array_size(list));
    for (guint i = 0; i < capture->allocations->len; i++) {
        Allocation *allocation = capture_allocation(capture, i);
        if (!read_allocation(folder, json_array_get(list, i), i, allocation, error)) {
            return false;
        }
        if (capture->kind == CODE_PTX &&
            (allocation->address == 0 || g_bytes_get_size(allocation->before) == 0)) {
            return FAIL(error, FAULT_INPUT, "allocation %u has no address, or no bytes", i);
        }
    }
    return list && check_apart(capture->allocations, error);
}

static bool read_value(const json_t *entry, KernelArgument *passed, GError **error)
{
    const char *digits = record_text(entry, "bytes");
    const size_t size = strlen(digits) / 2;
    if (size == 0 || size > MOST_VALUE_BYTES || digits[2 * size] ||
        digits[strspn(digits, "0123456789abcdef")]) {
        return FAIL(error, FAULT_INPUT, "\"bytes\" must be 1 to %d pairs of hexadecimal digits",
                    MOST_VALUE_BYTES);
    }
    guint8 *bytes = g_malloc(size);
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (guint8)(g_ascii_xdigit_value(digits[2 * i]) * 16 +
                            g_ascii_xdigit_value(digits[2 * i + 1]));
    }
    passed->value = g_bytes_new_take(bytes, size);
    return true;
}

static bool read_pointer(const json_t *entry, const GArray *allocations, KernelArgument *passed,
                         GError **error)
{
    size_t index = 0;
    if (!read_size(entry, "allocation", RECORDING_MOST_ALLOCATIONS, &index, error)) {
        return false;
    }
    if (index >= allocations->len) {
        return FAIL(error, FAULT_INPUT, "there is no allocation %zu", index);
    }
    passed->allocation = (guint)index;
    const size_t size = g_bytes_get_size(g_array_index(allocations, Allocation, index).before);
    return read_size(entry, "offset", size, &passed->offset, error);
}

static bool read_argument(const json_t *entry, const Capture *capture, KernelArgument *passed,
                          GError **error)
{
    const int kinds = capture->kind == CODE_PTX ? ARGUMENT_VALUE + 1 : ARGUMENT_KINDS;
    const int kind = read_choice(entry, "kind", format_passed_names, kinds, error);
    if (kind < 0) {
        return false;
    }
    passed->kind = (ArgumentKind)kind;
    switch (passed->kind) {
    case ARGUMENT_VALUE:
        return read_value(entry, passed, error);
    case ARGUMENT_MEMORY:
        return read_pointer(entry, capture->allocations, passed, error);
    case ARGUMENT_LOCAL:
        return read_size(entry, "size", MOST_SHARED_BYTES, &passed->size, error);
    default:
        return true;
    }
}

static bool read_arguments(const json_t *launch, Capture *capture, GError **error)
{
    const json_t *list = read_array(launch, "arguments", MOST_ARGUMENTS, error);
    g_array_set_size(capture->arguments, (guint)json_array_size(list));
    for (guint i = 0; i < capture->arguments->len; i++) {
        if (!read_argument(json_array_get(list, i), capture,
                           &g_array_index(capture->arguments, KernelArgument, i), error)) {
            g_prefix_error(error, "in argument %u, ", i);
            return false;
        }
    }
    return list != NULL;
}

Capture *reader_load(const char *launch_folder, GError **error)
{
    g_autoptr(json_t) launch = format_load(launch_folder, LAUNCH_FILE, "launch", error);
    if (!launch) {
        g_prefix_error(error, "%s: ", launch_folder);
        return NULL;
    }
    g_autoptr(Capture) capture = capture_new();
    size_t number = 0;
    if (!(read_text(launch, "kernel", false, &capture->kernel, error) &&
          read_size(launch, "number", G_MAXLONG, &number, error) &&
          read_text(launch, "device", true, &capture->device, error) &&
          read_text(launch, "options", true, &capture->options, error) &&
          read_code(launch_folder, launch, capture, error) && read_shape(launch, capture, error) &&
          read_allocations(launch_folder, launch, capture, error) &&
          read_arguments(launch, capture, error) && format_check_seal(launch, error))) {
        g_prefix_error(error, "%s is damaged, so copy or record it again: ", launch_folder);
        return NULL;
    }
    capture->number = (long)number;
    return g_steal_pointer(&capture);
}
