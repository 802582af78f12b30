#include "replay/recording/manifest.h"

#include <sys/wait.h>
#include <unistd.h>

#include "core/files.h"
#include "replay/recording/format.h"
#include "replay/recording/refusals.h"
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

static uint64_t total_time(const Tally *tally)
{
    uint64_t total = 0;
    for (size_t i = 0; i < TALLY_KERNELS; i++) {
        total += tally->kernels[i].nanoseconds;
    }
    return total;
}

static void set_share(json_t *entry, const TalliedKernel *kernel, uint64_t total)
{
    if (kernel && total > 0) {
        record_set_number(entry, "time_share", (double)kernel->nanoseconds / (double)total);
    }
}

static json_t *list_kernels(const Tally *tally, uint64_t total)
{
    json_t *kernels = json_array();
    for (const TalliedKernel *place = tally->kernels; place < tally->kernels + TALLY_KERNELS;
         place++) {
        if (place->hash != 0) {
            g_autofree char *name = g_strndup(place->name, sizeof place->name);
            json_t *kernel = json_object();
            record_set_text(kernel, "name", name);
            record_set_integer(kernel, "launches", place->launches);
            set_share(kernel, place, total);
            json_array_append_new(kernels, kernel);
        }
    }
    return kernels;
}

static void set_shares(const json_t *entries, Tally *tally, uint64_t total)
{
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        set_share(entry, tally_find(tally, record_text(entry, "kernel")), total);
    }
}

static bool add_tally(json_t *manifest, const char *folder, GError **error)
{
    Tally *tally = tally_open(folder, false, error);
    if (!tally) {
        return false;
    }
    const uint64_t total = total_time(tally);
    record_set_integer(manifest, "bytes", (long long)tally->bytes);
    record_set_integer(manifest, "seen", tally->launches);
    if (tally->unwritten > 0) {
        record_set_integer(manifest, "unwritten", tally->unwritten);
    }
    json_object_set_new(manifest, "kernels", list_kernels(tally, total));
    set_shares(json_object_get(manifest, "launches"), tally, total);
    set_shares(json_object_get(manifest, "refusals"), tally, total);
    tally_close(tally);
    return true;
}

/* Each kernel is tried several times, and only the outcome matters. */
static void drop_superseded(json_t *refusals, const json_t *launches)
{
    g_autoptr(GHashTable) settled = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(launches); i++) {
        g_hash_table_add(settled, (char *)record_text(json_array_get(launches, i), "kernel"));
    }
    for (size_t i = json_array_size(refusals); i-- > 0;) {
        const char *kernel = record_text(json_array_get(refusals, i), "kernel");
        if (g_hash_table_contains(settled, kernel)) {
            json_array_remove(refusals, i);
        } else {
            g_hash_table_add(settled, (char *)kernel);
        }
    }
}

static json_t *refuse_cut_off(long number)
{
    g_autoptr(GError) reason = g_error_new_literal(REFUSAL_DOMAIN, CAUSE_CUT_OFF,
                                                   "the program ended while it was being saved");
    return refusal_new("a kernel", number, reason);
}

static void add_launches(json_t *manifest, const char *folder, bool typical)
{
    json_t *launches = json_array();
    json_t *refusals = refusals_read(folder);
    g_autoptr(GArray) numbers = format_launch_numbers(folder);
    for (guint i = 0; i < numbers->len; i++) {
        const long number = g_array_index(numbers, long, i);
        g_autofree char *own = format_launch_folder(folder, number);
        g_autoptr(json_t) launch = format_load(own, LAUNCH_FILE, "launch", NULL);
        if (launch) {
            json_t *entry = json_object();
            record_set_integer(entry, "number", number);
            record_set_text(entry, "kernel", record_text(launch, "kernel"));
            json_array_append_new(launches, entry);
        } else {
            json_array_append_new(refusals, refuse_cut_off(number));
            files_remove_tree(own);
        }
    }
    if (typical) {
        drop_superseded(refusals, launches);
    }
    json_object_set_new(manifest, "launches", launches);
    json_object_set_new(manifest, "refusals", refusals);
}

json_t *manifest_finish(const char *folder, char *const *command, int wait_status, bool typical,
                        GError **error)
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
    add_launches(manifest, folder, typical);
    if (!add_tally(manifest, folder, error)) {
        return NULL;
    }
    /* First, since on a full disk the manifest needs their room. */
    remove_file(folder, TALLY_FILE);
    remove_file(folder, REFUSALS_FILE);
    return format_save(folder, MANIFEST_FILE, manifest, error) ? g_steal_pointer(&manifest) : NULL;
}
