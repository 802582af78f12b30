#include "replay/recording/format.h"

#include <string.h>

#include "core/files.h"
#include "core/version.h"

#define LAUNCH_PREFIX "launch-"

enum {
    MOST_JSON_BYTES = 16 << 20
};

const char *const format_code_names[CODE_KINDS] = {"ptx", "spirv", "opencl-c"};
const char *const format_code_files[CODE_KINDS] = {"code.ptx", "code.spv", "code.cl"};
const char *const format_passed_names[ARGUMENT_KINDS] = {"value", "memory", "local", "null"};

char *format_launch_folder(const char *folder, long number)
{
    g_autofree char *name = g_strdup_printf(LAUNCH_PREFIX "%ld", number);
    return g_build_filename(folder, name, NULL);
}

static int compare_numbers(const void *first, const void *second)
{
    return (*(const long *)first > *(const long *)second) -
           (*(const long *)first < *(const long *)second);
}

GArray *format_launch_numbers(const char *folder)
{
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(long));
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        guint64 parsed = 0;
        if (g_str_has_prefix(name, LAUNCH_PREFIX) &&
            g_ascii_string_to_unsigned(name + strlen(LAUNCH_PREFIX), 10, 0, G_MAXLONG, &parsed,
                                       NULL)) {
            const long number = (long)parsed;
            g_array_append_val(numbers, number);
        }
    }
    g_array_sort(numbers, compare_numbers);
    return numbers;
}

char *format_memory_file(const char *moment, guint allocation)
{
    return g_strdup_printf("%s-%u.bin", moment, allocation);
}

bool format_has_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

GBytes *format_map(const char *folder, const char *name, GError **error)
{
    if (!format_has_file(folder, name)) {
        FAULT_SET(error, FAULT_INPUT, "%s is missing", name);
        return NULL;
    }
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, &cause);
    if (!file) {
        FAULT_SET(error, FAULT_INPUT, "%s", cause->message);
        return NULL;
    }
    /* An empty file's mapping is NULL, which memcmp and its like may not be given. */
    return g_mapped_file_get_length(file) ? g_mapped_file_get_bytes(file)
                                          : g_bytes_new_static("", 0);
}

json_t *format_new(const char *kind)
{
    return json_pack("{ss si ss}", "kind", kind, "version", RECORDING_VERSION, "fpmap",
                     FPMAP_VERSION);
}

static char *seal_of(const json_t *document)
{
    g_autoptr(json_t) rest = json_deep_copy(document);
    json_object_del(rest, "checksum");
    g_autofree char *text = json_dumps(rest, JSON_COMPACT | JSON_SORT_KEYS);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text ? text : "", -1);
}

bool format_save(const char *folder, const char *name, json_t *document, GError **error)
{
    g_autofree char *seal = seal_of(document);
    record_set_text(document, "checksum", seal);
    g_autofree char *text = json_dumps(document, JSON_INDENT(2));
    g_autofree char *whole = g_strconcat(text, "\n", NULL);
    return (text || FAIL(error, FAULT_RUN, "there is no memory left to write %s", name)) &&
           files_write(folder, name, whole, strlen(whole), error);
}

static bool check_heading(const json_t *document, const char *name, const char *kind,
                          GError **error)
{
    const json_int_t version = json_integer_value(json_object_get(document, "version"));
    if (!record_has(document, "kind", kind) || version < 1) {
        return FAIL(error, FAULT_INPUT, "%s lacks the kind and version that fpmap gives it", name);
    }
    return version <= RECORDING_VERSION ||
           FAIL(error, FAULT_INPUT,
                "%s is of version %lld, and this fpmap reads up to version %d: use a newer fpmap",
                name, version, RECORDING_VERSION);
}

json_t *format_load(const char *folder, const char *name, const char *kind, GError **error)
{
    g_autoptr(GBytes) bytes = format_map(folder, name, error);
    if (!bytes) {
        return NULL;
    }
    size_t size = 0;
    const char *text = g_bytes_get_data(bytes, &size);
    if (size > MOST_JSON_BYTES) {
        FAULT_SET(error, FAULT_INPUT, "%s is over %d MiB", name, MOST_JSON_BYTES >> 20);
        return NULL;
    }
    json_error_t flaw;
    g_autoptr(json_t) document = json_loadb(text, size, JSON_REJECT_DUPLICATES, &flaw);
    if (!document) {
        FAULT_SET(error, FAULT_INPUT, "%s is damaged or cut off at line %d: %s", name, flaw.line,
                  flaw.text);
        return NULL;
    }
    return check_heading(document, name, kind, error) ? g_steal_pointer(&document) : NULL;
}

bool format_check_seal(const json_t *document, GError **error)
{
    g_autofree char *seal = seal_of(document);
    return record_has(document, "checksum", seal) ||
           FAIL(error, FAULT_INPUT, "its fields do not match its checksum");
}
