#include "device/build.h"

#include <omp.h>
#include <stdatomic.h>
#include <string.h>

#include "core/command.h"
#include "core/files.h"
#include "core/interrupt.h"
#include "core/progress.h"
#include "device/cache.h"
#include "device/embedded.h"

/* A compiler can take a few hundred MiB. */
enum {
    JOB_LIMIT = 16
};

typedef struct {
    const Toolchain *toolchain;
    GPtrArray *programs; /* those that the cache lacks */
    GPtrArray *keys;
    char *folder;
    atomic_uint next;
    atomic_flag warned;
} Build;

static void digest_text(GChecksum *digest, const char *text)
{
    g_checksum_update(digest, (const guchar *)text, (gssize)strlen(text) + 1);
}

/* All that every program's code depends on. */
static GChecksum *digest_common(const Toolchain *toolchain)
{
    GChecksum *digest = g_checksum_new(G_CHECKSUM_SHA256);
    digest_text(digest, toolchain->identity);
    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        digest_text(digest, file->path);
        g_checksum_update(digest, file->text, (gssize)file->size);
    }
    return digest;
}

static char *key_of(const GChecksum *common, const Toolchain *toolchain, const Program *program)
{
    g_autoptr(GChecksum) digest = g_checksum_copy(common);
    g_autofree char *source = toolchain_source(toolchain, program);
    g_auto(GStrv) command = toolchain_command(toolchain, program, "", "");
    digest_text(digest, source);
    /* Where the compiler is does not matter; its identity does. */
    for (char **option = command + 1; *option; option++) {
        digest_text(digest, *option);
    }
    return g_strdup(g_checksum_get_string(digest));
}

static GBytes *compile(const Build *build, guint index, GError **error)
{
    const Program *program = build->programs->pdata[index];
    g_autofree char *input = g_strdup_printf("program%u.cu", index);
    g_autofree char *output = g_strdup_printf("program%u.bin", index);
    g_autofree char *output_path = g_build_filename(build->folder, output, NULL);
    g_autofree char *source = toolchain_source(build->toolchain, program);
    g_auto(GStrv) command = toolchain_command(build->toolchain, program, input, output);
    char *image = NULL;
    size_t size = 0;
    if (!files_write(build->folder, input, source, strlen(source), error) ||
        !command_run((const char *const *)command, build->folder, NULL, error) ||
        !g_file_get_contents(output_path, &image, &size, error)) {
        return NULL;
    }
    return g_bytes_new_take(image, size);
}

/* Suites list their programs cheapest first, and the long ones should not be left for last. */
static void *work(void *data)
{
    Build *build = data;
    for (guint taken = build->next++; taken < build->programs->len && !interrupt_signal();
         taken = build->next++) {
        const guint index = build->programs->len - 1 - taken;
        Program *program = build->programs->pdata[index];
        program->image = compile(build, index, &program->fault);
        g_autoptr(GError) error = NULL;
        if (program->image && !cache_put(build->keys->pdata[index], program->image, &error) &&
            !atomic_flag_test_and_set(&build->warned)) {
            progress_warn("kernels are not being cached: %s", error->message);
        }
        progress_step(program->name);
    }
    return NULL;
}

static bool compile_all(Build *build, GError **error)
{
    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        if (!files_write(build->folder, file->path, file->text, file->size, error)) {
            return false;
        }
    }
    /* Plain threads that end, since this process goes on to fork. This one works too. */
    GThread *helpers[JOB_LIMIT] = {NULL};
    progress_begin("compiling", build->programs->len);
    for (int i = 1; i < MIN(omp_get_num_procs(), JOB_LIMIT); i++) {
        helpers[i] = g_thread_try_new("compile", work, build, NULL);
    }
    work(build);
    for (int i = 1; i < JOB_LIMIT; i++) {
        if (helpers[i]) {
            g_thread_join(helpers[i]);
        }
    }
    progress_end();
    return interrupt_check(error);
}

bool build_programs(const Toolchain *toolchain, const GPtrArray *programs, GError **error)
{
    g_autoptr(GChecksum) common = digest_common(toolchain);
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < programs->len; i++) {
        Program *program = programs->pdata[i];
        g_autofree char *key = key_of(common, toolchain, program);
        program->image = cache_get(key);
        if (!program->image) {
            g_ptr_array_add(missing, program);
            g_ptr_array_add(keys, g_steal_pointer(&key));
        }
    }
    if (missing->len == 0) {
        return true;
    }
    g_autofree char *folder = g_dir_make_tmp("fpmap-XXXXXX", error);
    if (!folder) {
        return false;
    }
    Build build = {toolchain, missing, keys, folder, 0, ATOMIC_FLAG_INIT};
    const bool built = compile_all(&build, error);
    files_remove_tree(folder);
    return built;
}
