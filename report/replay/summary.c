#include "report/replay/summary.h"

#include "report/replay/launches.h"

enum {
    NAME_WIDTH = 48
};

static void add_error(Table *table, const ModeResult *result)
{
    if (!result) {
        table_text(table, "");
    } else if (record_flag(result->worst, "identical")) {
        table_text(table, "identical");
    } else if (record_has(result->worst, "status", "ok")) {
        table_text(table, launches_error(result->worst).text);
    } else {
        table_remarks(table, result->worst);
    }
}

static void add_verdicts(Table *table, const LaunchResults *launch)
{
    const ModeResult *fewest = launches_fewest(launch);
    g_autoptr(GString) meeting = g_string_new(NULL);
    bool judged = false;
    FOR_EACH (const ModeResult, result, launch->results) {
        if (!result_is_ieee(result) && result != fewest) {
            judged |= json_object_get(result->worst, "tolerance_met") != NULL;
            if (result_verdict(result) == VERDICT_MET) {
                text_list_add(meeting, result->mode);
            }
        }
    }
    table_text(table, judged && meeting->len == 0 ? "none" : meeting->str);
    table_cell(table, "%s%s",
               !fewest                      ? ""
               : result_has_no_miss(fewest) ? fewest->mode
                                            : "none",
               fewest && result_verdict(fewest) == VERDICT_NOT_SHOWN ? " (not shown)" : "");
}

static void add_remarks(Table *table, const LaunchResults *launch)
{
    const json_t *noted = NULL;
    double left = 0;
    FOR_EACH (const ModeResult, result, launch->results) {
        left = MAX(left, result_uninstrumented(result));
        for (guint k = 0; k < result->records->len && !noted; k++) {
            const json_t *record = result->records->pdata[k];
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
    const GPtrArray *results = launches_fullest(launches)->results;
    g_autoptr(GArray) columns = g_array_new(TRUE, TRUE, sizeof(Column));
    g_array_append_vals(columns, first, G_N_ELEMENTS(first));
    FOR_EACH (const ModeResult, result, results) {
        g_array_append_vals(columns, &(Column){result->mode, CELL_NUMBER}, !*result->search);
    }
    const guint modes_end = columns->len;
    g_array_append_vals(columns, last, G_N_ELEMENTS(last));
    g_autofree char *about =
        g_strconcat("ieee is against the recording, and the others are against ieee. ",
                    launches_about_errors(launches->pdata[0]), NULL);
    Table *table = table_new("The error of each launch, in its worst output", about,
                             &g_array_index(columns, Column, 0));
    FOR_EACH (const LaunchResults, launch, launches) {
        table_begin_line(table, "", false);
        table_cell(table, "%.0f", launch->number);
        g_autofree char *name =
            g_utf8_substring(launch->name, 0, MIN(g_utf8_strlen(launch->name, -1), NAME_WIDTH));
        table_cell(table, "%s%s", name, g_str_equal(name, launch->name) ? "" : "...");
        for (guint k = G_N_ELEMENTS(first); k < modes_end; k++) {
            add_error(table, launches_result(launch, table->columns[k].heading));
        }
        add_verdicts(table, launch);
        add_remarks(table, launch);
    }
    return table;
}
