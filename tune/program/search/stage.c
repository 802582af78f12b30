#include "tune/program/search/stage.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/files.h"
#include "tune/program/build/copy.h"

#define SET_ASIDE ".fpmap-built"

static char **list_settings(const Stage *stage)
{
    g_autoptr(GStrvBuilder) settings = g_strv_builder_new();
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "PWD", stage->project->folder, TRUE);
    for (char **variable = environment; *variable; variable++) {
        g_autofree char *turned = copy_redirect(*variable, stage->project->folder, stage->folder);
        if (!g_str_equal(turned, *variable) && strchr(turned, '=') &&
            !g_str_has_prefix(turned, "FPMAP_") && !g_str_has_prefix(turned, "TMPDIR=")) {
            g_strv_builder_add(settings, turned);
        }
    }
    return g_strv_builder_end(settings);
}

Stage *stage_open(const Project *project, GError **error)
{
    g_autofree char *scratch = files_make_scratch(error);
    if (!scratch) {
        return NULL;
    }
    g_autoptr(Stage) stage = g_new0(Stage, 1);
    stage->project = project;
    stage->scratch = g_canonicalize_filename(scratch, NULL);
    stage->folder = g_build_filename(stage->scratch, "copy", NULL);
    stage->settings = list_settings(stage);
    return stage_show(stage, project->build, error) ? g_steal_pointer(&stage) : NULL;
}

bool stage_show(const Stage *stage, const Build *build, GError **error)
{
    return ((unlink(stage->folder) == 0 || errno == ENOENT) &&
            symlink(build->folder, stage->folder) == 0) ||
           FAIL_DISK(error, "make the link", stage->folder);
}

char *stage_relative(const Stage *stage, const char *path)
{
    return copy_redirect(path, stage->project->folder, ".");
}

/* By its real path, since a link elsewhere or the PATH may lead to the user's own executable. */
static char *program_of(const Stage *stage, const char *name)
{
    g_autofree char *found = g_find_program_in_path(name);
    g_autofree char *real = found ? realpath(found, NULL) : NULL;
    const bool is_relative = strchr(name, '/') && *name != '/';
    char *inside = real && !is_relative ? stage_relative(stage, real) : NULL;
    if (inside && *inside == '.') {
        return inside;
    }
    g_free(inside);
    return stage_relative(stage, name);
}

char **stage_command(const Stage *stage, char *const *words)
{
    char **command = g_new0(char *, g_strv_length((char **)words) + 1);
    command[0] = program_of(stage, words[0]);
    for (guint i = 1; words[i]; i++) {
        command[i] = copy_redirect(words[i], stage->project->folder, stage->folder);
    }
    return command;
}

static bool is_elf(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    return file && g_mapped_file_get_length(file) > SELFMAG &&
           memcmp(g_mapped_file_get_contents(file), ELFMAG, SELFMAG) == 0;
}

static bool is_newer(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

/* A file that was only copied is no newer than the user's. */
static void list_products(const char *copy, const char *original, GPtrArray *products)
{
    g_autoptr(GDir) folder = g_dir_open(copy, 0, NULL);
    for (const char *name = NULL; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(copy, name, NULL);
        g_autofree char *users = g_build_filename(original, name, NULL);
        struct stat made;
        struct stat old;
        if (lstat(path, &made) != 0) {
            continue;
        }
        if (S_ISDIR(made.st_mode)) {
            list_products(path, users, products);
        } else if (S_ISREG(made.st_mode) &&
                   (stat(users, &old) != 0 || is_newer(made.st_mtim, old.st_mtim)) &&
                   is_elf(path)) {
            g_ptr_array_add(products, g_steal_pointer(&path));
        }
    }
}

static bool put_decoy(const char *path, GError **error)
{
    g_autofree char *aside = g_strconcat(path, SET_ASIDE, NULL);
    return (rename(path, aside) == 0 || FAIL_DISK(error, "rename", path)) &&
           g_file_set_contents_full(path, "#!/bin/sh\nexit 97\n", -1, G_FILE_SET_CONTENTS_NONE,
                                    0700, error);
}

static bool put_back(const char *path, GError **error)
{
    g_autofree char *aside = g_strconcat(path, SET_ASIDE, NULL);
    return rename(aside, path) == 0 || FAIL_DISK(error, "rename", aside);
}

static bool for_each_path(const GPtrArray *paths, bool (*act)(const char *, GError **),
                          GError **error)
{
    FOR_EACH (const char, path, paths) {
        if (!act(path, error)) {
            return false;
        }
    }
    return true;
}

/* With every executable and library that the build made replaced by a decoy, it must fail. */
bool stage_check_program(const Stage *stage, const Bench *bench, GError **error)
{
    const Project *project = stage->project;
    g_autoptr(GPtrArray) products = g_ptr_array_new_with_free_func(g_free);
    list_products(project->build->folder, project->folder, products);
    g_auto(Trial) trial = {0};
    if (!stage_show(stage, project->build, error) || !for_each_path(products, put_decoy, error) ||
        !bench->run(bench->data, TRIAL_DECOY, &trial, error) ||
        !for_each_path(products, put_back, error)) {
        return false;
    }
    return trial.verdict == VERDICT_NOT_MET ||
           FAIL(error, FAULT_INPUT,
                "the program runs the same without what --build makes, so a patch would not reach "
                "it; after --, name the executable that the build writes in this folder");
}

void stage_free(Stage *stage)
{
    files_remove_tree(stage->scratch);
    g_free(stage->scratch);
    g_free(stage->folder);
    g_strfreev(stage->settings);
    g_free(stage);
}
