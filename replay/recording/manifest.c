#include "replay/recording/manifest.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/files.h"
#include "replay/recording/format.h"
#include "replay/recording/tally.h"

static void remove_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    unlink(path);
}

/* What an attempt that saved nothing left may go, so that the next can have the same --out. */
static bool holds_recording(const char *folder)
{
    g_autoptr(GArray) numbers = format_launch_numbers(folder);
    g_autoptr(json_t) manifest = format_load(folder, MANIFEST_FILE, "recording", NULL);
    const bool in_vain = manifest && json_array_size(json_object_get(manifest, "launches")) == 0;
    return numbers->len > 0 || format_has_file(folder, LAUNCH_FILE) ||
           format_has_file(folder, TALLY_FILE) || format_has_file(folder, REFUSALS_FILE) ||
           (format_has_file(folder, MANIFEST_FILE) && !in_vain);
}

bool manifest_begin(const char *folder, GError **error)
{
    if (holds_recording(folder)) {
        return FAIL(error, FAULT_INPUT,
                    "%s already holds a recording, or is being recorded into: give another --out, "
                    "or remove it",
                    folder);
    }
    if (g_mkdir_with_parents(folder, 0777) != 0) {
        return FAIL_DISK(error, "make the folder", folder);
    }
    Tally *tally = tally_open(folder, true, error);
    if (!tally) {
        return false;
    }
    tally_close(tally);
    remove_file(folder, MANIFEST_FILE);
    return true;
}

void manifest_abandon(const char *folder)
{
    remove_file(folder, TALLY_FILE);
    rmdir(folder);
}

static bool add_tally(json_t *manifest, const char *folder, GError **error)
{
    Tally *tally = tally_open(folder, false, error);
    if (!tally) {
        return false;
    }
    json_t *kernels = json_array();
    for (const TalliedKernel *place = tally->kernels; place < tally->kernels + TALLY_KERNELS;
         place++) {
        if (place->hash != 0) {
            g_autofree char *name = g_strndup(place->name, sizeof place->name);
            json_t *kernel = json_object();
            record_set_text(kernel, "name", name);
            record_set_integer(kernel, "launches", place->launches);
            json_array_append_new(kernels, kernel);
        }
    }
    record_set_integer(manifest, "bytes", (long long)tally->bytes);
    record_set_integer(manifest, "seen", tally->launches);
    if (tally->unwritten > 0) {
        record_set_integer(manifest, "unwritten", tally->unwritten);
    }
    json_object_set_new(manifest, "kernels", kernels);
    tally_close(tally);
    return true;
}

static json_t *read_refusals(const char *folder)
{
    json_t *refusals = json_array();
    g_autofree char *path = g_build_filename(folder, REFUSALS_FILE, NULL);
    g_autofree char *text = NULL;
    char *place = NULL;
    if (g_file_get_contents(path, &text, NULL, NULL)) {
        for (char *line = strtok_r(text, "\n", &place); line; line = strtok_r(NULL, "\n", &place)) {
            json_array_append_new(refusals, json_loads(line, 0, NULL));
        }
    }
    return refusals;
}

static void add_launches(json_t *manifest, const char *folder)
{
    json_t *launches = json_array();
    json_t *refusals = read_refusals(folder);
    g_autoptr(GArray) numbers = format_launch_numbers(folder);
    for (guint i = 0; i < numbers->len; i++) {
        const long number = g_array_index(numbers, long, i);
        g_autofree char *own = format_launch_folder(folder, number);
        g_autoptr(json_t) launch = format_load(own, LAUNCH_FILE, "launch", NULL);
        json_t *entry = json_object();
        record_set_integer(entry, "number", number);
        record_set_text(entry, "kernel", launch ? record_text(launch, "kernel") : "a kernel");
        if (!launch) {
            record_set_text(entry, "reason", "the program ended while it was being saved");
            files_remove_tree(own);
        }
        json_array_append_new(launch ? launches : refusals, entry);
    }
    json_object_set_new(manifest, "launches", launches);
    json_object_set_new(manifest, "refusals", refusals);
}

json_t *manifest_finish(const char *folder, char *const *command, int wait_status, GError **error)
{
    g_autoptr(json_t) manifest = format_new("recording");
    json_t *words = json_array();
    for (; *command; command++) {
        g_autofree char *valid = g_utf8_make_valid(*command, -1);
        json_array_append_new(words, json_string(valid));
    }
    json_object_set_new(manifest, "command", words);
    if (WIFSIGNALED(wait_status)) {
        record_set_integer(manifest, "signal", WTERMSIG(wait_status));
    } else {
        record_set_integer(manifest, "exit_status", WEXITSTATUS(wait_status));
    }
    add_launches(manifest, folder);
    if (!add_tally(manifest, folder, error)) {
        return NULL;
    }
    /* First, since on a full disk the manifest needs their room. */
    remove_file(folder, TALLY_FILE);
    remove_file(folder, REFUSALS_FILE);
    return format_save(folder, MANIFEST_FILE, manifest, error) ? g_steal_pointer(&manifest) : NULL;
}
