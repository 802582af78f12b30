#include "core/child.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/interrupt.h"

enum {
    POLL_MILLISECONDS = 200
};

static _Noreturn void run_child(ChildFunction *function, const void *data, int channel,
                                pid_t parent)
{
    /* It must not outlive a parent that is killed, nor let a driver print among the records. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent || !interrupt_ignore(NULL) ||
        dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
        _exit(FAULT_RUN);
    }
    function(channel, data);
    exit(EXIT_SUCCESS);
}

bool child_start(Child *child, ChildFunction *function, const void *data, GError **error)
{
    int ends[2];
    if (fflush(NULL) != 0) {
        return FAIL_SYSTEM(error, "write", "the standard output");
    }
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return FAIL_SYSTEM(error, "make", "a channel");
    }
    const pid_t parent = getpid();
    *child = (Child){.unread = g_string_new(NULL), .channel = ends[0]};
    child->process = fork();
    if (child->process == 0) {
        close(ends[0]);
        run_child(function, data, ends[1], parent);
    }
    const bool started = child->process > 0 || FAIL_SYSTEM(error, "start", "a process");
    close(ends[1]);
    return started;
}

void child_send(int channel, const json_t *message)
{
    g_autofree char *line = record_line(message);
    if (dprintf(channel, "%s", line) < 0) {
        _exit(FAULT_RUN);
    }
}

bool child_tell(Child *child, const void *bytes, size_t size, GError **error)
{
    for (size_t done = 0; done < size;) {
        const ssize_t sent =
            send(child->channel, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) {
            return FAIL_SYSTEM(error, "write to", "the device's process");
        }
        done += (size_t)MAX(sent, 0);
    }
    return true;
}

bool child_listen(int channel, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t got = read(channel, (char *)bytes + done, size - done);
        if (got == 0 || (got < 0 && errno != EINTR)) {
            return false;
        }
        done += (size_t)MAX(got, 0);
    }
    return true;
}

bool child_finish(Child *child, GError **error)
{
    int status = 0;
    if (waitpid(child->process, &status, 0) < 0) {
        return FAIL_SYSTEM(error, "wait for", "the device's process");
    }
    child->process = 0;
    if (WIFSIGNALED(status)) {
        return FAIL(error, FAULT_RUN, "the device's process died: %s",
                    g_strsignal(WTERMSIG(status)));
    }
    return WEXITSTATUS(status) == 0 ||
           FAIL(error, FAULT_RUN, "the device's process exited with %d", WEXITSTATUS(status));
}

static bool read_more(Child *child, GError **error)
{
    char buffer[4096];
    const ssize_t size = read(child->channel, buffer, sizeof buffer);
    if (size < 0) {
        return FAIL_SYSTEM(error, "read from", "the device's process");
    }
    if (size == 0) {
        return child_finish(child, error) &&
               FAIL(error, FAULT_RUN, "the device's process ended early");
    }
    g_string_append_len(child->unread, buffer, size);
    return true;
}

/* Counts polls, not the clock, so that time spent suspended is not held against the child. */
static bool await_line(Child *child, int timeout_seconds, GError **error)
{
    int polls_left = timeout_seconds * 1000 / POLL_MILLISECONDS;
    while (interrupt_check(error)) {
        if (strchr(child->unread->str, '\n')) {
            return true;
        }
        struct pollfd watched = {.fd = child->channel, .events = POLLIN};
        const int ready = poll(&watched, 1, POLL_MILLISECONDS);
        if (ready < 0 && errno != EINTR) {
            return FAIL_SYSTEM(error, "wait for", "the device's process");
        }
        if (ready == 0 && --polls_left <= 0) {
            return FAIL(error, FAULT_RUN, "no answer from the device in %d s", timeout_seconds);
        }
        if (ready > 0 && !read_more(child, error)) {
            return false;
        }
    }
    return false;
}

json_t *child_receive(Child *child, int timeout_seconds, GError **error)
{
    if (!await_line(child, timeout_seconds, error)) {
        return NULL;
    }
    const size_t length = strcspn(child->unread->str, "\n") + 1;
    json_error_t syntax;
    json_t *message = json_loadb(child->unread->str, length, 0, &syntax);
    g_string_erase(child->unread, 0, (gssize)length);
    if (!message) {
        FAULT_SET(error, FAULT_RUN, "the device's process sent nonsense: %s", syntax.text);
    }
    return message;
}

void child_clear(Child *child)
{
    if (child->process > 0 && kill(child->process, SIGKILL) == 0) {
        child_finish(child, NULL);
    }
    if (child->unread) {
        close(child->channel);
        g_string_free(child->unread, TRUE);
    }
    *child = (Child){0};
}
