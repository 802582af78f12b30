/*
 * Preloaded into every process of a user's build. It logs each compiler as it starts, however that
 * was named, and refuses writes that would leave the copy for the user's own files.
 *
 * hipcc, mpicc and the like need no rule: the compiler that they start is logged.
 */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#include "tune/program/watcher/watcher.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <regex.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Set by a compiler for its own children, such as the gcc that nvcc runs. */
#define INSIDE_COMPILER "FPMAP_BUILD_INSIDE_COMPILER"

#define COMPILER_NAME "(^|[/-])(nvcc|gcc|g\\+\\+|cc|c\\+\\+|(amd)?clang(\\+\\+)?)(-[0-9.]+)?$"

static bool is_inside(const char *path, const char *folder)
{
    const size_t length = folder ? strlen(folder) : 0;
    return folder && strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

/* In one write, so that the entries of parallel jobs stay whole. */
static void log_entry(const char *const *head, int head_count, char *const *words, int word_count)
{
    const char *log = getenv(WATCHER_LOG);
    char *entry = NULL;
    size_t size = 0;
    FILE *stream = log ? open_memstream(&entry, &size) : NULL;
    if (!stream) {
        return;
    }
    for (int i = 0; i < head_count + word_count; i++) {
        const char *word = i < head_count ? head[i] : words[i - head_count];
        fwrite(word, 1, strlen(word) + 1, stream);
    }
    const int file = (int)syscall(SYS_openat, AT_FDCWD, log, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (fclose(stream) != 0 || file < 0 || write(file, entry, size) != (ssize_t)size) {
        /* A build whose compilers go unseen must not pass for a whole one. */
        perror("fpmap: cannot log the build");
        _exit(EXIT_FAILURE);
    }
    close(file);
    free(entry);
}

static bool is_compiler(const char *name)
{
    regex_t pattern;
    if (regcomp(&pattern, COMPILER_NAME, REG_EXTENDED | REG_NOSUB) != 0) {
        return false;
    }
    const bool matches = regexec(&pattern, name, 0, NULL, 0) == 0;
    regfree(&pattern);
    return matches;
}

/* glibc passes main's arguments to constructors too. */
__attribute__((constructor)) static void log_start(int argc, char **argv)
{
    char program[PATH_MAX];
    char folder[PATH_MAX];
    if (argc < 1 || getenv(INSIDE_COMPILER) || !realpath("/proc/self/exe", program) ||
        !getcwd(folder, sizeof folder)) {
        return;
    }
    if (is_compiler(argv[0])) {
        char count[16];
        snprintf(count, sizeof count, "%d", argc);
        log_entry((const char *[]){WATCHER_COMPILER, program, folder, count}, 4, argv, argc);
        setenv(INSIDE_COMPILER, "1", 1);
    } else if (is_inside(program, getenv(WATCHER_SCRATCH))) {
        log_entry((const char *[]){WATCHER_TOOL, program}, 2, NULL, 0);
    }
}

typedef enum {
    CONTENTS, /* the call follows a link, and changes the file that it leads to */
    ENTRY,    /* it changes the name in its folder */
} Change;

/* The real path of the file, or of its folder if it is new or only its entry changes. */
static bool resolve(int at, const char *path, Change change, char *real)
{
    char whole[PATH_MAX + 32];
    if (*path == '/' || at == AT_FDCWD) {
        snprintf(whole, sizeof whole, "%s%s", *path == '/' ? "" : "./", path);
    } else {
        snprintf(whole, sizeof whole, "/proc/self/fd/%d/%s", at, path);
    }
    if (change == CONTENTS && realpath(whole, real)) {
        return true;
    }
    strrchr(whole, '/')[1] = '\0';
    return realpath(whole, real);
}

/* Files elsewhere that the build names in full, such as a cache, are its own business. */
static bool is_refused(int at, const char *path, Change change)
{
    const char *scratch = getenv(WATCHER_SCRATCH);
    const int cause = errno;
    char real[PATH_MAX];
    const bool refused = scratch && path && resolve(at, path, change, real) &&
                         !is_inside(real, scratch) &&
                         (is_inside(real, getenv(WATCHER_ORIGINAL)) ||
                          ((*path != '/' || is_inside(path, scratch)) && !is_inside(real, "/dev")));
    if (refused) {
        log_entry((const char *[]){WATCHER_REFUSED, real}, 2, NULL, 0);
    }
    errno = refused ? EROFS : cause;
    return refused;
}

static bool refuses_entry(int at, const char *path)
{
    return is_refused(at, path, ENTRY);
}

static bool refuses_contents(int at, const char *path)
{
    return is_refused(at, path, CONTENTS);
}

/* `mkdir -p` must learn that a folder is there already. */
static bool refuses_folder(int at, const char *path)
{
    return faccessat(at, path, F_OK, 0) != 0 && refuses_entry(at, path);
}

static bool refuses_open(int at, const char *path, int flags)
{
    return (flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)) && refuses_contents(at, path);
}

static bool refuses_stream(const char *path, const char *mode)
{
    return strpbrk(mode, "wa+") && refuses_contents(AT_FDCWD, path);
}

/* Each stands in for the C library's function of that name, under a name of its own in C. */
#define GUARD(Result, name, parameters, arguments, refused, failure)                               \
    Result guard_##name parameters __asm__(#name);                                                 \
    Result guard_##name parameters                                                                 \
    {                                                                                              \
        __typeof__(guard_##name) *next = NULL;                                                     \
        *(void **)&next = dlsym(RTLD_NEXT, #name);                                                 \
        return (refused) ? failure : next arguments;                                               \
    }

#define GUARD_OPEN(name, parameters, arguments, at)                                                \
    int guard_##name parameters __asm__(#name);                                                    \
    int guard_##name parameters                                                                    \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, flags);                                                                     \
        const bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;                \
        const mode_t mode = creates ? va_arg(rest, mode_t) : 0;                                    \
        va_end(rest);                                                                              \
        __typeof__(guard_##name) *next = NULL;                                                     \
        *(void **)&next = dlsym(RTLD_NEXT, #name);                                                 \
        return refuses_open(at, path, flags) ? -1 : next arguments;                                \
    }

#define HERE AT_FDCWD
typedef const char *Path;

/* clang-format off */
GUARD_OPEN(open, (Path path, int flags, ...), (path, flags, mode), HERE)
GUARD_OPEN(open64, (Path path, int flags, ...), (path, flags, mode), HERE)
GUARD_OPEN(openat, (int at, Path path, int flags, ...), (at, path, flags, mode), at)
GUARD_OPEN(openat64, (int at, Path path, int flags, ...), (at, path, flags, mode), at)
GUARD(int, __open_2, (Path p, int f), (p, f), refuses_open(HERE, p, f), -1)
GUARD(int, __open64_2, (Path p, int f), (p, f), refuses_open(HERE, p, f), -1)
GUARD(int, __openat_2, (int at, Path p, int f), (at, p, f), refuses_open(at, p, f), -1)
GUARD(FILE *, fopen, (Path p, Path m), (p, m), refuses_stream(p, m), NULL)
GUARD(FILE *, fopen64, (Path p, Path m), (p, m), refuses_stream(p, m), NULL)
GUARD(FILE *, freopen, (Path p, Path m, FILE *f), (p, m, f), refuses_stream(p, m), NULL)
GUARD(FILE *, freopen64, (Path p, Path m, FILE *f), (p, m, f), refuses_stream(p, m), NULL)
GUARD(int, creat, (Path p, mode_t m), (p, m), refuses_contents(HERE, p), -1)
GUARD(int, creat64, (Path p, mode_t m), (p, m), refuses_contents(HERE, p), -1)
GUARD(int, truncate, (Path p, off_t n), (p, n), refuses_contents(HERE, p), -1)
GUARD(int, chmod, (Path p, mode_t m), (p, m), refuses_contents(HERE, p), -1)
GUARD(int, fchmodat, (int at, Path p, mode_t m, int f), (at, p, m, f), refuses_contents(at, p), -1)
GUARD(int, utimensat, (int at, Path p, const struct timespec *t, int f), (at, p, t, f),
      is_refused(at, p, f & AT_SYMLINK_NOFOLLOW ? ENTRY : CONTENTS), -1)
GUARD(int, mkstemp, (char *p), (p), refuses_entry(HERE, p), -1)
GUARD(int, mkstemp64, (char *p), (p), refuses_entry(HERE, p), -1)
GUARD(int, mkostemp, (char *p, int f), (p, f), refuses_entry(HERE, p), -1)
GUARD(int, mkstemps, (char *p, int n), (p, n), refuses_entry(HERE, p), -1)
GUARD(char *, mkdtemp, (char *p), (p), refuses_entry(HERE, p), NULL)
GUARD(int, mkdir, (Path p, mode_t m), (p, m), refuses_folder(HERE, p), -1)
GUARD(int, mkdirat, (int at, Path p, mode_t m), (at, p, m), refuses_folder(at, p), -1)
GUARD(int, rmdir, (Path p), (p), refuses_entry(HERE, p), -1)
GUARD(int, remove, (Path p), (p), refuses_entry(HERE, p), -1)
GUARD(int, unlink, (Path p), (p), refuses_entry(HERE, p), -1)
GUARD(int, unlinkat, (int at, Path p, int f), (at, p, f), refuses_entry(at, p), -1)
GUARD(int, symlink, (Path to, Path p), (to, p), refuses_entry(HERE, p), -1)
GUARD(int, symlinkat, (Path to, int at, Path p), (to, at, p), refuses_entry(at, p), -1)
GUARD(int, link, (Path p, Path q), (p, q), refuses_entry(HERE, p) || refuses_entry(HERE, q), -1)
GUARD(int, linkat, (int a, Path p, int b, Path q, int f), (a, p, b, q, f),
      is_refused(a, p, f & AT_SYMLINK_FOLLOW ? CONTENTS : ENTRY) || refuses_entry(b, q), -1)
GUARD(int, rename, (Path p, Path q), (p, q), refuses_entry(HERE, p) || refuses_entry(HERE, q), -1)
GUARD(int, renameat, (int a, Path p, int b, Path q), (a, p, b, q),
      refuses_entry(a, p) || refuses_entry(b, q), -1)
GUARD(int, renameat2, (int a, Path p, int b, Path q, unsigned f), (a, p, b, q, f),
      refuses_entry(a, p) || refuses_entry(b, q), -1)
/* clang-format on */

/* SCons and `env -i` start programs with an environment of their own, which gets these back. */
static const char *const needed[] = {"LD_PRELOAD=", WATCHER_LOG "=", WATCHER_SCRATCH "=",
                                     WATCHER_ORIGINAL "=", "CCACHE_DISABLE="};

enum {
    NEEDED = sizeof needed / sizeof *needed
};

static char *inherited[NEEDED];

static char *find_variable(char *const *environment, const char *prefix)
{
    for (; environment && *environment; environment++) {
        if (strncmp(*environment, prefix, strlen(prefix)) == 0) {
            return *environment;
        }
    }
    return NULL;
}

__attribute__((constructor)) static void note_inherited(void)
{
    for (size_t i = 0; i < NEEDED; i++) {
        inherited[i] = find_variable(environ, needed[i]);
    }
}

static size_t count_variables(char *const *environment)
{
    size_t count = 0;
    while (environment && environment[count]) {
        count++;
    }
    return count;
}

static void complete(char **whole, char *const *given, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        *whole++ = given[i];
    }
    for (size_t i = 0; i < NEEDED; i++) {
        if (inherited[i] && !find_variable(given, needed[i])) {
            *whole++ = inherited[i];
        }
    }
    *whole = NULL;
}

/* The new environment is on the stack, since the child of a vfork may not allocate. */
#define GUARD_START(name, parameters, arguments)                                                   \
    int guard_##name parameters __asm__(#name);                                                    \
    int guard_##name parameters                                                                    \
    {                                                                                              \
        const size_t count = count_variables(given);                                               \
        char **whole = alloca((count + NEEDED + 1) * sizeof *whole);                               \
        complete(whole, given, count);                                                             \
        __typeof__(guard_##name) *next = NULL;                                                     \
        *(void **)&next = dlsym(RTLD_NEXT, #name);                                                 \
        return next arguments;                                                                     \
    }

typedef char *const *List;
typedef const posix_spawn_file_actions_t *Actions;
typedef const posix_spawnattr_t *Attributes;

/* clang-format off */
GUARD_START(execve, (Path p, List words, List given), (p, words, whole))
GUARD_START(execvpe, (Path p, List words, List given), (p, words, whole))
GUARD_START(posix_spawn, (pid_t *id, Path p, Actions a, Attributes b, List words, List given),
            (id, p, a, b, words, whole))
GUARD_START(posix_spawnp, (pid_t *id, Path p, Actions a, Attributes b, List words, List given),
            (id, p, a, b, words, whole))
/* clang-format on */

int guard_execv(Path path, List words) __asm__("execv");
int guard_execv(Path path, List words)
{
    return guard_execve(path, words, environ);
}

int guard_execvp(Path path, List words) __asm__("execvp");
int guard_execvp(Path path, List words)
{
    return guard_execvpe(path, words, environ);
}
