/*
 * The calls that open a file. One that is opened for writing is saved then, which covers every way
 * of writing to it: stdio, mmap, and children that inherit it.
 *
 * gfortran is the exception. It opens even its inputs for writing, unless told otherwise, and they
 * may be huge. It changes them only by write and ftruncate, so they are saved at the first of
 * those.
 */
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "study/program/preload/preload.h"

enum {
    DEFERRED_LIMIT = 1024
};

static uintptr_t gfortran_start;
static uintptr_t gfortran_size;
static atomic_bool is_deferred[DEFERRED_LIMIT];

static int note_gfortran(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (int i = 0; strstr(library->dlpi_name, "/libgfortran") && i < library->dlpi_phnum; i++) {
        if (library->dlpi_phdr[i].p_type == PT_LOAD && (library->dlpi_phdr[i].p_flags & PF_X)) {
            gfortran_start = library->dlpi_addr + library->dlpi_phdr[i].p_vaddr;
            gfortran_size = library->dlpi_phdr[i].p_memsz;
        }
    }
    return 0;
}

AT_LOAD static void find_gfortran(void)
{
    dl_iterate_phdr(note_gfortran, NULL);
}

static bool can_defer(const void *caller, int flags)
{
    return (uintptr_t)caller - gfortran_start < gfortran_size &&
           (flags & (O_ACCMODE | O_TRUNC)) == O_RDWR;
}

/* Returns what open should. A standard stream's descriptor is about to be duplicated. */
static int defer(int file)
{
    if (file > STDERR_FILENO && file < DEFERRED_LIMIT) {
        is_deferred[file] = true;
    } else if (file >= 0 && !notify(NOTICE_UPDATE, file, NULL, false)) {
        close(file);
        return -1;
    }
    return file;
}

static bool may_write(int file)
{
    if (file < 0 || file >= DEFERRED_LIMIT || !is_deferred[file]) {
        return true;
    }
    const bool is_saved = notify(NOTICE_WRITE, file, NULL, false);
    is_deferred[file] = !is_saved;
    return is_saved;
}

static bool is_nameless(int flags)
{
    return (flags & O_TMPFILE) == O_TMPFILE;
}

static bool may_open(int folder, const char *path, int flags)
{
    const bool writes = (flags & O_ACCMODE) != O_RDONLY || (flags & O_TRUNC);
    const bool is_exclusive = (flags & O_CREAT) && (flags & O_EXCL);
    if (!(writes || (flags & O_CREAT)) || (flags & O_PATH) || is_nameless(flags)) {
        return true;
    }
    const NoticeKind kind = is_exclusive || !writes ? NOTICE_CREATE
                            : flags & O_TRUNC       ? NOTICE_WRITE
                                                    : NOTICE_UPDATE;
    return notify(kind, folder, path, !is_exclusive && !(flags & O_NOFOLLOW));
}

static int flags_of_mode(const char *mode)
{
    return mode[0] == 'w'      ? O_WRONLY | O_CREAT | O_TRUNC
           : mode[0] == 'a'    ? O_WRONLY | O_CREAT
           : strchr(mode, '+') ? O_RDWR
                               : O_RDONLY;
}

/* Declares `mode`, the argument after `flags` that only a call that creates a file has. */
#define TAKE_MODE()                                                                                \
    va_list rest;                                                                                  \
    va_start(rest, flags);                                                                         \
    const mode_t mode = (flags & O_CREAT) || is_nameless(flags) ? va_arg(rest, mode_t) : 0;        \
    va_end(rest)

/* Programs built with _FORTIFY_SOURCE call the forms that end in _2. */
#define WRAP_OPENS(bits, Offset)                                                                   \
    WRAPPER(int, open##bits, (const char *path, int flags, ...))                                   \
    {                                                                                              \
        TAKE_MODE();                                                                               \
        if (can_defer(__builtin_return_address(0), flags)) {                                       \
            return may_open(AT_FDCWD, path, flags & ~O_ACCMODE)                                    \
                       ? defer(NEXT(open##bits)(path, flags, mode))                                \
                       : -1;                                                                       \
        }                                                                                          \
        return may_open(AT_FDCWD, path, flags) ? NEXT(open##bits)(path, flags, mode) : -1;         \
    }                                                                                              \
    WRAPPER(int, openat##bits, (int at, const char *path, int flags, ...))                         \
    {                                                                                              \
        TAKE_MODE();                                                                               \
        return may_open(at, path, flags) ? NEXT(openat##bits)(at, path, flags, mode) : -1;         \
    }                                                                                              \
    WRAPPER(int, __open##bits##_2, (const char *path, int flags))                                  \
    {                                                                                              \
        return may_open(AT_FDCWD, path, flags) ? NEXT(__open##bits##_2)(path, flags) : -1;         \
    }                                                                                              \
    WRAPPER(int, __openat##bits##_2, (int at, const char *path, int flags))                        \
    {                                                                                              \
        return may_open(at, path, flags) ? NEXT(__openat##bits##_2)(at, path, flags) : -1;         \
    }                                                                                              \
    WRAPPER(int, creat##bits, (const char *path, mode_t mode))                                     \
    {                                                                                              \
        return notify(NOTICE_WRITE, AT_FDCWD, path, true) ? NEXT(creat##bits)(path, mode) : -1;    \
    }                                                                                              \
    WRAPPER(FILE *, fopen##bits, (const char *path, const char *mode))                             \
    {                                                                                              \
        return may_open(AT_FDCWD, path, flags_of_mode(mode)) ? NEXT(fopen##bits)(path, mode)       \
                                                             : NULL;                               \
    }                                                                                              \
    WRAPPER(FILE *, freopen##bits, (const char *path, const char *mode, FILE *stream))             \
    {                                                                                              \
        return may_open(path ? AT_FDCWD : fileno(stream), path, flags_of_mode(mode))               \
                   ? NEXT(freopen##bits)(path, mode, stream)                                       \
                   : NULL;                                                                         \
    }                                                                                              \
    WRAPPER(int, truncate##bits, (const char *path, Offset size))                                  \
    {                                                                                              \
        return notify(NOTICE_WRITE, AT_FDCWD, path, true) ? NEXT(truncate##bits)(path, size) : -1; \
    }                                                                                              \
    WRAPPER(int, ftruncate##bits, (int file, Offset size))                                         \
    {                                                                                              \
        return may_write(file) ? NEXT(ftruncate##bits)(file, size) : -1;                           \
    }

WRAP_OPENS(, off_t)
WRAP_OPENS(64, off64_t)

WRAPPER(ssize_t, write, (int file, const void *bytes, size_t size))
{
    return may_write(file) ? NEXT(write)(file, bytes, size) : -1;
}

/* The C library opens this one itself, in the child. */
WRAPPER(int, posix_spawn_file_actions_addopen,
        (posix_spawn_file_actions_t * actions, int file, const char *path, int flags, mode_t mode))
{
    return may_open(AT_FDCWD, path, flags)
               ? NEXT(posix_spawn_file_actions_addopen)(actions, file, path, flags, mode)
               : errno;
}
