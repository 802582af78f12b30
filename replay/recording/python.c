#include "replay/recording/python.h"

#include <string.h>

#include "core/files.h"
#include "core/progress.h"
#include "device/cache.h"
#include "device/embedded.h"

#define XLA_AUTOTUNING "--xla_gpu_autotune_level"

/* With line info, a cubin holds its PTX. Command buffers are XLA's name for CUDA graphs. */
static const char *const xla_flags[] = {"--xla_gpu_generate_line_info=true", XLA_AUTOTUNING "=0",
                                        "--xla_gpu_enable_command_buffer=", NULL};

/*
 * Exec undoes what a run writes, except in fpmap's cache. With the libraries' caches there, only
 * the first run compiles, and the later ones reuse the kernels that its autotuners chose.
 */
static const struct {
    const char *variable;
    const char *folder;
} caches[] = {
    {"TRITON_CACHE_DIR", "triton"},       {"TORCHINDUCTOR_CACHE_DIR", "inductor"},
    {"JAX_COMPILATION_CACHE_DIR", "jax"}, {"CUPY_CACHE_DIR", "cupy"},
    {"NUMBA_CACHE_DIR", "numba"},
};

static char **set_default(char **environment, const char *variable, const char *value)
{
    return g_environ_setenv(environment, variable, value, FALSE);
}

static bool user_gave_xla(const char *flag)
{
    const char *given = g_getenv("XLA_FLAGS");
    g_autofree char *name = g_strndup(flag, strcspn(flag, "="));
    /* XLA takes a value that does not begin with a dash for the name of a file of flags. */
    const char *first = given ? given + strspn(given, " \t\r\n") : "";
    return *first && (*first != '-' || strstr(first, name));
}

/* Ours come first, since XLA stops reading at a word that is no flag. */
static char **add_xla_flags(char **environment)
{
    g_autoptr(GString) flags = g_string_new(NULL);
    for (const char *const *flag = xla_flags; *flag; flag++) {
        if (!user_gave_xla(*flag)) {
            g_string_append_printf(flags, "%s ", *flag);
        }
    }
    g_string_append(flags, g_getenv("XLA_FLAGS") ? g_getenv("XLA_FLAGS") : "");
    g_autofree char *ours = g_strjoinv(" ", (char **)xla_flags);
    environment = g_environ_setenv(environment, "FPMAP_PYTHON_XLA_FLAGS", ours, TRUE);
    return g_environ_setenv(environment, "XLA_FLAGS", flags->str, TRUE);
}

/* Several versions of fpmap may share a cache, so the script's folder is named by its digest. */
static char *write_startup_script(const char *root, const char *ptx, GError **error)
{
    g_autofree char *script = embedded_text("replay/recording/sitecustomize.py");
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, script, -1);
    g_autofree char *folder = g_strdup_printf("%s/startup-%.16s", root, digest);
    const bool written =
        (g_mkdir_with_parents(ptx, 0777) == 0 || FAIL_DISK(error, "make the folder", ptx)) &&
        files_write(folder, "sitecustomize.py", script, strlen(script), error);
    return written ? g_steal_pointer(&folder) : NULL;
}

static char **use_cache(char **environment)
{
    g_autofree char *cache = cache_folder();
    g_autofree char *absolute = g_canonicalize_filename(cache, NULL);
    g_autofree char *root = g_build_filename(absolute, "python", NULL);
    g_autofree char *ptx = g_build_filename(root, "ptx", NULL);
    g_autoptr(GError) error = NULL;
    g_autofree char *startup = write_startup_script(root, ptx, &error);
    if (!startup) {
        progress_warn("CuPy's and Numba's kernels will have no PTX: %s; set FPMAP_CACHE to a "
                      "folder that can be written",
                      error->message);
        return environment;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(caches); i++) {
        g_autofree char *folder = g_build_filename(root, caches[i].folder, NULL);
        environment = set_default(environment, caches[i].variable, folder);
    }
    const char *others = g_getenv("PYTHONPATH");
    g_autofree char *path = g_strjoin(":", startup, others && *others ? others : NULL, NULL);
    environment = g_environ_setenv(environment, "PYTHONPATH", path, TRUE);
    return g_environ_setenv(environment, PYTHON_PTX_VARIABLE, ptx, TRUE);
}

char **python_show_ptx(char **environment)
{
    environment = set_default(environment, "TRITON_CACHE_AUTOTUNING", "1");
    /* CuPy ships CUB's reductions as machine code, and compiles its own from source. */
    environment = set_default(environment, "CUPY_ACCELERATORS", "");
    return use_cache(add_xla_flags(environment));
}

char **python_separate_arrays(char **environment)
{
    if (!g_getenv("PYTORCH_ALLOC_CONF")) {
        environment =
            set_default(environment, "PYTORCH_CUDA_ALLOC_CONF", "backend:cudaMallocAsync");
    }
    environment = set_default(environment, "XLA_PYTHON_CLIENT_ALLOCATOR", "platform");
    return g_environ_setenv(environment, "FPMAP_PYTHON_RECORDING", "1", TRUE);
}

bool python_stops_cub(void)
{
    return !g_getenv("CUPY_ACCELERATORS");
}

bool python_stops_xla_autotuning(void)
{
    return !user_gave_xla(XLA_AUTOTUNING);
}
