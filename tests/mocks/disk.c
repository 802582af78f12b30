/*
 * Preloaded, it stands in for a disk that fills. Of a process's writes to files below $DISK_FOLDER,
 * $DISK_WRITES go well, the next is cut short, and the rest fail. It does not see stdio's.
 */
#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

static bool is_on_disk(int file)
{
    const char *folder = getenv("DISK_FOLDER");
    char link[32];
    char path[PATH_MAX] = "";
    return folder && snprintf(link, sizeof link, "/proc/self/fd/%d", file) > 0 &&
           readlink(link, path, sizeof path - 1) > 0 && strncmp(path, folder, strlen(folder)) == 0;
}

ssize_t write_until_full(int file, const void *bytes, size_t size) __asm__("write");

ssize_t write_until_full(int file, const void *bytes, size_t size)
{
    static atomic_long made;
    const char *allowed = getenv("DISK_WRITES");
    const long left = allowed && is_on_disk(file) ? strtol(allowed, NULL, 10) - made++ : 1;
    if (left < 0) {
        errno = ENOSPC;
        return -1;
    }
    return writev(file, &(struct iovec){(void *)bytes, left == 0 ? size / 2 : size}, 1);
}
