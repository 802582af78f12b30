#include "replay/recording/program.h"

#include <signal.h>
#include <sys/wait.h>

#include "core/command.h"

static void restore_signals(void *mask)
{
    signal(SIGXFSZ, SIG_DFL);
    sigprocmask(SIG_SETMASK, mask, NULL);
}

static bool start(char **command, char **environment, sigset_t *mask, GPid *process, GError **error)
{
    const GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                              G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
    g_autoptr(GError) cause = NULL;
    return g_spawn_async(NULL, command, environment, flags, restore_signals, mask, process,
                         &cause) ||
           command_fail_to_start(command[0], cause, error);
}

static bool wait_for(GPid process, const sigset_t *watched, int *wait_status, GError **error)
{
    int interrupt = 0;
    pid_t ended = 0;
    while ((ended = waitpid(process, wait_status, WNOHANG)) == 0) {
        siginfo_t arrived;
        const int number = sigwaitinfo(watched, &arrived);
        /* A terminal's signals have gone to the program as well. */
        if (number > 0 && number != SIGCHLD && arrived.si_code != SI_KERNEL) {
            kill(process, number);
        }
        interrupt = number == SIGINT || number == SIGTERM ? number : interrupt;
    }
    return (ended > 0 || FAIL_SYSTEM(error, "wait for", "the program")) &&
           (!interrupt || raise(interrupt) == 0 || FAIL_SYSTEM(error, "raise", "a signal"));
}

bool program_run(char **command, char **environment, int *wait_status, GError **error)
{
    static const int numbers[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
    sigset_t watched;
    sigset_t usual;
    sigemptyset(&watched);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        sigaddset(&watched, numbers[i]);
    }
    if (signal(SIGCHLD, SIG_DFL) == SIG_ERR || sigprocmask(SIG_BLOCK, &watched, &usual) != 0) {
        return FAIL_SYSTEM(error, "watch", "for signals");
    }
    GPid process = 0;
    const bool ran = start(command, environment, &usual, &process, error) &&
                     wait_for(process, &watched, wait_status, error);
    sigprocmask(SIG_SETMASK, &usual, NULL);
    return ran;
}
