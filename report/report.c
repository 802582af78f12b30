#include "report/report.h"

#include "core/command.h"
#include "core/files.h"
#include "core/interrupt.h"
#include "core/parallel.h"
#include "core/progress.h"
#include "core/text.h"
#include "report/advise/advice.h"
#include "report/caveats.h"
#include "report/costs.h"
#include "report/csv.h"
#include "report/draw/page.h"
#include "report/fleet/diagnosis.h"
#include "report/fleet/overlay.h"
#include "report/fleet/survey.h"

typedef struct {
    const char *folder;
    char *figures;
    Page page;
    GHashTable *names; /* that figures' files have taken */
    GPtrArray *plots;  /* being rendered */
    GError *undrawn;   /* why the first figure that is missing is */
} Report;

static Report report_begin(const char *folder, const char *title)
{
    Report report = {folder, g_build_filename(folder, FOLDER_FIGURES, NULL),
                     .names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    page_init(&report.page, title);
    return report;
}

static void report_clear(Report *report)
{
    g_free(report->figures);
    page_clear(&report->page);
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
    FOR_EACH (const Gallery, gallery, galleries) {
        g_ptr_array_extend(plots, gallery->plots, NULL, NULL);
    }
    FOR_EACH (Plot, plot, plots) {
        if (g_hash_table_contains(report->names, plot->name)) {
            g_autofree char *taken = plot->name;
            plot->name = g_strdup_printf("%s_%u", taken, g_hash_table_size(report->names));
        }
        g_hash_table_add(report->names, g_strdup(plot->name));
        if (!folder_check_figure(report->folder, plot->name, error) ||
            !plot_write(plot, report->figures, error)) {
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
        page_gallery(&report->page, galleries->pdata[i]);
    }
    return interrupt_check(error);
}

static GPtrArray *new_galleries(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)gallery_free);
}

static bool add_section(Report *report, const Section *section, bool alone, const char *prefix,
                        GError **error)
{
    const Chapter *chapter = section->chapter;
    page_chapter(&report->page, chapter->heading, chapter->about);
    page_terms(&report->page, chapter->terms, &section->rows);
    page_list(&report->page, section->findings);
    g_autoptr(GPtrArray) galleries = new_galleries();
    for (const FigureKind *kind = chapter->figures; kind->file; kind++) {
        g_ptr_array_add(galleries, gallery_of(kind, &section->rows, prefix));
    }
    if (!add_galleries(report, galleries, error)) {
        return false;
    }
    g_autoptr(GPtrArray) tables = chapter->tables(&section->rows);
    for (guint i = 0; i < tables->len; i++) {
        page_section_table(&report->page, tables->pdata[i], section, !alone);
    }
    return true;
}

static void add_opening(Page *page, const Run *run, const GArray *sections, bool one_of_several)
{
    g_autofree char *title =
        g_strconcat(sections->len == 1 ? g_array_index(sections, Section, 0).chapter->heading
                                       : "Speed and accuracy",
                    " on ", record_text(run_device(run), "name"), NULL);
    g_autofree char *subtitle =
        g_strdup_printf("%s%sMeasured by fpmap on %.10s.", one_of_several ? run->path : "",
                        one_of_several ? ". " : "", record_text(run->header, "date"));
    g_autofree char *failures = caveats_of_failures(run);
    g_autoptr(GPtrArray) headlines = g_ptr_array_new();
    FOR_EACH (const Section, section, sections) {
        g_ptr_array_extend(headlines, section->headlines, NULL, NULL);
    }
    page_begin_article(page, title, subtitle);
    page_chapter(page, "Findings", "");
    page_alarm(page, failures);
    page_list(page, headlines);
}

static void add_guide(Page *page, const Run *run)
{
    g_autoptr(Table) guide = advice_guide(run);
    g_autoptr(Table) costs = costs_table(run);
    g_autoptr(Table) check = advice_check(run);
    if (guide->lines->len + costs->lines->len > 0) {
        page_chapter(page, "Precision guide", "");
        page_table(page, guide, false);
        page_table(page, costs, false);
        page_table(page, check, true);
    }
}

static void add_closing(Page *page, const Run *run)
{
    static const Term terms[] = {
        {"bits", "correct bits: -log2 of the largest relative error. 10 bits are 3 digits"},
        {"ulp", "the gap between a format's numbers at the result; correct rounding is within 0.5"},
        {"Gop/s", "10^9 results a second on the whole device"},
        {"latency", "the time of one operation that has to wait for the one before it"},
        {"Pareto front", "the choices that no other beats in both speed and accuracy"},
        {0},
    };
    g_autofree char *verification = caveats_of_verification(run);
    page_chapter(page, "Terms", "");
    page_terms(page, terms, NULL);
    page_chapter(page, "The run", "");
    page_paragraph(page, verification);
    page_facts(page, run);
}

static bool write_text(const Report *report, const char *name, const GString *text, GError **error)
{
    return files_write(report->folder, name, text->str, text->len, error);
}

/* The first run's files have plain names, and those of the others start with its number. */
static bool add_run(Report *report, const Run *run, guint number, GError **error)
{
    g_autofree char *prefix = number <= 1 ? g_strdup("") : g_strdup_printf("run%u-", number);
    g_autofree char *csv_name = g_strconcat(prefix, FOLDER_RESULTS, NULL);
    g_autoptr(GString) csv = csv_of(run);
    g_autoptr(GArray) sections = chapters_of(run);
    add_opening(&report->page, run, sections, number > 0);
    add_guide(&report->page, run);
    bool written = write_text(report, csv_name, csv, error);
    for (guint i = 0; written && i < sections->len; i++) {
        written = add_section(report, &g_array_index(sections, Section, i), sections->len == 1,
                              prefix, error);
    }
    add_closing(&report->page, run);
    page_end_article(&report->page);
    return written;
}

static bool report_end(Report *report, GError **error)
{
    page_end(&report->page);
    if (!write_text(report, REPORT_FILE, report->page.text, error)) {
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
    return folder_check(folder, false, error) && add_run(&report, run, 0, error) &&
           report_end(&report, error);
}

static bool add_survey(Report *report, const GPtrArray *members, const GPtrArray *comparisons,
                       GError **error)
{
    g_autoptr(GPtrArray) records = g_ptr_array_new_with_free_func((GDestroyNotify)json_decref);
    for (guint i = 0; i < comparisons->len; i++) {
        json_t *record = diagnosis_to_json(comparisons->pdata[i]);
        json_object_del(record, "lapses");
        json_object_del(record, "notes");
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
    if (!write_text(report, FOLDER_RUNS, csv, error) || !add_galleries(report, fleet, error)) {
        return false;
    }
    g_autoptr(Table) runs =
        survey_table(comparisons, "The runs",
                     "Typical and worst are a run's speed over the median of its model's, in its "
                     "median row and its slowest. Of many runs only the outliers are here, and "
                     "runs.csv has them all.");
    g_autoptr(Table) regressions = survey_regressions(comparisons);
    if (peers) {
        page_table(&report->page, runs, false);
        page_table(&report->page, regressions, false);
    }
    if (overlays->len > 0) {
        page_chapter(&report->page, "Device by device", "");
    }
    return add_galleries(report, overlays, error);
}

bool report_write_fleet(const GPtrArray *members, const GPtrArray *comparisons, const char *folder,
                        GError **error)
{
    if (!folder_check(folder, true, error)) {
        return false;
    }
    g_autofree char *title = g_strdup_printf("%s runs side by side", text_count(members->len).text);
    g_autoptr(GPtrArray) findings = survey_findings(comparisons);
    g_auto(Report) report = report_begin(folder, title);
    page_begin_article(
        &report.page, title,
        "An outlier is over 5% slower than the median of its model in some row, less "
        "accurate, or has rows that failed, are missing or are too noisy to tell.");
    page_chapter(&report.page, "Findings", "");
    page_list(&report.page, findings);
    bool written = add_survey(&report, members, comparisons, error);
    page_end_article(&report.page);
    for (guint i = 0, shown = 0; written && i < members->len; i++) {
        const Member *member = members->pdata[i];
        written = !member->run || add_run(&report, member->run, ++shown, error);
    }
    return written && report_end(&report, error);
}
