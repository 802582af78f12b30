#include "report/report.h"

#include "core/command.h"
#include "core/files.h"
#include "core/interrupt.h"
#include "core/progress.h"
#include "report/csv.h"
#include "report/page.h"

typedef struct {
    const char *folder;
    char *figures;
    GString *page;
    GError *undrawn; /* why the first figure that is missing is */
} Report;

static bool add_figures(Report *report, const FigureKind *kind, const Rows *rows,
                        const char *prefix, GError **error)
{
    g_autoptr(GPtrArray) plots = figures_draw(kind, rows, prefix);
    if (plots->len == 0) {
        return true;
    }
    page_figures_begin(report->page, kind);
    for (guint i = 0; i < plots->len; i++) {
        const Plot *plot = plots->pdata[i];
        if (!interrupt_check(error) || !plot_write(plot, report->figures, error)) {
            return false;
        }
        g_autoptr(GBytes) svg =
            plot_render(plot, report->figures, report->undrawn ? NULL : &report->undrawn);
        page_figure(report->page, plot, svg);
    }
    page_figures_end(report->page);
    return true;
}

/* The first run's files have plain names, and those of the others start with its number. */
static bool add_run(Report *report, const Run *run, guint number, GError **error)
{
    g_autofree char *prefix = number == 1 ? g_strdup("") : g_strdup_printf("run%u-", number);
    g_autofree char *csv_name = g_strconcat(prefix, "results.csv", NULL);
    g_autoptr(GString) csv = csv_of(run);
    if (!files_write(report->folder, csv_name, csv->str, csv->len, error)) {
        return false;
    }
    g_auto(Rows) rows;
    rows_init(&rows, run);
    page_findings(report->page, &rows);
    for (const FigureKind *kind = figure_kinds; kind->file; kind++) {
        if (!add_figures(report, kind, &rows, prefix, error)) {
            return false;
        }
    }
    page_details(report->page, &rows);
    return true;
}

bool report_write(const GPtrArray *runs, const char *folder, GError **error)
{
    g_autofree char *figures = g_build_filename(folder, "figures", NULL);
    g_autoptr(GString) page = page_begin(record_text(run_device(runs->pdata[0]), "name"));
    Report report = {folder, figures, page, NULL};
    bool written = true;
    for (guint i = 0; written && i < runs->len; i++) {
        written = add_run(&report, runs->pdata[i], i + 1, error);
    }
    page_end(page);
    written = written && interrupt_check(error) &&
              files_write(folder, REPORT_FILE, page->str, page->len, error);

    if (written && report.undrawn) {
        g_autofree char *quoted = command_quote(folder);
        progress_warn("figures are not drawn (%s); on a machine with gnuplot, run: fpmap report %s",
                      report.undrawn->message, quoted);
    }
    g_clear_error(&report.undrawn);
    return written;
}
