#include "report/part.h"

#include <math.h>

#include "core/text.h"
#include "report/energy.h"
#include "report/instructions/instructions.h"
#include "report/math/math.h"
#include "report/ops/ops.h"
#include "report/replay/replay.h"
#include "report/stencil/stencil.h"
#include "report/verdict/verdict.h"
#include "report/workloads/workloads.h"

const Part *const parts[] = {
    &ops_part,     &workloads_part, &math_part,    &instructions_part, &energy_part,
    &stencil_part, &formulas_part,  &kernels_part, &replay_part,       NULL};

static void keep(GPtrArray *sentences, GString *text)
{
    if (text->len > 0) {
        g_ptr_array_add(sentences, text_one_line(text->str));
    }
    g_string_truncate(text, 0);
}

/* A replay has a line for each launch and mode. */
static void keep_lines(GPtrArray *sentences, GString *text)
{
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    for (char **line = lines; *line; line++) {
        keep(sentences, g_string_assign(text, *line));
    }
}

static void find_failures(GString *text, const Run *run)
{
    g_autofree char *failures = run_describe_failures(run);
    const double missing =
        record_number(run->header, "planned") - (double)json_object_size(run->results);
    if (failures) {
        g_string_append_printf(text, "%s. ", failures);
    }
    if (json_object_size(run->results) == 0) {
        g_string_append(text, "Nothing has been measured yet.");
    } else if (missing > 0) {
        g_string_append_printf(text, "The run is unfinished: %s measurements are still to make.",
                               text_count(missing).text);
    }
}

static void find_verification(GString *text, const Run *run)
{
    g_autoptr(GPtrArray) results = run_results(run);
    g_autoptr(json_t) obstacles = json_object();
    double verified = 0;
    for (guint i = 0; i < results->len; i++) {
        const char *obstacle = record_text(results->pdata[i], "unverified");
        verified += record_flag(results->pdata[i], "verified");
        if (*obstacle) {
            record_set_number(obstacles, obstacle, fmax(record_number(obstacles, obstacle), 0) + 1);
        }
    }
    if (verified > 0) {
        g_string_printf(text,
                        "In %s measurements the timed loop was disassembled, and holds what it "
                        "claims. ",
                        text_count(verified).text);
    }
    const char *obstacle = NULL;
    json_t *count = NULL;
    json_object_foreach (obstacles, obstacle, count) {
        g_string_append_printf(text, "In %s the machine code was not checked: %s. ",
                               text_count(json_number_value(count)).text, obstacle);
    }
}

GPtrArray *parts_findings(const Run *run)
{
    GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) text = g_string_new(NULL);
    find_failures(text, run);
    keep(sentences, text);
    for (const Part *const *part = parts; *part; part++) {
        g_auto(Rows) rows;
        rows_init(&rows, run, (*part)->suite);
        for (Finding *const *finding = (*part)->findings; rows.rows->len > 0 && *finding;
             finding++) {
            (*finding)(text, &rows);
            (*part == &replay_part ? keep_lines : keep)(sentences, text);
        }
    }
    find_verification(text, run);
    keep(sentences, text);
    return sentences;
}

void parts_print(FILE *output, const Run *run)
{
    g_autofree char *device = text_one_line(record_text(run_device(run), "name"));
    fprintf(output, "%s\n", device);
    for (const Part *const *part = parts; *part; part++) {
        g_auto(Rows) rows;
        rows_init(&rows, run, (*part)->suite);
        g_autoptr(GPtrArray) tables = (*part)->tables(&rows);
        for (guint i = 0; i < tables->len; i++) {
            const Table *table = tables->pdata[i];
            if (!table->page_only) {
                table_print(output, table, *part != &ops_part);
            }
        }
    }
}
