#include "study/program/sandbox/contents.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BLOCK_BYTES = 1 << 18
};

/* Only the guardian comes here, and it has one thread. */
static char blocks[2][BLOCK_BYTES];

/* A file's owner may open it whatever its mode. */
static int open_as_owner(const char *path, int flags)
{
    const mode_t private = S_IRUSR | S_IWUSR;
    struct stat status;
    int file = open(path, flags | O_CLOEXEC, private);
    if (file >= 0 || errno != EACCES) {
        return file;
    }
    if (stat(path, &status) == 0 && chmod(path, status.st_mode | private) == 0) {
        file = open(path, flags | O_CLOEXEC, private);
        chmod(path, status.st_mode);
    }
    errno = EACCES;
    return file;
}

static bool write_at(int file, const char *bytes, size_t size, off_t offset)
{
    for (size_t done = 0; done < size;) {
        const ssize_t written = pwrite(file, bytes + done, size - done, offset + (off_t)done);
        if (written < 0) {
            return false;
        }
        done += (size_t)written;
    }
    return true;
}

/* At a block that differs, it either mends the target or is false. */
static bool match_blocks(int source, int target, bool mends)
{
    for (off_t offset = 0;;) {
        const ssize_t size = pread(source, blocks[0], BLOCK_BYTES, offset);
        if (size <= 0) {
            return size == 0;
        }
        const bool is_same = pread(target, blocks[1], (size_t)size, offset) == size &&
                             memcmp(blocks[0], blocks[1], (size_t)size) == 0;
        if (!is_same && !(mends && write_at(target, blocks[0], (size_t)size, offset))) {
            return false;
        }
        offset += size;
    }
}

static bool match_open_files(int source, int target, bool mends)
{
    struct stat wanted;
    struct stat found;
    if (fstat(source, &wanted) != 0 || fstat(target, &found) != 0) {
        return false;
    }
    if (mends && found.st_size == 0 && ioctl(target, FICLONE, source) == 0) {
        return true;
    }
    return (found.st_size == wanted.st_size || (mends && ftruncate(target, wanted.st_size) == 0)) &&
           match_blocks(source, target, mends);
}

static bool match(const char *from, const char *to, bool mends)
{
    const int source = open_as_owner(from, O_RDONLY);
    if (source < 0) {
        return false;
    }
    const int target = open_as_owner(to, mends ? O_RDWR | O_CREAT : O_RDONLY);
    const bool matches = target >= 0 && match_open_files(source, target, mends);
    close(source);
    /* A network file system may report a full disk only now. */
    return target >= 0 && close(target) == 0 && matches;
}

bool contents_copy(const char *from, const char *to)
{
    return match(from, to, true);
}

bool contents_are_equal(const char *one, const char *other)
{
    return match(one, other, false);
}
