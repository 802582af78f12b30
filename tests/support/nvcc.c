#include "tests/support/nvcc.h"

#include "core/command.h"
#include "core/files.h"
#include "tests/support/check.h"

GBytes *nvcc_ptx(const char *path, const char *architecture, const char *option)
{
    need_program("nvcc");
    g_autofree char *folder = scratch_folder();
    g_autofree char *source = g_canonicalize_filename(path, NULL);
    const char *const command[] = {"nvcc", "-ptx", "-arch",    architecture, option,
                                   source, "-o",   "code.ptx", NULL};
    require_ok(command_run(command, folder, NULL, &error));
    char *text = scratch_read(folder, "code.ptx");
    return g_bytes_new_take(text, strlen(text));
}

void nvcc_assemble(GBytes *ptx, const char *architecture, const char *about)
{
    need_program("ptxas");
    g_autofree char *folder = scratch_folder();
    require_ok(files_write(folder, "code.ptx", g_bytes_get_data(ptx, NULL), g_bytes_get_size(ptx),
                           &error));
    const char *const command[] = {"ptxas", "-O0", "-arch", architecture, "code.ptx", NULL};
    GError *error = NULL;
    require(command_run(command, folder, NULL, &error), "%s: %s", about, error->message);
}
