#include "report/folder.h"

#include "core/overwrite.h"
#include "report/chapter.h"

#define REMEDY "; move it, or give --out another folder"

static bool check_file(const char *folder, const char *name, const char *ending, OutputKind kind,
                       GError **error)
{
    g_autofree char *file = g_strconcat(name, ending, NULL);
    g_autofree char *path = g_build_filename(folder, file, NULL);
    const bool fine = overwrite_check(path, kind, error);
    if (!fine) {
        fault_append(error, REMEDY);
    }
    return fine;
}

/* gnuplot's pictures bear no mark of ours, so they count as ours only beside our script. */
static bool check_picture(const char *figures, const char *name, const char *ending, GError **error)
{
    g_autofree char *script = g_strconcat(figures, "/", name, ".gp", NULL);
    g_autofree char *path = g_strconcat(figures, "/", name, ending, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !overwrite_is_own(script, OUTPUT_PLOT_SCRIPT)) {
        return FAIL(error, FAULT_INPUT, "will not replace %s: fpmap did not draw it" REMEDY, path);
    }
    return check_file(figures, name, ending, OUTPUT_PICTURE, error);
}

bool folder_check_figure(const char *folder, const char *name, GError **error)
{
    g_autofree char *figures = g_build_filename(folder, FOLDER_FIGURES, NULL);
    return check_file(figures, name, ".gp", OUTPUT_PLOT_SCRIPT, error) &&
           check_file(figures, name, ".dat", OUTPUT_PLOT_DATA, error) &&
           check_picture(figures, name, ".svg", error) &&
           check_picture(figures, name, ".pdf", error);
}

/* The part of a file's name that the pattern's one group matches, or NULL. */
static char *match_name(const char *pattern, const char *file)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, file, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* A report of several runs has its overlays too, and each further run's figures after run2-. */
static bool may_be_drawn(const char *name, bool several)
{
    g_autofree char *plain = several ? match_name("^run[0-9]+-(.*)", name) : NULL;
    return chapters_may_draw(plain ? plain : name) ||
           (several && (g_str_equal(name, "fleet") || g_str_has_prefix(name, "overlay-")));
}

/* Which figures there will be depends on the records, so this looks at any that there could be. */
static bool check_figures(const char *folder, bool several, GError **error)
{
    g_autofree char *figures = g_build_filename(folder, FOLDER_FIGURES, NULL);
    g_autoptr(GDir) listing = g_dir_open(figures, 0, NULL);
    for (const char *file; listing && (file = g_dir_read_name(listing));) {
        g_autofree char *name = match_name("^([a-z0-9-]+)\\.(?:gp|dat|svg|pdf)$", file);
        if (name && may_be_drawn(name, several) && !folder_check_figure(folder, name, error)) {
            return false;
        }
    }
    return true;
}

/* The second run's table is run2-results.csv, and so on. */
static bool check_further_tables(const char *folder, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *file; listing && (file = g_dir_read_name(listing));) {
        g_autofree char *prefix = match_name("^(run[0-9]+-)results\\.csv$", file);
        if (prefix && !check_file(folder, prefix, FOLDER_RESULTS, OUTPUT_RESULTS_CSV, error)) {
            return false;
        }
    }
    return check_file(folder, FOLDER_RUNS, "", OUTPUT_RUNS_CSV, error);
}

bool folder_check(const char *folder, bool several, GError **error)
{
    return check_file(folder, REPORT_FILE, "", OUTPUT_PAGE, error) &&
           check_file(folder, FOLDER_RESULTS, "", OUTPUT_RESULTS_CSV, error) &&
           (!several || check_further_tables(folder, error)) &&
           check_figures(folder, several, error);
}
