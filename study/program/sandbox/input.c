#include "study/program/sandbox/input.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/files.h"

enum {
    CHUNK_BYTES = 1 << 16
};

bool shared_input_open(SharedInput *input, const char *scratch, GError **error)
{
    struct stat status;
    *input = (SharedInput){
        .is_terminal = isatty(STDIN_FILENO), .start = -1, .history = -1, .pipe = {-1, -1}};
    if (fstat(STDIN_FILENO, &status) != 0) {
        return FAIL_SYSTEM(error, "look at", "the standard input");
    }
    if (!input->is_terminal && !S_ISFIFO(status.st_mode) && !S_ISSOCK(status.st_mode)) {
        input->start = lseek(STDIN_FILENO, 0, SEEK_CUR);
        return true;
    }
    g_autofree char *path = g_build_filename(scratch, "stdin", NULL);
    input->history = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    return (input->history >= 0 && unlink(path) == 0) || FAIL_DISK(error, "make", path);
}

static void close_once(int *file)
{
    if (*file >= 0) {
        close(*file);
    }
    *file = -1;
}

void shared_input_close(SharedInput *input)
{
    close_once(&input->history);
}

int shared_input_begin(SharedInput *input, GError **error)
{
    input->runs++;
    input->given = 0;
    const bool is_ready =
        input->history >= 0
            ? pipe2(input->pipe, O_CLOEXEC) == 0 && fcntl(input->pipe[1], F_SETFL, O_NONBLOCK) == 0
            : input->start < 0 || lseek(STDIN_FILENO, input->start, SEEK_SET) >= 0;
    if (!is_ready && !FAIL_SYSTEM(error, "pass on", "the standard input")) {
        return -1;
    }
    return input->history >= 0 ? input->pipe[0] : STDIN_FILENO;
}

/* Only the first run hears a terminal. Reading one from the background would suspend us. */
static bool may_read(const SharedInput *input)
{
    if (!input->is_terminal) {
        return true;
    }
    const pid_t foreground = tcgetpgrp(STDIN_FILENO);
    return input->runs == 1 && (foreground < 0 || foreground == getpgrp());
}

struct pollfd shared_input_awaited(SharedInput *input)
{
    if (input->given < input->size) {
        return (struct pollfd){.fd = input->pipe[1], .events = POLLOUT};
    }
    if (input->is_whole) {
        close_once(&input->pipe[1]);
    }
    const bool wants_more = input->pipe[1] >= 0 && may_read(input);
    return (struct pollfd){.fd = wants_more ? STDIN_FILENO : -1, .events = POLLIN};
}

static bool give(SharedInput *input, GError **error)
{
    char chunk[CHUNK_BYTES];
    const ssize_t size = pread(input->history, chunk, sizeof chunk, input->given);
    const ssize_t written = size < 0 ? -1 : write(input->pipe[1], chunk, (size_t)size);
    input->given += MAX(written, 0);
    return written >= 0 || errno == EAGAIN || FAIL_SYSTEM(error, "pass on", "the standard input");
}

/* An input that cannot be read, such as a terminal that has hung up, has ended. */
static bool take(SharedInput *input, GError **error)
{
    char chunk[CHUNK_BYTES];
    const ssize_t size = read(STDIN_FILENO, chunk, sizeof chunk);
    input->is_whole = size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR);
    for (ssize_t done = 0; done < size;) {
        const ssize_t written = write(input->history, chunk + done, (size_t)(size - done));
        if (written < 0) {
            return FAIL(error, FAULT_NO_DISK,
                        "cannot keep the standard input for later runs: %s" FILES_SCRATCH_REMEDY,
                        g_strerror(errno));
        }
        done += written;
        input->size += written;
    }
    return true;
}

bool shared_input_advance(SharedInput *input, GError **error)
{
    return input->given < input->size ? give(input, error) : take(input, error);
}

void shared_input_end(SharedInput *input)
{
    close_once(&input->pipe[0]);
    close_once(&input->pipe[1]);
}
