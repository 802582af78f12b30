#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "report/table.h"

enum {
    KEY_OUT = ARGUMENTS_FIRST_KEY,
    KEY_JSON
};

static const struct argp_option options[] = {
    {"out", KEY_OUT, "DIR", 0, "Write the report here, and not into the first RUN", 0},
    {"json", KEY_JSON, NULL, 0, "Print the records, one a line, and not the table", 0},
    {0},
};

typedef struct {
    GPtrArray *runs;
    const char *folder;
    bool json;
} Request;

static bool take(void *data, int key, const char *value, GError **error)
{
    Request *request = data;
    if (key == KEY_OUT) {
        return arguments_take_folder(&request->folder, value, error);
    }
    if (key == KEY_JSON) {
        request->json = true;
        return true;
    }
    Run *run = run_read(value, error);
    if (run) {
        g_ptr_array_add(request->runs, run);
    }
    return run != NULL;
}

bool report_command(int argc, char **argv, GError **error)
{
    const Syntax syntax = {options, "RUN...",
                           "Write report.html, results.csv and figures/ from the records of runs. "
                           "It needs gnuplot, and no GPU.",
                           take};
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
    Request request = {runs, NULL, false};
    if (!arguments_parse(&syntax, argc, argv, &request, error)) {
        return false;
    }
    if (runs->len == 0) {
        return FAIL(error, FAULT_INPUT, "report needs a RUN: a folder that `fpmap run` wrote");
    }
    size_t measured = 0;
    for (guint i = 0; i < runs->len; i++) {
        measured += run_count(runs->pdata[i], "ok");
        if (request.json) {
            output_records(runs->pdata[i], true);
        } else {
            fputs(i > 0 ? "\n" : "", stdout);
            table_print(stdout, runs->pdata[i]);
        }
    }
    const Run *first = runs->pdata[0];
    g_autofree char *own = g_path_get_dirname(first->path);
    return output_report(runs, request.folder ? request.folder : own, request.json, error) &&
           (measured > 0 || FAIL(error, FAULT_CHECK, "%s holds no measurement", first->path));
}
