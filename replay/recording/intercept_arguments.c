#include "replay/recording/intercept_arguments.h"

#include <stdint.h>
#include <string.h>

#include "replay/recording/format.h"
#include "replay/recording/intercept_files.h"

enum {
    MOST_ARGUMENTS = 4096
};

typedef struct {
    const char *folder;
    Capture *capture;
    GHashTable *dumps;  /* the name of a file in Pre/ and Post/, by its argument */
    GHashTable *places; /* an allocation's index, by a handle or a buffer's number as GBytes */
} Reader;

/* The names in a folder that match a pattern, by the number in its first group. */
static bool match_names(const char *folder, const char *pattern, GHashTable *names, GError **error)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; entries && (name = g_dir_read_name(entries));) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(regex, name, 0, &match)) {
            continue;
        }
        g_autofree char *digits = g_match_info_fetch(match, 1);
        const guint64 index = g_ascii_strtoull(digits, NULL, 10);
        if (index >= MOST_ARGUMENTS) {
            return FAIL(error, FAULT_INPUT, "%s is past the limit of %d arguments", name,
                        MOST_ARGUMENTS);
        }
        g_hash_table_insert(names, GUINT_TO_POINTER(index), g_strdup(name));
    }
    return true;
}

static bool find_dumps(const Reader *reader, const char *side, GError **error)
{
    g_autofree char *folder = g_build_filename(reader->folder, side, NULL);
    return match_names(folder, "^Enqueue_.*_Arg_(\\d+)_Buffer_\\d+\\.bin$", reader->dumps, error);
}

static bool read_allocation(const Reader *reader, const char *dump, Allocation *allocation,
                            GError **error)
{
    g_autofree char *before = g_build_filename("Pre", dump, NULL);
    g_autofree char *after = g_build_filename("Post", dump, NULL);
    if (!(allocation->before = intercept_bytes(reader->folder, before, error)) ||
        !(allocation->after = intercept_bytes(reader->folder, after, error))) {
        return false;
    }
    const size_t size = g_bytes_get_size(allocation->before);
    if (size == 0 || size != g_bytes_get_size(allocation->after)) {
        return FAIL(error, FAULT_INPUT, "%s is cut off: it has %zu bytes in Pre and %zu in Post",
                    dump, size, g_bytes_get_size(allocation->after));
    }
    return true;
}

/* The earlier allocation that a key stands for, if it holds the same as the newest; or else -1. */
static int find_alias(const Reader *reader, GBytes *key)
{
    const GArray *all = reader->capture->allocations;
    void *index = NULL;
    if (!g_hash_table_lookup_extended(reader->places, key, NULL, &index)) {
        return -1;
    }
    const Allocation *earlier = &g_array_index(all, Allocation, GPOINTER_TO_UINT(index));
    const Allocation *newest = &g_array_index(all, Allocation, all->len - 1);
    return g_bytes_equal(earlier->before, newest->before) &&
                   g_bytes_equal(earlier->after, newest->after)
               ? GPOINTER_TO_INT(index)
               : -1;
}

/* Equal handles alias. So do two pointers into one allocation, which share its buffer number. */
static bool place_memory(const Reader *reader, const char *dump, GBytes *handle,
                         KernelArgument *passed, GError **error)
{
    GArray *all = reader->capture->allocations;
    const char *ending = g_strrstr(dump, "_Buffer_");
    g_autoptr(GBytes) number = g_bytes_new(ending, strlen(ending));
    passed->allocation = all->len;
    g_array_set_size(all, all->len + 1);
    if (!read_allocation(reader, dump, &g_array_index(all, Allocation, all->len - 1), error)) {
        return false;
    }
    const bool known = g_hash_table_contains(reader->places, handle);
    const int alias = find_alias(reader, known ? handle : number);
    if (alias >= 0) {
        g_array_set_size(all, all->len - 1);
        passed->allocation = (guint)alias;
    } else if (known) {
        return FAIL(error, FAULT_INPUT, "%s differs from another copy of the same buffer", dump);
    }
    g_hash_table_insert(reader->places, g_bytes_ref(handle), GUINT_TO_POINTER(passed->allocation));
    g_hash_table_insert(reader->places, g_bytes_ref(number), GUINT_TO_POINTER(passed->allocation));
    return true;
}

static bool read_memory(const Reader *reader, const char *dump, const char *offset,
                        KernelArgument *passed, GError **error)
{
    g_autoptr(GBytes) handle = g_steal_pointer(&passed->value);
    passed->kind = ARGUMENT_MEMORY;
    if (!place_memory(reader, dump, handle, passed, error) ||
        (format_has_file(reader->folder, offset) &&
         !intercept_number(reader->folder, offset, &passed->offset, error))) {
        return false;
    }
    const GArray *all = reader->capture->allocations;
    const size_t size = g_bytes_get_size(g_array_index(all, Allocation, passed->allocation).before);
    return passed->offset < size ||
           FAIL(error, FAULT_INPUT, "%s points past the %zu bytes of %s", offset, size, dump);
}

static bool read_argument(const Reader *reader, guint index, KernelArgument *passed, GError **error)
{
    static const char nothing[sizeof(uint64_t)] = {0};
    g_autofree char *local = g_strdup_printf("Local%u.txt", index);
    g_autofree char *value = g_strdup_printf("Argument%u.bin", index);
    g_autofree char *offset = g_strdup_printf("SVM_Arg_Offset_%u.txt", index);
    if (format_has_file(reader->folder, local)) {
        passed->kind = ARGUMENT_LOCAL;
        return intercept_number(reader->folder, local, &passed->size, error) &&
               (passed->size > 0 || FAIL(error, FAULT_INPUT, "%s gives a size of 0", local));
    }
    if (!(passed->value = intercept_bytes(reader->folder, value, error))) {
        return false;
    }
    if (g_bytes_get_size(passed->value) == 0) {
        return FAIL(error, FAULT_INPUT, "%s is empty", value);
    }
    const char *dump = g_hash_table_lookup(reader->dumps, GUINT_TO_POINTER(index));
    if (dump) {
        return read_memory(reader, dump, offset, passed, error);
    }
    if (!format_has_file(reader->folder, offset)) {
        return true;
    }
    g_autoptr(GBytes) pointer = g_steal_pointer(&passed->value);
    g_autoptr(GBytes) null = g_bytes_new_static(nothing, sizeof nothing);
    passed->kind = ARGUMENT_NULL;
    return g_bytes_equal(pointer, null) ||
           FAIL(error, FAULT_INPUT,
                "Pre and Post lack the memory of argument %u: copy the capture whole, or make it "
                "again",
                index);
}

static bool read_arguments(const Reader *reader, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    if (!match_names(reader->folder, "^(?:Image_MetaData_|Sampler)(\\d+)\\.txt$", names, error)) {
        return false;
    }
    if (g_hash_table_size(names) > 0) {
        return FAIL(error, FAULT_INPUT,
                    "the kernel takes an image or a sampler, which cannot be replayed: pass the "
                    "data in a buffer");
    }
    if (!find_dumps(reader, "Pre", error) || !find_dumps(reader, "Post", error) ||
        !match_names(reader->folder, "^(?:Argument|Local|SVM_Arg_Offset_)(\\d+)\\.(?:bin|txt)$",
                     names, error)) {
        return false;
    }
    GArray *arguments = reader->capture->arguments;
    for (guint i = 0; i < MOST_ARGUMENTS; i++) {
        if (g_hash_table_contains(names, GUINT_TO_POINTER(i)) ||
            g_hash_table_contains(reader->dumps, GUINT_TO_POINTER(i))) {
            g_array_set_size(arguments, i + 1);
        }
    }
    for (guint i = 0; i < arguments->len; i++) {
        if (!read_argument(reader, i, &g_array_index(arguments, KernelArgument, i), error)) {
            return false;
        }
    }
    return true;
}

bool intercept_arguments(const char *folder, Capture *capture, GError **error)
{
    g_autoptr(GHashTable) dumps = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) places =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    const Reader reader = {folder, capture, dumps, places};
    return read_arguments(&reader, error);
}
