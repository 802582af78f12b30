#include "replay/recording/typical.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/files.h"
#include "replay/recording/format.h"
#include "replay/recording/refusals.h"
#include "replay/recording/writer.h"

enum {
    FIRST_GROWTH = 2, /* so that the second launch replaces the first */
    GROWTH = 4,
    LARGE_GROWTH = 16, /* for launches that take seconds to save */
    LARGE_BYTES = 64 << 20,
    LEAST_CHANGE = 4, /* a replacement changes at least a quarter as much memory */
};

#define NO_ROOM                                                                                    \
    "kernels that take more time have the room: raise --limit, or choose this one with --kernel"

bool typical_is_due(TalliedKernel *kernel, uint64_t threads)
{
    const uint64_t added = MAX(threads, 1);
    const uint64_t total = atomic_fetch_add(&kernel->threads, added) + added;
    uint64_t due = kernel->due;
    const uint64_t growth = due == 0                      ? FIRST_GROWTH
                            : kernel->bytes > LARGE_BYTES ? LARGE_GROWTH
                                                          : GROWTH;
    const uint64_t next = total > UINT64_MAX / growth ? UINT64_MAX : total * growth;
    return total >= due && atomic_compare_exchange_strong(&kernel->due, &due, next);
}

static size_t count_changed_words(const Capture *capture)
{
    size_t changed = 0;
    for (guint i = 0; i < capture->allocations->len; i++) {
        const Allocation *allocation = capture_allocation(capture, i);
        size_t size = 0;
        const char *before = g_bytes_get_data(allocation->before, &size);
        const char *after = g_bytes_get_data(allocation->after, NULL);
        for (size_t at = 0; before != after && at + sizeof(float) <= size; at += sizeof(float)) {
            changed += memcmp(before + at, after + at, sizeof(float)) != 0;
        }
    }
    return changed;
}

/*
 * A launch that changes little has little to judge. It may have returned early, after convergence,
 * or have written what the launch before it wrote, as in a timing loop.
 */
static bool is_better(const TalliedKernel *kernel, const Capture *capture, size_t changed)
{
    return kernel->bytes == 0 ||
           (capture->number > kernel->number && changed * LEAST_CHANGE >= kernel->changed_words);
}

static void discard(Tally *tally, const char *folder, TalliedKernel *kernel)
{
    if (kernel->bytes > 0) {
        g_autofree char *own = format_launch_folder(folder, kernel->number);
        files_remove_tree(own);
        tally->bytes -= atomic_exchange(&kernel->bytes, 0);
    }
}

static void evict(Tally *tally, const char *folder, TalliedKernel *kernel)
{
    g_autofree char *own = format_launch_folder(folder, kernel->number);
    g_autoptr(json_t) launch = format_load(own, LAUNCH_FILE, "launch", NULL);
    g_autoptr(GError) reason = g_error_new_literal(REFUSAL_DOMAIN, CAUSE_LIMIT, NO_ROOM);
    refusals_add(folder, launch ? record_text(launch, "kernel") : kernel->name, kernel->number,
                 reason);
    discard(tally, folder, kernel);
}

typedef struct {
    TalliedKernel *kernel;
    uint64_t nanoseconds; /* a copy, since the tally's rises while these are sorted */
} Rival;

static int compare_rivals(const void *first, const void *second)
{
    const uint64_t a = ((const Rival *)first)->nanoseconds;
    const uint64_t b = ((const Rival *)second)->nanoseconds;
    return (a > b) - (a < b);
}

/* The other kernels that have a launch saved, the cheapest first. */
static GArray *list_rivals(Tally *tally, const TalliedKernel *kernel)
{
    GArray *rivals = g_array_new(FALSE, FALSE, sizeof(Rival));
    for (TalliedKernel *other = tally->kernels; other < tally->kernels + TALLY_KERNELS; other++) {
        if (other != kernel && other->bytes > 0) {
            const Rival rival = {other, other->nanoseconds};
            g_array_append_val(rivals, rival);
        }
    }
    g_array_sort(rivals, compare_rivals);
    return rivals;
}

/* Evicts the cheapest kernels, if together they have taken less time than this one; or none. */
static bool free_bytes(Tally *tally, const char *folder, const TalliedKernel *kernel, size_t needed)
{
    g_autoptr(GArray) list = list_rivals(tally, kernel);
    const Rival *rivals = (const Rival *)(void *)list->data;
    size_t bytes = 0;
    uint64_t nanoseconds = 0;
    guint count = 0;
    for (; bytes < needed && count < list->len; count++) {
        bytes += rivals[count].kernel->bytes;
        nanoseconds += rivals[count].nanoseconds;
    }
    if (bytes < needed || nanoseconds >= kernel->nanoseconds) {
        return false;
    }
    /* The last may be so large that some cheaper ones can stay. */
    for (guint i = count; i-- > 0;) {
        if (bytes - rivals[i].kernel->bytes >= needed) {
            bytes -= rivals[i].kernel->bytes;
        } else {
            evict(tally, folder, rivals[i].kernel);
        }
    }
    return true;
}

/* The kernel's earlier launch stays until the new one is written, if both fit. */
static bool make_room(Tally *tally, const Selection *selection, TalliedKernel *kernel, size_t size)
{
    const size_t wanted = tally->bytes - kernel->bytes + size;
    if (wanted > selection->limit &&
        !free_bytes(tally, selection->folder, kernel, wanted - selection->limit)) {
        return false;
    }
    if (tally->bytes + size > selection->limit) {
        discard(tally, selection->folder, kernel);
    }
    return true;
}

static bool replace(Tally *tally, const Selection *selection, const Capture *capture,
                    GError **error)
{
    TalliedKernel *kernel = tally_find(tally, capture->kernel);
    const size_t size = writer_size(capture);
    const size_t changed = count_changed_words(capture);
    if (!is_better(kernel, capture, changed)) {
        return true;
    }
    if (!make_room(tally, selection, kernel, size)) {
        return REFUSE(error, CAUSE_LIMIT, NO_ROOM);
    }
    if (!writer_save(selection->folder, capture, error)) {
        return false;
    }
    discard(tally, selection->folder, kernel);
    kernel->number = capture->number;
    kernel->changed_words = changed;
    kernel->bytes = size;
    tally->bytes += size;
    return true;
}

/* A lock on a file ends with its process. Where the file system has none, threads still take turns.
 */
bool typical_keep(Tally *tally, const Selection *selection, const Capture *capture, GError **error)
{
    g_autofree char *path = g_build_filename(selection->folder, TALLY_FILE, NULL);
    const int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0) {
        return FAIL_DISK(error, "open", path);
    }
    static GMutex threads;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&threads);
    while (flock(file, LOCK_EX) != 0 && errno == EINTR) {
    }
    const bool kept = replace(tally, selection, capture, error);
    flock(file, LOCK_UN); /* a child that was forked meanwhile has the file open too */
    close(file);
    return kept;
}
