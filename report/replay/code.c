#include "report/replay/code.h"

#include <string.h>

enum {
    LINES_SHOWN = 12 /* for one mode */
};

Table *code_new_table(const LaunchResults *launch, const char *title, const char *about,
                      const Column *columns)
{
    g_autofree char *whole = g_strdup_printf("%s: %s", launch->title, title);
    return table_new(whole, about, columns);
}

static void join_site(json_t *line, const json_t *site)
{
    const char *instruction = record_text(site, "instruction");
    g_auto(GStrv) known = g_strsplit(record_text(line, "instruction"), " ", -1);
    if (!g_strv_contains((const char *const *)known, instruction)) {
        g_autofree char *both =
            g_strconcat(record_text(line, "instruction"), " ", instruction, NULL);
        record_set_text(line, "instruction", both);
    }
    record_set_number(line, "count", record_number(line, "count") + 1);
}

json_t *code_blamed_lines(const json_t *record)
{
    const json_t *sites = json_object_get(json_object_get(record, "blame"), "sites");
    g_autoptr(json_t) by_place = json_object();
    json_t *lines = json_array();
    for (size_t i = 0; i < json_array_size(sites); i++) {
        const json_t *site = json_array_get(sites, i);
        g_autofree char *where = launches_where(site);
        g_autofree char *key = g_strconcat(record_text(site, "file"), where, NULL);
        json_t *line = json_object_get(by_place, key);
        if (line) {
            join_site(line, site);
            continue;
        }
        line = json_deep_copy(site);
        record_set_text(line, "where", where);
        record_set_number(line, "count", 1);
        json_array_append(lines, line);
        json_object_set_new_nocheck(by_place, key, line);
    }
    return lines;
}

static void note_the_rest(Table *table, const ModeResult *result, size_t count)
{
    if (count > LINES_SHOWN) {
        g_ptr_array_add(table->notes, g_strdup_printf("%s has %zu more, in its records",
                                                      result->mode, count - LINES_SHOWN));
    }
}

static void add_blame(Table *table, const ModeResult *result)
{
    g_autoptr(json_t) lines = code_blamed_lines(result->worst);
    for (size_t i = 0; i < MIN(json_array_size(lines), LINES_SHOWN); i++) {
        const json_t *line = json_array_get(lines, i);
        table_begin_line(table, "", false);
        table_text(table, result->mode);
        table_text(table, record_text(line, "where"));
        table_text(table, launches_error(line).text);
        table_text(table, text_count(record_number(line, "count")).text);
        table_text(table, record_text(line, "instruction"));
    }
    note_the_rest(table, result, json_array_size(lines));
}

static void add_nonfinite_site(Table *table, const ModeResult *result, const json_t *site,
                               bool first)
{
    g_autofree char *where = launches_where(site);
    table_begin_line(table, "", false);
    table_text(table, result->mode);
    table_text(table, where);
    table_text(table, record_text(site, "instruction"));
    table_cell(table, "%s%s", record_text(site, "makes"), first ? ", the first" : "");
}

static void add_nonfinite(Table *table, const ModeResult *result)
{
    const json_t *first = json_object_get(result->worst, "first_nonfinite");
    const json_t *sites = json_object_get(result->worst, "nonfinite_sites");
    if (first) {
        add_nonfinite_site(table, result, first, true);
    }
    for (size_t i = 0; i < MIN(json_array_size(sites), LINES_SHOWN); i++) {
        if (!json_equal(json_array_get(sites, i), first)) {
            add_nonfinite_site(table, result, json_array_get(sites, i), false);
        }
    }
    note_the_rest(table, result, json_array_size(sites));
}

static void add_rewritten(Table *table, const ModeResult *result)
{
    if (!json_object_get(result->worst, "instructions")) {
        return;
    }
    g_autofree char *applied = launches_fast_math(result->worst);
    table_begin_line(table, "", false);
    table_text(table, result->mode);
    table_text(table, text_count(record_number(result->worst, "rewritten")).text);
    table_text(table, text_count(record_number(result->worst, "instructions")).text);
    table_text(table, applied);
}

/* The cells of the line that has an entry already, or NULL. */
static char **find_listed(const Table *table, const json_t *entry)
{
    for (guint i = 0; i < table->lines->len; i++) {
        char **cells = (char **)((Line *)table->lines->pdata[i])->cells->pdata;
        if (record_has(entry, "instruction", cells[0]) && record_has(entry, "reason", cells[4])) {
            return cells;
        }
    }
    return NULL;
}

/* Modes leave much the same, so each entry is listed once, with all that leave it. */
static void add_uninstrumented(Table *table, const ModeResult *result)
{
    const json_t *left = json_object_get(result->worst, "uninstrumented");
    for (size_t i = 0; i < json_array_size(left); i++) {
        const json_t *entry = json_array_get(left, i);
        char **listed = find_listed(table, entry);
        if (listed) {
            g_autofree char *modes = listed[3];
            g_autofree char *more = g_strconcat(modes, ", ", result->mode, NULL);
            listed[3] = text_one_line(more);
            continue;
        }
        g_autofree char *where = launches_where(entry);
        table_begin_line(table, "", false);
        table_text(table, record_text(entry, "instruction"));
        table_text(table, text_count(record_number(entry, "count")).text);
        table_text(table, where);
        table_text(table, result->mode);
        table_text(table, record_text(entry, "reason"));
    }
}

static const struct {
    const char *title;
    const char *about;
    Column columns[6];
    void (*add)(Table *table, const ModeResult *result);
    bool asked_for;
} kinds[] = {
    {"what needs the precision",
     "The mode applies everywhere else, and these keep their own arithmetic. The error is with the "
     "mode at the worst of a line's instructions alone.",
     {{"mode", CELL_TEXT},
      {"where", CELL_TEXT},
      {"error alone", CELL_NUMBER},
      {"count", CELL_NUMBER},
      {"instructions", CELL_LONG}},
     add_blame,
     true},
    {"where infinities and NaNs are made",
     "An infinity from finite operands, or a NaN from operands that were none. Threads run in no "
     "fixed order, so where there are several the first may vary.",
     {{"mode", CELL_TEXT}, {"where", CELL_TEXT}, {"instruction", CELL_TEXT}, {"makes", CELL_TEXT}},
     add_nonfinite,
     true},
    {"what was rewritten",
     "Floating-point instructions in the code, however often each runs.",
     {{"mode", CELL_TEXT},
      {"rewritten", CELL_NUMBER},
      {"of", CELL_NUMBER},
      {"fast math applied", CELL_LONG}},
     add_rewritten,
     false},
    {"what was left uninstrumented",
     "These ran in their own arithmetic, so their errors are not in the figures.",
     {{"instruction", CELL_TEXT},
      {"count", CELL_NUMBER},
      {"first at", CELL_TEXT},
      {"under", CELL_TEXT},
      {"why", CELL_LONG}},
     add_uninstrumented,
     false},
};

void code_add_tables(GPtrArray *tables, const LaunchResults *launch, bool brief)
{
    for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        Table *table =
            code_new_table(launch, kinds[kind].title, kinds[kind].about, kinds[kind].columns);
        for (guint i = 0; i < launch->results->len; i++) {
            kinds[kind].add(table, launch->results->pdata[i]);
        }
        table->page_only = brief && !kinds[kind].asked_for;
        g_ptr_array_add(tables, table);
    }
}
