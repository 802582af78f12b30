#include "report/replay/summary.h"

#include "report/replay/launches.h"

enum {
    NAME_WIDTH = 48
};

static void add_error(Table *table, const Pass *pass)
{
    if (!pass) {
        table_text(table, "");
    } else if (record_flag(pass->worst, "identical")) {
        table_text(table, "identical");
    } else if (record_has(pass->worst, "status", "ok")) {
        table_text(table, launches_error(pass->worst).text);
    } else {
        table_remarks(table, pass->worst);
    }
}

static void add_verdicts(Table *table, const Replayed *launch)
{
    const Pass *fewest = launches_fewest(launch);
    g_autoptr(GString) meeting = g_string_new(NULL);
    bool judged = false;
    for (guint i = 0; i < launch->passes->len; i++) {
        const Pass *pass = launch->passes->pdata[i];
        if (!pass_is_ieee(pass) && pass != fewest) {
            judged |= json_object_get(pass->worst, "tolerance_met") != NULL;
            if (pass_verdict(pass) == VERDICT_MET) {
                text_list_add(meeting, pass->mode);
            }
        }
    }
    table_text(table, judged && meeting->len == 0 ? "none" : meeting->str);
    table_cell(table, "%s%s",
               !fewest                    ? ""
               : pass_has_no_miss(fewest) ? fewest->mode
                                          : "none",
               fewest && pass_verdict(fewest) == VERDICT_NOT_SHOWN ? " (not shown)" : "");
}

static void add_remarks(Table *table, const Replayed *launch)
{
    const json_t *noted = NULL;
    double left = 0;
    for (guint i = 0; i < launch->passes->len; i++) {
        const Pass *pass = launch->passes->pdata[i];
        left = MAX(left, pass_uninstrumented(pass));
        for (guint k = 0; k < pass->records->len && !noted; k++) {
            const json_t *record = pass->records->pdata[k];
            noted = record_has(record, "note", "") ? NULL : record;
        }
    }
    table_text(table, left > 0 ? text_count(left).text : "");
    table_remarks(table, noted);
}

Table *summary_table(const GPtrArray *launches)
{
    static const Column first[] = {{"launch", CELL_NUMBER}, {"kernel", CELL_TEXT}};
    static const Column last[] = {{"tolerance met by", CELL_TEXT},
                                  {"fewest bits", CELL_TEXT},
                                  {"uninstrumented", CELL_NUMBER},
                                  {"notes", CELL_TEXT}};
    const GPtrArray *passes = launches_fullest(launches)->passes;
    g_autoptr(GArray) columns = g_array_new(TRUE, TRUE, sizeof(Column));
    g_array_append_vals(columns, first, G_N_ELEMENTS(first));
    for (guint i = 0; i < passes->len; i++) {
        const Pass *pass = passes->pdata[i];
        g_array_append_vals(columns, &(Column){pass->mode, CELL_NUMBER}, !*pass->search);
    }
    const guint modes_end = columns->len;
    g_array_append_vals(columns, last, G_N_ELEMENTS(last));
    g_autofree char *about =
        g_strconcat("ieee is against the recording, and the others are against ieee. ",
                    launches_about_errors(launches->pdata[0]), NULL);
    Table *table = table_new("The error of each launch, in its worst output", about,
                             &g_array_index(columns, Column, 0));
    for (guint i = 0; i < launches->len; i++) {
        const Replayed *launch = launches->pdata[i];
        table_begin_line(table, "", false);
        table_cell(table, "%.0f", launch->number);
        g_autofree char *name =
            g_utf8_substring(launch->name, 0, MIN(g_utf8_strlen(launch->name, -1), NAME_WIDTH));
        table_cell(table, "%s%s", name, g_str_equal(name, launch->name) ? "" : "...");
        for (guint k = G_N_ELEMENTS(first); k < modes_end; k++) {
            add_error(table, launches_pass(launch, table->columns[k].heading));
        }
        add_verdicts(table, launch);
        add_remarks(table, launch);
    }
    return table;
}
