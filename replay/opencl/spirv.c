#include "replay/opencl/spirv.h"

#include <string.h>

#include "core/command.h"
#include "core/files.h"

#define REMEDY "make opencl"

/*
 * Options come from a file that anyone may have written, and others of clang's load code or write
 * files. OpenCL defines these, and clang knows them all.
 */
#define PLAIN_OPTIONS                                                                              \
    "^(-w|-cl-(std=(CL|cl)[0-9A-Za-z.+]+|single-precision-constant|denorms-are-zero|mad-enable|"   \
    "fp32-correctly-rounded-divide-sqrt|strict-aliasing|uniform-work-group-size|no-signed-zeros|"  \
    "unsafe-math-optimizations|finite-math-only|fast-relaxed-math|opt-disable))$"

static bool takes_value(const char *word)
{
    return word[0] == '-' && word[1] != '\0' && strchr("DUI", word[1]);
}

/* A value is joined to its option, where clang cannot take it for another or for an @file. */
bool opencl_add_options(GPtrArray *command, const char *options, GError **error)
{
    g_auto(GStrv) words = NULL;
    g_autoptr(GError) cause = NULL;
    if (!g_shell_parse_argv(options, NULL, &words, &cause)) {
        return g_error_matches(cause, G_SHELL_ERROR, G_SHELL_ERROR_EMPTY_STRING) ||
               FAIL(error, FAULT_INPUT, "the recorded build options make no sense: %s",
                    cause->message);
    }
    for (char **word = words; *word; word++) {
        if (!takes_value(*word)) {
            if (g_regex_match_simple(PLAIN_OPTIONS, *word, G_REGEX_RAW, 0)) {
                g_ptr_array_add(command, g_strdup(*word));
            }
            continue;
        }
        const char letter = (*word)[1];
        const char *value = (*word)[2] == '\0' && word[1] ? *++word : *word + 2;
        if (*value == '\0' || *value == '@') {
            return FAIL(error, FAULT_INPUT, "the recorded build option -%c lacks a usable value",
                        letter);
        }
        /* clang runs in a folder of its own. */
        g_autofree char *path = letter == 'I' ? g_canonicalize_filename(value, NULL) : NULL;
        g_ptr_array_add(command, g_strdup_printf("-%c%s", letter, path ? path : value));
    }
    return true;
}

static bool compile(const Capture *capture, const char *clang, const char *folder, GError **error)
{
    /*
     * The last -cl-std stands. Without one OpenCL means 1.2, but sub-groups and the like are in
     * common use without asking. Vectors of clang's own making may have lengths that SPIR-V lacks.
     * The lines are to name no folder, and an empty one cannot be asked for directly.
     */
    static const char fixed[] =
        "-target spir64 -O2 -cl-std=CL2.0 -fno-vectorize -fno-slp-vectorize -cl-kernel-arg-info "
        "-gline-tables-only -fdebug-compilation-dir=/none -fdebug-prefix-map=/none= "
        "-emit-llvm -c " OPENCL_SOURCE_NAME " -o kernel.bc";
    g_auto(GStrv) words = g_strsplit(fixed, " ", -1);
    g_autoptr(GPtrArray) command = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(command, g_strdup(clang));
    for (char **word = words; *word; word++) {
        g_ptr_array_add(command, g_strdup(*word));
    }
    if (!opencl_add_options(command, capture->options, error) ||
        !opencl_add_options(command, "-I.", error)) {
        return false;
    }
    g_ptr_array_add(command, NULL);

    g_autoptr(GError) cause = NULL;
    if (command_run((const char *const *)command->pdata, folder, NULL, &cause)) {
        return true;
    }
    const char *advice = strstr(cause->message, "file not found")
                             ? ". Replay from the folder that the program ran in, with its headers"
                             : "";
    return FAIL(error, strstr(cause->message, "error") ? FAULT_INPUT : FAULT_RUN,
                "cannot compile the source of %s: %s%s", capture->kernel, cause->message, advice);
}

static GBytes *translate(const char *translator, const char *folder, GError **error)
{
    const char *const command[] = {translator, "kernel.bc", "-o", "kernel.spv", NULL};
    g_autofree char *path = g_build_filename(folder, "kernel.spv", NULL);
    char *code = NULL;
    size_t size = 0;
    if (!command_run(command, folder, NULL, error) ||
        !g_file_get_contents(path, &code, &size, error)) {
        return NULL;
    }
    return g_bytes_new_take(code, size);
}

GBytes *opencl_compile(const Capture *capture, const char *clang, const char *translator,
                       GError **error)
{
    g_autofree char *folder = files_make_scratch(error);
    if (!folder) {
        return NULL;
    }
    size_t size = 0;
    const char *source = g_bytes_get_data(capture->code, &size);
    g_autoptr(GError) cause = NULL;
    const bool compiled = files_write(folder, OPENCL_SOURCE_NAME, source, size, &cause) &&
                          compile(capture, clang, folder, &cause);
    g_autoptr(GBytes) code = compiled ? translate(translator, folder, &cause) : NULL;
    /* On a full disk clang has an "error" as for a bad source, and llvm-spirv has none. */
    const bool room = files_check_room(folder, error);
    files_remove_tree(folder);
    if (!room) {
        fault_append(error, FILES_SCRATCH_REMEDY);
    } else if (cause) {
        g_propagate_error(error, g_steal_pointer(&cause));
    }
    return room ? g_steal_pointer(&code) : NULL;
}

GBytes *opencl_spirv(const Capture *capture, GError **error)
{
    if (capture->kind == CODE_SPIRV) {
        return g_bytes_ref(capture->code);
    }
    g_autofree char *translator = files_find_tool("llvm-spirv", REMEDY, error);
    g_autofree char *clang = translator ? files_find_tool("clang", REMEDY, error) : NULL;
    return clang ? opencl_compile(capture, clang, translator, error) : NULL;
}

bool opencl_is_relaxed(const char *options)
{
    return strstr(options, "-cl-fast-relaxed-math") ||
           strstr(options, "-cl-unsafe-math-optimizations");
}

bool opencl_may_flush(const char *options)
{
    return strstr(options, "-cl-denorms-are-zero") || opencl_is_relaxed(options);
}
