/* Sends notices. It makes system calls directly, out of sight of other preloaded libraries. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "study/program/preload/preload.h"

static const char prefix[] = NOTICE_SOCKET_VARIABLE "=";
static char setting[96];

/* The program may clear its environment later. */
AT_LOAD static void remember_setting(void)
{
    const char *name = setting[0] ? NULL : getenv(NOTICE_SOCKET_VARIABLE);
    if (name && strlen(name) < sizeof setting - sizeof prefix) {
        memcpy(mempcpy(setting, prefix, strlen(prefix)), name, strlen(name) + 1);
    }
}

const char *notify_setting(void)
{
    remember_setting();
    return setting;
}

static bool read_descriptor_path(int file, char path[PATH_MAX])
{
    static const char folder[] = "/proc/self/fd/";
    char link[sizeof folder + 12] = "";
    char *start = link + sizeof link - 1;
    for (int rest = file; rest > 0 || !*start; rest /= 10) {
        *--start = (char)('0' + rest % 10);
    }
    start -= sizeof folder - 1;
    memcpy(start, folder, sizeof folder - 1);
    const long length =
        file < 0 ? -1 : syscall(SYS_readlinkat, AT_FDCWD, start, path, PATH_MAX - 1);
    path[length < 0 ? 0 : length] = '\0';
    return path[0] == '/';
}

static struct iovec string_part(const char *text)
{
    return (struct iovec){(char *)text, strlen(text) + 1};
}

/*
 * Fills in a path's two strings, and is false if it names nothing in a folder, as with a pipe.
 * Links are followed here where possible, since /dev/stdout means another file to the guardian.
 */
static bool locate(int folder, const char *path, bool follows_link, char base[PATH_MAX],
                   struct iovec parts[2])
{
    const int target =
        path && follows_link ? (int)syscall(SYS_openat, folder, path, O_PATH | O_CLOEXEC, 0) : -1;
    bool found = true;
    base[0] = '\0';
    if (target >= 0) {
        found = read_descriptor_path(target, base);
        syscall(SYS_close, target);
    } else if (!path || path[0] != '/') {
        found = folder == AT_FDCWD ? syscall(SYS_getcwd, base, PATH_MAX) > 0 && base[0] == '/'
                                   : read_descriptor_path(folder, base);
    }
    parts[0] = string_part(found ? base : "");
    parts[1] = string_part(path && target < 0 ? path : "");
    return found;
}

/* Where there is no guardian to be reached, as on another node, the program goes on unwatched. */
static int ask(struct iovec *parts, size_t count)
{
    const char *name = setting + strlen(prefix);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path + 1, name, strlen(name) + 1);
    const size_t size = offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name);
    const long guardian = syscall(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (guardian < 0) {
        return errno;
    }
    const struct msghdr message = {.msg_iov = parts, .msg_iovlen = count};
    int answer = ANSWER_PROCEED;
    if (TEMP_FAILURE_RETRY(syscall(SYS_connect, guardian, &address, size)) == 0 &&
        (TEMP_FAILURE_RETRY(syscall(SYS_sendmsg, guardian, &message, MSG_NOSIGNAL)) < 0 ||
         TEMP_FAILURE_RETRY(syscall(SYS_read, guardian, &answer, sizeof answer)) <= 0)) {
        answer = EIO;
    }
    syscall(SYS_close, guardian);
    return answer;
}

bool notify(NoticeKind kind, int folder, const char *path, bool follows_link)
{
    const int earlier_errno = errno;
    char base[PATH_MAX];
    Notice notice = {.kind = kind, .follows_link = follows_link};
    struct iovec parts[3] = {{&notice, sizeof notice}};
    const bool is_watched =
        *notify_setting() && locate(folder, path, follows_link, base, parts + 1);
    const int answer = is_watched ? ask(parts, 3) : ANSWER_PROCEED;
    errno = answer == ANSWER_PROCEED ? earlier_errno : answer;
    return answer == ANSWER_PROCEED;
}

int notify_rename(int from_folder, const char *from, int to_folder, const char *to, unsigned flags)
{
    const int earlier_errno = errno;
    char bases[2][PATH_MAX];
    Notice notice = {.kind = NOTICE_RENAME, .rename_flags = flags};
    struct iovec parts[5] = {{&notice, sizeof notice}};
    const bool is_watched = *notify_setting() &&
                            locate(from_folder, from, false, bases[0], parts + 1) &&
                            locate(to_folder, to, false, bases[1], parts + 3);
    const int answer = is_watched ? ask(parts, 5) : ANSWER_PROCEED;
    errno = answer > 0 ? answer : earlier_errno;
    return answer;
}
