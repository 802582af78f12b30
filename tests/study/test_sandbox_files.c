/*
 * The user's files under the sandbox. The truth is a twin folder, in which the same script is run
 * once with no sandbox.
 */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/check.h"
#include "tests/support/sandboxed.h"

/* Each name's type, mode, count of links, target and contents. */
#define LIST_TREE                                                                                  \
    "{ find . -type d -printf '%p %m\\n' -o -printf '%p %y %m %n %l\\n';"                          \
    "  find . -type f -exec cksum {} +; } | sort;"

static void require_as_one_run(const char *setup, const char *script)
{
    g_autofree char *folder = folder_made_by(setup);
    g_autofree char *twin = folder_made_by(setup);
    g_autofree char *before = shell_in(twin, LIST_TREE);
    g_autofree char *once = g_strconcat("export RUN=1; (", script, "); " LIST_TREE, NULL);
    g_autofree char *after = shell_in(twin, once);
    g_autofree char *listed = g_strconcat(LIST_TREE, script, NULL);
    assert_string_not_equal(before, after);

    Sandbox *sandbox = sandbox_without_input();
    for (int run = 1; run <= 3; run++) {
        g_autofree char *seen = run_script(sandbox, folder, listed, run);
        assert_string_equal(seen, before);
    }
    g_autofree char *scratch = g_path_get_dirname(sandbox_folder(sandbox));
    require_ok(sandbox_close(sandbox, &error));
    g_autofree char *left = shell_in(folder, LIST_TREE);
    assert_string_equal(left, after);
    assert_false(g_file_test(scratch, G_FILE_TEST_EXISTS));
}

TEST(what_a_shell_writes_is_undone)
{
    require_as_one_run(
        "mkdir work; echo a >log; echo b >old; echo c >input; echo d >far; echo e >ro;"
        "chmod 444 ro; mkfifo queue",
        "echo $RUN >>log; echo $RUN >old; rm -f input ro queue; mkdir -p a/b/$RUN;"
        "(set -C; echo $RUN >a/b/new); : >only$RUN; mkfifo pipe; ln -s $RUN link;"
        "top=$PWD; cd work; echo $RUN >\"$top/far\"; chmod 60$RUN ../log;"
        "chmod 555 ../a/b; echo gone >/dev/null; echo said >/dev/stderr");
}

TEST(links_lead_to_the_file_that_is_saved)
{
    require_as_one_run("mkdir d e; echo a >d/real; ln -s d/real soft; ln -s d/none dangling;"
                       "echo b >one; ln one two; echo c >three; ln three four; echo d >five;"
                       "echo e >six; ln six seven; echo f >e/real; echo g >eight; echo h >nine",
                       "echo $RUN >soft; echo $RUN >dangling; echo $RUN >>one; echo $RUN >>two;"
                       "echo $RUN >three; rm three; ln five alias; echo $RUN >>alias; rm six seven;"
                       "ln -f eight nine; rm -r e; ln -s d e");
}

TEST(renames_are_undone_in_order)
{
    require_as_one_run(
        "mkdir -p in/deep empty; echo a >in/deep/x; echo b >y; echo c >z;"
        "seq 300000 >big; echo d >victim",
        "echo $RUN >>in/deep/x; mv in out; echo $RUN >>out/deep/x; mkdir in;"
        "echo $RUN >in/new; mv y z; mv big victim; echo $RUN >>victim; mv -T out empty;"
        "mkdir t; echo $RUN >t/f; mv t t$RUN; mv t$RUN/f empty/deep; rm -r empty/deep;"
        "echo $RUN >empty/deep; ! mv -T in empty 2>/dev/null");
}

TEST(a_folder_that_changes_on_both_sides_of_a_rename_comes_back)
{
    require_as_one_run("mkdir d e g; echo a >d/x; echo b >g/x",
                       "chmod 750 d; mv e f; rm -r d g; echo $RUN >d; ln -s g g");
}

TEST(common_tools_are_undone)
{
    require_as_one_run(
        "mkdir -p keep/src; echo a >keep/src/x; tar --mtime=2001-01-01 -cf p -C keep src;"
        "echo b >conf; seq 9 >data; gzip -n <data >d.gz; touch -d 2001-01-01 stamp",
        "tar xf p; sed -i s/b/$RUN/ conf; cp -a src copy$RUN; truncate -s $RUN data;"
        "gunzip d.gz; rm -r keep; install -m 700 conf tool; sort -ro conf d;"
        "[ -z \"$(find stamp -newermt 2002-01-01)\" ]; touch stamp; rmdir $(mktemp -dp .)");
}

TEST(a_script_cannot_shake_off_the_watch)
{
    require_as_one_run("echo a >log",
                       "env -i RUN=$RUN sh -c 'echo $RUN >>log';"
                       "LD_PRELOAD=libm.so.6 sh -c 'grep -q libm.so /proc/$$/maps; echo $RUN >b'");
}

static bool write_run(int file)
{
    return dprintf(file, "%s", getenv("RUN")) > 0 && close(file) == 0;
}

static bool write_by_spawning(void)
{
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    return posix_spawn_file_actions_init(&actions) == 0 &&
           posix_spawn_file_actions_addopen(&actions, 1, "spawned", O_WRONLY | O_APPEND, 0) == 0 &&
           posix_spawnp(&child, "tee", &actions, NULL, (char *[]){"tee", "teed", NULL},
                        (char *[]){NULL}) == 0 &&
           posix_spawn_file_actions_destroy(&actions) == 0 && waitpid(child, NULL, 0) == child;
}

/* It puts the file's time back too, so that only the contents show the change. */
static bool write_by_mapping(void)
{
    struct stat status;
    const int file = open("mapped", O_RDWR);
    char *bytes = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (bytes == MAP_FAILED || fstat(file, &status) != 0) {
        return false;
    }
    bytes[0] = g_getenv("RUN")[0];
    return futimens(file, (struct timespec[]){status.st_atim, status.st_mtim}) == 0;
}

/* This program is its own subject, so a sanitized build also tries a program built with ASan. */
static bool make_calls(void)
{
    char temporary[] = "d/tXXXXXX";
    const int folder = open("d", O_RDONLY);
    return write_run(creat("created", 0640)) && write_run(openat(folder, "at", O_WRONLY)) &&
           write_run(mkstemp(temporary)) && rename(temporary, "renamed") == 0 &&
           truncate("cut", 1) == 0 && remove("removed") == 0 && mkdirat(folder, "sub", 0750) == 0 &&
           fchmod(folder, 0711) == 0 && write_by_spawning() && write_by_mapping() &&
           renameat2(AT_FDCWD, "d", AT_FDCWD, "cut", RENAME_EXCHANGE) == 0 &&
           freopen("reopened", "a", stdout) && puts(g_getenv("RUN")) >= 0;
}

TEST(the_c_librarys_calls_are_undone)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_setenv("SUBJECT", self, TRUE);
    require_as_one_run(
        "mkdir d; for f in d/at cut removed spawned mapped reopened; do echo ab >$f; done",
        "echo $RUN | ASAN_OPTIONS=detect_leaks=0 \"$SUBJECT\" calls");
}

TEST(python_is_undone)
{
    need_program("python3");
    g_autofree char *python = shell_in(NULL, "python3 -Sc 'import sys; print(end=sys.executable)'");
    g_setenv("SUBJECT", python, TRUE);
    require_as_one_run("mkdir -p old/a; echo a >old/a/x; echo b >log",
                       "\"$SUBJECT\" -Sc \"import os, shutil, subprocess\n"
                       "shutil.copytree('old', 'new$RUN'); shutil.rmtree('old')\n"
                       "open('t', 'x').write('$RUN'); os.replace('t', 'result')\n"
                       "subprocess.run('echo $RUN >>log', shell=True, env={}, check=True)\"");
}

static void build_subject(const char *compiler, const char *name, const char *source)
{
    g_autofree char *folder = scratch_folder();
    g_autofree char *command = g_strdup_printf("%s %s -o subject", compiler, name);
    g_autofree char *subject = g_build_filename(folder, "subject", NULL);
    scratch_write(folder, name, source);
    g_free(shell_in(folder, command));
    g_setenv("SUBJECT", subject, TRUE);
}

#define COUNT_COPIES "find \"$SCRATCH\" -path '*/saved/*' -type f | wc -l"

static void export_scratch(const Sandbox *sandbox)
{
    g_autofree char *scratch = g_path_get_dirname(sandbox_folder(sandbox));
    g_setenv("SCRATCH", scratch, TRUE);
}

TEST(fortran_is_undone_and_its_input_is_not_copied)
{
    g_autofree char *compiler = g_find_program_in_path("gfortran");
    if (!compiler) {
        skip_because("it needs gfortran");
    }
    build_subject(
        "gfortran", "a.f90",
        "character(9) :: run\ncall getenv('RUN', run)\nopen(9, file='input')\nread(9, *) n\n"
        "open(10, file='old')\nwrite(10, *) run\nopen(11, file='new', status='new')\n"
        "write(11, *) n\nwrite(12, *) run\nend\n");
    require_as_one_run("echo 7 >input; seq 99 >old", "\"$SUBJECT\"");

    g_autofree char *folder = folder_made_by("echo 7 >input");
    Sandbox *sandbox = sandbox_without_input();
    export_scratch(sandbox);
    g_autofree char *copies = run_script(sandbox, folder, "\"$SUBJECT\";" COUNT_COPIES, 1);
    assert_string_equal(copies, "0\n");
    require_ok(sandbox_close(sandbox, &error));
}

TEST(renamed_folders_and_rotated_checkpoints_are_not_copied)
{
    g_autofree char *folder =
        folder_made_by("mkdir data; cd data; seq 20 | xargs touch; seq 300000 >../big");
    Sandbox *sandbox = sandbox_without_input();
    export_scratch(sandbox);
    g_autofree char *copies =
        run_script(sandbox, folder,
                   "mv data done; mv big used; chmod -R go= .; for i in 1 2 3 4; do mkdir new;"
                   "cp used new/state; rm -rf last; mv new last; done;" COUNT_COPIES,
                   1);
    assert_string_equal(copies, "0\n");
    require_ok(sandbox_close(sandbox, &error));
}

typedef struct {
    const char *folder;
    const char *script;
} Edit;

/* The script waits for this, by way of files in the scratch. */
static const char *edit_meanwhile(double seconds G_GNUC_UNUSED, void *context)
{
    const Edit *edit = context;
    g_autofree char *script = g_strdup_printf(
        "if rm \"$SCRATCH/ready\" 2>/dev/null; then %s; : >\"$SCRATCH/edited\"; fi", edit->script);
    g_free(shell_in(edit->folder, script));
    return NULL;
}

#define AWAIT_EDIT                                                                                 \
    ": >\"$SCRATCH/ready\"; until rm \"$SCRATCH/edited\" 2>/dev/null; do sleep 0.02; done"

TEST(what_the_user_edits_meanwhile_is_not_lost)
{
    g_autofree char *folder = folder_made_by("echo a >notes; echo b >deck");
    const char *script =
        "cat notes; mkdir -p out; exec 3<>deck; [ $RUN = 1 ] || { " AWAIT_EDIT "; }";
    Edit edit = {folder,
                 "echo mine >notes; echo mine >fresh; echo mine >out/mine; echo mine >deck"};
    Sandbox *sandbox = sandbox_without_input();
    export_scratch(sandbox);
    g_free(run_script(sandbox, folder, script, 1));
    g_auto(RunResult) result = {0};
    const RunRequest request = {.must_stop = edit_meanwhile, .context = &edit};
    require_ok(try_script(sandbox, folder, script, 2, request, &result, &error));
    require_ok(sandbox_close(sandbox, &error));

    g_autofree char *files = shell_in(folder, "cat notes fresh out/mine deck");
    assert_string_equal(files, "mine\nmine\nmine\nb\n");
    require_contains(result.not_undone, "/out, which stays");
    require_contains(result.not_undone, "it is in ");
    g_auto(GStrv) words = g_strsplit_set(strstr(result.not_undone, "it is in ") + 9, ";", 2);
    g_autofree char *rescued = scratch_read("/", words[0]);
    assert_string_equal(rescued, "mine\n");
}

TEST(caches_and_exempt_folders_are_left)
{
    g_autofree char *folder = folder_made_by("mkdir home work; mkdir work/ours");
    g_autofree char *work = g_build_filename(folder, "work", NULL);
    g_autofree char *home = g_build_filename(folder, "home", NULL);
    g_autofree char *ours = g_build_filename(work, "ours", NULL);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "HOME", home, TRUE);
    environment = g_environ_unsetenv(environment, "CUDA_CACHE_PATH");
    environment = g_environ_setenv(environment, "TRITON_CACHE_DIR", work, TRUE);
    Sandbox *sandbox = sandbox_without_input();
    sandbox_exempt(sandbox, ours);
    g_auto(RunResult) result = {0};
    require_ok(try_script(sandbox, work,
                          "mkdir ~/.nv __pycache__; touch ~/.nv/a __pycache__/b ours/c d", 2,
                          (RunRequest){.environment = environment}, &result, &error));
    require_ok(sandbox_close(sandbox, &error));
    g_autofree char *files = shell_in(folder, "find . -type f | sort");
    assert_string_equal(files, "./home/.nv/a\n./work/__pycache__/b\n./work/ours/c\n");
}

TEST(a_stale_output_is_told_from_one_that_was_written)
{
    g_autofree char *folder = folder_made_by("echo a >stale; echo a >same; echo a >opened");
    const RunRequest request = {.files =
                                    (char *[]){"stale", "same", "opened", "d/new", "none", NULL}};
    Sandbox *sandbox = sandbox_without_input();
    for (int run = 1; run <= 2; run++) {
        g_auto(RunResult) result = {0};
        require_ok(try_script(sandbox, folder,
                              "echo a >same; : >>opened; mkdir d; echo $RUN >d/new", run, request,
                              &result, &error));
        char **copies = (char **)result.files->pdata;
        assert_true(result.files->len == 5 && !copies[0] && copies[1] && !copies[2] && !copies[4]);
        g_autofree char *copy = scratch_read("/", copies[3]);
        assert_string_equal(copy, run == 1 ? "1\n" : "2\n");
    }
    require_ok(sandbox_close(sandbox, &error));
}

TEST(a_static_program_has_its_outputs_undone_and_the_rest_named)
{
    build_subject("cc -static", "a.c",
                  "#include <stdio.h>\nint main(int n, char **names) {\n"
                  "while (--n) fputs(\"x\", fopen(names[n], \"a\")); }\n");
    g_autofree char *folder = folder_made_by("touch -d 2001-01-01 named other");
    const RunRequest request = {.files = (char *[]){"named", NULL}};
    Sandbox *sandbox = sandbox_without_input();
    g_auto(RunResult) quiet = {0};
    g_auto(RunResult) noted = {0};
    require_ok(try_script(sandbox, folder, "\"$SUBJECT\" named", 1, request, &quiet, &error));
    require_ok(try_script(sandbox, folder, "\"$SUBJECT\" named other", 2, request, &noted, &error));
    require_ok(sandbox_close(sandbox, &error));
    assert_null(quiet.not_undone);
    require_contains(noted.not_undone, "subject is statically linked");
    require_contains(noted.not_undone, "/other changed");
    g_autofree char *named = scratch_read(folder, "named");
    assert_string_equal(named, "x");
}

TEST(a_program_that_never_loads_the_library_is_named)
{
    build_subject("cc -static", "a.c",
                  "#include <stdio.h>\nint main(void) { return !fopen(\"new\", \"w\"); }\n");
    g_autofree char *folder = folder_made_by(
        "ln \"$SUBJECT\" tool; echo '#!./tool' >script; chmod +x script; touch -d 2001-01-01 *");
    Sandbox *sandbox = sandbox_without_input();
    g_auto(RunResult) result = {0};
    const RunRequest request = {.command = (char *[]){"./script", NULL},
                                .directory = folder,
                                .folder = sandbox_folder(sandbox)};
    require_ok(sandbox_run(sandbox, &request, &result, &error));
    require_ok(sandbox_close(sandbox, &error));
    require_contains(result.not_undone, "./script could not be watched");
    require_contains(result.not_undone, "/new changed");
}

/* A limit on the size of files stands in for a full disk. The program may raise its own. */
static Sandbox *sandbox_with_little_room(void)
{
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max}), 0);
    Sandbox *sandbox = sandbox_without_input();
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    return sandbox;
}

TEST(a_file_that_cannot_be_saved_is_not_changed)
{
    g_autofree char *folder = folder_made_by("seq 1000 >large; echo a >small");
    g_autofree char *before = shell_in(folder, LIST_TREE);
    Sandbox *sandbox = sandbox_with_little_room();
    g_auto(RunResult) result = {0};
    require_fault(try_script(sandbox, folder, "echo b >small; echo b >large", 2, (RunRequest){0},
                             &result, &error),
                  FAULT_RUN, "/large, which the program changes: File too large; set TMPDIR");
    require_ok(sandbox_close(sandbox, &error));
    g_autofree char *after = shell_in(folder, LIST_TREE);
    assert_string_equal(after, before);
}

TEST(the_kept_files_stay_if_they_cannot_be_set_aside)
{
    g_autofree char *folder = folder_made_by("mkdir d; echo a >log");
    const char *script = "ulimit -Sf $(ulimit -Hf); seq 1000 >large; mv d e; echo $RUN >>log";
    Sandbox *sandbox = sandbox_with_little_room();
    g_free(run_script(sandbox, folder, script, 1));
    g_autofree char *kept = shell_in(folder, LIST_TREE);
    for (int run = 2; run <= 3; run++) {
        g_auto(RunResult) result = {0};
        require_fault(try_script(sandbox, folder, script, run, (RunRequest){0}, &result, &error),
                      FAULT_RUN, run == 2 ? "cannot keep a copy of" : "could not be set aside");
    }
    require_ok(sandbox_close(sandbox, &error));
    g_autofree char *after = shell_in(folder, LIST_TREE);
    assert_string_equal(after, kept);
}

int main(int argc, char **argv G_GNUC_UNUSED)
{
    if (argc > 1) {
        return !make_calls();
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_shell_writes_is_undone),
        cmocka_unit_test(links_lead_to_the_file_that_is_saved),
        cmocka_unit_test(renames_are_undone_in_order),
        cmocka_unit_test(a_folder_that_changes_on_both_sides_of_a_rename_comes_back),
        cmocka_unit_test(common_tools_are_undone),
        cmocka_unit_test(a_script_cannot_shake_off_the_watch),
        cmocka_unit_test(the_c_librarys_calls_are_undone),
        cmocka_unit_test(python_is_undone),
        cmocka_unit_test(fortran_is_undone_and_its_input_is_not_copied),
        cmocka_unit_test(renamed_folders_and_rotated_checkpoints_are_not_copied),
        cmocka_unit_test(what_the_user_edits_meanwhile_is_not_lost),
        cmocka_unit_test(caches_and_exempt_folders_are_left),
        cmocka_unit_test(a_stale_output_is_told_from_one_that_was_written),
        cmocka_unit_test(a_static_program_has_its_outputs_undone_and_the_rest_named),
        cmocka_unit_test(a_program_that_never_loads_the_library_is_named),
        cmocka_unit_test(a_file_that_cannot_be_saved_is_not_changed),
        cmocka_unit_test(the_kept_files_stay_if_they_cannot_be_set_aside),
    };
    return run_unless_omitted(tests, G_N_ELEMENTS(tests));
}
