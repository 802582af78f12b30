#include "replay/recording/recording.h"

#include "replay/recording/format.h"
#include "replay/recording/intercept.h"
#include "replay/recording/reader.h"

/* Even one whose launch.json was never written. */
static bool is_own_launch(const char *folder)
{
    bool found = format_has_file(folder, LAUNCH_FILE) || format_has_file(folder, "before-0.bin");
    for (int kind = 0; kind < CODE_KINDS; kind++) {
        found = found || format_has_file(folder, format_code_files[kind]);
    }
    return found;
}

static bool refuse_empty(const char *folder, const json_t *manifest, GError **error)
{
    const json_t *refusal = json_array_get(json_object_get(manifest, "refusals"), 0);
    return refusal ? FAIL(error, FAULT_INPUT, "%s holds no launch; %s was refused: %s", folder,
                          record_text(refusal, "kernel"), record_text(refusal, "reason"))
                   : FAIL(error, FAULT_INPUT, "%s holds no launch: none was recorded", folder);
}

static bool list_manifest(const char *folder, GPtrArray *list, GError **error)
{
    g_autoptr(json_t) manifest = format_load(folder, MANIFEST_FILE, "recording", error);
    if (!manifest) {
        g_prefix_error(error, "%s: ", folder);
        return false;
    }
    if (!format_check_seal(manifest, error)) {
        g_prefix_error(error, "%s/%s is damaged, so name one launch's folder: ", folder,
                       MANIFEST_FILE);
        return false;
    }
    const json_t *launches = json_object_get(manifest, "launches");
    for (size_t i = 0; i < json_array_size(launches); i++) {
        const json_t *number = json_object_get(json_array_get(launches, i), "number");
        char *own = format_launch_folder(folder, (long)json_integer_value(number));
        g_ptr_array_add(list, own);
        if (!format_has_file(own, LAUNCH_FILE)) {
            return FAIL(error, FAULT_INPUT,
                        "the recording lacks %s/%s: copy it again, or name the folder of a launch "
                        "that is there",
                        own, LAUNCH_FILE);
        }
    }
    return list->len > 0 || refuse_empty(folder, manifest, error);
}

static bool refuse_cut_off(const char *folder, const GArray *numbers, GError **error)
{
    for (guint i = 0; i < numbers->len; i++) {
        g_autofree char *own = format_launch_folder(folder, g_array_index(numbers, long, i));
        if (format_has_file(own, LAUNCH_FILE)) {
            return FAIL(error, FAULT_INPUT,
                        "%s was cut off, or is still being recorded: it has no %s. A finished "
                        "launch can be replayed by naming its folder, such as %s",
                        folder, MANIFEST_FILE, own);
        }
    }
    return FAIL(error, FAULT_INPUT,
                "%s was cut off before any launch was saved, or is still being recorded", folder);
}

static bool list_foreign(const char *folder, GPtrArray *list, GError **error)
{
    GPtrArray *found = intercept_list(folder, error);
    if (!found) {
        return false;
    }
    for (guint i = 0; i < found->len; i++) {
        g_ptr_array_add(list, g_strdup(found->pdata[i]));
    }
    g_ptr_array_unref(found);
    return list->len > 0 ||
           FAIL(error, FAULT_INPUT,
                "%s is not a recording: name a folder that `fpmap record` or the Intercept Layer "
                "wrote",
                folder);
}

static bool list_launches(const char *folder, GPtrArray *list, GError **error)
{
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR)) {
        return FAIL(error, FAULT_INPUT, "a recording is a folder, and %s %s", folder,
                    g_file_test(folder, G_FILE_TEST_EXISTS) ? "is a file" : "does not exist");
    }
    if (format_has_file(folder, MANIFEST_FILE)) {
        return list_manifest(folder, list, error);
    }
    if (is_own_launch(folder) || intercept_is_launch(folder)) {
        g_ptr_array_add(list, g_strdup(folder));
        return true;
    }
    g_autoptr(GArray) numbers = format_launch_numbers(folder);
    return numbers->len > 0 || format_has_file(folder, TALLY_FILE)
               ? refuse_cut_off(folder, numbers, error)
               : list_foreign(folder, list, error);
}

GPtrArray *recording_list(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func(g_free);
    return list_launches(folder, list, error) ? g_steal_pointer(&list) : NULL;
}

json_t *recording_manifest(const char *folder)
{
    g_autofree char *holder = g_build_filename(folder, is_own_launch(folder) ? ".." : NULL, NULL);
    g_autoptr(json_t) manifest = format_load(holder, MANIFEST_FILE, "recording", NULL);
    return manifest && format_check_seal(manifest, NULL) ? g_steal_pointer(&manifest) : NULL;
}

Capture *recording_read(const char *launch_folder, GError **error)
{
    return !is_own_launch(launch_folder) && intercept_is_launch(launch_folder)
               ? intercept_read(launch_folder, error)
               : reader_load(launch_folder, error);
}
