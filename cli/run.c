#include <glib/gstdio.h>
#include <mpfr.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/request.h"
#include "core/command.h"
#include "core/progress.h"
#include "core/text.h"
#include "core/version.h"
#include "device/catalog.h"
#include "report/table.h"
#include "study/execute.h"

static char *command_line(int argc, char **argv)
{
    GString *line = g_string_new("fpmap");
    for (int i = 1; i < argc; i++) {
        g_autofree char *word = command_quote(argv[i]);
        g_string_append_printf(line, " %s", word);
    }
    return g_string_free(line, FALSE);
}

static json_t *make_header(const Settings *settings, const DeviceInfo *device,
                           const Toolchain *toolchain, const char *command)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *date = g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ");
    json_t *versions = json_object();
    record_set_text(versions, "fpmap", FPMAP_VERSION);
    record_set_text(versions, "compiler", toolchain->version);
    record_set_text(versions, "mpfr", mpfr_get_version());
    record_set_text(versions, "gmp", gmp_version);

    json_t *header = json_object();
    record_set_text(header, "kind", "run");
    record_set_integer(header, "schema", FPMAP_SCHEMA);
    json_object_set_new(header, "device", catalog_to_json(device));
    json_object_set_new(header, "versions", versions);
    record_set_text(header, "host", g_get_host_name());
    record_set_text(header, "date", date);
    record_set_text(header, "command", command);
    record_set_integer(header, "seed", (long long)settings->seed);
    json_object_set_new(header, "options", settings_to_json(settings));
    return header;
}

static char *new_folder_name(const DeviceInfo *device)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *date = g_date_time_format(now, "%Y-%m-%d-%H%M%S");
    g_autofree char *slug = text_slug(device->name);
    char *folder = g_strdup_printf("runs/%s-%s", date, slug);
    /* Making it claims it, against another run that starts in the same second. */
    for (int copy = 2;
         g_mkdir_with_parents("runs", 0777) == 0 && g_mkdir(folder, 0777) != 0 && errno == EEXIST;
         copy++) {
        g_free(folder);
        folder = g_strdup_printf("runs/%s-%s-%d", date, slug, copy);
    }
    return folder;
}

static bool make_plan(Plan *plan, const Settings *settings, const DeviceInfo *device,
                      GError **error)
{
    for (const Suite *const *suite = request_suites; *suite; suite++) {
        if (settings_select(settings->suites, (*suite)->name) &&
            !(*suite)->plan(plan, settings, device, error)) {
            return false;
        }
    }
    return plan->tasks->len > 0 ||
           FAIL(error, FAULT_INPUT,
                "nothing to measure: none of those formats has those variants of those operations");
}

static void add_how_to_resume(const RunRequest *request, const char *folder, const char *command,
                              GError **error)
{
    g_autoptr(GError) cause = g_steal_pointer(error);
    g_autofree char *quoted = command_quote(folder);
    FAULT_SET(error, (gint)fault_of(cause),
              "%s; the finished records are kept, and this goes on: %s%s%s%s", cause->message,
              command, request->folder ? "" : " --out ", request->folder ? "" : quoted,
              request->resume ? "" : " --resume");
}

static bool finish(Run *run, const char *folder, bool json, GError **error)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    g_ptr_array_add(runs, run);
    if (!json) {
        table_print(stdout, run);
    }
    return output_report(runs, folder, json, error);
}

static bool check_outcome(const Run *run, GError **error)
{
    g_autofree char *failures = run_describe_failures(run);
    if (failures) {
        return FAIL(error, FAULT_CHECK, "%s (--resume tries them again)", failures);
    }
    return run_count(run, "ok") > 0 ||
           FAIL(error, FAULT_RUN, "nothing was measured: all that was asked for is unsupported");
}

static bool run_on(const RunRequest *request, const DeviceInfo *device, const char *command,
                   GError **error)
{
    g_auto(Plan) plan;
    plan_init(&plan);
    g_autoptr(Toolchain) toolchain =
        make_plan(&plan, &request->settings, device, error)
            ? toolchain_open(device->backend, device->architecture, error)
            : NULL;
    if (!toolchain) {
        return false;
    }
    g_autofree char *folder = request->folder ? g_strdup(request->folder) : new_folder_name(device);
    g_autoptr(json_t) header = make_header(&request->settings, device, toolchain, command);
    record_set_integer(header, "planned", plan.tasks->len);
    g_autoptr(Journal) journal = journal_open(folder, header, request->resume, error);
    if (!journal) {
        return false;
    }
    progress_say("%smeasuring %s (%s) into %s",
                 !request->device && catalog_is_cpu(device)
                     ? "no GPU was found (`fpmap devices` says why), so on the CPU: "
                     : "",
                 device->name, record_text(run_device(journal->run), "id"), folder);
    if (request->json) {
        output_records(journal->run, false);
    }
    const Execution execution = {device, toolchain, journal, EXECUTE_TIMEOUT_SECONDS,
                                 request->json ? output_record : NULL};
    if (!execute_plan(&plan, &execution, error) ||
        !finish(journal->run, folder, request->json, error)) {
        add_how_to_resume(request, folder, command, error);
        return false;
    }
    return check_outcome(journal->run, error);
}

bool run_command(int argc, char **argv, GError **error)
{
    RunRequest request = {0};
    settings_init(&request.settings);
    DeviceInfo device;
    g_autofree char *command = command_line(argc, argv);
    const bool ran = request_parse(&request, argc, argv, error) &&
                     catalog_choose(request.device, &device, error) &&
                     run_on(&request, &device, command, error);
    settings_clear(&request.settings);
    return ran;
}
