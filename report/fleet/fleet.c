#include "report/fleet/fleet.h"

#include <glib/gstdio.h>
#include <string.h>

#include "core/interrupt.h"
#include "core/parallel.h"
#include "core/rank.h"

enum {
    DEPTH_LIMIT = 2, /* a rank's folder, and then a device's */
    RANK_LIMIT = 1 << 20,
};

typedef struct {
    GPtrArray *members;
    GError **faults; /* for each */
} Reading;

static void free_member(void *pointer)
{
    Member *member = pointer;
    g_free(member->path);
    json_decref(member->header);
    g_free(member->loss);
    g_free(member->missing);
    g_free(member->resume);
    g_array_unref(member->metrics);
    g_clear_pointer(&member->run, run_free);
    g_free(member);
}

static Member *add_member(GPtrArray *members, const char *path)
{
    Member *member = g_new0(Member, 1);
    member->path = g_strdup(path);
    member->metrics = g_array_new(FALSE, FALSE, sizeof(Metrics));
    g_ptr_array_add(members, member);
    return member;
}

static bool has_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static int compare_names(const void *left, const void *right)
{
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

static GPtrArray *list_folders(const char *folder)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
            g_ptr_array_add(folders, g_steal_pointer(&path));
        }
    }
    g_ptr_array_sort(folders, compare_names);
    return folders;
}

/* Any rank's note says how many there were. */
static void add_vanished_ranks(GPtrArray *members, const char *folder, const GPtrArray *below)
{
    double count = 0;
    for (guint i = 0; i < below->len && !(count > 0); i++) {
        g_autoptr(json_t) note = rank_read_note(below->pdata[i]);
        count = record_number(note, "ranks");
    }
    for (int rank = 0; rank < count && rank < RANK_LIMIT; rank++) {
        g_autofree char *own = rank_folder(folder, rank);
        if (!g_file_test(own, G_FILE_TEST_EXISTS)) {
            add_member(members, own)->loss = g_strdup("this rank left nothing");
        }
    }
}

/* Says whether it found anything. */
static bool find_members(GPtrArray *members, const char *path, int depth)
{
    const guint before = members->len;
    if (!has_file(path, RUN_FILE) && depth < DEPTH_LIMIT) {
        g_autoptr(GPtrArray) below = list_folders(path);
        for (guint i = 0; i < below->len; i++) {
            find_members(members, below->pdata[i], depth + 1);
        }
        add_vanished_ranks(members, path, below);
    }
    if (members->len == before && (has_file(path, RUN_FILE) || has_file(path, RANK_FILE))) {
        add_member(members, path);
    }
    return members->len > before;
}

static void take_run(Member *member, const Run *run)
{
    g_array_unref(member->metrics);
    member->header = json_incref(run->header);
    member->metrics = metrics_of(run);
    member->measured = run_count(run, "ok");
    member->missing = run_describe_missing(run);
    member->resume = member->missing ? run_resume_command(run) : NULL;
    GStatBuf file;
    if (g_stat(run->path, &file) == 0) {
        member->disk = file.st_dev;
        member->inode = file.st_ino;
    }
}

/* A rank may die before its first whole line, and that is its own loss, not a damaged file. */
static bool has_a_line(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, RUN_FILE, NULL);
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    return file && g_mapped_file_get_length(file) > 0 &&
           memchr(g_mapped_file_get_contents(file), '\n', g_mapped_file_get_length(file));
}

static void read_member(void *data, guint index)
{
    const Reading *reading = data;
    Member *member = reading->members->pdata[index];
    g_autoptr(json_t) note = rank_read_note(member->path);
    if (note && !(record_flag(note, "ended") && record_has(note, "fault", ""))) {
        member->loss = g_strdup_printf("on %s: %s", record_text(note, "host"),
                                       record_flag(note, "ended") ? record_text(note, "fault")
                                                                  : "this rank did not finish");
    }
    if (member->loss && !has_a_line(member->path)) {
        return;
    }
    g_autoptr(Run) run = run_read(member->path, &reading->faults[index]);
    if (run) {
        take_run(member, run);
        member->run = reading->members->len <= FLEET_SHOWN_WHOLE ? g_steal_pointer(&run) : NULL;
    }
}

/* The run of each model that measured the most, as far as there is room. */
static bool read_representatives(const GPtrArray *members, GError **error)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    FOR_EACH (Member, member, members) {
        guint k = 0;
        while (k < chosen->len && !fleet_share_model(chosen->pdata[k], member)) {
            k++;
        }
        if (k == chosen->len && member->header && k < FLEET_SHOWN_WHOLE) {
            g_ptr_array_add(chosen, member);
        } else if (k < chosen->len && member->measured > ((Member *)chosen->pdata[k])->measured) {
            chosen->pdata[k] = member;
        }
    }
    FOR_EACH (Member, member, chosen) {
        member->run = run_read(member->path, error);
        if (!member->run) {
            return false;
        }
    }
    return true;
}

GPtrArray *fleet_read(const GPtrArray *paths, GError **error)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(free_member);
    for (guint i = 0; i < paths->len; i++) {
        /* With nothing found there, reading it as a run says what is wrong. */
        if (!find_members(members, paths->pdata[i], 0)) {
            add_member(members, paths->pdata[i]);
        }
    }
    Reading reading = {members, g_new0(GError *, members->len)};
    parallel_for(members->len, read_member, &reading);
    bool read = interrupt_check(error);
    for (guint i = 0; i < members->len; i++) {
        if (reading.faults[i]) {
            g_propagate_error(read ? error : NULL, reading.faults[i]);
            read = false;
        }
    }
    g_free(reading.faults);
    read = read && (members->len <= FLEET_SHOWN_WHOLE || read_representatives(members, error));
    return read ? g_steal_pointer(&members) : NULL;
}

const char *fleet_device(const Member *member, const char *field)
{
    return record_text(json_object_get(member->header, "device"), field);
}

double fleet_device_number(const Member *member, const char *field)
{
    return record_number(json_object_get(member->header, "device"), field);
}

bool fleet_is_finished(const Member *member)
{
    return member->measured > 0 && !member->missing;
}

bool fleet_are_one_run(const Member *a, const Member *b)
{
    return a == b || (a->inode != 0 && a->inode == b->inode && a->disk == b->disk);
}

bool fleet_has_finished(const GPtrArray *members, const Member *except)
{
    for (guint i = 0; i < members->len; i++) {
        if (fleet_is_finished(members->pdata[i]) &&
            !(except && fleet_are_one_run(members->pdata[i], except))) {
            return true;
        }
    }
    return false;
}

static bool share(const json_t *a, const json_t *b, const char *field)
{
    const json_t *first = json_object_get(a, field);
    const json_t *second = json_object_get(b, field);
    return first == second || json_equal(first, second);
}

bool fleet_share_options(const Member *a, const Member *b)
{
    return share(a->header, b->header, "options");
}

bool fleet_share_model(const Member *a, const Member *b)
{
    return strcmp(fleet_device(a, "name"), fleet_device(b, "name")) == 0;
}

bool fleet_are_alike(const Member *a, const Member *b)
{
    return fleet_share_model(a, b) && fleet_share_options(a, b);
}

bool fleet_share_operands(const Member *a, const Member *b)
{
    return share(a->header, b->header, "seed") &&
           share(json_object_get(a->header, "options"), json_object_get(b->header, "options"),
                 "effort");
}

bool fleet_share_build(const Member *a, const Member *b)
{
    const json_t *first = json_object_get(a->header, "versions");
    const json_t *second = json_object_get(b->header, "versions");
    return share(first, second, "fpmap") && share(first, second, "kernels") &&
           share(first, second, "compiler");
}
