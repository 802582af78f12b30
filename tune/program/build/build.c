#include "tune/program/build/build.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/files.h"
#include "core/interrupt.h"
#include "tune/program/build/copy.h"
#include "tune/program/watcher/watcher.h"

static char **environment_of(const Build *build, const char *original, const char *watcher)
{
    char **environment = g_get_environ();
    for (char **variable = environment; *variable; variable++) {
        g_autofree char *old = *variable;
        *variable = copy_redirect(old, original, build->folder);
    }
    const char *others = g_getenv("LD_PRELOAD");
    g_autofree char *preload = g_strjoin(" ", watcher, others, NULL);
    g_autofree char *log = g_build_filename(build->scratch, "log", NULL);
    const char *const settings[][2] = {
        {"LD_PRELOAD", preload},      {WATCHER_LOG, log},     {WATCHER_SCRATCH, build->scratch},
        {WATCHER_ORIGINAL, original}, {"PWD", build->folder}, {"TMPDIR", build->scratch},
        {"CCACHE_DISABLE", "1"}, /* a hit would start no compiler */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        environment = g_environ_setenv(environment, settings[i][0], settings[i][1], TRUE);
    }
    return environment;
}

/* The first error of a compiler or a linker, or else the last line. */
static char *telling_line(const Build *build)
{
    g_auto(GStrv) lines = g_strsplit(build->log, "\n", -1);
    const char *found = "it printed nothing";
    for (char **line = lines; *line; line++) {
        g_autofree char *valid = g_utf8_make_valid(g_strstrip(*line), -1);
        found = **line ? *line : found;
        if (g_regex_match_simple("\\b(error|fatal) *[:#]|undefined reference|not found|\\*\\*\\*",
                                 valid, G_REGEX_CASELESS, 0)) {
            break;
        }
    }
    GString *text = g_string_new(found);
    g_autofree char *prefix = g_strconcat(build->folder, "/", NULL);
    g_string_replace(text, prefix, "", 0);
    return g_string_free(g_string_truncate(text, 400), FALSE);
}

/* The loader splits $LD_PRELOAD at spaces and colons, so such a path goes through a link. */
static char *find_watcher(const Build *build, GError **error)
{
    g_autofree char *path = files_find_library("build-watcher.so", error);
    if (!path || !strpbrk(path, " :")) {
        return g_steal_pointer(&path);
    }
    g_autofree char *link = g_build_filename(build->scratch, "build-watcher.so", NULL);
    const bool is_linked =
        strpbrk(link, " :") ? FAIL(error, FAULT_RUN, "set TMPDIR to a path with no space or colon")
                            : symlink(path, link) == 0 || FAIL_DISK(error, "make the link", link);
    return is_linked ? g_steal_pointer(&link) : NULL;
}

static bool run_command(Build *build, const char *original, const char *command, GError **error)
{
    g_autofree char *watcher = find_watcher(build, error);
    if (!watcher || !files_write(build->scratch, "log", "", 0, error)) {
        return false;
    }
    g_auto(GStrv) environment = environment_of(build, original, watcher);
    g_autofree char *redirected = copy_redirect(command, original, build->folder);
    g_autofree char *script = g_strconcat("exec 2>&1; ", redirected, NULL);
    const gint64 start = g_get_monotonic_time();
    int status = 0;
    if (!g_spawn_sync(build->folder, (char *[]){"/bin/sh", "-c", script, NULL}, environment,
                      G_SPAWN_DEFAULT, NULL, NULL, &build->log, NULL, &status, error)) {
        return false;
    }
    build->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    build->failure = status != 0 ? telling_line(build) : NULL;
    return interrupt_check(error) && (status == 0 || files_check_room(build->scratch, error));
}

/* A generator of sources is no part of the program. One with kernels is the program, under test. */
static void drop_tool(Build *build, const char *tool)
{
    guint others = 0;
    FOR_EACH (const Compilation, compilation, build->compilations) {
        const bool is_its = g_str_equal(compilation->output, tool);
        if (is_its && compilation->language >= LANGUAGE_CUDA) {
            return;
        }
        others += !is_its;
    }
    for (guint i = build->compilations->len; others > 0 && i-- > 0;) {
        if (g_str_equal(((Compilation *)build->compilations->pdata[i])->output, tool)) {
            g_ptr_array_remove_index(build->compilations, i);
        }
    }
}

static void note_refusal(Build *build, const char *path)
{
    if (build->failure && !strstr(build->failure, "outside its copy")) {
        g_autofree char *failure = build->failure;
        build->failure = g_strdup_printf(
            "it tried to write in %s, outside its copy; run this in a folder that holds all that "
            "the build writes (%s)",
            path, failure);
    }
}

/* Returns how many of the words it took. */
static guint take_entry(Build *build, char **words, guint count)
{
    if (count >= 2 && g_str_equal(words[0], WATCHER_TOOL)) {
        drop_tool(build, words[1]);
        return 2;
    }
    if (count >= 2 && g_str_equal(words[0], WATCHER_REFUSED)) {
        note_refusal(build, words[1]);
        return 2;
    }
    const guint argc = count >= 4 ? (guint)g_ascii_strtoull(words[3], NULL, 10) : 0;
    if (argc == 0 || argc > count - 4) {
        return count;
    }
    g_autofree const char **arguments = g_new0(const char *, argc + 1);
    memcpy(arguments, words + 4, argc * sizeof *arguments);
    compilations_add(build->compilations, words[1], words[2], arguments);
    return 4 + argc;
}

static bool read_log(Build *build, GError **error)
{
    g_autofree char *path = g_build_filename(build->scratch, "log", NULL);
    g_autofree char *text = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &text, &size, error)) {
        return false;
    }
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (char *word = text; word < text + size; word += strlen(word) + 1) {
        g_ptr_array_add(words, word);
    }
    for (guint i = 0; i < words->len;) {
        i += take_entry(build, (char **)words->pdata + i, words->len - i);
    }
    return true;
}

/* For compilers that the watcher cannot see: those that are static, remote or of another name. */
static bool read_database(Build *build, GError **error)
{
    static const char *const places[] = {".", "build"};
    for (size_t i = 0; build->compilations->len == 0 && i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path =
            g_build_filename(build->folder, places[i], "compile_commands.json", NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS) &&
            !compilations_add_database(build->compilations, path, error)) {
            return false;
        }
    }
    return true;
}

static bool write_edits(const Build *build, GHashTable *edited, GError **error)
{
    g_autoptr(GList) names = edited ? g_hash_table_get_keys(edited) : NULL;
    for (const GList *name = names; name; name = name->next) {
        const char *text = g_hash_table_lookup(edited, name->data);
        if (!files_write(build->folder, name->data, text, strlen(text), error)) {
            return false;
        }
    }
    return true;
}

static void check_edits_stand(Build *build, GHashTable *edited)
{
    g_autoptr(GList) names = edited ? g_hash_table_get_keys(edited) : NULL;
    for (const GList *name = names; name && !build->failure; name = name->next) {
        g_autofree char *path = g_build_filename(build->folder, name->data, NULL);
        g_autofree char *text = NULL;
        if (!g_file_get_contents(path, &text, NULL, NULL) ||
            !g_str_equal(text, g_hash_table_lookup(edited, name->data))) {
            build->failure = g_strdup_printf("the build writes %s anew", (char *)name->data);
        }
    }
}

Build *build_run(const char *original, const char *command, GHashTable *edited, GError **error)
{
    g_autofree char *scratch = files_make_scratch(error);
    if (!scratch) {
        return NULL;
    }
    g_autoptr(Build) build = g_new0(Build, 1);
    build->compilations = g_ptr_array_new_with_free_func((GDestroyNotify)compilation_free);
    build->scratch = realpath(scratch, NULL);
    if (!build->scratch) {
        (void)FAIL_SYSTEM(error, "find", scratch);
        return NULL;
    }
    g_autofree char *root = g_build_filename(build->scratch, "root", NULL);
    build->folder = copy_folder(original, root, error);
    if (!build->folder || !write_edits(build, edited, error) ||
        !run_command(build, original, command, error) || !read_log(build, error) ||
        (!build->failure && !read_database(build, error))) {
        return NULL;
    }
    check_edits_stand(build, edited);
    return g_steal_pointer(&build);
}

void build_free(Build *build)
{
    if (build->scratch) {
        files_remove_tree(build->scratch);
    }
    g_free(build->scratch);
    g_free(build->folder);
    g_free(build->log);
    g_free(build->failure);
    g_ptr_array_unref(build->compilations);
    g_free(build);
}
