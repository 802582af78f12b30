#include "report/math/math.h"

#include <math.h>
#include <string.h>

#include "report/math/reading.h"

/* What counts as safe, if the user has not said. */
#define SAFE_ULPS 4.0

static void begin_row(Table *table, const json_t *row, const char *group)
{
    table_begin_line(table, group, record_has(row, "status", "failed"));
    table_text(table, record_text(row, "name"));
    table_text(table, record_text(row, "format"));
    table_text(table, record_text(row, "variant"));
}

static void add_faults(Table *table, const json_t *row)
{
    static const char *const kinds[][2] = {
        {"nan", "NaN"}, {"infinity", "inf"}, {"zero_sign", "sign of 0"}, {"flushed", "flushed"}};
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        const double count = reading_faults(row, kinds[i][0]);
        if (count > 0) {
            text_list_printf(list, count < 1e4 ? "%.0f %s" : "%.1e %s", count, kinds[i][1]);
        }
    }
    table_text(table, list->str);
}

/* Never 100 while any is wrong. */
static void add_share(Table *table, const json_t *row)
{
    const double share = record_number(row, "correctly_rounded");
    const bool all = share == 1 && record_number(row, "max_steps") == 0 &&
                     json_object_size(json_object_get(row, "faults")) == 0;
    if (isnan(share) || all) {
        table_text(table, all ? "100" : "");
    } else {
        table_cell(table, "%.2f", fmin(100 * share, 99.99));
    }
}

static Table *tabulate_errors(const Rows *rows)
{
    static const Column columns[] = {
        {"function", CELL_GROUP}, {"format", CELL_FORMAT},
        {"variant", CELL_TEXT},   {"ulp", CELL_NUMBER},
        {"steps", CELL_NUMBER},   {"% right", CELL_NUMBER},
        {"Gop/s", CELL_NUMBER},   {"cycles", CELL_NUMBER},
        {"timed on", CELL_TEXT},  {"worst input", CELL_TEXT},
        {"wrong", CELL_TEXT},     {"documented", CELL_TEXT},
        {"notes", CELL_TEXT},     {0},
    };
    Table *table = table_new(
        "Math functions",
        "The largest error, in real-valued ulps and in whole steps from the correctly rounded "
        "result. One with >= is a lower bound; the others are over every input. Wrong NaNs, "
        "infinities and zeros, and flushed subnormals, are counted apart and are not in it.",
        columns);
    FOR_EACH (const json_t, row, rows->rows) {
        if ((reading_is_at(row) && record_has(row, "status", "ok")) ||
            record_has(row, "status", "unsupported")) {
            continue;
        }
        const double steps = record_number(row, "max_steps");
        g_autofree char *worst = record_join(row, "worst_input");
        g_autofree char *documented =
            g_strconcat(record_flag(row, "exceeds_documented") ? "EXCEEDS " : "",
                        record_text(row, "documented"), NULL);
        begin_row(table, row, record_text(row, "name"));
        table_cell(table, "%s%s", record_flag(row, "lower_bound") ? ">= " : "",
                   reading_ulps(record_number(row, "max_ulp")).text);
        table_text(table, (steps < 1e7 ? text_count(steps) : text_figure(steps)).text);
        add_share(table, row);
        table_figure(table, record_number(row, "gops"));
        table_figure(table, record_number(row, "latency_cycles"));
        table_text(table, record_text(row, "timed_range"));
        table_text(table, worst);
        add_faults(table, row);
        table_text(table, documented);
        table_remarks(table, row);
    }
    return table;
}

static void add_result(Table *table, const json_t *row, const char *group, double safe)
{
    g_autofree char *relative = reading_safe_range(row, safe, false);
    g_autofree char *absolute = reading_safe_range(row, safe, true);
    begin_row(table, row, group);
    table_text(table, record_text(row, "value"));
    table_text(table, record_text(row, "exact_at_input"));
    if (record_has(row, "fault", "")) {
        table_text(table, reading_ulps(record_number(row, "max_ulp")).text);
    } else {
        table_cell(table, "wrong: %s", record_text(row, "fault"));
    }
    table_cell(table, "%s%s", *relative ? relative : "-",
               record_flag(row, "lower_bound") ? " (searched)" : "");
    table_text(table, absolute);
    table_text(table, record_text(row, "documented"));
    table_remarks(table, row);
}

/* A table for each function, whose title has the exact value. */
static void tabulate_results(GPtrArray *tables, const Rows *rows, const char *name)
{
    static const Column columns[] = {
        {"function", CELL_GROUP},
        {"format", CELL_FORMAT},
        {"variant", CELL_TEXT},
        {"returns", CELL_TEXT},
        {"exact at the format's input", CELL_TEXT},
        {"ulp", CELL_NUMBER},
        {"safe for", CELL_TEXT},
        {"or absolutely", CELL_TEXT},
        {"documented", CELL_TEXT},
        {"notes", CELL_TEXT},
        {0},
    };
    Table *table = NULL;
    double safe = SAFE_ULPS;
    FOR_EACH (const json_t, row, rows->rows) {
        if (!reading_is_at(row) || !record_has(row, "name", name) ||
            !record_has(row, "status", "ok")) {
            continue;
        }
        if (!table) {
            safe = record_number(row, "wanted_ulp") > 0 ? record_number(row, "wanted_ulp") : safe;
            g_autofree char *title = g_strdup_printf(
                "%s(%s) = %s. Safe is within %g ulp; absolutely, within %g ulp of 1", name,
                record_param(row, "at"), record_text(row, "exact"), safe, safe);
            table = table_new(title, "What each implementation returns.", columns);
            g_ptr_array_add(tables, table);
        }
        add_result(table, row, "", safe);
    }
}

/* A line for each variant and reason. */
static Table *tabulate_absent(const Rows *rows)
{
    static const Column columns[] = {
        {"variant", CELL_TEXT}, {"why", CELL_LONG}, {"functions", CELL_LONG}, {0}};
    enum {
        NAMED = 8
    };
    Table *table = table_new("Math functions that are not there", "", columns);
    g_autoptr(json_t) groups = json_object();
    FOR_EACH (json_t, row, rows->rows) {
        g_autofree char *key =
            g_strconcat(record_text(row, "variant"), " ", record_text(row, "reason"), NULL);
        if (record_has(row, "status", "unsupported")) {
            if (!json_object_get(groups, key)) {
                json_object_set_new(groups, key, json_array());
            }
            json_array_append(json_object_get(groups, key), row);
        }
    }
    const char *key = NULL;
    json_t *group = NULL;
    json_object_foreach (groups, key, group) {
        g_autoptr(GString) names = g_string_new(NULL);
        for (size_t i = 0; i < MIN(json_array_size(group), NAMED); i++) {
            const json_t *row = json_array_get(group, i);
            text_list_printf(names, "%s %s", record_text(row, "name"), record_text(row, "format"));
        }
        if (json_array_size(group) > NAMED) {
            g_string_append_printf(names, " and %zu more", json_array_size(group) - NAMED);
        }
        table_begin_line(table, "", false);
        table_text(table, record_text(json_array_get(group, 0), "variant"));
        table_text(table, record_text(json_array_get(group, 0), "reason"));
        table_text(table, names->str);
    }
    return table;
}

static GPtrArray *tabulate(const Rows *rows)
{
    GPtrArray *tables = table_new_list();
    g_ptr_array_add(tables, tabulate_errors(rows));
    for (guint i = 0; i < rows->names->len; i++) {
        tabulate_results(tables, rows, rows->names->pdata[i]);
    }
    g_ptr_array_add(tables, tabulate_absent(rows));
    return tables;
}

static const Term terms[] = {
    {"default", "what a kernel gets by calling the function"},
    {"packed", "the same on two 16-bit numbers at once"},
    {"intrinsic", "the hardware's approximation, such as __expf"},
    {"fast-math", "the default, compiled with fast math"},
    {"wider", "computed in the next wider format, and rounded"},
    {"builtin", "clang's own, such as __builtin_sinf"},
    {"builtin-fast", "the same with fast math"},
    {"libclc", "LLVM's OpenCL library"},
    {"llvm-libc", "LLVM's C library"},
    {0},
};

const Chapter math_chapter = {
    .suite = "math",
    .heading = "Math functions",
    .about = "Each function in each implementation that the device has. The largest error is "
             "looked for among all inputs where that is possible, and else by a search, and MPFR "
             "confirms it.",
    .terms = terms,
    .findings = math_findings,
    .headlines = 1,
    .figures = math_figures,
    .tables = tabulate,
};
