#include "study/program/sandbox/watch.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "study/program/preload/notice.h"

typedef struct {
    Notice notice;
    char strings[4 * PATH_MAX];
} Message;

static void add_socket(GArray *sockets, int file)
{
    const struct pollfd watched = {.fd = file, .events = POLLIN};
    g_array_append_val(sockets, watched);
}

bool watch_start(Watch *watch, GError **error)
{
    g_autofree char *unique = g_uuid_string_random();
    watch->socket_name = g_strdup_printf("fpmap-%d-%s", getpid(), unique);
    watch->sockets = g_array_new(FALSE, FALSE, sizeof(struct pollfd));
    watch->written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    watch->opened = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const size_t size =
        offsetof(struct sockaddr_un, sun_path) + 1 +
        g_strlcpy(address.sun_path + 1, watch->socket_name, sizeof address.sun_path - 1);
    const int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0) {
        return FAIL_SYSTEM(error, "make", "a socket");
    }
    add_socket(watch->sockets, listener);
    return (bind(listener, (struct sockaddr *)&address, (socklen_t)size) == 0 &&
            listen(listener, SOMAXCONN) == 0) ||
           FAIL_SYSTEM(error, "listen on", "a socket");
}

void watch_clear(Watch *watch)
{
    if (watch->sockets) {
        FOR_EACH (const struct pollfd, watched, watch->sockets) {
            close(watched->fd);
        }
        g_array_unref(watch->sockets);
        g_hash_table_unref(watch->written);
        g_hash_table_unref(watch->opened);
    }
    g_free(watch->socket_name);
    g_free(watch->unwatched);
}

/* Whether it is an ELF program that names no dynamic loader. */
static bool is_static(int file)
{
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    if (pread(file, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) {
        return false;
    }
    for (size_t i = 0; i < header.e_phnum; i++) {
        const off_t offset = (off_t)(header.e_phoff + i * sizeof segment);
        if (pread(file, &segment, sizeof segment, offset) == sizeof segment &&
            segment.p_type == PT_INTERP) {
            return false;
        }
    }
    return true;
}

void watch_note_program(Watch *watch, const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file >= 0) {
        if (is_static(file)) {
            g_free(watch->unwatched);
            watch->unwatched = g_strdup(path);
        }
        close(file);
    }
}

/* A call that is bound to fail needs nothing saved. Devices, FIFOs and sockets hold nothing. */
static bool can_change(NoticeKind kind, const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0) {
        g_autofree char *parent = g_path_get_dirname(path);
        return errno == ENOENT && kind != NOTICE_REMOVE && kind != NOTICE_METADATA &&
               kind != NOTICE_LINK && access(parent, W_OK) == 0;
    }
    if (kind == NOTICE_UPDATE || kind == NOTICE_WRITE) {
        return S_ISREG(status.st_mode) && access(path, W_OK) == 0;
    }
    return kind != NOTICE_CREATE;
}

static bool save(Watch *watch, NoticeKind kind, const char *path, GError **error)
{
    if (kind == NOTICE_WRITE || kind == NOTICE_REMOVE) {
        g_hash_table_add(watch->written, g_strdup(path));
    }
    if (exemptions_cover(watch->exemptions, path) || !can_change(kind, path)) {
        return true;
    }
    if (kind == NOTICE_UPDATE && access(path, F_OK) == 0) {
        g_hash_table_add(watch->opened, g_strdup(path));
    }
    return undo_save(watch->log, path,
                     kind == NOTICE_CREATED    ? SAVE_AS_ABSENT
                     : kind == NOTICE_METADATA ? SAVE_METADATA
                                               : SAVE_CONTENTS,
                     error);
}

static int answer_rename(Watch *watch, Rename *request, GError **error)
{
    if (path_is_within(watch->protected_folder, request->from)) {
        return EBUSY;
    }
    g_hash_table_add(watch->written, g_strdup(request->to));
    if (!undo_prepare_rename(watch->log, request, watch->exemptions, error)) {
        return EIO;
    }
    return !request->was_tried ? ANSWER_PROCEED : request->failure ? request->failure : ANSWER_DONE;
}

/* Takes the next two strings. NULL for a name that no call can remove or rename, such as "a/..". */
static char *take_path(const char **strings, bool follows_link)
{
    const char *base = *strings;
    const char *rest = base + strlen(base) + 1;
    *strings = rest + strlen(rest) + 1;
    g_autofree char *path = g_build_filename("/", base, rest, NULL);
    if (follows_link) {
        return path_resolve(path);
    }
    g_autofree char *name = g_path_get_basename(path);
    return strcmp(name, ".") == 0 || strcmp(name, "..") == 0 ? NULL : path_resolve_parent(path);
}

static int answer(Watch *watch, const Message *message, GError **error)
{
    const Notice *notice = &message->notice;
    const char *strings = message->strings;
    g_autofree char *path = take_path(&strings, notice->follows_link);
    watch->has_heard = true;
    if (!path || notice->kind == NOTICE_LOADED) {
        return ANSWER_PROCEED;
    }
    if (path_is_within(path, watch->protected_folder)) {
        return EACCES;
    }
    if (notice->kind == NOTICE_EXECUTE) {
        watch_note_program(watch, path);
        return ANSWER_PROCEED;
    }
    if (notice->kind == NOTICE_RENAME) {
        g_autofree char *to = take_path(&strings, false);
        Rename request = {.from = path, .to = to, .flags = notice->rename_flags};
        return to ? answer_rename(watch, &request, error) : ANSWER_PROCEED;
    }
    return save(watch, notice->kind, path, error) ? ANSWER_PROCEED : EIO;
}

/* False if its notice has not come yet. The program may have died, so sending may fail. */
static bool serve_connection(Watch *watch, int connection, GError **error)
{
    enum {
        STRING_COUNT = 4
    };
    Message message;
    const ssize_t size = recv(connection, &message, sizeof message - STRING_COUNT, MSG_DONTWAIT);
    if (size < 0 && errno == EAGAIN) {
        return false;
    }
    if (size > (ssize_t)sizeof message.notice) {
        memset((char *)&message + size, 0, STRING_COUNT);
        const int reply = answer(watch, &message, error);
        send(connection, &reply, sizeof reply, MSG_NOSIGNAL);
    }
    close(connection);
    return true;
}

/* Any user of the machine can reach an abstract socket, so only our own processes are served. */
static bool accept_connection(Watch *watch, GError **error)
{
    const int listener = g_array_index(watch->sockets, struct pollfd, 0).fd;
    const int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (connection < 0) {
        return errno == EAGAIN || errno == ECONNABORTED ||
               FAIL_SYSTEM(error, "hear from", "the program");
    }
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
        peer.uid == geteuid()) {
        add_socket(watch->sockets, connection);
    } else {
        close(connection);
    }
    return true;
}

bool watch_serve(Watch *watch, const int others[2], int milliseconds, GError **error)
{
    GArray *sockets = watch->sockets;
    const guint count = sockets->len;
    add_socket(sockets, others[0]);
    add_socket(sockets, others[1]);
    const int ready = poll(&g_array_index(sockets, struct pollfd, 0), sockets->len, milliseconds);
    g_array_set_size(sockets, count);
    if (ready < 0 && errno != EINTR) {
        return FAIL_SYSTEM(error, "wait for", "the program");
    }
    if (g_array_index(sockets, struct pollfd, 0).revents && !accept_connection(watch, error)) {
        return false;
    }
    GError *failure = NULL;
    for (guint i = sockets->len; !failure && i-- > 1;) {
        if (serve_connection(watch, g_array_index(sockets, struct pollfd, i).fd, &failure)) {
            g_array_remove_index_fast(sockets, i);
        }
    }
    if (failure) {
        g_propagate_error(error, failure);
        return false;
    }
    return true;
}
