#include "replay/recording/tally.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "replay/recording/format.h"
#include "replay/recording/names.h"

Tally *tally_open(const char *folder, bool create, GError **error)
{
    g_autofree char *path = g_build_filename(folder, TALLY_FILE, NULL);
    const int file = open(path, O_RDWR | O_CLOEXEC | (create ? O_CREAT | O_EXCL : 0), 0666);
    if (file < 0) {
        FAULT_SET(error, FAULT_NO_DISK, "cannot write %s: %s", path, g_strerror(errno));
        return NULL;
    }
    /* A file with holes would end the program with SIGBUS on a full disk. */
    errno = create ? posix_fallocate(file, 0, sizeof(Tally)) : 0;
    Tally *tally =
        errno ? MAP_FAILED : mmap(NULL, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (tally == MAP_FAILED) {
        FAULT_SET(error, FAULT_NO_DISK, "cannot write %s: %s", path, g_strerror(errno));
        tally = NULL;
    }
    close(file);
    if (!tally && create) {
        unlink(path);
    }
    return tally;
}

void tally_close(Tally *tally)
{
    munmap(tally, sizeof(Tally));
}

/* FNV-1a, and never 0. */
static uint64_t hash_of(const char *name)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (; *name; name++) {
        hash = (hash ^ (guchar)*name) * 0x100000001b3;
    }
    return hash | (uint64_t)1 << 63;
}

TalliedKernel *tally_find(Tally *tally, const char *kernel)
{
    const uint64_t hash = hash_of(kernel);
    for (size_t i = 0; i < TALLY_KERNELS; i++) {
        TalliedKernel *place = &tally->kernels[(hash + i) % TALLY_KERNELS];
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&place->hash, &found, hash)) {
            g_autofree char *plain = names_plain(kernel);
            g_strlcpy(place->name, plain, sizeof place->name);
        }
        if (found == 0 || found == hash) {
            return place;
        }
    }
    return NULL;
}
