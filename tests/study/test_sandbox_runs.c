/* The processes, input and output of runs in the sandbox, and its end when fpmap is stopped. */
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/interrupt.h"
#include "tests/support/check.h"
#include "tests/support/sandboxed.h"

TEST(a_run_gives_its_output_and_how_it_ended)
{
    g_autofree char *folder = scratch_folder();
    Sandbox *sandbox = sandbox_without_input();
    g_auto(RunResult) failed = {0};
    g_auto(RunResult) crashed = {0};
    g_auto(RunResult) swept = {0};
    const RunRequest plain = {0};
    require_ok(
        try_script(sandbox, folder, "echo a; echo b >&2; exit 7", 1, plain, &failed, &error));
    require_ok(try_script(sandbox, folder, "ulimit -c; kill -SEGV $$", 2, plain, &crashed, &error));
    require_ok(try_script(sandbox, folder, "kill 0", 3, plain, &swept, &error));
    g_autofree char *stored = shell_in(sandbox_folder(sandbox), "cat 1/stdout 1/stderr 2/stdout");
    require_ok(sandbox_close(sandbox, &error));
    g_autofree char *errors = text_of(failed.standard_error);
    assert_string_equal(stored, "a\nb\n0\n");
    assert_string_equal(errors, "b\n");
    assert_true(failed.exit_status == 7 && failed.signal == 0 && !failed.stopped);
    assert_true(crashed.exit_status == 0 && crashed.signal == SIGSEGV && !crashed.stopped);
    assert_int_equal(swept.signal, SIGTERM);
}

static void require_refused(Sandbox *sandbox, const char *folder, char *program, const char *words)
{
    g_auto(RunResult) result = {0};
    const RunRequest request = {.command = (char *[]){program, NULL},
                                .directory = folder,
                                .folder = sandbox_folder(sandbox)};
    require_fault(sandbox_run(sandbox, &request, &result, &error), FAULT_INPUT, words);
}

TEST(a_program_that_cannot_start_is_bad_input)
{
    g_autofree char *folder = folder_made_by("echo : >plain");
    Sandbox *sandbox = sandbox_without_input();
    require_refused(sandbox, folder, "./none", "there is no program './none'");
    require_refused(sandbox, folder, "./plain", "'./plain' is not a program that you may run");
    require_refused(sandbox, folder, "", "name is empty");
    require_refused(sandbox, "/dev/null/none", "true", "there is no folder /dev/null/none");
    g_free(run_script(sandbox, folder, "true", 1));
    require_ok(sandbox_close(sandbox, &error));
}

static bool is_alive(const char *process)
{
    const pid_t number = (pid_t)strtol(process, NULL, 10);
    assert_true(number > 1);
    return kill(number, 0) == 0;
}

static const char *stop_once_ready(double seconds G_GNUC_UNUSED, void *folder)
{
    return scratch_has(folder, "ready") ? "it took too long" : NULL;
}

TEST(a_hang_is_ended_with_its_daemons)
{
    g_autofree char *folder = scratch_folder();
    const char *script = "trap '' TERM; (setsid sleep 600 & echo $!); : >ready; sleep 600";
    const RunRequest request = {.must_stop = stop_once_ready, .context = folder};
    Sandbox *sandbox = sandbox_without_input();
    g_auto(RunResult) result = {0};
    require_ok(try_script(sandbox, folder, script, 2, request, &result, &error));
    g_autofree char *daemon = text_of(result.standard_output);
    assert_string_equal(result.stopped, "it took too long");
    assert_false(result.signal || is_alive(daemon) || scratch_has(folder, "ready"));
    require_ok(sandbox_close(sandbox, &error));
}

TEST(endless_output_is_cut)
{
    g_autofree char *folder = scratch_folder();
    Sandbox *sandbox = sandbox_without_input();
    g_auto(RunResult) result = {0};
    require_ok(try_script(sandbox, folder, "cat /dev/zero", 1, (RunRequest){0}, &result, &error));
    require_ok(sandbox_close(sandbox, &error));
    assert_string_equal(result.stopped, "it printed more than 256 MiB");
    assert_int_equal(g_bytes_get_size(result.standard_output), 256 << 20);
}

static Sandbox *sandbox_reading(int file)
{
    Sandbox *sandbox = NULL;
    assert_int_equal(dup2(file, STDIN_FILENO), STDIN_FILENO);
    close(file);
    require_ok(sandbox = sandbox_open(&error));
    return sandbox;
}

static void require_prints(Sandbox *sandbox, const char *script, int number, const char *expected)
{
    g_autofree char *printed = run_script(sandbox, NULL, script, number);
    assert_string_equal(printed, expected);
}

TEST(a_file_is_read_by_every_run_from_where_it_stood)
{
    g_autofree char *folder = folder_made_by("printf abcdef >input");
    g_autofree char *path = g_build_filename(folder, "input", NULL);
    const int file = open(path, O_RDONLY);
    assert_int_equal(lseek(file, 2, SEEK_SET), 2);
    Sandbox *sandbox = sandbox_reading(file);
    require_prints(sandbox, "cat", 1, "cdef");
    require_prints(sandbox, "cat", 2, "cdef");
    require_ok(sandbox_close(sandbox, &error));
}

TEST(a_pipe_is_read_by_every_run_and_need_not_end)
{
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    Sandbox *sandbox = sandbox_reading(ends[0]);
    require_prints(sandbox, "echo unread", 1, "unread\n");
    assert_int_equal(write(ends[1], "a\n", 2), 2);
    require_prints(sandbox, "head -n 1", 2, "a\n");
    assert_int_equal(write(ends[1], "b\n", 2), 2);
    require_prints(sandbox, "head -n 2", 3, "a\nb\n");
    require_ok(sandbox_close(sandbox, &error));
    close(ends[1]);
}

TEST(a_long_pipe_is_given_whole)
{
    int output = -1;
    require_ok(g_spawn_async_with_pipes(NULL, (char *[]){"seq", "100000", NULL}, NULL,
                                        G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, &output, NULL,
                                        &error));
    g_autofree char *expected = shell_in(NULL, "seq 100000 | cksum");
    Sandbox *sandbox = sandbox_reading(output);
    require_prints(sandbox, "head -n 1", 1, "1\n");
    require_prints(sandbox, "cksum", 2, expected);
    require_prints(sandbox, "cksum </dev/stdin", 3, expected);
    require_ok(sandbox_close(sandbox, &error));
}

typedef struct {
    const char *folder;
    int keyboard;
    bool has_typed;
} User;

static const char *type_at_the_prompt(double seconds, void *context)
{
    User *user = context;
    g_autofree char *screen = scratch_read(user->folder, "screen");
    if (!user->has_typed && strcmp(screen, "size? ") == 0) {
        user->has_typed = write(user->keyboard, "21\n", 3) == 3;
    }
    return seconds > 60 ? "no prompt was shown" : NULL;
}

TEST(a_prompt_is_shown_and_the_reply_goes_to_every_run)
{
    g_autofree char *folder = folder_made_by("echo 'int main() { int n; printf(\"size? \"); "
                                             "scanf(\"%d\", &n); printf(\"%d\", 2 * n); }' |"
                                             "cc -w -include stdio.h -x c - -o ask");
    g_autofree char *screen_path = g_build_filename(folder, "screen", NULL);
    User user = {folder, posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC), false};
    assert_true(user.keyboard >= 0 && grantpt(user.keyboard) == 0 && unlockpt(user.keyboard) == 0);
    Sandbox *sandbox = sandbox_reading(open(ptsname(user.keyboard), O_RDONLY | O_NOCTTY));
    const int usual = dup(STDERR_FILENO);
    const int screen = open(screen_path, O_WRONLY | O_CREAT, 0600);
    const RunRequest request = {.echo = true, .must_stop = type_at_the_prompt, .context = &user};
    g_auto(RunResult) result = {0};
    dup2(screen, STDERR_FILENO);
    const bool ran = try_script(sandbox, folder, "./ask", 1, request, &result, NULL);
    dup2(usual, STDERR_FILENO);
    assert_true(ran && !result.stopped);

    g_autofree char *again = run_script(sandbox, folder, "./ask", 2);
    require_ok(sandbox_close(sandbox, &error));
    g_autofree char *shown = scratch_read(folder, "screen");
    assert_string_equal(shown, "size? 42");
    assert_string_equal(again, "size? 42");
    assert_true(close(screen) == 0 && close(usual) == 0 && close(user.keyboard) == 0);
}

/* Stands for fpmap. Run `last` writes its files, says which process it is, and hangs. */
static _Noreturn void run_until_stopped(const char *folder, int last, int report)
{
    g_autofree char *script = g_strdup_printf(
        "trap 'echo saved >>log; exit' INT; echo $RUN >>log; rm input; : >out$RUN;"
        "[ $RUN != %d ] || { echo $$ >/proc/self/fd/%d; while :; do sleep 0.05; done; }",
        last, report);
    Sandbox *sandbox = setpgid(0, 0) == 0 && interrupt_watch(NULL) ? sandbox_without_input() : NULL;
    GError *error = NULL;
    RunResult result;
    for (int run = 1; run <= last && !error; run++) {
        try_script(sandbox, folder, script, run, (RunRequest){0}, &result, &error);
    }
    _exit(sandbox_close(sandbox, NULL) && error && strcmp(error->message, "interrupted") == 0 ? 0
                                                                                              : 1);
}

/* The pipe ends when the last process that inherited it does, which is the guardian. */
static void require_after_signal(int number, int last, const char *expected)
{
    g_autofree char *folder = folder_made_by("echo 0 >log; : >input");
    char program[32] = "";
    int report[2];
    int status = 0;
    assert_int_equal(pipe(report), 0);
    const pid_t fpmap = fork();
    if (fpmap == 0) {
        run_until_stopped(folder, last, report[1]);
    }
    close(report[1]);
    assert_true(fpmap > 0 && read(report[0], program, sizeof program - 1) > 0);
    assert_true(kill(-fpmap, number) == 0 && waitpid(fpmap, &status, 0) == fpmap);
    assert_int_equal(status, number == SIGINT || number == SIGTERM ? 0 : number);
    assert_int_equal(read(report[0], &status, 1), 0);
    close(report[0]);
    assert_false(is_alive(program));
    g_autofree char *files = shell_in(folder, "echo * $(cat log)");
    assert_string_equal(files, expected);
}

TEST(the_kept_files_come_back_however_fpmap_ends)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGKILL};
    assert_true(signal(SIGHUP, SIG_DFL) != SIG_ERR);
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        require_after_signal(signals[i], 2, "log out1 0 1\n");
    }
}

TEST(an_interrupt_reaches_the_kept_run_and_what_it_writes_stays)
{
    require_after_signal(SIGINT, 1, "log out1 0 1 saved\n");
}

RUN_TESTS(cmocka_unit_test(a_run_gives_its_output_and_how_it_ended),
          cmocka_unit_test(a_program_that_cannot_start_is_bad_input),
          cmocka_unit_test(a_hang_is_ended_with_its_daemons),
          cmocka_unit_test(endless_output_is_cut),
          cmocka_unit_test(a_file_is_read_by_every_run_from_where_it_stood),
          cmocka_unit_test(a_pipe_is_read_by_every_run_and_need_not_end),
          cmocka_unit_test(a_long_pipe_is_given_whole),
          cmocka_unit_test(a_prompt_is_shown_and_the_reply_goes_to_every_run),
          cmocka_unit_test(the_kept_files_come_back_however_fpmap_ends),
          cmocka_unit_test(an_interrupt_reaches_the_kept_run_and_what_it_writes_stays))
