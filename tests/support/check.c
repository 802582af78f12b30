#include "tests/support/check.h"

#include "core/files.h"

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
    for (const char *at = strstr(text, part); at; at = strstr(at + 1, part)) {
        count++;
    }
    return count;
}

bool is_in_share(size_t place)
{
    const char *share = g_getenv("FPMAP_TEST_SHARE");
    if (!share) {
        return true;
    }
    char *slash = NULL;
    const size_t turn = strtoul(share, &slash, 10);
    const size_t turns = *slash == '/' ? strtoul(slash + 1, NULL, 10) : 0;
    require(turn < turns, "FPMAP_TEST_SHARE is K/N with K below N, and not %s", share);
    return place % turns == turn;
}
