#include "core/command.h"

#include <string.h>

static const char *telling_line(char **lines)
{
    const char *last = "";
    for (char **line = lines; *line; line++) {
        if (strstr(*line, "error")) {
            return *line;
        }
        last = *g_strstrip(*line) ? *line : last;
    }
    return last;
}

bool command_run_logged(const char *const *arguments, const char *folder, char **output, char **log,
                        GError **error)
{
    int status = 0;
    const GSpawnFlags flags = G_SPAWN_SEARCH_PATH | (output ? 0 : G_SPAWN_STDOUT_TO_DEV_NULL);
    if (!g_spawn_sync(folder, (char **)arguments, NULL, flags, NULL, NULL, output, log, &status,
                      error)) {
        return false;
    }
    g_autoptr(GError) ending = NULL;
    if (g_spawn_check_exit_status(status, &ending)) {
        return true;
    }
    g_auto(GStrv) lines = g_strsplit(*log, "\n", -1);
    g_autofree char *program = g_path_get_basename(arguments[0]);
    const char *line = telling_line(lines);
    return FAIL(error, FAULT_RUN, "%s failed: %.400s", program, *line ? line : ending->message);
}

bool command_run(const char *const *arguments, const char *folder, char **output, GError **error)
{
    g_autofree char *log = NULL;
    return command_run_logged(arguments, folder, output, &log, error);
}

void command_add(GStrvBuilder *command, const char *const *words)
{
    for (; *words; words++) {
        g_strv_builder_add(command, *words);
    }
}

char *command_quote(const char *word)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_./:,=+%";
    return *word && word[strspn(word, plain)] == '\0' ? g_strdup(word) : g_shell_quote(word);
}

bool command_fail_to_start(const char *program, const GError *cause, GError **error)
{
    if (cause->code == G_SPAWN_ERROR_NOENT) {
        return FAIL(error, FAULT_INPUT, "there is no program '%s'%s", program,
                    g_file_test(program, G_FILE_TEST_IS_REGULAR)
                        ? " on the PATH (write ./ before one in this folder), or no interpreter"
                        : "");
    }
    return cause->code == G_SPAWN_ERROR_ACCES
               ? FAIL(error, FAULT_INPUT, "'%s' is not a program that you may run", program)
               : FAIL(error, FAULT_RUN, "cannot run '%s': %s", program, cause->message);
}
