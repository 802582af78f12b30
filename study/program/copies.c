#include "study/program/copies.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include "core/rank.h"

#define LEDGER_NAME "ledger"
#define LOG_PREFIX "log-"

/* A sequence number in a log has the MPI rank above this many bits, and counts that rank's copies.
 */
enum {
    RANK_SHIFT = 40,
    RANKS = 256, /* any more share their counts */
};

/* Mapped by every process of a run. It starts as zeros. */
typedef struct {
    _Atomic uint64_t started; /* copies; if more than `finished`, one was lost */
    _Atomic uint64_t finished;
    _Atomic uint64_t bytes;
    uint64_t limit; /* 0 for the default */
    _Atomic uint64_t counts[RANKS];
} Ledger;

/* In a log, each copy's bytes follow one of these, and are padded to a multiple of 8. */
typedef struct {
    uint64_t sequence;
    uint64_t place; /* the sequence number of the place's first copy */
    uint64_t size;
    uint64_t thread;
} Header;

typedef struct {
    uint64_t address;
    uint64_t size;
    uint64_t first; /* sequence number */
    off_t latest;   /* where its latest copy is in the log */
} Place;

typedef struct {
    char *folder;
    pid_t process;
    uint64_t rank;
    Ledger *ledger;
    int log;
    off_t end;
    GHashTable *places;
} Writer;

static uint64_t padded(uint64_t size)
{
    return (size + 7) / 8 * 8;
}

static guint hash_place(const void *key)
{
    const Place *place = key;
    return (guint)((place->address + place->size) * 0x9e3779b97f4a7c15 >> 32);
}

static gboolean is_same_place(const void *first, const void *second)
{
    const Place *a = first;
    const Place *b = second;
    return a->address == b->address && a->size == b->size;
}

static Ledger *map_ledger(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, LEDGER_NAME, NULL);
    const int file = g_mkdir_with_parents(folder, 0700) == 0
                         ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)
                         : -1;
    /* Its block is claimed now, since a store into a hole of a full disk would raise SIGBUS. */
    void *ledger = file >= 0 && (errno = posix_fallocate(file, 0, sizeof(Ledger))) == 0
                       ? mmap(NULL, sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : MAP_FAILED;
    if (ledger == MAP_FAILED) {
        (void)FAIL_DISK(error, "make", path);
    }
    if (file >= 0) {
        close(file);
    }
    return ledger == MAP_FAILED ? NULL : ledger;
}

bool copies_set_limit(const char *folder, uint64_t limit, GError **error)
{
    Ledger *ledger = map_ledger(folder, error);
    if (ledger) {
        ledger->limit = limit;
        munmap(ledger, sizeof *ledger);
    }
    return ledger != NULL;
}

static void close_writer(Writer *writer)
{
    if (writer->ledger) {
        munmap(writer->ledger, sizeof *writer->ledger);
        g_hash_table_unref(writer->places);
        g_free(writer->folder);
        if (writer->log >= 0) {
            close(writer->log);
        }
    }
    *writer = (Writer){0};
}

/* The child of a fork starts a log of its own. */
static bool open_writer(Writer *writer, const char *folder, GError **error)
{
    if (writer->ledger && writer->process == getpid() && strcmp(writer->folder, folder) == 0) {
        return true;
    }
    close_writer(writer);
    Ledger *ledger = map_ledger(folder, error);
    if (ledger) {
        *writer =
            (Writer){g_strdup(folder),
                     getpid(),
                     (uint64_t)rank_find().index % RANKS,
                     ledger,
                     .log = -1,
                     .places = g_hash_table_new_full(hash_place, is_same_place, g_free, NULL)};
    }
    return ledger != NULL;
}

static bool open_log(Writer *writer, GError **error)
{
    if (writer->log < 0) {
        g_autofree char *path = g_build_filename(writer->folder, LOG_PREFIX "XXXXXX", NULL);
        writer->log = g_mkstemp_full(path, O_WRONLY | O_CLOEXEC, 0600);
    }
    return writer->log >= 0 || FAIL_DISK(error, "make a file in", writer->folder);
}

/* One system call, unless it is cut short. */
static bool write_at(int file, off_t offset, const Header *header, const void *bytes)
{
    static const char zeros[8];
    struct iovec parts[] = {{(void *)header, sizeof *header},
                            {(void *)bytes, header->size},
                            {(void *)zeros, padded(header->size) - header->size}};
    for (size_t left = sizeof *header + padded(header->size); left > 0;) {
        const ssize_t written = pwritev(file, parts, G_N_ELEMENTS(parts), offset);
        if (written < 0 && errno != EINTR) {
            return false;
        }
        size_t done = (size_t)MAX(written, 0);
        offset += (off_t)done;
        left -= done;
        for (struct iovec *part = parts; part < parts + G_N_ELEMENTS(parts); part++) {
            const size_t taken = MIN(done, part->iov_len);
            *part = (struct iovec){(char *)part->iov_base + taken, part->iov_len - taken};
            done -= taken;
        }
    }
    return true;
}

/* The place, with `latest` set to where this copy goes. NULL if there is no room. */
static Place *find_room(Writer *writer, const Place *wanted)
{
    const uint64_t limit = writer->ledger->limit ? writer->ledger->limit : COPIES_DEFAULT_LIMIT;
    const uint64_t room = sizeof(Header) + padded(wanted->size);
    const uint64_t total = writer->ledger->bytes + room;
    Place *place = g_hash_table_lookup(writer->places, wanted);
    if (place && total > limit) {
        return place;
    }
    if (total > COPIES_OVERDRAFT * limit) {
        return NULL;
    }
    if (!place) {
        place = g_memdup2(wanted, sizeof *wanted);
        g_hash_table_add(writer->places, place);
    }
    place->latest = writer->end;
    writer->end += (off_t)room;
    writer->ledger->bytes += room;
    return place;
}

static bool save(Writer *writer, uint64_t address, const void *bytes, size_t size, GError **error)
{
    const uint64_t sequence = writer->rank << RANK_SHIFT | writer->ledger->counts[writer->rank]++;
    writer->ledger->started++;
    if (!open_log(writer, error)) {
        return false;
    }
    const Place *place = find_room(writer, &(Place){address, size, .first = sequence});
    if (!place) {
        return FAIL(error, FAULT_NO_DISK, "the program copies back more than can be kept");
    }
    const Header header = {sequence, place->first, size, (uint64_t)gettid()};
    if (!write_at(writer->log, place->latest, &header, bytes)) {
        return FAIL_DISK(error, "save a copy in", writer->folder);
    }
    writer->ledger->finished++;
    return true;
}

bool copies_save(const char *folder, uint64_t device_address, const void *bytes, size_t size,
                 GError **error)
{
    static GMutex lock;
    static Writer writer;
    g_mutex_lock(&lock);
    const bool saved = size == 0 || (open_writer(&writer, folder, error) &&
                                     save(&writer, device_address, bytes, size, error));
    g_mutex_unlock(&lock);
    return saved;
}

/* A log ends early if its process was killed, and has a hole where a write failed. */
static void list_log(GMappedFile *log, GPtrArray *headers)
{
    const char *at = g_mapped_file_get_contents(log);
    for (size_t left = g_mapped_file_get_length(log); left > sizeof(Header);) {
        const Header *header = (const void *)at;
        if (header->size == 0 || header->size > (left - sizeof *header) / 8 * 8) {
            return;
        }
        g_ptr_array_add(headers, (void *)header);
        at += sizeof *header + padded(header->size);
        left -= sizeof *header + padded(header->size);
    }
}

static bool read_file(Copies *copies, const char *folder, const char *name, GPtrArray *headers,
                      uint64_t earlier[RANKS], GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    GMappedFile *file = g_mapped_file_new(path, FALSE, error);
    if (!file) {
        return false;
    }
    g_ptr_array_add(copies->logs, file);
    if (g_str_has_prefix(name, LOG_PREFIX)) {
        list_log(file, headers);
    } else if (strcmp(name, LEDGER_NAME) == 0) {
        Ledger *ledger = (void *)g_mapped_file_get_contents(file);
        const bool is_whole = g_mapped_file_get_length(file) == sizeof *ledger;
        copies->made = is_whole ? ledger->started : 0;
        copies->incomplete = !is_whole || ledger->finished != ledger->started;
        for (size_t rank = 1; is_whole && rank < RANKS; rank++) {
            earlier[rank] = earlier[rank - 1] + ledger->counts[rank - 1];
        }
    }
    return true;
}

static int by_sequence(const void *first, const void *second)
{
    const uint64_t a = (*(const Header *const *)first)->sequence;
    const uint64_t b = (*(const Header *const *)second)->sequence;
    return (a > b) - (a < b);
}

static int by_place(const void *first, const void *second)
{
    const Header *a = *(const Header *const *)first;
    const Header *b = *(const Header *const *)second;
    return a->place == b->place ? by_sequence(first, second) : a->place > b->place ? 1 : -1;
}

static int copies_by_sequence(const void *first, const void *second)
{
    const Copy *a = first;
    const Copy *b = second;
    return (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

/* `earlier` has how many copies the ranks before each one made. */
static void list_copies(Copies *copies, GPtrArray *headers, const uint64_t earlier[RANKS])
{
    g_ptr_array_sort(headers, by_place);
    for (guint i = 0; i < headers->len; i++) {
        const Header *header = headers->pdata[i];
        const Header *next = headers->pdata[MIN(i + 1, headers->len - 1)];
        const uint64_t rank = (header->sequence >> RANK_SHIFT) % RANKS;
        const Copy copy = {earlier[rank] + header->sequence - (rank << RANK_SHIFT), copies->places,
                           i + 1 == headers->len || next->place != header->place,
                           (const char *)(header + 1), header->size};
        g_array_append_val(copies->kept, copy);
        copies->places += copy.is_last;
        copies->concurrent |=
            next->thread != header->thread && next->sequence >> RANK_SHIFT == rank;
    }
    g_array_sort(copies->kept, copies_by_sequence);
}

Copies *copies_read(const char *folder, GError **error)
{
    g_autoptr(Copies) copies = g_new0(Copies, 1);
    copies->kept = g_array_new(FALSE, FALSE, sizeof(Copy));
    copies->logs = g_ptr_array_new_with_free_func((GDestroyNotify)g_mapped_file_unref);
    if (!g_file_test(folder, G_FILE_TEST_EXISTS)) {
        return g_steal_pointer(&copies);
    }
    g_autoptr(GDir) directory = g_dir_open(folder, 0, error);
    if (!directory) {
        return NULL;
    }
    g_autoptr(GPtrArray) headers = g_ptr_array_new();
    uint64_t earlier[RANKS] = {0};
    for (const char *name = NULL; (name = g_dir_read_name(directory));) {
        if (!read_file(copies, folder, name, headers, earlier, error)) {
            return NULL;
        }
    }
    list_copies(copies, headers, earlier);
    return g_steal_pointer(&copies);
}

void copies_free(Copies *copies)
{
    if (copies) {
        g_array_unref(copies->kept);
        g_ptr_array_unref(copies->logs);
        g_free(copies);
    }
}
