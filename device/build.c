#include "device/build.h"

#include <stdatomic.h>
#include <string.h>

#include "core/command.h"
#include "core/files.h"
#include "core/interrupt.h"
#include "core/parallel.h"
#include "core/progress.h"
#include "device/cache.h"
#include "device/disassembler.h"
#include "device/embedded.h"

typedef struct {
    const Toolchain *toolchain;
    GPtrArray *programs; /* those that the cache lacks */
    GPtrArray *keys;
    char *folder;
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
    Program *program = build->programs->pdata[index];
    g_autofree char *input = g_strdup_printf("program%u.cu", index);
    g_autofree char *output = g_strdup_printf("program%u.bin", index);
    g_autofree char *output_path = g_build_filename(build->folder, output, NULL);
    g_autofree char *source = toolchain_source(build->toolchain, program);
    g_auto(GStrv) command = toolchain_command(build->toolchain, program, input, output);
    char *image = NULL;
    size_t size = 0;
    if (!files_write(build->folder, input, source, strlen(source), error) ||
        !command_run_logged((const char *const *)command, build->folder, NULL, &program->log,
                            error) ||
        !g_file_get_contents(output_path, &image, &size, error)) {
        return NULL;
    }
    return g_bytes_new_take(image, size);
}

static char *listing_key(const char *key)
{
    return g_strconcat(key, "-listing" LISTING_VERSION, NULL);
}

static json_t *list(const Build *build, guint index, GError **error)
{
    const Program *program = build->programs->pdata[index];
    g_autofree char *name = g_strdup_printf("program%u.listed", index);
    g_autofree char *path = g_build_filename(build->folder, name, NULL);
    size_t size = 0;
    const void *image = g_bytes_get_data(program->image, &size);
    return files_write(build->folder, name, image, size, error)
               ? disassembler_list(build->toolchain->target, path, error)
               : NULL;
}

static void keep(Build *build, const char *key, GBytes *bytes)
{
    g_autoptr(GError) error = NULL;
    if (bytes && !cache_put(key, bytes, &error) && !atomic_flag_test_and_set(&build->warned)) {
        progress_warn("kernels are not being cached: %s", error->message);
    }
}

static bool lacks_listing(const Program *program)
{
    return program->inspected && !program->listing && !program->unlisted;
}

/* Suites list their programs cheapest first, and the long ones should not be left for last. */
static void complete(void *data, guint job)
{
    Build *build = data;
    const guint index = build->programs->len - 1 - job;
    Program *program = build->programs->pdata[index];
    if (!program->image) {
        program->image = compile(build, index, &program->fault);
        keep(build, build->keys->pdata[index], program->image);
    }
    if (program->image && lacks_listing(program)) {
        program->listing = list(build, index, &program->unlisted);
        char *text = program->listing ? record_line(program->listing) : NULL;
        g_autoptr(GBytes) bytes = text ? g_bytes_new_take(text, strlen(text)) : NULL;
        g_autofree char *key = listing_key(build->keys->pdata[index]);
        keep(build, key, bytes);
    }
    progress_step(program->name);
}

static bool compile_all(Build *build, GError **error)
{
    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        if (!files_write(build->folder, file->path, file->text, file->size, error)) {
            return false;
        }
    }
    progress_begin("compiling", build->programs->len);
    parallel_for(build->programs->len, complete, build);
    progress_end();
    return interrupt_check(error);
}

static void take_from_cache(const Toolchain *toolchain, Program *program, const char *key)
{
    program->image = cache_get(key);
    if (program->inspected && disassembler_is_installed(toolchain->target, &program->unlisted)) {
        g_autofree char *name = listing_key(key);
        g_autoptr(GBytes) text = cache_get(name);
        program->listing =
            text ? json_loadb(g_bytes_get_data(text, NULL), g_bytes_get_size(text), 0, NULL) : NULL;
    }
}

bool build_programs(const Toolchain *toolchain, const GPtrArray *programs, GError **error)
{
    g_autoptr(GChecksum) common = digest_common(toolchain);
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < programs->len; i++) {
        Program *program = programs->pdata[i];
        if (program->image || program->fault) {
            continue;
        }
        g_autofree char *key = key_of(common, toolchain, program);
        take_from_cache(toolchain, program, key);
        if (!program->image || lacks_listing(program)) {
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
    Build build = {toolchain, missing, keys, folder, ATOMIC_FLAG_INIT};
    const bool built = compile_all(&build, error);
    files_remove_tree(folder);
    return built;
}
