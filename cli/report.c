#include "report/report.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "report/chapter.h"
#include "report/fleet/fleet.h"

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
    GPtrArray *paths;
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
    g_ptr_array_add(request->paths, (char *)value);
    return true;
}

static bool print_member(const Member *member, bool first, bool json, GError **error)
{
    if (json && member->header) {
        g_autoptr(Run) again = member->run ? NULL : run_read(member->path, error);
        if (!member->run && !again) {
            return false;
        }
        output_records(member->run ? member->run : again, true);
    } else if (member->run) {
        fputs(first ? "" : "\n", stdout);
        chapters_print(stdout, member->run);
    }
    return true;
}

static bool write_report(const GPtrArray *members, const char *folder, bool json, GError **error)
{
    const Member *first = members->pdata[0];
    if (members->len > 1 || !first->run) {
        return output_fleet(members, folder, json, error);
    }
    output_flush(NULL);
    if (!report_write(first->run, folder, error)) {
        return false;
    }
    output_report_path(folder, json);
    return true;
}

bool report_command(int argc, char **argv, GError **error)
{
    const Syntax syntax = {options, "RUN...",
                           "Write report.html, results.csv and figures/ from the records of runs. "
                           "Several are laid over each other, and outliers are named. A folder "
                           "stands for the runs below it. It needs gnuplot, and no GPU.",
                           take};
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    Request request = {paths, NULL, false};
    if (!arguments_parse(&syntax, argc, argv, &request, error)) {
        return false;
    }
    if (paths->len == 0) {
        return FAIL(error, FAULT_INPUT, "report needs a RUN: a folder that `fpmap run` wrote");
    }
    g_autoptr(GPtrArray) members = fleet_read(paths, error);
    size_t measured = 0;
    for (guint i = 0; members && i < members->len; i++) {
        const Member *member = members->pdata[i];
        measured += member->measured;
        if ((request.json || members->len <= FLEET_SHOWN_WHOLE) &&
            !print_member(member, i == 0, request.json, error)) {
            return false;
        }
    }
    const char *first = paths->pdata[0];
    g_autofree char *own =
        g_file_test(first, G_FILE_TEST_IS_DIR) ? g_strdup(first) : g_path_get_dirname(first);
    if (!members ||
        !write_report(members, request.folder ? request.folder : own, request.json, error)) {
        output_advise_folder(error);
        return false;
    }
    return measured > 0 || FAIL(error, FAULT_CHECK, "%s holds no measurement", first);
}
