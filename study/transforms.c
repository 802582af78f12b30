#include "study/transforms.h"

#include "reference/operands.h"

enum {
    SETS = 64,
    REACH = 4
};

static void draw_set(Operands *set, const Format *format, size_t index)
{
    Random random = random_stream(0, index);
    for (int k = 0; k < OPERATION_MAX_ARITY; k++) {
        operands_draw_signed(set->value[k], format->word, &random, -REACH, REACH);
    }
}

/* `results` holds a * b, rounded to a word, plus c; and then a * c. */
static bool are_exact(const Format *format, const Operands *set, const guint8 *results)
{
    SCOPED_MPFR(expected, encoding_precision(format));
    SCOPED_MPFR(found, encoding_precision(format));
    mpfr_mul(expected, set->view[0], set->view[1], MPFR_RNDN);
    encoding_round(format->word, expected);
    mpfr_add(expected, expected, set->view[2], MPFR_RNDN);
    encoding_load(format, found, results);
    bool exact = mpfr_equal_p(found, expected);

    mpfr_mul(expected, set->view[0], set->view[2], MPFR_RNDN);
    encoding_load(format, found, results + format->size);
    exact = exact && mpfr_equal_p(found, expected);
    return exact;
}

static bool check(Device *device, const Task *task, json_t *record G_GNUC_UNUSED, GError **error)
{
    const Format *format = task->data;
    g_autoptr(GByteArray) operands = g_byte_array_new();
    g_auto(Operands) set;
    operands_init(&set, format);
    for (size_t i = 0; i < SETS; i++) {
        draw_set(&set, format, i);
        for (int k = 0; k < OPERATION_MAX_ARITY; k++) {
            Encoded encoded;
            encoding_store(format, encoded.bytes, set.view[k]);
            g_byte_array_append(operands, encoded.bytes, (guint)format->size);
        }
    }
    const Mapping mapping = {task->program,           "transforms",   operands->data, operands->len,
                             format->size * 2 * SETS, .threads = SETS};
    g_autofree guint8 *results = device_map(device, mapping, error);
    bool exact = results != NULL;
    for (size_t i = 0; exact && i < SETS; i++) {
        draw_set(&set, format, i);
        exact = are_exact(format, &set, results + 2 * i * format->size) ||
                FAIL(error, FAULT_CHECK,
                     "the compiler has broken the exact sums and products that %s rests on",
                     format->name);
    }
    return exact;
}

const Task *transforms_check(Plan *plan, const Format *format, CompileModes modes)
{
    if (!format_is_pair(format)) {
        return NULL;
    }
    FOR_EACH (const Task, task, plan->checks) {
        if (task->measure == check && record_has(task->record, "format", format->name)) {
            return task;
        }
    }
    Program *program = program_new("exact transforms", modes);
    program->exact_transforms = true;
    format_declare(program->source, "real", format, NULL);
    g_string_append_printf(program->source, "#define PAIR_NAME(name) %s_##name\n", format->name);
    g_string_append(program->source, "#include \"study/transforms.cu\"\n");
    program_export(program, "transforms");

    g_autoptr(json_t) params = json_object();
    json_t *record = record_new("check", "transforms", format->name, "default", params);
    return plan_add_check(plan, record, program, check, format, sizeof *format);
}
