#include "micro/instructions/instructions.h"

#include <math.h>
#include <string.h>

#include "device/cpu/processor.h"
#include "device/listing.h"
#include "device/peak.h"
#include "micro/instructions/behaviour.h"
#include "micro/instructions/correctness.h"
#include "micro/instructions/fragments.h"
#include "micro/instructions/source.h"
#include "micro/instructions/timed.h"
#include "micro/speed.h"

/* Starting a compiler and a disassembler costs as much as several instructions' kernels. */
enum {
    INSTRUCTIONS_PER_PROGRAM = 8
};

typedef struct {
    Plan *plan;
    const Settings *settings;
    const DeviceInfo *device;
    CompileModes modes;
    json_t *params;
    Program *program; /* the one being filled... */
    int count;        /* ...and how many instructions it has */
} Planner;

static const char *const scale_names[SCALE_COUNT] = {NULL, "subnormal", "tiny", "huge"};

/* A link takes a slot in the issue. If the slots ran out, the instruction alone would be faster. */
static bool measure_speed(Device *device, const Task *task, json_t *record, GError **error)
{
    const Loop loop = timed_instruction_loop(task, &device->info);
    g_autoptr(json_t) code = timed_step_code(&loop);
    if (!speed_measure(device, &loop, record, error)) {
        return false;
    }
    if (code) {
        json_object_set(record, "code", code);
    }
    const double issued = 1 + MAX(listing_total(code), 1);
    const double slots = record_number(record, "per_clock") / loop.results * issued;
    record_set_flag(record, "rate_at_least",
                    loop.link_claim && target_of(device->info.architecture) == TARGET_NVIDIA &&
                        slots > 0.9 * PEAK_NVIDIA_ISSUE_SLOTS);
    return true;
}

static bool measure_row(Device *device, const Task *task, json_t *record, GError **error)
{
    const InstructionRow *row = task->data;
    const bool examined = row->instruction.meaning->feed == FEED_MATRIX
                              ? fragments_measure(device, row, record, error)
                              : correctness_measure(device, row, record, error) &&
                                    behaviour_measure(device, row, record, error);
    return examined &&
           (row->instruction.entry->untimed || measure_speed(device, task, record, error));
}

static const char *variant_of(const Instruction *instruction)
{
    const bool packed = instruction->meaning->feed != FEED_MATRIX && instruction->result.lanes > 1;
    return packed ? "packed" : "default";
}

json_t *instructions_record(const char *suite, const Instruction *instruction, json_t *params)
{
    json_t *record = record_new(suite, instruction->name, type_name(instruction_type(instruction)),
                                variant_of(instruction), params);
    record_set_text(record, "operation", instruction_family(instruction));
    record_set_text(record, "note", instruction->entry->note);
    return record;
}

bool instructions_select(const Settings *settings, const Instruction *instruction)
{
    bool named = settings->only->len == 0;
    for (guint i = 0; i < settings->only->len; i++) {
        named = named || instruction_is_called(instruction, settings->only->pdata[i]);
    }
    const bool from = settings_select(settings->formats, type_name(instruction->y.type));
    const bool to = settings_select(settings->formats, type_name(instruction_type(instruction)));
    return named && (from || to) && settings_select(settings->variants, variant_of(instruction));
}

void instructions_add_task(Plan *plan, json_t *record, InstructionRow row, Measure *measure)
{
    Program *program = source_program(row.instruction.name, (CompileModes){0});
    g_strlcpy(row.kernel, "instruction", sizeof row.kernel);
    source_add(program, &row.instruction, row.kernel);
    row.program = program;
    plan_add(plan, record, program, measure, &row, sizeof row);
}

static Scale last_scale(const Instruction *instruction)
{
    if (!instruction->entry->slow || !instruction->first) {
        return SCALE_ORDINARY;
    }
    return instruction->meaning->at_both_ends ? SCALE_HUGE : SCALE_SUBNORMAL;
}

static void plan_instruction(Planner *planner, const Instruction *instruction, const char *lack)
{
    InstructionRow row = {*instruction, .settings = planner->settings};
    if (!lack) {
        if (!planner->program || planner->count == INSTRUCTIONS_PER_PROGRAM) {
            planner->program = source_program(instruction->name, planner->modes);
            planner->count = 0;
        }
        g_snprintf(row.kernel, sizeof row.kernel, "row%d", planner->count++);
        source_add(planner->program, instruction, row.kernel);
        row.program = planner->program;
    }
    for (row.scale = SCALE_ORDINARY; row.scale <= last_scale(instruction); row.scale++) {
        g_autoptr(json_t) params = json_deep_copy(planner->params);
        if (scale_names[row.scale]) {
            record_set_text(params, "operands", scale_names[row.scale]);
        }
        json_t *record = instructions_record(instructions_suite.name, instruction, params);
        if (lack) {
            record_set_status(record, "unsupported", lack);
        }
        plan_add(planner->plan, record, (Program *)row.program,
                 row.scale == SCALE_ORDINARY ? measure_row : measure_speed, &row, sizeof row);
    }
}

/* A name may stand in a table twice, with the text that each generation of chip takes. */
static bool is_superseded(const GArray *all, const GPtrArray *lacks, guint index)
{
    for (guint i = 0; lacks->pdata[index] && i < all->len; i++) {
        if (i != index && (i < index || !lacks->pdata[i]) &&
            strcmp(g_array_index(all, Instruction, i).name,
                   g_array_index(all, Instruction, index).name) == 0) {
            return true;
        }
    }
    return false;
}

static void plan_table(Planner planner, const Entry *table)
{
    g_autoptr(GArray) all = instruction_list(table, target_of(planner.device->architecture));
    g_autoptr(GPtrArray) lacks = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) features = processor_features();
    FOR_EACH (const Instruction, instruction, all) {
        g_ptr_array_add(lacks, instruction_lack(instruction, planner.device, features));
    }
    for (guint i = 0; i < all->len; i++) {
        const Instruction *instruction = &g_array_index(all, Instruction, i);
        if (instructions_select(planner.settings, instruction) && !is_superseded(all, lacks, i)) {
            plan_instruction(&planner, instruction, lacks->pdata[i]);
        }
    }
}

/* An instruction names its own modes, so the compile modes reach only the source's operators. */
static bool instructions_plan(Plan *plan, const Settings *settings, const DeviceInfo *device,
                              GError **error G_GNUC_UNUSED)
{
    g_autoptr(json_t) none = json_object();
    g_autoptr(json_t) modes = settings_params(settings);
    plan_table((Planner){plan, settings, device, .params = none},
               instruction_table(device->architecture));
    plan_table((Planner){plan, settings, device, settings->modes, .params = modes}, table_source);
    return true;
}

static GArray *list_everything(void)
{
    static const Entry *const tables[TARGET_COUNT] = {table_ptx, table_amd, table_x86};
    GArray *everything = instruction_list(table_source, TARGET_NVIDIA);
    for (Target target = 0; target < TARGET_COUNT; target++) {
        g_autoptr(GArray) own = instruction_list(tables[target], target);
        g_array_append_vals(everything, own->data, own->len);
    }
    return everything;
}

static void instructions_list_names(GPtrArray *names)
{
    g_autoptr(GArray) everything = list_everything();
    FOR_EACH (Instruction, instruction, everything) {
        g_ptr_array_add(names, (char *)instruction_family(instruction));
    }
}

static bool instructions_has_name(const char *word)
{
    g_autoptr(GArray) everything = list_everything();
    bool found = false;
    FOR_EACH (const Instruction, instruction, everything) {
        found = found || instruction_is_called(instruction, word);
    }
    return found;
}

bool instructions_answer_to(const GPtrArray *records, const char *word)
{
    g_autoptr(GArray) everything = list_everything();
    bool found = false;
    for (guint i = 0; !found && i < everything->len; i++) {
        const Instruction *instruction = &g_array_index(everything, Instruction, i);
        const bool meant = instruction_is_called(instruction, word) ||
                           g_str_equal(type_name(instruction->y.type), word);
        for (guint k = 0; meant && !found && k < records->len; k++) {
            found = record_has(records->pdata[k], "name", instruction->name);
        }
    }
    return found;
}

static void instructions_list_types(GPtrArray *names)
{
    for (const Format *const *type = instruction_types; *type; type++) {
        g_ptr_array_add(names, (char *)type_name(*type));
    }
}

const Suite instructions_suite = {
    .name = "instructions",
    .summary = "latency, rate and numerical behaviour of each instruction",
    .list_names = instructions_list_names,
    .variants = (const char *const[]){"default", "packed", NULL},
    .list_types = instructions_list_types,
    .has_name = instructions_has_name,
    .plan = instructions_plan,
};
