#include "replay/live/reach.h"

#include "core/parallel.h"
#include "core/progress.h"
#include "replay/live/machine_code.h"
#include "replay/live/store.h"
#include "replay/recording/names.h"
#include "rewrite/arithmetic.h"

#define UNSEEN "it was launched in a way that cannot be followed, as from the device"

typedef struct {
    const Order *order;
    int architecture;
    GHashTable *kernels; /* a module's id to an array of its kernels' names */
    const char **modules;
    json_t **kinds; /* for each module */
} Inspection;

static void inspect_one(void *data, guint index)
{
    const Inspection *inspection = data;
    const char *module = inspection->modules[index];
    g_autofree char *path = store_image_path(inspection->order, module);
    inspection->kinds[index] = json_object();
    machine_code_inspect(inspection->order->cuobjdump, path, inspection->architecture,
                         g_hash_table_lookup(inspection->kernels, module),
                         inspection->kinds[index]);
    progress_step("machine code");
}

static GHashTable *find_left_kernels(const RunLog *log)
{
    GHashTable *kernels =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    FOR_EACH (const KernelLog, kernel, log->kernels) {
        for (size_t i = 0; i < json_array_size(kernel->uses); i++) {
            const json_t *use = json_array_get(kernel->uses, i);
            const char *module = record_text(use, "module");
            if (!*module || !json_object_get(use, "reason")) {
                continue;
            }
            if (!g_hash_table_contains(kernels, module)) {
                g_hash_table_insert(kernels, (char *)module, g_ptr_array_new());
            }
            g_ptr_array_add(g_hash_table_lookup(kernels, module), kernel->name);
        }
    }
    return kernels;
}

json_t *reach_inspect(const Runs *runs, int architecture)
{
    json_t *inspected = json_object();
    if (architecture == 0 || !*runs->order.cuobjdump) {
        return inspected;
    }
    g_autoptr(GHashTable) kernels = find_left_kernels(&runs->log);
    guint count = 0;
    g_autofree const char **modules =
        (const char **)g_hash_table_get_keys_as_array(kernels, &count);
    g_autofree json_t **kinds = g_new0(json_t *, count + 1);
    Inspection inspection = {&runs->order, architecture, kernels, modules, kinds};
    progress_begin_minor("reading the kernels that have no PTX", count);
    parallel_for(count, inspect_one, &inspection);
    progress_end();
    for (guint i = 0; i < count; i++) {
        json_object_set_new(inspected, modules[i], kinds[i]);
    }
    return inspected;
}

/* As a sentence of its own, or NULL. */
static char *remedy_for(const json_t *use)
{
    const char *remedy = record_text(use, "remedy");
    return *remedy ? g_strdup_printf("%c%s", g_ascii_toupper(*remedy), remedy + 1) : NULL;
}

bool reach_check_any(const Runs *runs, GError **error)
{
    FOR_EACH (const KernelLog, kernel, runs->log.kernels) {
        for (size_t i = 0; i < json_array_size(kernel->uses); i++) {
            if (!json_object_get(json_array_get(kernel->uses, i), "reason")) {
                return true;
            }
        }
    }
    const KernelLog *most = runs->log.kernels->pdata[0];
    const json_t *use = json_array_get(most->uses, 0);
    g_autofree char *name = names_plain(most->name);
    g_autofree char *remedy = remedy_for(use);
    return FAIL(
        error, FAULT_RUN, "none of the program's kernels can be rewritten. As for %.100s, %s%s%s",
        name, use ? record_text(use, "reason") : UNSEEN, remedy ? ". " : "", remedy ? remedy : "");
}

const json_t *reach_kernel_in(const json_t *description, const char *kernel)
{
    const json_t *own = json_object_get(json_object_get(description, "kernels"), kernel);
    return own ? own : json_object_get(description, "summary");
}

/* Fast math and noise leave what is exact alone; a format rounds the operands of a comparison. */
static bool would_alter(const Mode *mode, ArithmeticKind kinds)
{
    const bool loosens = mode->noise != NOISE_NONE || mode->fast_math != 0;
    return (loosens && kinds & (FLOATS_ROUNDED | DOUBLES_ROUNDED)) ||
           (kinds & (FLOATS_ROUNDED | FLOATS_COMPARED) &&
            arithmetic_narrows(mode, binary_of(STEP_F32))) ||
           (kinds & (DOUBLES_ROUNDED | DOUBLES_COMPARED) &&
            arithmetic_narrows(mode, binary_of(STEP_F64)));
}

/* What is gathered of one run. */
typedef struct {
    Reach *reach;
    const json_t *inspected;
    const Mode *mode;
    json_t *descriptions; /* by a build's key */
    char *instruction_gap;
    int left_kernels; /* that matter */
} Survey;

static void note_left(Survey *survey, const char *kernel, const json_t *use, json_t *entry)
{
    const json_t *kinds =
        json_object_get(json_object_get(survey->inspected, record_text(use, "module")), kernel);
    const bool matters = would_alter(survey->mode, kinds ? (ArithmeticKind)json_integer_value(kinds)
                                                         : ARITHMETIC_UNKNOWN);
    const char *reason = use ? record_text(use, "reason") : UNSEEN;
    survey->left_kernels += matters && !record_flag(entry, "matters");
    json_object_del(entry, "rewritten");
    record_set_text(entry, "reason", reason);
    record_set_flag(entry, "matters", matters);
    if (matters && !survey->reach->gap) {
        g_autofree char *name = names_plain(kernel);
        survey->reach->gap = g_strdup_printf("%.100s ran as it is, since %s", name, reason);
        survey->reach->remedy = remedy_for(use);
    }
}

static char *describe_left_instruction(const char *kernel, const json_t *left)
{
    g_autofree char *name = names_plain(kernel);
    g_autofree char *file = g_path_get_basename(record_text(left, "file"));
    g_autofree char *place =
        *record_text(left, "file")
            ? g_strdup_printf(", at %s:%.0f,", file, record_number(left, "line"))
            : g_strdup("");
    return g_strdup_printf("%s in %.100s%s is not emulated (%s)", record_text(left, "instruction"),
                           name, place, record_text(left, "reason"));
}

static bool note_rewritten(Survey *survey, const char *kernel, const char *build, json_t *entry,
                           GError **error)
{
    if (!json_object_get(survey->descriptions, build) &&
        json_object_set_new(survey->descriptions, build, store_description(build, error)) != 0) {
        return false;
    }
    const json_t *description = json_object_get(survey->descriptions, build);
    const json_t *own = reach_kernel_in(description, kernel);
    const json_t *flags = own == json_object_get(description, "summary") ? description : own;
    const json_t *left = json_object_get(own, "uninstrumented");
    survey->reach->altered += (long)json_integer_value(json_object_get(own, "rewritten"));
    survey->reach->uses_library |= record_flag(flags, "uses_library");
    survey->reach->may_fuse |= record_flag(flags, "may_fuse");
    survey->reach->rounds_copies |= record_flag(own, "rounds_copies");
    survey->reach->has_atomics |= record_flag(own, "has_atomics");
    record_set_flag(entry, "rewritten", !json_object_get(entry, "reason"));
    for (size_t i = 0; i < json_array_size(left); i++) {
        if (record_flag(json_array_get(left, i), "unemulated")) {
            record_set_text(entry, "unemulated",
                            record_text(json_array_get(left, i), "instruction"));
            survey->instruction_gap =
                survey->instruction_gap
                    ? survey->instruction_gap
                    : describe_left_instruction(kernel, json_array_get(left, i));
        }
    }
    return true;
}

static bool note_kernel(Survey *survey, const KernelLog *kernel, GError **error)
{
    json_t *entry = record_member(survey->reach->kernels, kernel->name);
    for (size_t i = 0; i < MAX(json_array_size(kernel->uses), 1); i++) {
        const json_t *use = json_array_get(kernel->uses, i);
        const char *build = record_text(use, "build");
        survey->reach->from_source |= *build && record_flag(use, "from_source");
        survey->reach->relaxed |= *build && record_flag(use, "relaxed");
        survey->reach->may_flush |= *build && record_flag(use, "may_flush");
        if (!*build) {
            note_left(survey, kernel->name, use, entry);
        } else if (!note_rewritten(survey, kernel->name, build, entry, error)) {
            return false;
        }
    }
    return true;
}

/* A kernel that a rewritten run never came to, as after a crash, counts by what the first run
 * found. */
static double rewritten_share(const Reach *reach, const RunLog *first)
{
    double left = 0;
    double all = 0;
    FOR_EACH (const KernelLog, kernel, first->kernels) {
        const json_t *entry = json_object_get(reach->kernels, kernel->name);
        const json_t *use = json_array_get(kernel->uses, 0);
        const bool rewritten =
            entry ? record_flag(entry, "rewritten") : use && !json_object_get(use, "reason");
        left += rewritten ? 0 : kernel->seconds;
        all += kernel->seconds;
    }
    return 1 - left / all;
}

bool reach_add(Reach *reach, const Runs *runs, const json_t *inspected, const Mode *mode,
               const RunLog *log, GError **error)
{
    g_autoptr(json_t) descriptions = json_object();
    Survey survey = {reach, inspected, mode, .descriptions = descriptions};
    const bool had_gap = reach->gap != NULL;
    bool noted = true;
    reach->kernels = reach->kernels ? reach->kernels : json_object();
    for (guint i = 0; noted && i < log->kernels->len; i++) {
        noted = note_kernel(&survey, log->kernels->pdata[i], error);
    }
    if (!had_gap && survey.left_kernels > 1) {
        g_autofree char *first = reach->gap;
        reach->gap = g_strdup_printf("%s; so did %d more with such arithmetic", first,
                                     survey.left_kernels - 1);
    }
    if (!reach->gap) {
        reach->gap = g_steal_pointer(&survey.instruction_gap);
    }
    g_free(survey.instruction_gap);
    reach->share = rewritten_share(reach, &runs->log);
    return noted;
}

void reach_clear(Reach *reach)
{
    json_decref(reach->kernels);
    g_free(reach->gap);
    g_free(reach->remedy);
    *reach = (Reach){0};
}
