#include "study/program/sandbox/processes.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/command.h"

enum {
    KILL_POLL_MILLISECONDS = 20,
    KILL_SECONDS = 60, /* a driver can be slow to let go of a large context */
};

bool processes_prepare(Processes *processes, GError **error)
{
    sigset_t exits;
    sigemptyset(&exits);
    sigaddset(&exits, SIGCHLD);
    processes->exits = signalfd(-1, &exits, SFD_CLOEXEC | SFD_NONBLOCK);
    if (processes->exits < 0 || signal(SIGCHLD, SIG_DFL) == SIG_ERR ||
        prctl(PR_SET_CHILD_SUBREAPER, 1) != 0 ||
        getrlimit(RLIMIT_NOFILE, &processes->usual_file_limit) != 0) {
        return FAIL_SYSTEM(error, "watch over", "the program's processes");
    }
    /* Each file with several names takes a descriptor, while there are some to spare. */
    const rlim_t most = processes->usual_file_limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){most, most});
    return true;
}

static void set_up_child(void *data)
{
    const Processes *processes = data;
    struct rlimit cores;
    if (setsid() < 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 ||
        getrlimit(RLIMIT_CORE, &cores) != 0 ||
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, cores.rlim_max}) != 0 ||
        setrlimit(RLIMIT_NOFILE, &processes->usual_file_limit) != 0 ||
        signal(SIGXFSZ, SIG_DFL) == SIG_ERR ||
        sigprocmask(SIG_SETMASK, &processes->usual_mask, NULL) != 0) {
        _exit(FAULT_RUN);
    }
}

bool processes_start(Processes *processes, char **command, const char *directory,
                     char **environment, const int *streams, GError **error)
{
    const GSpawnFlags flags =
        G_SPAWN_SEARCH_PATH_FROM_ENVP | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
    g_autoptr(GError) cause = NULL;
    processes->has_ended = false;
    return g_spawn_async_with_fds(directory, command, environment, flags, set_up_child, processes,
                                  &processes->program, streams[0], streams[1], streams[2],
                                  &cause) ||
           command_fail_to_start(command[0], cause, error);
}

bool processes_remain(Processes *processes)
{
    struct signalfd_siginfo arrived;
    while (read(processes->exits, &arrived, sizeof arrived) > 0) {
    }
    int status = 0;
    pid_t ended = 0;
    while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
        if (ended == processes->program && !processes->has_ended) {
            processes->has_ended = true;
            processes->wait_status = status;
        }
    }
    return ended == 0;
}

/* /proc/PID/stat reads "PID (NAME) STATE PARENT ...", and the name may hold any character. */
static bool is_our_child(const char *process)
{
    g_autofree char *path = g_build_filename("/proc", process, "stat", NULL);
    g_autofree char *text = NULL;
    const char *name_end = g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, ')') : NULL;
    return name_end && strlen(name_end) > 4 && strtol(name_end + 4, NULL, 10) == getpid();
}

/* A child's number cannot pass to another process before we collect it, so this hits no other. */
static bool kill_children(GError **error)
{
    g_autoptr(GDir) all = g_dir_open("/proc", 0, error);
    for (const char *name; all && (name = g_dir_read_name(all));) {
        if (g_ascii_isdigit(name[0]) && is_our_child(name) &&
            kill((pid_t)strtol(name, NULL, 10), SIGKILL) != 0) {
            return FAIL_SYSTEM(error, "end the program's process", name);
        }
    }
    return all;
}

/* The children of those that are killed become ours, and go in the next round. */
bool processes_kill_all(Processes *processes, GError **error)
{
    const gint64 deadline = g_get_monotonic_time() + KILL_SECONDS * G_TIME_SPAN_SECOND;
    while (processes_remain(processes)) {
        if (g_get_monotonic_time() > deadline) {
            return FAIL(error, FAULT_RUN, "the program is still there %d s after it was killed",
                        KILL_SECONDS);
        }
        if (!kill_children(error)) {
            return false;
        }
        poll(&(struct pollfd){.fd = processes->exits, .events = POLLIN}, 1, KILL_POLL_MILLISECONDS);
    }
    return true;
}
