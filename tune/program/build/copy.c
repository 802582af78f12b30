/*
 * Whatever could lead a build back to the original is turned to the copy: links, and full paths in
 * text files such as CMake's cache and its makefiles. Large data files, version control and the
 * folder's neighbours, which `../common` reaches, are linked to. The watcher keeps those read-only.
 */
#include "tune/program/build/copy.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "core/files.h"
#include "core/interrupt.h"

enum {
    LARGE_FILE = 4 << 20,
    MOST_FILES = 200000,
    MOST_GIB = 4,
    MOST_NEIGHBOURS = 5000, /* in one folder above */
};

typedef struct {
    const char *original;
    const char *copy;
    time_t started;
    size_t files;
    size_t bytes;
} Copier;

static bool is_source(const char *path)
{
    static const char *const endings[] = {"c",   "cc",  "cpp", "cxx", "c++", "C",   "cu",
                                          "hip", "h",   "hh",  "hpp", "hxx", "cuh", "inl",
                                          "inc", "tpp", "ipp", "tcc", NULL};
    const char *dot = strrchr(path, '.');
    return dot && g_strv_contains(endings, dot + 1);
}

static bool is_name_character(char c)
{
    return g_ascii_isalnum(c) || (c && strchr("._-", c));
}

/* "-I/work" names /work, and neither "/network" nor "/home/work" does. */
static bool starts_path(const char *text, const char *at)
{
    const char *word = at;
    while (word > text && is_name_character(word[-1])) {
        word--;
    }
    return word == at || (*word == '-' && (word == text || word[-1] != '/'));
}

static size_t mention_length(const char *text, const char *at, const char *folder)
{
    const size_t length = folder ? strlen(folder) : 0;
    return length > 0 && strncmp(at, folder, length) == 0 && !is_name_character(at[length]) &&
                   starts_path(text, at)
               ? length
               : 0;
}

char *copy_redirect(const char *text, const char *original, const char *copy)
{
    const char *typed = g_getenv("PWD");
    g_autofree char *real = typed ? realpath(typed, NULL) : NULL;
    typed = g_strcmp0(real, original) == 0 ? typed : NULL;
    GString *result = g_string_new(NULL);
    for (const char *at = text; *at;) {
        const size_t length =
            *at == '/' ? MAX(mention_length(text, at, original), mention_length(text, at, typed))
                       : 0;
        g_string_append_len(result, length > 0 ? copy : at, length > 0 ? -1 : 1);
        at += MAX(length, 1);
    }
    return g_string_free(result, FALSE);
}

static bool make_link(const char *target, const char *path, GError **error)
{
    return symlink(target, path) == 0 || FAIL_DISK(error, "make the link", path);
}

static bool copy_link(const Copier *copier, const char *from, const char *to, GError **error)
{
    g_autofree char *target = realpath(from, NULL);
    target = target ? target : g_file_read_link(from, error);
    g_autofree char *moved = target ? copy_redirect(target, copier->original, copier->copy) : NULL;
    return moved && make_link(moved, to, error);
}

/* An old executable or archive, which the build may write again, cannot be a link. */
static bool is_data(const char *path, const struct stat *status)
{
    return !is_source(path) && !(status->st_mode & S_IXUSR) && !g_str_has_suffix(path, ".o") &&
           !g_str_has_suffix(path, ".a") && !g_str_has_suffix(path, ".ninja");
}

static bool copy_file(Copier *copier, const char *from, const char *to, const struct stat *status,
                      GError **error)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if ((status->st_size > LARGE_FILE && is_data(from, status)) ||
        !g_file_get_contents(from, &bytes, &size, NULL)) {
        return make_link(from, to, error);
    }
    if (!is_source(from) && strlen(bytes) == size) {
        g_autofree char *text = bytes;
        bytes = copy_redirect(text, copier->original, copier->copy);
        size = strlen(bytes);
    }
    copier->bytes += size;
    g_autoptr(GError) cause = NULL;
    if (!g_file_set_contents_full(to, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE,
                                  (int)(status->st_mode & 0777) | S_IWUSR, &cause)) {
        return FAIL(error, FAULT_NO_DISK, "%s" FILES_SCRATCH_REMEDY, cause->message);
    }
    const struct timespec before = {.tv_sec = copier->started - 2};
    const struct timespec old = status->st_mtime < before.tv_sec ? status->st_mtim : before;
    return is_source(from) || utimensat(AT_FDCWD, to, (struct timespec[]){old, old}, 0) == 0 ||
           FAIL_DISK(error, "set the date of", to);
}

static bool check_size(Copier *copier, GError **error)
{
    return (++copier->files <= MOST_FILES && copier->bytes >> 30 < MOST_GIB) ||
           FAIL(error, FAULT_INPUT,
                "%s is too large to copy, with over %d files or %d GiB; run this in the program's "
                "own folder",
                copier->original, MOST_FILES, MOST_GIB);
}

static bool copy_entries(Copier *copier, const char *from, const char *to, GError **error);

static bool copy_entry(Copier *copier, const char *from, const char *to, GError **error)
{
    static const char *const histories[] = {".git", ".hg", ".svn", NULL};
    struct stat status;
    if (lstat(from, &status) != 0) {
        return errno == ENOENT || FAIL_SYSTEM(error, "read", from);
    }
    if (S_ISLNK(status.st_mode)) {
        return copy_link(copier, from, to, error);
    }
    if (!S_ISDIR(status.st_mode)) {
        return !S_ISREG(status.st_mode) || copy_file(copier, from, to, &status, error);
    }
    if (g_strv_contains(histories, strrchr(from, '/') + 1) || access(from, R_OK | X_OK) != 0) {
        return make_link(from, to, error);
    }
    /* $TMPDIR may be inside the folder, and then so are this copy and the others. */
    g_autofree char *inside = g_strconcat(from, "/", NULL);
    return g_str_has_prefix(copier->copy, inside) || copy_entries(copier, from, to, error);
}

static bool copy_entries(Copier *copier, const char *from, const char *to, GError **error)
{
    if (g_mkdir_with_parents(to, 0777) != 0) {
        return FAIL_DISK(error, "make the folder", to);
    }
    g_autoptr(GDir) folder = g_dir_open(from, 0, error);
    bool copied = folder != NULL;
    for (const char *name = NULL; copied && (name = g_dir_read_name(folder));) {
        g_autofree char *source = g_build_filename(from, name, NULL);
        g_autofree char *target = g_build_filename(to, name, NULL);
        copied = interrupt_check(error) && check_size(copier, error) &&
                 copy_entry(copier, source, target, error);
    }
    return copied;
}

static bool link_neighbours(const char *path, const char *scratch, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    g_autoptr(GDir) folder = g_dir_open(parent, 0, NULL);
    const char *name = NULL;
    for (int i = 0; folder && i < MOST_NEIGHBOURS && (name = g_dir_read_name(folder)); i++) {
        g_autofree char *neighbour = g_build_filename(parent, name, NULL);
        g_autofree char *link = g_build_filename(scratch, neighbour, NULL);
        if (!g_str_equal(neighbour, path) && !make_link(neighbour, link, error)) {
            return false;
        }
    }
    return g_str_equal(parent, "/") || link_neighbours(parent, scratch, error);
}

char *copy_folder(const char *original, const char *scratch, GError **error)
{
    if (g_str_equal(original, "/")) {
        FAULT_SET(error, FAULT_INPUT,
                  "/ is too large to copy; run this in the program's own folder");
        return NULL;
    }
    g_autofree char *copy = g_build_filename(scratch, original, NULL);
    Copier copier = {original, copy, .started = time(NULL)};
    return copy_entries(&copier, original, copy, error) && link_neighbours(original, scratch, error)
               ? g_steal_pointer(&copy)
               : NULL;
}
