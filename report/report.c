#include "report/report.h"

#include "core/command.h"
#include "core/files.h"
#include "core/interrupt.h"
#include "core/parallel.h"
#include "core/progress.h"
#include "core/text.h"
#include "report/advice.h"
#include "report/csv.h"
#include "report/fleet/overlay.h"
#include "report/fleet/survey.h"
#include "report/page.h"

typedef struct {
    const char *folder;
    char *figures;
    GString *page;
    GHashTable *names; /* that figures' files have taken */
    GPtrArray *plots;  /* being rendered */
    GError *undrawn;   /* why the first figure that is missing is */
} Report;

static Report report_begin(const char *folder, const char *title)
{
    return (Report){folder, g_build_filename(folder, "figures", NULL), page_begin(title),
                    .names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

static void report_clear(Report *report)
{
    g_free(report->figures);
    g_string_free(report->page, TRUE);
    g_hash_table_unref(report->names);
    g_clear_error(&report->undrawn);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Report, report_clear)

static void render(void *data, guint index)
{
    const Report *report = data;
    plot_render(report->plots->pdata[index], report->figures);
}

static bool add_galleries(Report *report, const GPtrArray *galleries, GError **error)
{
    g_autoptr(GPtrArray) plots = g_ptr_array_new();
    for (guint i = 0; i < galleries->len; i++) {
        g_ptr_array_extend(plots, ((const Gallery *)galleries->pdata[i])->plots, NULL, NULL);
    }
    for (guint i = 0; i < plots->len; i++) {
        Plot *plot = plots->pdata[i];
        if (g_hash_table_contains(report->names, plot->name)) {
            g_autofree char *taken = plot->name;
            plot->name = g_strdup_printf("%s_%u", taken, g_hash_table_size(report->names));
        }
        g_hash_table_add(report->names, g_strdup(plot->name));
        if (!plot_write(plot, report->figures, error)) {
            return false;
        }
    }
    report->plots = plots;
    parallel_for(plots->len, render, report);
    report->plots = NULL;
    for (guint i = 0; i < plots->len && !report->undrawn; i++) {
        report->undrawn = g_steal_pointer(&((Plot *)plots->pdata[i])->fault);
    }
    for (guint i = 0; i < galleries->len; i++) {
        page_gallery(report->page, galleries->pdata[i]);
    }
    return interrupt_check(error);
}

static GPtrArray *new_galleries(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)gallery_free);
}

static bool add_part(Report *report, const Part *part, const Run *run, const char *prefix,
                     GError **error)
{
    g_auto(Rows) rows;
    rows_init(&rows, run, part->suite);
    g_autoptr(GPtrArray) galleries = new_galleries();
    for (const FigureKind *kind = part->figures; kind->file; kind++) {
        g_ptr_array_add(galleries, gallery_of(kind, &rows, prefix));
    }
    if (!add_galleries(report, galleries, error)) {
        return false;
    }
    g_autoptr(GPtrArray) tables = part->tables(&rows);
    for (guint i = 0; i < tables->len; i++) {
        page_table(report->page, tables->pdata[i], part, &rows);
    }
    return true;
}

static bool write_text(const Report *report, const char *name, const GString *text, GError **error)
{
    return files_write(report->folder, name, text->str, text->len, error);
}

/* The first run's files have plain names, and those of the others start with its number. */
static bool add_run(Report *report, const Run *run, guint number, GError **error)
{
    g_autofree char *prefix = number <= 1 ? g_strdup("") : g_strdup_printf("run%u-", number);
    g_autofree char *csv_name = g_strconcat(prefix, "results.csv", NULL);
    g_autoptr(GString) csv = csv_of(run);
    g_autoptr(GPtrArray) findings = parts_findings(run);
    g_autofree char *suites = record_join(json_object_get(run->header, "options"), "suites");
    const bool replayed = g_str_equal(suites, "replay");
    g_autofree char *title =
        g_strconcat(replayed ? "Kernels replayed on " : "Speed and accuracy on ",
                    record_text(run_device(run), "name"), NULL);
    g_autofree char *subtitle = g_strdup_printf(
        "%s%sMeasured by fpmap on %.10s. Errors are judged %s.", number > 0 ? run->path : "",
        number > 0 ? ". " : "", record_text(run->header, "date"),
        replayed ? "against the untouched replay, ieee, and not against exact results" : "by MPFR");
    g_autoptr(Table) guide = advice_guide(run);
    g_autoptr(Table) check = advice_check(run);
    page_findings(report->page, title, subtitle, findings);
    page_table(report->page, guide, NULL, NULL);
    bool written = write_text(report, csv_name, csv, error);
    for (const Part *const *part = parts; written && *part; part++) {
        written = add_part(report, *part, run, prefix, error);
    }
    page_table(report->page, check, NULL, NULL);
    page_facts(report->page, run);
    return written;
}

static bool report_end(Report *report, GError **error)
{
    page_end(report->page);
    if (!write_text(report, REPORT_FILE, report->page, error)) {
        return false;
    }
    if (report->undrawn) {
        g_autofree char *quoted = command_quote(report->folder);
        progress_warn("figures are not drawn (%s); on a machine with gnuplot, run: fpmap report %s",
                      report->undrawn->message, quoted);
    }
    return true;
}

bool report_write(const Run *run, const char *folder, GError **error)
{
    g_auto(Report) report = report_begin(folder, record_text(run_device(run), "name"));
    return add_run(&report, run, 0, error) && report_end(&report, error);
}

static bool add_survey(Report *report, const GPtrArray *members, const GPtrArray *comparisons,
                       GError **error)
{
    g_autoptr(GPtrArray) records = g_ptr_array_new_with_free_func((GDestroyNotify)json_decref);
    for (guint i = 0; i < comparisons->len; i++) {
        json_t *record = comparison_to_json(comparisons->pdata[i]);
        json_object_del(record, "lapses");
        g_ptr_array_add(records, record);
    }
    g_autoptr(GString) csv = csv_of_records(records);
    g_autoptr(GPtrArray) fleet = new_galleries();
    g_autoptr(GPtrArray) overlays = new_galleries();
    const bool peers = survey_has_peers(comparisons);
    if (peers) {
        g_ptr_array_add(fleet, overlay_fleet(comparisons));
    }
    overlay_devices(overlays, members);
    if (!write_text(report, "runs.csv", csv, error) || !add_galleries(report, fleet, error)) {
        return false;
    }
    g_autoptr(Table) runs =
        survey_table(comparisons, "The runs",
                     "Typical and worst are a run's speed over the median of its model's, in its "
                     "median row and its slowest. Of many runs only the outliers are here, and "
                     "runs.csv has them all.");
    g_autoptr(Table) lapses = survey_lapses(comparisons);
    if (peers) {
        page_table(report->page, runs, NULL, NULL);
        page_table(report->page, lapses, NULL, NULL);
    }
    return add_galleries(report, overlays, error);
}

bool report_write_fleet(const GPtrArray *members, const GPtrArray *comparisons, const char *folder,
                        GError **error)
{
    g_autofree char *title = g_strdup_printf("%s runs side by side", text_count(members->len).text);
    g_autoptr(GPtrArray) findings = survey_findings(comparisons);
    g_auto(Report) report = report_begin(folder, title);
    page_findings(report.page, title,
                  "An outlier is over 5% slower than the median of its model in some row, less "
                  "accurate, or lacks rows.",
                  findings);
    bool written = add_survey(&report, members, comparisons, error);
    for (guint i = 0, shown = 0; written && i < members->len; i++) {
        const Member *member = members->pdata[i];
        written = !member->run || add_run(&report, member->run, ++shown, error);
    }
    return written && report_end(&report, error);
}
