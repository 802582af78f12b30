/* The calls that make, remove and rename files and folders, or change their metadata. */
#include <fcntl.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "study/program/preload/preload.h"

typedef const char *Path;

/* A call that returns -1 when it fails, and may be made if the condition holds. */
#define WRAP(name, parameters, arguments, condition)                                               \
    WRAPPER(int, name, parameters)                                                                 \
    {                                                                                              \
        return (condition) ? NEXT(name) arguments : -1;                                            \
    }

static bool may_create(int at, Path path)
{
    return notify(NOTICE_CREATE, at, path, false);
}

WRAP(mkdir, (Path path, mode_t mode), (path, mode), may_create(AT_FDCWD, path))
WRAP(mkdirat, (int at, Path path, mode_t mode), (at, path, mode), may_create(at, path))
WRAP(mkfifo, (Path path, mode_t mode), (path, mode), may_create(AT_FDCWD, path))
WRAP(mkfifoat, (int at, Path path, mode_t mode), (at, path, mode), may_create(at, path))
WRAP(symlink, (Path target, Path path), (target, path), may_create(AT_FDCWD, path))
WRAP(symlinkat, (Path target, int at, Path path), (target, at, path), may_create(at, path))
WRAP(link, (Path from, Path to), (from, to),
     notify(NOTICE_LINK, AT_FDCWD, from, false) && may_create(AT_FDCWD, to))
WRAP(linkat, (int from_at, Path from, int to_at, Path to, int flags),
     (from_at, from, to_at, to, flags),
     notify(NOTICE_LINK, from_at, from, (flags & AT_SYMLINK_FOLLOW) != 0) && may_create(to_at, to))

static bool may_bind(const struct sockaddr_un *address, socklen_t size)
{
    const size_t start = offsetof(struct sockaddr_un, sun_path);
    char path[sizeof address->sun_path + 1] = "";
    if (address && size > start && size <= sizeof *address && address->sun_family == AF_UNIX) {
        memcpy(path, address->sun_path, size - start);
    }
    return !path[0] || may_create(AT_FDCWD, path);
}

WRAP(bind, (int file, const void *address, socklen_t size), (file, address, size),
     may_bind(address, size))

static bool may_remove(int at, Path path)
{
    return notify(NOTICE_REMOVE, at, path, false);
}

WRAP(remove, (Path path), (path), may_remove(AT_FDCWD, path))
WRAP(rmdir, (Path path), (path), may_remove(AT_FDCWD, path))
WRAP(unlink, (Path path), (path), may_remove(AT_FDCWD, path))
WRAP(unlinkat, (int at, Path path, int flags), (at, path, flags), may_remove(at, path))

static bool may_alter(int at, Path path, int flags)
{
    return notify(NOTICE_METADATA, at, path, !(flags & AT_SYMLINK_NOFOLLOW));
}

WRAP(chmod, (Path path, mode_t mode), (path, mode), may_alter(AT_FDCWD, path, 0))
WRAP(fchmod, (int file, mode_t mode), (file, mode), may_alter(file, NULL, 0))
WRAP(fchmodat, (int at, Path path, mode_t mode, int flags), (at, path, mode, flags),
     may_alter(at, path, flags))
WRAP(chown, (Path path, uid_t user, gid_t group), (path, user, group), may_alter(AT_FDCWD, path, 0))
WRAP(fchown, (int file, uid_t user, gid_t group), (file, user, group), may_alter(file, NULL, 0))
WRAP(fchownat, (int at, Path path, uid_t user, gid_t group, int flags),
     (at, path, user, group, flags), may_alter(at, path, flags))
WRAP(utime, (Path path, const void *times), (path, times), may_alter(AT_FDCWD, path, 0))
WRAP(utimes, (Path path, const void *times), (path, times), may_alter(AT_FDCWD, path, 0))
WRAP(futimens, (int file, const void *times), (file, times), may_alter(file, NULL, 0))
WRAP(utimensat, (int at, Path path, const void *times, int flags), (at, path, times, flags),
     may_alter(at, path, flags))

/* cp and install set a mode by way of an access control list. */
WRAP(setxattr, (Path path, Path name, const void *value, size_t size, int flags),
     (path, name, value, size, flags), may_alter(AT_FDCWD, path, 0))

#define WRAP_RENAME(name, parameters, arguments, from_at, to_at, flags)                            \
    WRAPPER(int, name, parameters)                                                                 \
    {                                                                                              \
        const int answer = notify_rename(from_at, from, to_at, to, flags);                         \
        return answer == ANSWER_PROCEED ? NEXT(name) arguments : answer == ANSWER_DONE ? 0 : -1;   \
    }

WRAP_RENAME(rename, (Path from, Path to), (from, to), AT_FDCWD, AT_FDCWD, 0)
WRAP_RENAME(renameat, (int from_at, Path from, int to_at, Path to), (from_at, from, to_at, to),
            from_at, to_at, 0)
WRAP_RENAME(renameat2, (int from_at, Path from, int to_at, Path to, unsigned flags),
            (from_at, from, to_at, to, flags), from_at, to_at, flags)

#define WRAP_TEMPORARY(Result, name, parameters, arguments, failure)                               \
    WRAPPER(Result, name, parameters)                                                              \
    {                                                                                              \
        Result made = NEXT(name) arguments;                                                        \
        return made == (failure) || notify(NOTICE_CREATED, AT_FDCWD, path, false) ? made           \
                                                                                  : (failure);     \
    }

#define WRAP_TEMPORARY_FILES(bits)                                                                 \
    WRAP_TEMPORARY(int, mkstemp##bits, (char *path), (path), -1)                                   \
    WRAP_TEMPORARY(int, mkostemp##bits, (char *path, int flags), (path, flags), -1)                \
    WRAP_TEMPORARY(int, mkstemps##bits, (char *path, int suffix), (path, suffix), -1)              \
    WRAP_TEMPORARY(int, mkostemps##bits, (char *path, int suffix, int flags),                      \
                   (path, suffix, flags), -1)

WRAP_TEMPORARY_FILES()
WRAP_TEMPORARY_FILES(64)
WRAP_TEMPORARY(char *, mkdtemp, (char *path), (path), NULL)
