#include "study/program/sandbox/guardian.h"

#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/files.h"
#include "core/progress.h"
#include "study/program/preload/notice.h"
#include "study/program/sandbox/channel.h"
#include "study/program/sandbox/contents.h"
#include "study/program/sandbox/outputs.h"
#include "study/program/sandbox/processes.h"

enum {
    POLL_MILLISECONDS = 50,
    /* For a program that is told to stop, and for what one leaves running, such as a `tee`. */
    GRACE_MILLISECONDS = 1000,
};

typedef struct {
    int channel;
    const char *scratch;
    const char *work;
    char *library; /* as LD_PRELOAD names it */
    char *saved;   /* a folder for each undo log */
    unsigned log_count;
    Processes processes;
    bool is_orphaned; /* fpmap has gone */

    UndoLog *kept;      /* the kept run's, which is not undone until another run needs it to be */
    UndoLog *redo;      /* after that, what brings its files back */
    GHashTable *inputs; /* the files that it opened for writing and left as they were */
    GError *damage;     /* why some file is not as it should be; no run follows that */
} Guardian;

typedef struct {
    char **command;
    char **environment;
    char **files;
    char **exempt;
    char *directory;
    char *folder;
    gboolean is_kept;
    const int *streams;

    bool was_stopped;
    double seconds;
    char **copies;
    GString *notes;
} Run;

static void run_clear(Run *run)
{
    g_strfreev(run->command);
    g_strfreev(run->environment);
    g_strfreev(run->files);
    g_strfreev(run->exempt);
    g_free(run->directory);
    g_free(run->folder);
    g_strfreev(run->copies);
    g_string_free(run->notes, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static GString *next_note(Run *run)
{
    return g_string_append(run->notes, run->notes->len ? "; " : "");
}

static UndoLog *new_log(Guardian *guardian)
{
    g_autofree char *folder = g_strdup_printf("%s/%u", guardian->saved, ++guardian->log_count);
    return undo_new(folder);
}

/* For a log whose failure leaves the user's files wrong. */
static void apply(Guardian *guardian, UndoLog *log, GPtrArray *left)
{
    if (!guardian->damage && !undo_apply(log, NULL, left, &guardian->damage)) {
        g_autofree char *where = g_strconcat("; the saved files stay in ", guardian->saved, NULL);
        fault_append(&guardian->damage, where);
    }
}

static bool check_damage(const Guardian *guardian, GError **error)
{
    if (guardian->damage) {
        g_propagate_error(error, g_error_copy(guardian->damage));
    }
    return !guardian->damage;
}

/* Even after damage, the kept run's files are brought back as far as they can be. */
static void redo_kept(Guardian *guardian)
{
    g_autoptr(UndoLog) redo = g_steal_pointer(&guardian->redo);
    if (redo && guardian->damage) {
        undo_apply(redo, NULL, NULL, NULL);
    } else if (redo) {
        apply(guardian, redo, NULL);
    }
}

/* If the kept run's files cannot be saved they stay where they are, and no other run can follow. */
static bool undo_kept(Guardian *guardian, GPtrArray *left, GError **error)
{
    if (!guardian->kept) {
        return true;
    }
    if (undo_has_failed(guardian->kept)) {
        return FAIL(error, FAULT_RUN, "the files of the first run could not be set aside");
    }
    guardian->redo = new_log(guardian);
    if (!undo_apply(guardian->kept, guardian->redo, left, error)) {
        redo_kept(guardian);
        return false;
    }
    g_clear_pointer(&guardian->kept, undo_free);
    return true;
}

static void append_setting(Run *run, const char *name, const char *value)
{
    const char *earlier = g_environ_getenv(run->environment, name);
    g_autofree char *both = g_strjoin(":", earlier && *earlier ? earlier : value,
                                      earlier && *earlier ? value : NULL, NULL);
    run->environment = g_environ_setenv(run->environment, name, both, TRUE);
}

/* Ours is the last library, so that it sees the calls as the user's own libraries pass them on. */
static bool start(Guardian *guardian, Run *run, Watch *watch, GError **error)
{
    const char *name = run->command[0];
    g_autofree char *program = strchr(name, '/') ? g_canonicalize_filename(name, run->directory)
                                                 : g_find_program_in_path(name);
    if (program) {
        watch_note_program(watch, program);
    }
    append_setting(run, "LD_PRELOAD", guardian->library);
    append_setting(run, "ASAN_OPTIONS", NOTICE_ASAN_OPTION);
    run->environment =
        g_environ_setenv(run->environment, NOTICE_SOCKET_VARIABLE, watch->socket_name, TRUE);
    return processes_start(&guardian->processes, run->command, run->directory, run->environment,
                           run->streams, error);
}

/* The signal that fpmap wants sent, or 0. */
static int hear_stop(Guardian *guardian)
{
    if (guardian->is_orphaned || !channel_has_message(guardian->channel)) {
        return 0;
    }
    MessageKind kind = MESSAGE_STOP;
    g_autoptr(GVariant) body = channel_receive(guardian->channel, &kind, NULL);
    guardian->is_orphaned = !body;
    return body ? g_variant_get_int32(body) : SIGTERM;
}

/* Answers the run's notices until it has no process left, or their time is up. */
static bool supervise(Guardian *guardian, Run *run, Watch *watch, GError **error)
{
    Processes *processes = &guardian->processes;
    const gint64 start_time = g_get_monotonic_time();
    gint64 deadline = G_MAXINT64;
    for (bool remain = true; remain && g_get_monotonic_time() < deadline;) {
        const int others[] = {guardian->is_orphaned ? -1 : guardian->channel, processes->exits};
        if (!watch_serve(watch, others, POLL_MILLISECONDS, error)) {
            return false;
        }
        const gint64 now = g_get_monotonic_time();
        if (!processes->has_ended) {
            run->seconds = (double)(now - start_time) / G_TIME_SPAN_SECOND;
        }
        remain = processes_remain(processes);
        const int stop = hear_stop(guardian);
        if (stop && !processes->has_ended) {
            run->was_stopped = true;
            kill(-processes->program, stop);
        }
        if (stop || processes->has_ended) {
            deadline = MIN(deadline, now + GRACE_MILLISECONDS * G_TIME_SPAN_MILLISECOND);
        }
    }
    return true;
}

/* Any process may write in the user's folder, so a change counts only if we could have missed it.
 */
static void note_unseen_writes(Run *run, const Watch *watch, struct timespec began)
{
    const char *program = watch->unwatched ? watch->unwatched : run->command[0];
    g_autofree char *unseen = watch->unwatched || !watch->has_heard
                                  ? outputs_find_unseen(run->directory, began, watch)
                                  : NULL;
    if (unseen) {
        g_string_append_printf(next_note(run),
                               "%s %s, so what it writes is not undone, and %s changed while it "
                               "ran (name such files with --output)",
                               program,
                               watch->unwatched ? "is statically linked"
                                                : "could not be watched through LD_PRELOAD",
                               unseen);
    }
}

static bool execute(Guardian *guardian, Run *run, Watch *watch, GError **error)
{
    g_autoptr(GArray) outputs = outputs_expect(run->files, run->directory, watch, error);
    struct timespec began;
    clock_gettime(CLOCK_REALTIME_COARSE, &began);
    if (!outputs || !start(guardian, run, watch, error)) {
        return false;
    }
    channel_send(guardian->channel, MESSAGE_STARTED, NULL, NULL);
    const bool is_watched = supervise(guardian, run, watch, error);
    if (!processes_kill_all(&guardian->processes, is_watched ? error : NULL) || !is_watched) {
        return false;
    }
    note_unseen_writes(run, watch, began);
    run->copies = outputs_collect(outputs, run->folder, watch, error);
    return run->copies;
}

static void remember_inputs(Guardian *guardian, const Watch *watch)
{
    g_autoptr(GList) paths = g_hash_table_get_keys(watch->opened);
    for (const GList *path = paths; path; path = path->next) {
        if (!undo_has_changed(watch->log, path->data)) {
            g_hash_table_add(guardian->inputs, g_strdup(path->data));
        }
    }
}

/*
 * Some programs open their input for writing and only read it. If such a file changes in a later
 * run, the user may have edited it, so the changed file is not thrown away.
 */
static void rescue_inputs(Guardian *guardian, Run *run, const Watch *watch)
{
    g_autoptr(GList) paths = g_hash_table_get_keys(guardian->inputs);
    for (const GList *item = paths; item; item = item->next) {
        const char *path = item->data;
        if (g_hash_table_contains(watch->written, path) || !undo_has_changed(watch->log, path)) {
            continue;
        }
        g_autofree char *folder = files_make_scratch(NULL);
        g_autofree char *copy = folder ? g_strconcat(folder, strrchr(path, '/'), NULL) : NULL;
        const bool is_copied = copy && contents_copy(path, copy);
        g_string_append_printf(next_note(run),
                               "%s changed while the program had it open, and was put back; if "
                               "that was your edit, %s%s",
                               path, is_copied ? "it is in " : "make it again",
                               is_copied ? copy : "");
    }
}

static bool run_and_undo(Guardian *guardian, Run *run, GPtrArray *left, GError **error)
{
    g_autoptr(Exemptions) exemptions =
        exemptions_new(run->exempt, run->directory, run->environment);
    g_autoptr(UndoLog) log = new_log(guardian);
    g_auto(Watch) watch = {
        .log = log, .exemptions = exemptions, .protected_folder = guardian->saved};
    if (!watch_start(&watch, error)) {
        return false;
    }
    const bool ran = execute(guardian, run, &watch, error);
    if (run->is_kept) {
        remember_inputs(guardian, &watch);
        guardian->kept = g_steal_pointer(&log);
        return ran;
    }
    rescue_inputs(guardian, run, &watch);
    apply(guardian, log, left);
    return ran && check_damage(guardian, error);
}

/* Returns the body of MESSAGE_ENDED. */
static GVariant *obey_run(Guardian *guardian, GVariant *body, const int *streams, GError **error)
{
    g_auto(Run) run = {.streams = streams, .notes = g_string_new(NULL)};
    g_variant_get(body, RUN_FORMAT, &run.command, &run.environment, &run.files, &run.exempt,
                  &run.directory, &run.folder, &run.is_kept);
    g_autoptr(GPtrArray) left = g_ptr_array_new_with_free_func(g_free);
    if (!check_damage(guardian, error) || !undo_kept(guardian, left, error) ||
        !run_and_undo(guardian, &run, left, error)) {
        return NULL;
    }
    g_autoptr(Exemptions) exemptions = exemptions_new(run.exempt, run.directory, run.environment);
    if (left->len > 0 && !exemptions_lie_below(exemptions, left->pdata[0])) {
        g_string_append_printf(next_note(&run),
                               "the program made the folder %s, which stays because it holds files "
                               "that the program was not seen to write",
                               (char *)left->pdata[0]);
    }
    return g_variant_new(ENDED_FORMAT, guardian->processes.wait_status, run.was_stopped,
                         run.seconds, run.copies, run.notes->str);
}

static bool reply(const Guardian *guardian, MessageKind kind, GVariant *body, const GError *failure)
{
    if (failure) {
        const int fault = failure->domain == FAULT_DOMAIN ? failure->code : FAULT_RUN;
        body = g_variant_new(FAILED_FORMAT, fault, failure->message);
    }
    return channel_send(guardian->channel, failure ? MESSAGE_FAILED : kind, body, NULL);
}

/* A MESSAGE_STOP here came too late for its run. */
static void obey_until_closed(Guardian *guardian)
{
    for (MessageKind kind = MESSAGE_STOP; kind != MESSAGE_CLOSE;) {
        int streams[STREAM_COUNT];
        g_autoptr(GVariant) body = channel_receive(guardian->channel, &kind, streams);
        if (!body) {
            return;
        }
        if (kind == MESSAGE_RUN) {
            g_autoptr(GError) failure = NULL;
            GVariant *result = obey_run(guardian, body, streams, &failure);
            for (int i = 0; i < STREAM_COUNT; i++) {
                close(streams[i]);
            }
            reply(guardian, MESSAGE_ENDED, result, failure);
        }
    }
}

/* LD_PRELOAD has no way to quote a space or a colon, so such a path goes by another name. */
static bool find_library(Guardian *guardian, GError **error)
{
    guardian->library = files_find_library("sandbox.so", error);
    if (!guardian->library || !strpbrk(guardian->library, " :")) {
        return guardian->library;
    }
    g_autofree char *path = guardian->library;
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    guardian->library = g_strdup_printf("/proc/%d/fd/%d", getpid(), file);
    return file >= 0 || FAIL_SYSTEM(error, "open", path);
}

/* Its own session and name keep it clear of a signal meant for fpmap's group, or for "fpmap". */
static _Noreturn void guard(Guardian *guardian)
{
    guardian->saved = g_build_filename(guardian->scratch, "saved", NULL);
    guardian->inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GError **damage = &guardian->damage;
    const bool is_ready = ((setsid() >= 0 && prctl(PR_SET_NAME, "undo-guardian") == 0) ||
                           FAIL_SYSTEM(damage, "detach", "a process")) &&
                          processes_prepare(&guardian->processes, damage) &&
                          find_library(guardian, damage);
    obey_until_closed(guardian);

    /* This first, since the kept run's files may need the room. */
    files_remove_tree(guardian->work);
    redo_kept(guardian);
    if (!guardian->damage || !is_ready) {
        files_remove_tree(guardian->scratch);
    }
    if (!reply(guardian, MESSAGE_CLOSED, NULL, guardian->damage) && guardian->damage) {
        progress_say("%s", guardian->damage->message);
    }
    _exit(0);
}

bool guardian_start(const char *scratch, const char *work, pid_t *process, int *channel,
                    GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return FAIL_SYSTEM(error, "make", "a channel");
    }
    Guardian guardian = {.channel = ends[1], .scratch = scratch, .work = work};
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &guardian.processes.usual_mask);
    *process = fork();
    if (*process == 0) {
        close(ends[0]);
        guard(&guardian);
    }
    const bool started = *process > 0 || FAIL_SYSTEM(error, "start", "a process");
    sigprocmask(SIG_SETMASK, &guardian.processes.usual_mask, NULL);
    close(ends[1]);
    *channel = ends[0];
    if (!started) {
        close(ends[0]);
    }
    return started;
}
