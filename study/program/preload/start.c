/*
 * The start of a program, and of its children. They stay watched even if a script sets LD_PRELOAD
 * for itself or runs `env -i`.
 */
#include <alloca.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "study/program/preload/preload.h"

typedef char *const *Words;

static const char preload[] = "LD_PRELOAD=";
static const char *own_path = "";

/* For a script that sets ASAN_OPTIONS afresh. */
EXPORTED const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return NOTICE_ASAN_OPTION;
}

AT_LOAD static void find_own_path(void)
{
    Dl_info library;
    if (dladdr(preload, &library)) {
        own_path = library.dli_fname;
    }
}

AT_LOAD static void report_loading(void)
{
    notify(NOTICE_LOADED, AT_FDCWD, "/", false);
}

/* As on a terminal, a prompt is then flushed when the program starts to read. */
AT_LOAD static void show_prompts(void)
{
    struct stat output;
    if (getenv(NOTICE_TERMINAL_VARIABLE) && fstat(STDOUT_FILENO, &output) == 0 &&
        S_ISFIFO(output.st_mode)) {
        setvbuf(stdin, NULL, _IOLBF, 0);
        setvbuf(stdout, NULL, _IOLBF, 0);
    }
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* The bytes that `watched` needs. */
static size_t room_for(Words environment)
{
    size_t size = 3 * sizeof(char *) + sizeof preload + 1 + strlen(own_path);
    for (Words entry = environment; entry && *entry; entry++) {
        size += sizeof(char *) + (starts_with(*entry, preload) ? strlen(*entry) : 0);
    }
    return size;
}

/* The environment with this library and its socket in it, built in `room`. */
static Words watched(Words environment, char **room)
{
    const char *libraries = "";
    bool has_socket = false;
    size_t count = 0;
    for (Words entry = environment; entry && *entry; entry++) {
        has_socket = has_socket || starts_with(*entry, NOTICE_SOCKET_VARIABLE "=");
        if (starts_with(*entry, preload)) {
            libraries = *entry + strlen(preload);
        } else {
            room[count++] = *entry;
        }
    }
    const bool has_library = strstr(libraries, own_path);
    if (!*notify_setting() || (has_socket && has_library)) {
        return environment;
    }
    room[count] = (char *)(room + count + 3);
    char *end = stpcpy(stpcpy(room[count], preload), libraries);
    if (!has_library) {
        stpcpy(stpcpy(end, *libraries ? ":" : ""), own_path);
    }
    room[count + 1] = has_socket ? NULL : (char *)notify_setting();
    room[count + 2] = NULL;
    return room;
}

#define WATCHED(environment) watched(environment, alloca(room_for(environment)))

/* Lets the guardian see whether the program is one that ignores LD_PRELOAD. */
static void announce(const char *program)
{
    if (strchr(program, '/')) {
        notify(NOTICE_EXECUTE, AT_FDCWD, program, true);
    }
}

/* The same for a program that is looked for on the PATH. */
static void announce_on_path(const char *name)
{
    char path[1024];
    const char *folder = strchr(name, '/') ? NULL : getenv("PATH");
    announce(name);
    while (folder && *folder) {
        const size_t length = strcspn(folder, ":");
        if (length + strlen(name) + 2 <= sizeof path) {
            stpcpy(stpcpy(mempcpy(path, folder, length), "/"), name);
            if (access(path, X_OK) == 0) {
                announce(path);
                return;
            }
        }
        folder += length + (folder[length] == ':');
    }
}

WRAPPER(int, execve, (const char *path, Words command, Words environment))
{
    announce(path);
    return NEXT(execve)(path, command, WATCHED(environment));
}

WRAPPER(int, execvpe, (const char *name, Words command, Words environment))
{
    announce_on_path(name);
    return NEXT(execvpe)(name, command, WATCHED(environment));
}

WRAPPER(int, execv, (const char *path, Words command))
{
    return wrap_execve(path, command, environ);
}

WRAPPER(int, execvp, (const char *name, Words command))
{
    return wrap_execvpe(name, command, environ);
}

WRAPPER(int, posix_spawn,
        (pid_t * child, const char *path, const void *actions, const void *attributes,
         Words command, Words environment))
{
    announce(path);
    return NEXT(posix_spawn)(child, path, actions, attributes, command, WATCHED(environment));
}

WRAPPER(int, posix_spawnp,
        (pid_t * child, const char *name, const void *actions, const void *attributes,
         Words command, Words environment))
{
    announce_on_path(name);
    return NEXT(posix_spawnp)(child, name, actions, attributes, command, WATCHED(environment));
}
