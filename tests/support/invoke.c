#include "tests/support/invoke.h"

#include <sys/wait.h>
#include <unistd.h>

#include "core/command.h"
#include "tests/support/check.h"

void outcome_clear(Outcome *outcome)
{
    g_free(outcome->output);
    g_free(outcome->errors);
}

static GStrv command_of(const Invocation *invocation)
{
    const char *build = g_getenv("FPMAP_BUILD");
    g_autofree char *relative = g_build_filename(build ? build : "build", "fpmap", NULL);
    g_autofree char *program = g_canonicalize_filename(relative, NULL);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add(command, program);
    command_add(command, invocation->arguments);
    return g_strv_builder_end(command);
}

static GStrv environment_of(const Invocation *invocation)
{
    GStrv environment = g_get_environ();
    for (const char *const *pair = invocation->environment; pair && *pair; pair += 2) {
        environment = g_environ_setenv(environment, pair[0], pair[1], TRUE);
    }
    return environment;
}

static void prepare_child(void *data)
{
    const Invocation *invocation = data;
    const struct rlimit limit = {invocation->file_size_limit, invocation->file_size_limit};
    if (setpgid(0, 0) != 0 || (limit.rlim_cur > 0 && setrlimit(RLIMIT_FSIZE, &limit) != 0)) {
        _exit(EXIT_FAILURE);
    }
}

static int status_of(int wait_status)
{
    return WIFSIGNALED(wait_status) ? -WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

Outcome invoke(Invocation invocation, int status)
{
    g_auto(GStrv) command = command_of(&invocation);
    g_auto(GStrv) environment = environment_of(&invocation);
    Outcome outcome = {0};
    require_ok(g_spawn_sync(invocation.folder, command, environment, 0, prepare_child, &invocation,
                            &outcome.output, &outcome.errors, &outcome.status, &error));
    outcome.status = status_of(outcome.status);
    require(outcome.status == status, "exit status %d, not %d: %s", outcome.status, status,
            outcome.errors);
    return outcome;
}

GPid invoke_in_background(Invocation invocation)
{
    g_auto(GStrv) command = command_of(&invocation);
    g_auto(GStrv) environment = environment_of(&invocation);
    GPid process = 0;
    require_ok(g_spawn_async(invocation.folder, command, environment,
                             G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL, prepare_child,
                             &invocation, &process, &error));
    return process;
}

int invoke_wait(GPid process)
{
    int status = 0;
    assert_int_equal(waitpid(process, &status, 0), process);
    return status_of(status);
}

void require_complete_run(const char *folder)
{
    g_autofree char *text = scratch_read(folder, RUN_FILE);
    g_autoptr(Run) run = NULL;
    require_ok(run = run_read(folder, &error));
    const size_t planned = (size_t)record_number(run->header, "planned");
    assert_int_equal(run->whole_bytes, strlen(text));
    assert_int_equal(count_occurrences(text, "\n"), 1 + planned);
    assert_int_equal(run_count(run, "ok") + run_count(run, "unsupported"), planned);
    assert_true(scratch_has(folder, "report.html"));
}
