#include "tests/support/check.h"

#include "core/files.h"

int run_unless_omitted(const struct CMUnitTest *tests, size_t count)
{
    const char *names = g_getenv("FPMAP_TEST_OMIT");
    g_auto(GStrv) omitted = g_strsplit(names ? names : "", " ", -1);
    g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof *tests);
    for (size_t i = 0; i < count; i++) {
        if (!g_strv_contains((const char *const *)omitted, tests[i].name)) {
            g_array_append_val(kept, tests[i]);
        }
    }
    record_setup();
    return _cmocka_run_group_tests("tests", (void *)kept->data, kept->len, NULL, NULL) != 0;
}

void skip_because(const char *reason)
{
    print_message("# skipping: %s\n", reason);
    _skip(__FILE__, __LINE__);
    abort();
}

void need_tool(bool is_present, const char *name)
{
    char reason[200];
    g_snprintf(reason, sizeof reason, "it needs %s", name);
    require(is_present || !g_getenv("FPMAP_TEST_TOOLKITS"), "%s", reason);
    if (!is_present) {
        skip_because(reason);
    }
}

static void need_path(char *path, const char *name)
{
    const bool is_present = path != NULL;
    g_free(path);
    need_tool(is_present, name);
}

void need_program(const char *name)
{
    need_path(g_find_program_in_path(name), name);
}

void need_plugin(const char *name)
{
    need_path(files_find_library(name, NULL), name);
}

void need_public_data(void)
{
    if (!g_file_test(PUBLIC_DATA, G_FILE_TEST_IS_DIR)) {
        skip_because("it reads public data, which is not in the repository");
    }
}

char *scratch_folder(void)
{
    char *folder = NULL;
    require_ok(folder = g_dir_make_tmp("it's a \"test\" $(of) `paths` XXXXXX", &error));
    return folder;
}

char *scratch_read(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    require_ok(g_file_get_contents(path, &text, NULL, &error));
    return text;
}

void scratch_write(const char *folder, const char *name, const char *text)
{
    require_ok(files_write(folder, name, text, strlen(text), &error));
}

bool scratch_has(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

size_t count_occurrences(const char *text, const char *part)
{
    size_t count = 0;
    /* Under ASan each call of strstr would measure the whole text. */
    const size_t length = strlen(part);
    for (const char *at = text; *at; at++) {
        count += *at == *part && strncmp(at, part, length) == 0;
    }
    return count;
}
