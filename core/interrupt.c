#include "core/interrupt.h"

#include <signal.h>
#include <stdatomic.h>

static atomic_int arrived;

static void note_signal(int number)
{
    arrived = number;
}

static bool handle(int number, void (*handler)(int), GError **error)
{
    const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    return sigaction(number, &action, NULL) == 0 ||
           FAIL_SYSTEM(error, "handle the signal", g_strsignal(number));
}

bool interrupt_watch(GError **error)
{
    /* A file-size limit should be a write that fails, like a full disk, and not sudden death. */
    return handle(SIGINT, note_signal, error) && handle(SIGTERM, note_signal, error) &&
           handle(SIGXFSZ, SIG_IGN, error);
}

bool interrupt_ignore(GError **error)
{
    return handle(SIGINT, SIG_IGN, error) && handle(SIGTERM, SIG_IGN, error);
}

int interrupt_signal(void)
{
    return arrived;
}

bool interrupt_check(GError **error)
{
    return !arrived || FAIL(error, FAULT_RUN, "interrupted");
}
