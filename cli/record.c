#include <math.h>
#include <string.h>
#include <sys/wait.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/record_summary.h"
#include "core/files.h"
#include "core/interrupt.h"
#include "core/text.h"
#include "replay/recording/environment.h"
#include "replay/recording/manifest.h"
#include "replay/recording/program.h"
#include "replay/recording/python.h"
#include "replay/recording/selection.h"

enum {
    KEY_OUT = ARGUMENTS_FIRST_KEY,
    KEY_KERNEL,
    KEY_SKIP,
    KEY_COUNT,
    KEY_LIMIT,
    KEY_PTX,
};

enum {
    MOST_LISTED = 20
};

#define USAGE "fpmap record --out DIR -- PROGRAM [ARG...]"

static const PluginNames recorders = {"cuda-recorder.so", "opencl-recorder.so"};

static const struct argp_option options[] = {
    {"out", KEY_OUT, "DIR", 0, "The folder for the recording", 1},
    {"kernel", KEY_KERNEL, "PATTERN", 0, "Which kernels, such as force,'md::step*' (default: all)",
     2},
    {"skip", KEY_SKIP, "N", 0, "Pass over each kernel's first N launches", 3},
    {"count", KEY_COUNT, "N", 0, "Then save N launches of each (default: 1 with --skip)", 4},
    {"limit", KEY_LIMIT, "SIZE", 0, "The most to save in all, such as 500M (default: 1G)", 5},
    {"ptx", KEY_PTX, "FILE|DIR", 0, "The PTX of CUDA kernels that the program loads without it", 6},
    {0},
};

static bool take_number(const char *option, const char *value, guint64 least, guint64 *number,
                        GError **error)
{
    return g_ascii_string_to_unsigned(value, 10, least, G_MAXLONG, number, NULL) ||
           FAIL(error, FAULT_INPUT, "%s needs a whole number, %d or more, not '%s'", option,
                (int)least, value);
}

static bool take_size(const char *value, guint64 *size, GError **error)
{
    static const char units[] = "kmgt";
    if (g_regex_match_simple("^\\d+(\\.\\d+)? *([kmgt]i?)?b?$", value, G_REGEX_CASELESS, 0)) {
        char *end = NULL;
        const double number = g_ascii_strtod(value, &end);
        const char letter = g_ascii_tolower(end[strspn(end, " ")]);
        const char *unit = letter ? strchr(units, letter) : NULL;
        const double bytes = ldexp(number, unit ? 10 * (int)(unit - units + 1) : 0);
        if (bytes >= 1 && bytes < 0x1p62) {
            *size = (guint64)bytes;
            return true;
        }
    }
    return FAIL(error, FAULT_INPUT, "--limit needs a size, such as 500M or 2GiB, not '%s'", value);
}

static bool take(void *data, int key, const char *value, GError **error)
{
    Selection *selection = data;
    switch (key) {
    case KEY_OUT:
        return arguments_take_folder(&selection->folder, value, error);
    case KEY_KERNEL: {
        g_autofree char *all =
            selection->kernels ? g_strjoin(",", selection->kernels, value, NULL) : g_strdup(value);
        selection->kernels = g_intern_string(all);
        return *value || FAIL(error, FAULT_INPUT, "--kernel needs a kernel's name, or a pattern");
    }
    case KEY_SKIP:
        selection->count = MAX(selection->count, 1);
        return take_number("--skip", value, 0, &selection->skip, error);
    case KEY_COUNT:
        return take_number("--count", value, 1, &selection->count, error);
    case KEY_LIMIT:
        return take_size(value, &selection->limit, error);
    case KEY_PTX:
        selection->ptx = value;
        return g_file_test(value, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR) ||
               FAIL(error, FAULT_INPUT, "--ptx needs a file or a folder, and '%s' is neither",
                    value);
    default:
        return FAIL(error, FAULT_INPUT, "put -- before the program '%s': " USAGE, value);
    }
}

/* The program may change its folder, so every path is absolute. */
static char **make_environment(Selection selection)
{
    g_autofree char *folder = g_canonicalize_filename(selection.folder, NULL);
    g_autofree char *ptx = selection.ptx ? g_canonicalize_filename(selection.ptx, NULL) : NULL;
    g_autofree char *cuobjdump = files_find_tool("cuobjdump", "make disassemblers", NULL);
    selection.folder = folder;
    selection.ptx = ptx ? ptx : "";
    selection.cuobjdump = cuobjdump ? cuobjdump : "";
    return selection_export(&selection,
                            python_separate_arrays(environment_with_plugins(&recorders)));
}

static bool refuse_unchosen(const json_t *kernels, GError **error)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < MIN(json_array_size(kernels), MOST_LISTED); i++) {
        const json_t *kernel = json_array_get(kernels, i);
        text_list_add(list, record_text(kernel, "name"));
        g_string_append_printf(list, " (%.0f)", record_number(kernel, "launches"));
    }
    return FAIL(error, FAULT_RUN,
                "nothing was saved: change --kernel or --skip. The kernels, with how often each "
                "was launched, were %s%s",
                list->str, json_array_size(kernels) > MOST_LISTED ? " and more" : "");
}

static bool check_ending(const char *program, int status, size_t saved, GError **error)
{
    const char *kept =
        saved ? "the launches that it finished can be replayed" : "nothing was saved";
    if (WIFSIGNALED(status)) {
        return FAIL(error, FAULT_RUN, "%s was ended by signal %d (%s); %s", program,
                    WTERMSIG(status), g_strsignal(WTERMSIG(status)), kept);
    }
    return WEXITSTATUS(status) == 0 || FAIL(error, FAULT_RUN, "%s exited with status %d; %s",
                                            program, WEXITSTATUS(status), kept);
}

static bool record(const Selection *selection, char **command, GError **error)
{
    g_auto(GStrv) environment = make_environment(*selection);
    int status = 0;
    if (!manifest_begin(selection->folder, error)) {
        output_advise_folder(error);
        return false;
    }
    if (!program_run(command, environment, &status, error)) {
        manifest_abandon(selection->folder);
        return false;
    }
    g_autoptr(json_t) manifest =
        manifest_finish(selection->folder, command, status, selection->count == 0, error);
    if (!manifest) {
        fault_append(error, "; a launch that was saved can be replayed by naming its own folder");
        return false;
    }
    record_summary_say(manifest, selection->folder);
    const size_t saved = json_array_size(json_object_get(manifest, "launches"));
    if (!check_ending(command[0], status, saved, error)) {
        if (record_number(manifest, "seen") == 0 && !WIFSIGNALED(status)) {
            environment_point_to_pocl(error);
        }
        return false;
    }
    if (!interrupt_check(error)) {
        return false;
    }
    if (json_object_get(manifest, "unwritten")) {
        FAULT_SET(error, FAULT_NO_DISK,
                  "%.0f of the chosen launches could not be written, and %zu were saved",
                  record_number(manifest, "unwritten"), saved);
        output_advise_folder(error);
        return false;
    }
    if (saved > 0) {
        return true;
    }
    if (json_array_size(json_object_get(manifest, "refusals")) > 0) {
        return FAIL(error, FAULT_RUN, "nothing was saved, since every chosen launch was refused");
    }
    const json_t *kernels = json_object_get(manifest, "kernels");
    if (json_array_size(kernels) > 0) {
        return refuse_unchosen(kernels, error);
    }
    environment_explain_no_launch(&recorders, error);
    return false;
}

bool record_command(int argc, char **argv, GError **error)
{
    const Syntax syntax = {
        options, "--out DIR -- PROGRAM [ARG...]",
        "Run a CUDA, OpenCL or SYCL program as it is, and save launches of its kernels for `fpmap "
        "replay`: their code, arguments, and memory before and after.\v"
        "Without --skip and --count, it saves one typical launch of each kernel, and if they do "
        "not all fit, of those that take the most time. "
        "A PATTERN may have * and ?, and matches a name with or without its C++ mangling and "
        "namespaces. A SIZE's K, M, G and T are powers of 1024.",
        take};
    const int own = arguments_before_command(argc, argv);
    Selection selection = {.limit = 1 << 30};
    if (!arguments_parse(&syntax, own, argv, &selection, error)) {
        return false;
    }
    if (!selection.folder || own + 1 >= argc) {
        return FAIL(error, FAULT_INPUT, "record needs %s: " USAGE,
                    selection.folder ? "a program to run" : "a folder to write");
    }
    selection.kernels = selection.kernels ? selection.kernels : "*";
    return record(&selection, argv + own + 1, error);
}
