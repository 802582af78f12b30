#include "device/program.h"

#include <string.h>

Program *program_new(const char *name, CompileModes modes)
{
    Program *program = g_new0(Program, 1);
    program->name = g_strdup(name);
    program->source = g_string_new(NULL);
    program->kernels = g_ptr_array_new_with_free_func(g_free);
    program->modes = modes;
    return program;
}

void program_free(Program *program)
{
    g_free(program->name);
    g_string_free(program->source, TRUE);
    g_ptr_array_unref(program->kernels);
    g_clear_pointer(&program->image, g_bytes_unref);
    g_clear_error(&program->fault);
    g_free(program->log);
    json_decref(program->listing);
    g_clear_error(&program->unlisted);
    g_free(program);
}

void program_export(Program *program, const char *kernel)
{
    g_ptr_array_add(program->kernels, g_strdup(kernel));
}

bool program_was_refused(const Program *program)
{
    /* GCC's driver calls it an error when the kernel's out-of-memory killer has ended cc1plus. */
    return program->fault && program->log && strstr(program->log, "error") &&
           !strstr(program->log, "signal terminated");
}
