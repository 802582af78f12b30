#include <math.h>

#include "core/text.h"
#include "report/exec/exec.h"

/* Lines of each table that a terminal gets. */
enum {
    FEW_OUTPUTS = 8,
    FEW_KERNELS = 6,
    FEW_LINES = 10,
};

/* Outputs are ranked by their verdicts, and then by their errors. A missing error is infinite. */
static double badness(const json_t *output)
{
    const double error = record_flag(output, "unsteady") ? -1 : record_number(output, "rel_error");
    return record_has(output, "verdict", "not met") * 1e10 +
           (isnan(error) ? 1e9 : fmin(error, 1e8));
}

static bool is_among_worst(const GPtrArray *outputs, guint index, guint count)
{
    guint worse = 0;
    for (guint i = 0; i < outputs->len; i++) {
        const double difference = badness(outputs->pdata[i]) - badness(outputs->pdata[index]);
        worse += difference > 0 || (difference == 0 && i > index);
    }
    return worse < count;
}

static void add_error(Table *table, const json_t *record)
{
    const double error = record_number(record, "rel_error");
    if (error > 0) {
        table_cell(table, "%.1e", error);
    } else {
        table_text(table, error == 0 ? "0" : "");
    }
}

static void add_output(Table *table, const json_t *output)
{
    const char *mode = record_text(output, "variant");
    table_begin_line(table, mode, false);
    table_text(table, mode);
    table_cell(table, "%.44s", record_param(output, "output"));
    table_cell(table, "%.10g", g_ascii_strtod(record_text(output, "reference"), NULL));
    table_cell(table, "%.10g", g_ascii_strtod(record_text(output, "value"), NULL));
    add_error(table, output);
    if (record_flag(output, "noisy")) {
        table_cell(table, "%.0f%s", record_number(output, "significant_digits"),
                   record_flag(output, "all_digits_hold") ? " (all)" : "");
    } else {
        table_text(table, "");
    }
    const char *outcome =
        record_flag(output, "unsteady") ? "unsteady" : record_text(output, "outcome");
    table_text(table, *record_text(output, "verdict") ? record_text(output, "verdict") : outcome);
}

static Table *outputs_table(const Rows *rows, guint most)
{
    static const Column columns[] = {{"mode", CELL_GROUP},        {"output", CELL_LONG},
                                     {"unmodified", CELL_NUMBER}, {"rewritten", CELL_NUMBER},
                                     {"error", CELL_NUMBER},      {"digits", CELL_NUMBER},
                                     {"verdict", CELL_TEXT},      {0}};
    Table *table =
        table_new(most < G_MAXUINT ? "The outputs that move the most" : "Every output",
                  "An array or a column is shown by its worst value, and a mode with noise by its "
                  "worst sample. "
                  "Digits are the significant ones; (all) means every digit that is printed.",
                  columns);
    g_autoptr(GPtrArray) summaries = exec_records(rows, "summary");
    FOR_EACH (const json_t, summary, summaries) {
        g_autoptr(GPtrArray) outputs = exec_outputs(rows, record_param(summary, "mode"));
        for (guint i = 0; i < outputs->len; i++) {
            if (most >= outputs->len || is_among_worst(outputs, i, most)) {
                add_output(table, outputs->pdata[i]);
            }
        }
    }
    table_drop_empty_columns(table);
    return table;
}

static void add_marked(Table *table, const json_t *line)
{
    g_autoptr(GString) text = g_string_new(record_text(line, "text"));
    /* These have the length of the marks, so that the places still hold. */
    g_string_replace(text, TABLE_MARK_START, "\xef\xbf\xbd", 0);
    g_string_replace(text, TABLE_MARK_END, "\xef\xbf\xbd", 0);
    const json_t *noise = json_object_get(line, "noise");
    size_t limit = text->len;
    for (size_t i = json_array_size(noise); i-- > 0;) {
        const size_t start =
            (size_t)json_integer_value(json_array_get(json_array_get(noise, i), 0));
        const size_t length =
            (size_t)json_integer_value(json_array_get(json_array_get(noise, i), 1));
        if (start <= limit && length <= limit - start) {
            g_string_insert(text, (gssize)(start + length), TABLE_MARK_END);
            g_string_insert(text, (gssize)start, TABLE_MARK_START);
            limit = start;
        }
    }
    table_begin_line(table, record_text(line, "source"), false);
    table_text(table, record_text(line, "source"));
    table_cell(table, "%.0f", record_number(line, "line"));
    table_cell(table, "%s", text->str);
}

static Table *printed_table(const Rows *rows)
{
    static const Column columns[] = {
        {"from", CELL_GROUP}, {"line", CELL_NUMBER}, {"text", CELL_MARKED}, {0}};
    Table *table = table_new(
        "What the program printed",
        "The marked digits mean nothing: rounding in another direction changes them.", columns);
    g_autoptr(GPtrArray) summaries = exec_records(rows, "summary");
    FOR_EACH (const json_t, summary, summaries) {
        const json_t *lines = table->lines->len == 0 ? json_object_get(summary, "printed") : NULL;
        for (size_t i = 0; i < json_array_size(lines); i++) {
            add_marked(table, json_array_get(lines, i));
        }
    }
    table->page_only = true;
    return table;
}

static void add_error_alone(Table *table, const json_t *culprit)
{
    if (record_flag(culprit, "breaks")) {
        table_text(table, "breaks the run");
    } else {
        add_error(table, culprit);
    }
}

static const json_t *culprits_of(const Rows *rows, const char *level)
{
    return json_object_get(json_object_get(exec_record(rows, "blame"), level), "culprits");
}

static const json_t *find_culprit(const json_t *culprits, const char *function)
{
    for (size_t i = 0; i < json_array_size(culprits); i++) {
        if (record_has(json_array_get(culprits, i), "function", function)) {
            return json_array_get(culprits, i);
        }
    }
    return NULL;
}

static const char *state_of(const json_t *kernel, const json_t *culprit)
{
    if (*record_text(kernel, "left")) {
        return record_flag(kernel, "matters") ? "NOT REWRITTEN" : "has no arithmetic to rewrite";
    }
    return culprit                              ? "needs its precision"
           : *record_text(kernel, "unemulated") ? "partly rewritten"
                                                : "";
}

static void add_kernel(Table *table, const char *name, const json_t *timed, const json_t *culprit)
{
    table_begin_line(table, "", false);
    table_cell(table, "%.48s", name);
    table_text(table, json_object_get(timed, "launches")
                          ? text_count(record_number(timed, "launches")).text
                          : "");
    table_tenths(table, 100 * record_number(timed, "time_share"), "%");
    add_error_alone(table, culprit);
    table_text(table, state_of(timed, culprit));
}

/* Blame may also name a function that is not inlined. Its time is that of the kernels that call it.
 */
static Table *kernels_table(const Rows *rows, guint most)
{
    static const Column columns[] = {{"kernel", CELL_LONG}, {"launches", CELL_NUMBER},
                                     {"time", CELL_NUMBER}, {"error alone", CELL_NUMBER},
                                     {"", CELL_TEXT},       {0}};
    Table *table =
        table_new(most < G_MAXUINT ? "Kernels" : "Every kernel",
                  "Shares of the unmodified run's kernel time. The error alone is the answer's, "
                  "with the mode in that kernel and in no other.",
                  columns);
    const json_t *culprits = culprits_of(rows, "kernels");
    g_autoptr(GPtrArray) kernels = exec_records(rows, "kernel");
    g_autoptr(json_t) listed = json_object();
    for (guint i = 0, remarkable = 0; i < kernels->len; i++) {
        const json_t *kernel = kernels->pdata[i];
        const json_t *culprit = find_culprit(culprits, record_param(kernel, "kernel"));
        record_set_flag(listed, record_param(kernel, "kernel"), true);
        if (i < most || ((culprit || record_flag(kernel, "matters")) && remarkable++ < most)) {
            add_kernel(table, record_text(kernel, "kernel"), kernel, culprit);
        }
    }
    for (size_t i = 0; i < MIN(json_array_size(culprits), most); i++) {
        const json_t *culprit = json_array_get(culprits, i);
        if (!json_object_get(listed, record_text(culprit, "function"))) {
            add_kernel(table, record_text(culprit, "name"), culprit, culprit);
        }
    }
    table_drop_empty_columns(table);
    return table;
}

static Table *lines_table(const Rows *rows, guint most)
{
    static const Column columns[] = {
        {"line", CELL_LONG}, {"in", CELL_LONG}, {"error", CELL_NUMBER}, {0}};
    Table *table =
        table_new(most < G_MAXUINT ? "Lines that need their precision" : "Every such line",
                  "The error is the answer's, with the mode at that line and in the kernels "
                  "that can bear it.",
                  columns);
    const json_t *lines = culprits_of(rows, "lines");
    for (size_t i = 0; i < MIN(json_array_size(lines), most); i++) {
        const json_t *line = json_array_get(lines, i);
        g_autofree char *place = exec_describe_line(line);
        table_begin_line(table, "", false);
        table_text(table, place);
        table_cell(table, "%.40s", record_text(line, "name"));
        add_error_alone(table, line);
    }
    return table;
}

/* A few lines, and for a page all of them too if there are more. */
static Table *add_both(GPtrArray *tables, Table *(*make)(const Rows *, guint), const Rows *rows,
                       guint few)
{
    Table *brief = make(rows, few);
    g_autoptr(Table) whole = make(rows, G_MAXUINT);
    g_ptr_array_add(tables, brief);
    if (whole->lines->len > brief->lines->len) {
        whole->page_only = true;
        g_ptr_array_add(tables, g_steal_pointer(&whole));
    }
    return brief;
}

GPtrArray *exec_tables(const Rows *rows)
{
    GPtrArray *tables = table_new_list();
    g_autoptr(GPtrArray) summaries = exec_records(rows, "summary");
    bool has_gap = false;
    FOR_EACH (const json_t, summary, summaries) {
        has_gap |= *record_text(summary, "left") != '\0';
    }
    g_ptr_array_add(tables, printed_table(rows));
    add_both(tables, outputs_table, rows, MAX(2 * FEW_OUTPUTS / MAX(summaries->len, 2), 2));
    add_both(tables, kernels_table, rows, FEW_KERNELS)->page_only =
        !has_gap && !exec_record(rows, "blame");
    add_both(tables, lines_table, rows, FEW_LINES);
    return tables;
}
