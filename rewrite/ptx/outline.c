#include "rewrite/ptx/outline.h"

#define PUT(...) g_string_append_printf(text, __VA_ARGS__)
#define RANDOM_SLOT "%%fpmap_slot0"

G_STATIC_ASSERT(SLOT_RANDOM == 0);

/* Counts of steps, but for constants. ptxas takes about five seconds over the first. */
enum {
    MOST_IN_FUNCTION = 40000,
    LEAST_IN_CALL = 20,
};

/* Each array has a site's own StepIds. In the function they are numbered afresh, from 1. */
typedef struct {
    GArray *arguments;
    GArray *body;
    GArray *results;
} Call;

static void clear_call(Call *call)
{
    g_array_unref(call->arguments);
    g_array_unref(call->body);
    g_array_unref(call->results);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Call, clear_call)

static guint count_work(const Translation *translation, StepRange range)
{
    guint count = 0;
    for (StepId id = range.first; id < range.end; id++) {
        count +=
            translation->last_use[id] && steps_at(translation->steps, id)->kind != STEP_CONSTANT;
    }
    return count;
}

bool outline_is_due(const Translation *translation, const GArray *statements)
{
    size_t count = 0;
    FOR_EACH (const Statement, statement, statements) {
        const Site *site = g_hash_table_lookup(translation->sites->site_of, statement);
        count += site ? count_work(translation, site->steps) : 0;
    }
    return count > MOST_IN_FUNCTION;
}

/* Only the generator's state goes to the function and back. */
static bool needs_callers_state(const Translation *translation, StepRange range)
{
    bool found = false;
    for (StepId id = range.first; !found && id < range.end; id++) {
        const Step *step = steps_at(translation->steps, id);
        found = step->kind == STEP_SET_FLAG ||
                (step->kind == STEP_STORE && step->immediate != SLOT_RANDOM);
    }
    return found;
}

/* The number in the function, or 0. */
static StepId number_of(const Call *call, StepId id)
{
    for (guint i = 0; i < call->arguments->len + call->body->len; i++) {
        const guint after = call->arguments->len;
        if (id == (i < after ? g_array_index(call->arguments, StepId, i)
                             : g_array_index(call->body, StepId, i - after))) {
            return i + 1;
        }
    }
    return 0;
}

static void add_to_body(const Translation *translation, Call *call, StepRange range, StepId id)
{
    const StepId *operands = steps_at(translation->steps, id)->operands;
    for (int i = 0; i < 3 && operands[i]; i++) {
        if (operands[i] < range.first && !number_of(call, operands[i])) {
            g_array_append_val(call->arguments, operands[i]);
        }
    }
    g_array_append_val(call->body, id);
    if (translation->last_use[id] >= range.end) {
        g_array_append_val(call->results, id);
    }
}

/* What differs from one site to the next is read by the caller. */
static Call plan_call(Translation *translation, StepRange range)
{
    Call call = {g_array_new(FALSE, FALSE, sizeof(StepId)),
                 g_array_new(FALSE, FALSE, sizeof(StepId)),
                 g_array_new(FALSE, FALSE, sizeof(StepId))};
    for (StepId id = range.first; id < range.end; id++) {
        const StepKind kind = steps_at(translation->steps, id)->kind;
        if (translation->last_use[id] && (kind == STEP_INPUT || kind == STEP_CONTROL)) {
            translate_steps(translation, (StepRange){id, id + 1});
            g_array_append_val(call.arguments, id);
        } else if (translation->last_use[id]) {
            add_to_body(translation, &call, range, id);
        }
    }
    return call;
}

static const char *type_of(const Translation *translation, StepId id)
{
    return translate_type(steps_at(translation->steps, id)->type);
}

static void put_body(GString *text, const Translation *translation, const Call *call)
{
    g_autoptr(GArray) steps = steps_new();
    for (int part = 0; part < 2; part++) {
        const GArray *ids = part == 0 ? call->arguments : call->body;
        FOR_EACH (const StepId, id, ids) {
            Step step = *steps_at(translation->steps, *id);
            for (int i = 0; i < 3; i++) {
                step.operands[i] = number_of(call, step.operands[i]);
            }
            g_array_append_val(steps, step);
        }
    }
    Translation inner = {text, translation->sites, .steps = steps};
    for (StepId id = call->arguments->len + 1; id < steps->len; id++) {
        translate_step(&inner, id);
    }
}

/* All of the function that follows its name. */
static char *write_function(const Translation *translation, const Call *call)
{
    GString *text = g_string_new("(.param .u64 state");
    FOR_EACH (const StepId, id, call->arguments) {
        PUT(", .param .%s in%u", type_of(translation, *id), id_index + 1);
    }
    PUT(")\n{\n\t.reg .u64 " RANDOM_SLOT ";\n\tld.param.u64 " RANDOM_SLOT ", [state];\n");
    FOR_EACH (const StepId, id, call->arguments) {
        const char *type = type_of(translation, *id);
        const guint number = id_index + 1;
        PUT("\t.reg .%s %%fpmap%u;\n\tld.param.%s %%fpmap%u, [in%u];\n", type, number, type, number,
            number);
    }
    put_body(text, translation, call);
    PUT("\tst.param.u64 [out], " RANDOM_SLOT ";\n");
    FOR_EACH (const StepId, id, call->results) {
        PUT("\tst.param.%s [out+%u], %%fpmap%u;\n", type_of(translation, *id), 8 * (id_index + 1),
            number_of(call, *id));
    }
    PUT("\tret;\n}\n");
    return g_string_free(text, FALSE);
}

static guint define_function(Translation *translation, const Call *call)
{
    g_autofree char *function = write_function(translation, call);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(translation->outlined, function));
    if (number == 0) {
        number = g_hash_table_size(translation->outlined) + 1;
        g_string_append_printf(translation->functions,
                               ".func (.param .align 8 .b8 out[%u]) fpmap_steps%u%s",
                               8 * (call->results->len + 1), number, function);
        g_hash_table_insert(translation->outlined, g_steal_pointer(&function),
                            GUINT_TO_POINTER(number));
    }
    return number;
}

static void put_call(const Translation *translation, const Call *call, guint function)
{
    GString *text = translation->text;
    FOR_EACH (const StepId, id, call->results) {
        PUT("\t.reg .%s %%fpmap%u;\n", type_of(translation, *id), *id);
    }
    PUT("\t{\n\t.param .align 8 .b8 fpmap_out[%u];\n", 8 * (call->results->len + 1));
    PUT("\t.param .u64 fpmap_state;\n\tst.param.u64 [fpmap_state], " RANDOM_SLOT ";\n");
    FOR_EACH (const StepId, id, call->arguments) {
        const char *type = type_of(translation, *id);
        PUT("\t.param .%s fpmap_in%u;\n\tst.param.%s [fpmap_in%u], %%fpmap%u;\n", type, *id, type,
            *id, *id);
    }
    PUT("\tcall (fpmap_out), fpmap_steps%u, (fpmap_state", function);
    FOR_EACH (const StepId, id, call->arguments) {
        PUT(", fpmap_in%u", *id);
    }
    PUT(");\n\tld.param.u64 " RANDOM_SLOT ", [fpmap_out];\n");
    FOR_EACH (const StepId, id, call->results) {
        PUT("\tld.param.%s %%fpmap%u, [fpmap_out+%u];\n", type_of(translation, *id), *id,
            8 * (id_index + 1));
    }
    PUT("\t}\n");
}

bool outline_steps(Translation *translation, StepRange range)
{
    if (count_work(translation, range) < LEAST_IN_CALL || needs_callers_state(translation, range)) {
        return false;
    }
    g_auto(Call) call = plan_call(translation, range);
    put_call(translation, &call, define_function(translation, &call));
    return true;
}
