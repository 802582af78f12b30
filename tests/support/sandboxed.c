#include "tests/support/sandboxed.h"

#include <stdio.h>

#include "core/command.h"
#include "tests/support/check.h"

char *shell_in(const char *folder, const char *script)
{
    char *output = NULL;
    require_ok(command_run((const char *[]){"sh", "-ec", script, NULL}, folder, &output, &error));
    return output;
}

char *folder_made_by(const char *script)
{
    char *folder = scratch_folder();
    g_free(shell_in(folder, script));
    return folder;
}

Sandbox *sandbox_without_input(void)
{
    Sandbox *sandbox = NULL;
    assert_non_null(freopen("/dev/null", "r", stdin));
    require_ok(sandbox = sandbox_open(&error));
    return sandbox;
}

bool try_script(Sandbox *sandbox, const char *folder, const char *script, int number,
                RunRequest request, RunResult *result, GError **error)
{
    g_autofree char *whole = g_strdup_printf("export RUN=%d; %s", number, script);
    g_autofree char *results = g_strdup_printf("%s/%d", sandbox_folder(sandbox), number);
    request.command = (char *[]){"sh", "-ec", whole, NULL};
    request.directory = folder;
    request.folder = results;
    request.is_kept = number == 1;
    return sandbox_run(sandbox, &request, result, error);
}

char *run_script(Sandbox *sandbox, const char *folder, const char *script, int number)
{
    g_auto(RunResult) result = {0};
    require_ok(try_script(sandbox, folder, script, number, (RunRequest){0}, &result, &error));
    g_autofree char *errors = text_of(result.standard_error);
    require(result.exit_status == 0 && result.signal == 0, "run %d failed: %s", number, errors);
    require(!result.not_undone, "%s", result.not_undone);
    return text_of(result.standard_output);
}

char *text_of(GBytes *bytes)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    return g_strndup(data ? data : "", size);
}
