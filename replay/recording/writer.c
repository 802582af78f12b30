#include "replay/recording/writer.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "core/files.h"
#include "replay/recording/format.h"

static bool has_changed(const Allocation *allocation)
{
    return allocation->after != allocation->before &&
           !g_bytes_equal(allocation->before, allocation->after);
}

size_t writer_size(const Capture *capture)
{
    size_t size =
        g_bytes_get_size(capture->code) + (capture->image ? g_bytes_get_size(capture->image) : 0);
    for (guint i = 0; i < capture->allocations->len; i++) {
        const Allocation *allocation = capture_allocation(capture, i);
        size += g_bytes_get_size(allocation->before) * (has_changed(allocation) ? 2 : 1);
    }
    return size;
}

/* Writes a file, and gives `owner` a field with its size and checksum. */
static bool save_file(const char *folder, const char *name, GBytes *bytes, json_t *owner,
                      const char *field, GError **error)
{
    size_t size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    g_autofree char *checksum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
    json_object_set_new(owner, field,
                        json_pack("{sI ss}", "size", (json_int_t)size, "sha256", checksum));
    return files_write(folder, name, data, size, error);
}

static bool save_allocation(const char *folder, guint index, const Allocation *allocation,
                            json_t *list, GError **error)
{
    json_t *entry = json_object();
    json_array_append_new(list, entry);
    if (allocation->variable) {
        record_set_text(entry, "variable", allocation->variable);
    }
    g_autofree char *address = g_strdup_printf("0x%" PRIx64, allocation->address);
    record_set_text(entry, "address", address);
    g_autofree char *before = format_memory_file("before", index);
    g_autofree char *after = format_memory_file("after", index);
    return save_file(folder, before, allocation->before, entry, "before", error) &&
           (!has_changed(allocation) ||
            save_file(folder, after, allocation->after, entry, "after", error));
}

static json_t *describe_argument(const KernelArgument *passed)
{
    json_t *entry = json_pack("{ss}", "kind", format_passed_names[passed->kind]);
    if (passed->kind == ARGUMENT_VALUE) {
        size_t size = 0;
        const guint8 *bytes = g_bytes_get_data(passed->value, &size);
        g_autoptr(GString) digits = g_string_new(NULL);
        for (size_t i = 0; i < size; i++) {
            g_string_append_printf(digits, "%02x", bytes[i]);
        }
        record_set_text(entry, "bytes", digits->str);
    } else if (passed->kind == ARGUMENT_MEMORY) {
        record_set_integer(entry, "allocation", passed->allocation);
        record_set_integer(entry, "offset", (long long)passed->offset);
    } else if (passed->kind == ARGUMENT_LOCAL) {
        record_set_integer(entry, "size", (long long)passed->size);
    }
    return entry;
}

static void set_extent(json_t *launch, const char *field, const size_t *extent, int dimensions)
{
    json_t *array = json_array();
    for (int i = 0; i < dimensions; i++) {
        json_array_append_new(array, json_integer((json_int_t)extent[i]));
    }
    json_object_set_new(launch, field, array);
}

static json_t *describe_launch(const Capture *capture)
{
    json_t *launch = format_new("launch");
    record_set_text(launch, "kernel", capture->kernel);
    record_set_integer(launch, "number", capture->number);
    record_set_integer(launch, "readbacks", capture->readbacks);
    record_set_text(launch, "device", capture->device ? capture->device : "");
    record_set_text(launch, "language", format_code_names[capture->kind]);
    record_set_text(launch, "options", capture->options ? capture->options : "");
    set_extent(launch, "grid", capture->grid, capture->dimensions);
    set_extent(launch, "block", capture->block, capture->dimensions);
    set_extent(launch, "offset", capture->offset, capture->dimensions);
    set_extent(launch, "cluster", capture->cluster, capture->dimensions);
    record_set_integer(launch, "shared_bytes", (long long)capture->shared_bytes);
    record_set_integer(launch, "sub_group", (long long)capture->sub_group);
    json_object_set_new(launch, "cooperative", json_boolean(capture->cooperative));
    json_t *arguments = json_array();
    for (guint i = 0; i < capture->arguments->len; i++) {
        json_array_append_new(
            arguments, describe_argument(&g_array_index(capture->arguments, KernelArgument, i)));
    }
    json_object_set_new(launch, "arguments", arguments);
    return launch;
}

static bool save_files(const char *folder, const Capture *capture, GError **error)
{
    g_autoptr(json_t) launch = describe_launch(capture);
    json_t *allocations = json_array();
    json_object_set_new(launch, "allocations", allocations);
    for (guint i = 0; i < capture->allocations->len; i++) {
        if (!save_allocation(folder, i, capture_allocation(capture, i), allocations, error)) {
            return false;
        }
    }
    return save_file(folder, format_code_files[capture->kind], capture->code, launch, "code",
                     error) &&
           (!capture->image ||
            save_file(folder, IMAGE_FILE, capture->image, launch, "image", error)) &&
           format_save(folder, LAUNCH_FILE, launch, error);
}

bool writer_save(const char *folder, const Capture *capture, GError **error)
{
    if (capture->allocations->len > RECORDING_MOST_ALLOCATIONS) {
        return FAIL(error, FAULT_RUN, TOO_MANY_ALLOCATIONS, RECORDING_MOST_ALLOCATIONS);
    }
    g_autofree char *own = format_launch_folder(folder, capture->number);
    if (mkdir(own, 0777) != 0) {
        return FAIL_DISK(error, "make the folder", own);
    }
    if (!save_files(own, capture, error)) {
        files_remove_tree(own);
        return false;
    }
    return true;
}
