#include "study/program/sandbox/paths.h"

#include <stdlib.h>
#include <string.h>

enum {
    LINK_LIMIT = 40
};

struct Exemptions {
    GPtrArray *folders;
    char *directory;
};

static char *resolve(const char *path, bool follows_link, int *links_left)
{
    g_autofree char *trimmed = g_strdup(path);
    for (size_t end = strlen(trimmed); end > 1 && trimmed[end - 1] == '/'; end--) {
        trimmed[end - 1] = '\0';
    }
    char *real = follows_link ? realpath(trimmed, NULL) : NULL;
    g_autofree char *parent = g_path_get_dirname(trimmed);
    if (real || strcmp(parent, trimmed) == 0) {
        return real ? real : g_steal_pointer(&trimmed);
    }
    g_autofree char *name = g_path_get_basename(trimmed);
    g_autofree char *folder = resolve(parent, true, links_left);
    g_autofree char *whole = g_canonicalize_filename(name, folder[0] == '/' ? folder : "/");

    /* Opening a link to nothing creates its target. */
    g_autofree char *target = follows_link && *links_left ? g_file_read_link(whole, NULL) : NULL;
    if (!target) {
        return g_steal_pointer(&whole);
    }
    g_autofree char *next = g_build_filename(target[0] == '/' ? "/" : folder, target, NULL);
    --*links_left;
    return resolve(next, true, links_left);
}

char *path_resolve(const char *path)
{
    return resolve(path, true, &(int){LINK_LIMIT});
}

char *path_resolve_parent(const char *path)
{
    return resolve(path, false, &(int){LINK_LIMIT});
}

bool path_is_within(const char *path, const char *folder)
{
    const size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 &&
           (path[length] == '\0' || path[length] == '/' || strcmp(folder, "/") == 0);
}

static const char *setting(char **environment, const char *name, const char *otherwise)
{
    const char *value = g_environ_getenv(environment, name);
    return value && value[0] == '/' ? value : otherwise;
}

/* These hold code, and never a run's results. Undoing them would have each run compile again. */
static void add_caches(Exemptions *exemptions, char **environment)
{
    const char *home = setting(environment, "HOME", g_get_home_dir());
    g_autofree char *home_cache = g_build_filename(home, ".cache", NULL);
    const char *cache = setting(environment, "XDG_CACHE_HOME", home_cache);
    g_autofree char *inductor = g_strconcat("torchinductor_", g_get_user_name(), NULL);
    const struct {
        const char *variable, *parent, *name;
    } caches[] = {
        {"CUDA_CACHE_PATH", home, ".nv"},
        {"AMD_COMGR_CACHE_DIR", cache, "comgr"},
        {"POCL_CACHE_DIR", cache, "pocl"},
        {"TRITON_CACHE_DIR", home, ".triton"},
        {"CUPY_CACHE_DIR", home, ".cupy"},
        {"NUMBA_CACHE_DIR", cache, "numba"},
        {"TORCH_EXTENSIONS_DIR", cache, "torch_extensions"},
        {"TORCHINDUCTOR_CACHE_DIR", setting(environment, "TMPDIR", "/tmp"), inductor},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(caches); i++) {
        g_autofree char *usual = g_build_filename(caches[i].parent, caches[i].name, NULL);
        g_autofree char *folder = path_resolve(setting(environment, caches[i].variable, usual));
        if (!path_is_within(exemptions->directory, folder)) {
            g_ptr_array_add(exemptions->folders, g_steal_pointer(&folder));
        }
    }
}

Exemptions *exemptions_new(char **folders, const char *directory, char **environment)
{
    Exemptions *exemptions = g_new(Exemptions, 1);
    *exemptions = (Exemptions){g_ptr_array_new_with_free_func(g_free), path_resolve(directory)};
    g_ptr_array_add(exemptions->folders, g_strdup("/proc"));
    g_ptr_array_add(exemptions->folders, g_strdup("/sys"));
    for (char **folder = folders; *folder; folder++) {
        g_ptr_array_add(exemptions->folders, path_resolve(*folder));
    }
    add_caches(exemptions, environment);
    return exemptions;
}

bool exemptions_cover(const Exemptions *exemptions, const char *path)
{
    FOR_EACH (const char, folder, exemptions->folders) {
        if (path_is_within(path, folder)) {
            return true;
        }
    }
    /* People do work in /dev/shm. */
    const char *directory = exemptions->directory;
    const bool is_work = path_is_within(directory, "/dev/shm") && path_is_within(path, directory);
    return (path_is_within(path, "/dev") && !is_work) || strstr(path, "/__pycache__/") ||
           g_str_has_suffix(path, "/__pycache__");
}

bool exemptions_lie_below(const Exemptions *exemptions, const char *folder)
{
    FOR_EACH (const char, exempt, exemptions->folders) {
        if (path_is_within(exempt, folder)) {
            return true;
        }
    }
    return false;
}

void exemptions_free(Exemptions *exemptions)
{
    g_ptr_array_unref(exemptions->folders);
    g_free(exemptions->directory);
    g_free(exemptions);
}
