#include <string.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/request.h"
#include "cli/selection.h"
#include "cli/suites.h"
#include "device/catalog.h"
#include "micro/inspect.h"
#include "report/draw/fields.h"
#include "report/draw/table.h"
#include "report/mix.h"

enum {
    KEY_ARCH = KEY_OWN
};

static const struct argp_option options[] = {
    {"arch", KEY_ARCH, "LIST", 0, "Such as sm_86,gfx90a (default: that of the first GPU)", 1},
    {"formats", KEY_FORMATS, "LIST", 0,
     "Such as f32,dd,mp512. Instructions also have tf32, fp8, u32 and u64", 1},
    {0},
};

static bool take_architectures(GPtrArray *list, const char *value, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(value, -1);
    g_auto(GStrv) words = g_strsplit_set(lower, ", ", -1);
    const guint before = list->len;
    for (char **word = words; *word; word++) {
        if (g_regex_match_simple("^(sm_\\d{2,3}[af]?|gfx[0-9a-f]{3,4}(:[a-z]{1,9}[+-]){0,2})$",
                                 *word, G_REGEX_DOLLAR_ENDONLY, 0)) {
            g_ptr_array_add(list, g_strdup(*word));
        } else if (**word) {
            return FAIL(error, FAULT_INPUT,
                        "unknown architecture '%s'; NVIDIA's are like sm_86, and AMD's like gfx90a",
                        *word);
        }
    }
    return list->len > before ||
           FAIL(error, FAULT_INPUT, "--arch needs an architecture, such as sm_86 or gfx90a");
}

static bool take(void *data, int key, const char *value, GError **error)
{
    Request *request = data;
    return key == KEY_ARCH ? take_architectures(request->own, value, error)
                           : suites_take_list(request->settings.only, WORD_OPERATION, value, error);
}

static bool take_first_gpu(GPtrArray *list, GError **error)
{
    DeviceInfo device;
    if (!catalog_choose(NULL, 0, &device, error)) {
        return false;
    }
    g_ptr_array_add(list, g_strdup(device.architecture));
    return !catalog_is_cpu(&device) ||
           FAIL(error, FAULT_INPUT, "there is no GPU here, so name one with --arch, such as sm_86");
}

static void add_mix(Table *table, const json_t *row, const char *field)
{
    g_autofree char *mix = mix_describe(json_object_get(row, field), G_MAXUINT);
    table_text(table, mix);
}

static void print_table(const GPtrArray *records, const char *architecture)
{
    static const FieldColumn columns[] = {
        {"op", CELL_TEXT, "name", cell_text},
        {"format", CELL_FORMAT, "format", cell_text},
        {"variant", CELL_TEXT, "variant", cell_text},
        {"instructions", CELL_NUMBER, "instructions", cell_count},
        {"called", CELL_NUMBER, "called_instructions", cell_count},
        {"registers", CELL_NUMBER, "registers", cell_count},
        {"spills", CELL_NUMBER, "spills", cell_count},
        {"stack bytes", CELL_NUMBER, "stack_bytes", cell_count},
        {"notes", CELL_TEXT, "", cell_remarks},
        {"mix", CELL_LONG, "code", add_mix},
        {0},
    };
    g_autoptr(Table) table = fields_table(architecture, "", columns, records, "");
    table_print(stdout, table, true);
}

/* Adds its records to `all`. */
static bool inspect(const Request *request, const char *architecture, GPtrArray *all,
                    GError **error)
{
    g_autoptr(GPtrArray) records = g_ptr_array_new_with_free_func((GDestroyNotify)json_decref);
    if (!inspect_architecture(records, &request->settings, architecture, error)) {
        return false;
    }
    bool any = false;
    FOR_EACH (json_t, record, records) {
        g_ptr_array_add(all, json_incref(record));
        any = any || record_has(record, "status", "ok");
        if (request->json) {
            output_record(record);
        }
    }
    if (!request->json) {
        print_table(records, architecture);
    }
    return any || FAIL(error, FAULT_INPUT,
                       "nothing to inspect: %s has none of those in those formats and variants",
                       architecture);
}

bool inspect_command(int argc, char **argv, GError **error)
{
    static const Key keys[] = {KEY_VARIANTS, KEY_JSON, KEY_FMA, KEY_FTZ, KEY_FAST_MATH, 0};
    const Syntax syntax = {options, "OP...",
                           "Show the instructions, registers and spills that an operation compiles "
                           "to. It needs that GPU's compiler and disassembler, and no GPU.\v"
                           "OP is add, mul, fma, div, sqrt or exp, or an instruction's name or the "
                           "start of one: sin, div.approx, v_rcp_f32.\n"
                           "Counts are of the code, not of what runs: `called` is in functions "
                           "such as a division's slow path. Spills are the instructions that move "
                           "registers to or from local memory.",
                           take};
    g_autoptr(GPtrArray) architectures = g_ptr_array_new_with_free_func(g_free);
    g_auto(Request) request;
    request_init(&request, architectures);
    request.instruction_types = true;
    if (!request_parse(&request, keys, &syntax, argc, argv, error)) {
        return false;
    }
    if (request.settings.only->len == 0) {
        return FAIL(error, FAULT_INPUT, "inspect needs an operation, such as add or div.approx");
    }
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)json_decref);
    bool inspected = architectures->len > 0 || take_first_gpu(architectures, error);
    for (guint i = 0; inspected && i < architectures->len; i++) {
        inspected = inspect(&request, architectures->pdata[i], all, error);
    }
    return inspected && selection_check_records(&request, all, error);
}
