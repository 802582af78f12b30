#include "cli/ranks.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/interrupt.h"
#include "core/progress.h"
#include "core/run.h"
#include "core/text.h"
#include "study/execute.h"

#define CLAIM_FILE ".reporting"

enum {
    POLL_MICROSECONDS = 250000,
    POLLS_A_SECOND = G_USEC_PER_SEC / POLL_MICROSECONDS,
    /* Ranks start together, and one that is alive writes a record at least this often. */
    START_SECONDS = 60,
    TELLING_SECONDS = 10,
    SILENCE_SECONDS = EXECUTE_TIMEOUT_SECONDS + START_SECONDS,
};

bool ranks_take_turn(Turn *turn, const char *folder, const DeviceInfo *device, GError **error)
{
    g_autofree char *which = g_strjoin(" ", device->uuid, g_get_host_name(), NULL);
    g_autofree char *slug = text_slug(which);
    g_autofree char *path = g_strconcat(folder, "/.turn-", slug, NULL);
    turn->file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (turn->file < 0) {
        return FAIL_DISK(error, "write", path);
    }
    /* Some cluster file systems have no locks, and there the ranks do not wait. */
    for (int tries = 0; lockf(turn->file, F_TLOCK, 0) != 0 && (errno == EAGAIN || errno == EACCES);
         tries++) {
        if (tries == 0) {
            progress_warn("another rank has %s; waiting for it, since there are more ranks here "
                          "than devices",
                          device->name);
        }
        if (!interrupt_check(error)) {
            ranks_end_turn(turn);
            return false;
        }
        g_usleep(POLL_MICROSECONDS);
    }
    return true;
}

void ranks_end_turn(Turn *turn)
{
    close(turn->file);
}

typedef struct {
    int begun; /* and not yet ended */
    int ended;
    gint64 size; /* of their records so far */
} Census;

static gint64 size_below(const char *folder, int depth)
{
    g_autofree char *path = g_build_filename(folder, RUN_FILE, NULL);
    struct stat status;
    gint64 size = stat(path, &status) == 0 ? status.st_size : 0;
    g_autoptr(GDir) listing = depth > 0 ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *below = g_build_filename(folder, name, NULL);
        size += size_below(below, depth - 1);
    }
    return size;
}

bool ranks_have_records(const char *own_folder)
{
    return size_below(own_folder, 1) > 0;
}

/* A note from an earlier launch into this folder does not count. */
static bool count_rank(Census *census, const Rank *rank, const char *folder, int index)
{
    g_autofree char *own = rank_folder(folder, index);
    g_autoptr(json_t) note = rank_read_note(own);
    const bool current = note && record_has(note, "job", rank->job);
    const bool ended = current && record_flag(note, "ended");
    census->ended += ended;
    census->begun += current && !ended;
    census->size += current && !ended ? size_below(own, 1) : 0;
    return ended;
}

bool ranks_claim_report(const Rank *rank, const char *folder)
{
    Census census = {0};
    for (int index = 0; index < rank->count; index++) {
        if (!count_rank(&census, rank, folder, index)) {
            return false;
        }
    }
    g_autofree char *claim = g_build_filename(folder, CLAIM_FILE, NULL);
    return g_mkdir(claim, 0777) == 0;
}

void ranks_release_report(const char *folder)
{
    g_autofree char *claim = g_build_filename(folder, CLAIM_FILE, NULL);
    if (g_file_test(claim, G_FILE_TEST_EXISTS) && g_rmdir(claim) != 0 && errno != ENOENT) {
        progress_warn("cannot remove %s: %s", claim, g_strerror(errno));
    }
}

void ranks_outlive_others(const Rank *rank, const char *folder)
{
    g_autofree char *claim = g_build_filename(folder, CLAIM_FILE, NULL);
    Census last = {0};
    for (int quiet = 0; !interrupt_signal(); quiet++) {
        Census census = {0};
        for (int index = 0; index < rank->count; index++) {
            count_rank(&census, rank, folder, index);
        }
        /* The last to end takes a moment to claim the report. */
        g_usleep(POLL_MICROSECONDS);
        quiet = census.size != last.size || census.ended != last.ended ? 0 : quiet;
        last = census;
        const bool done = census.ended == rank->count && !g_file_test(claim, G_FILE_TEST_EXISTS);
        if ((done && quiet > 0) ||
            quiet > POLLS_A_SECOND * (census.begun > 0 ? SILENCE_SECONDS : START_SECONDS)) {
            return;
        }
    }
}

void ranks_tell_once(const Rank *rank, GError *error)
{
    /* The launcher kills every rank when one exits, so give rank 0 time to print the error. */
    const bool waits = rank->all_or_none && rank->index > 0;
    for (int polls = 0; waits && !interrupt_signal() && polls < POLLS_A_SECOND * TELLING_SECONDS;
         polls++) {
        g_usleep(POLL_MICROSECONDS);
    }
    /* The ranks of a node have the same arguments and files. */
    if (waits ? interrupt_signal() != 0 : rank->local > 0 && fault_of(error) == FAULT_INPUT) {
        *error->message = '\0';
    } else if (rank->index > 0) {
        g_prefix_error(&error, "rank %d: ", rank->index);
    }
}
