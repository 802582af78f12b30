/*
 * A launch's folder holds kernelName.txt, enqueueNumber.txt, buildOptions.txt, worksizes.txt, and
 * kernel.spv or kernel.cl. Argument I is ArgumentI.bin or LocalI.txt. If it is memory, Pre/ and
 * Post/ each hold its whole allocation, and SVM_Arg_Offset_I.txt says where in that it points.
 */
#include "replay/recording/intercept.h"

#include <string.h>

#include "core/text.h"

enum {
    MOST_ARGUMENTS = 4096,
    MOST_TEXT_BYTES = 64 << 20,
};

#define MOST_WORK_ITEMS ((size_t)1 << 48)
#define LAUNCH_PREFIX "Enqueue_"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct {
    const char *folder;
    Capture *capture;
    GHashTable *dumps;  /* the name of a file in Pre/ and Post/, by its argument */
    GHashTable *places; /* an allocation's index, by a handle or a buffer's number as GBytes */
} Reader;

static bool has_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static GBytes *read_bytes(const Reader *reader, const char *name, GError **error)
{
    if (!has_file(reader->folder, name)) {
        FAULT_SET(error, FAULT_INPUT, "%s is missing: copy the capture whole, or make it again",
                  name);
        return NULL;
    }
    g_autofree char *path = g_build_filename(reader->folder, name, NULL);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

static char *read_text(const Reader *reader, const char *name, GError **error)
{
    g_autoptr(GBytes) bytes = read_bytes(reader, name, error);
    if (!bytes) {
        return NULL;
    }
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    if (size > MOST_TEXT_BYTES) {
        FAULT_SET(error, FAULT_INPUT, "%s is over %d MiB", name, MOST_TEXT_BYTES >> 20);
        return NULL;
    }
    while (size > 0 && data[size - 1] == '\0') {
        size--;
    }
    if (size > 0 && memchr(data, '\0', size)) {
        FAULT_SET(error, FAULT_INPUT, "%s holds NUL bytes: if it is UTF-16, save it as UTF-8",
                  name);
        return NULL;
    }
    g_autofree char *text = g_strndup(size > 0 ? data : "", size);
    return g_strdup(text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0));
}

/* Up to `most` whole numbers with white space between. Returns how many, or 0 for an error. */
static int parse_numbers(const char *name, const char *text, size_t *numbers, int most,
                         GError **error)
{
    int count = 0;
    bool good = true;
    for (const char *at = text + strspn(text, " \t\r\n"); *at && good; count++) {
        char *end = NULL;
        const guint64 number = g_ascii_strtoull(at, &end, 10);
        good = count < most && g_ascii_isdigit(*at) && number <= MOST_WORK_ITEMS;
        if (good) {
            numbers[count] = number;
            at = end + strspn(end, " \t\r\n");
        }
    }
    if (!good || count == 0) {
        g_autofree char *start = g_strndup(text, 60);
        g_autofree char *shown = text_one_line(start);
        FAULT_SET(error, FAULT_INPUT, "%s has \"%s\" where it should have %s", name,
                  g_strstrip(shown), most == 1 ? "a whole number" : "one to three whole numbers");
        return 0;
    }
    return count;
}

static bool read_number(const Reader *reader, const char *name, size_t *number, GError **error)
{
    g_autofree char *text = read_text(reader, name, error);
    return text && parse_numbers(name, text, number, 1, error) == 1;
}

static bool check_shape(const Capture *capture, GError **error)
{
    size_t items = 1;
    for (int i = 0; i < capture->dimensions; i++) {
        if (!g_size_checked_mul(&items, items, capture->grid[i]) || items == 0 ||
            items > MOST_WORK_ITEMS) {
            return FAIL(error, FAULT_INPUT, "worksizes.txt must give from 1 to 2^48 work-items");
        }
        if ((capture->block[i] == 0) != (capture->block[0] == 0)) {
            return FAIL(error, FAULT_INPUT, "only some of the local sizes in worksizes.txt are 0");
        }
    }
    return true;
}

static bool read_shape(const Reader *reader, GError **error)
{
    static const char name[] = "worksizes.txt";
    Capture *capture = reader->capture;
    size_t *const rows[] = {capture->grid, capture->block, capture->offset};
    g_autofree char *text = read_text(reader, name, error);
    if (!text) {
        return false;
    }
    g_auto(GStrv) lines = g_regex_split_simple("[\r\n]\\s*", g_strstrip(text), G_REGEX_RAW, 0);
    if (g_strv_length(lines) != G_N_ELEMENTS(rows)) {
        return FAIL(error, FAULT_INPUT,
                    "%s should have three lines: the global sizes, the local ones and the offsets",
                    name);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const int count = parse_numbers(name, lines[i], rows[i], 3, error);
        if (count == 0) {
            return false;
        }
        if (i > 0 && count != capture->dimensions) {
            return FAIL(error, FAULT_INPUT, "the lines of %s differ in their dimensions", name);
        }
        capture->dimensions = count;
    }
    return check_shape(capture, error);
}

static bool read_names(const Reader *reader, GError **error)
{
    Capture *capture = reader->capture;
    size_t number = 0;
    if (!(capture->kernel = read_text(reader, "kernelName.txt", error)) ||
        !(capture->options = read_text(reader, "buildOptions.txt", error)) ||
        !read_number(reader, "enqueueNumber.txt", &number, error)) {
        return false;
    }
    capture->number = (long)number;
    capture->device = g_strdup("");
    g_strstrip(g_strdelimit(capture->options, "\r\n", ' '));
    if (!g_utf8_validate(capture->options, -1, NULL)) {
        return FAIL(error, FAULT_INPUT, "buildOptions.txt is not UTF-8: save it as that");
    }
    if (!g_regex_match_simple("^[[:graph:]]+$", g_strstrip(capture->kernel), G_REGEX_RAW, 0) ||
        !g_str_is_ascii(capture->kernel)) {
        return FAIL(error, FAULT_INPUT, "kernelName.txt should hold one name");
    }
    return true;
}

static bool read_code(const Reader *reader, GError **error)
{
    Capture *capture = reader->capture;
    if (has_file(reader->folder, "kernel.spv")) {
        capture->kind = CODE_SPIRV;
        capture->code = read_bytes(reader, "kernel.spv", error);
    } else if (has_file(reader->folder, "kernel.cl")) {
        char *source = read_text(reader, "kernel.cl", error);
        capture->kind = CODE_OPENCL_C;
        capture->code = source ? g_bytes_new_take(source, strlen(source)) : NULL;
    } else {
        return FAIL(error, FAULT_INPUT,
                    "it has neither kernel.cl nor kernel.spv, and a device's binary cannot be "
                    "rewritten: have the program build from source or SPIR-V, and capture again");
    }
    return capture->code && (g_bytes_get_size(capture->code) > 0 ||
                             FAIL(error, FAULT_INPUT, "its kernel.cl or kernel.spv is empty"));
}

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
    if (!(allocation->before = read_bytes(reader, before, error)) ||
        !(allocation->after = read_bytes(reader, after, error))) {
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
static bool place_memory(const Reader *reader, const char *dump, GBytes *handle, Passed *passed,
                         GError **error)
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

static bool read_memory(const Reader *reader, const char *dump, const char *offset, Passed *passed,
                        GError **error)
{
    g_autoptr(GBytes) handle = g_steal_pointer(&passed->value);
    passed->kind = PASSED_MEMORY;
    if (!place_memory(reader, dump, handle, passed, error) ||
        (has_file(reader->folder, offset) &&
         !read_number(reader, offset, &passed->offset, error))) {
        return false;
    }
    const GArray *all = reader->capture->allocations;
    const size_t size = g_bytes_get_size(g_array_index(all, Allocation, passed->allocation).before);
    return passed->offset < size ||
           FAIL(error, FAULT_INPUT, "%s points past the %zu bytes of %s", offset, size, dump);
}

static bool read_argument(const Reader *reader, guint index, Passed *passed, GError **error)
{
    static const char nothing[sizeof(uint64_t)] = {0};
    g_autofree char *local = g_strdup_printf("Local%u.txt", index);
    g_autofree char *value = g_strdup_printf("Argument%u.bin", index);
    g_autofree char *offset = g_strdup_printf("SVM_Arg_Offset_%u.txt", index);
    if (has_file(reader->folder, local)) {
        passed->kind = PASSED_LOCAL;
        return read_number(reader, local, &passed->size, error) &&
               (passed->size > 0 || FAIL(error, FAULT_INPUT, "%s gives a size of 0", local));
    }
    if (!(passed->value = read_bytes(reader, value, error))) {
        return false;
    }
    if (g_bytes_get_size(passed->value) == 0) {
        return FAIL(error, FAULT_INPUT, "%s is empty", value);
    }
    const char *dump = g_hash_table_lookup(reader->dumps, GUINT_TO_POINTER(index));
    if (dump) {
        return read_memory(reader, dump, offset, passed, error);
    }
    if (!has_file(reader->folder, offset)) {
        return true;
    }
    g_autoptr(GBytes) pointer = g_steal_pointer(&passed->value);
    g_autoptr(GBytes) null = g_bytes_new_static(nothing, sizeof nothing);
    passed->kind = PASSED_NULL;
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
        if (!read_argument(reader, i, &g_array_index(arguments, Passed, i), error)) {
            return false;
        }
    }
    return true;
}

Capture *intercept_read(const char *launch_folder, GError **error)
{
    g_autoptr(Capture) capture = capture_new();
    g_autoptr(GHashTable) dumps = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) places =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    const Reader reader = {launch_folder, capture, dumps, places};
    if (!read_names(&reader, error) || !read_shape(&reader, error) || !read_code(&reader, error) ||
        !read_arguments(&reader, error)) {
        g_prefix_error(error, "%s: ", launch_folder);
        return NULL;
    }
    return g_steal_pointer(&capture);
}

/* Any one of these will do, so that a capture that lost a file is told so. */
bool intercept_is_launch(const char *folder)
{
    return has_file(folder, "kernelName.txt") || has_file(folder, "worksizes.txt") ||
           has_file(folder, "enqueueNumber.txt");
}

static int compare_paths(const void *first, const void *second)
{
    return strverscmp(*(char *const *)first, *(char *const *)second);
}

GPtrArray *intercept_list(const char *folder, GError **error)
{
    g_autofree char *inner = g_build_filename(folder, "Replay", NULL);
    const char *parent = g_file_test(inner, G_FILE_TEST_IS_DIR) ? inner : folder;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GDir) entries = g_dir_open(parent, 0, &cause);
    if (!entries) {
        FAULT_SET(error, FAULT_INPUT, "%s", cause->message);
        return NULL;
    }
    GPtrArray *launches = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = NULL; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(parent, name, NULL);
        if (intercept_is_launch(path) ||
            (g_str_has_prefix(name, LAUNCH_PREFIX) && g_file_test(path, G_FILE_TEST_IS_DIR))) {
            g_ptr_array_add(launches, g_steal_pointer(&path));
        }
    }
    g_ptr_array_sort(launches, compare_paths);
    return launches;
}
