#include "tune/kernel/encode.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "core/interrupt.h"
#include "core/parallel.h"
#include "core/random.h"
#include "formats/constant.h"
#include "input/formula/prover.h"

enum {
    CHUNK = 1 << 14,
    WHOLE_PRECISION = 128,
};

typedef struct {
    const Argument *argument;
    const Format *format;
    guint8 *bytes;
    atomic_bool unfit; /* some value is not an integer of that type */
} Filling;

const Format *argument_format(const Argument *argument, const Assignment *assignment)
{
    const Parameter *parameter = argument->parameter;
    if (parameter->type >= 0) {
        return &assignment->formats[parameter->type];
    }
    return assignment->widened && parameter->type_name ? &assignment->formats[0]
                                                       : parameter->format;
}

/* Returns false if the format is an integer type that does not hold it. */
static bool store(const Format *format, guint8 *bytes, mpfr_srcptr value)
{
    encoding_store(format, bytes, value);
    if (!format_is_integer(format)) {
        return true;
    }
    MPFR_DECL_INIT(held, WHOLE_PRECISION);
    encoding_load(format, held, bytes);
    return mpfr_equal_p(held, value);
}

/* The place of one of its scalars among all those of the structs. */
static size_t place_among_all(const Parameter *parameter, size_t row, size_t index)
{
    return index / parameter->per_element * row + parameter->first +
           parameter_offset(parameter, index % parameter->per_element, NULL);
}

/* Integers are drawn from LO to HI, both included. */
static double draw(const Argument *argument, bool whole, size_t index)
{
    Random random = random_stream(argument->seed, index);
    const double share = 0x1p-53 * (double)(random_next(&random) >> 11);
    const Range range = argument->range;
    return whole ? floor(range.low + share * (range.high - range.low + 1))
                 : range.low + share * (range.high - range.low);
}

static void fill_chunk(void *data, guint chunk)
{
    Filling *filling = data;
    const Argument *argument = filling->argument;
    const Format *format = filling->format;
    mpfr_t value;
    mpfr_init2(value, MAX(encoding_precision(format) + 2, WHOLE_PRECISION));
    for (size_t i = (size_t)chunk * CHUNK; i < MIN(argument->count, (chunk + 1UL) * CHUNK); i++) {
        if (argument->series.numbers) {
            numbers_get(argument->series.numbers,
                        argument->row ? place_among_all(argument->parameter, argument->row, i) : i,
                        value);
        } else {
            mpfr_set_d(value, draw(argument, format_is_integer(format), i), MPFR_RNDN);
        }
        if (!store(format, filling->bytes + i * format->size, value)) {
            filling->unfit = true;
        }
    }
    mpfr_clear(value);
    prover_free_caches();
}

static bool store_scalar(const Formula *scalar, const Format *format, guint8 *bytes)
{
    g_auto(Prover) prover;
    prover_init(&prover, scalar);
    if (!format_is_integer(format)) {
        return prover_round(&prover, scalar->body, format, bytes);
    }
    const Quantity *value = prover_ask(&prover, scalar->body, NULL, WHOLE_PRECISION);
    return value && store(format, bytes, &value->interval->left);
}

/* For integers a guard is all ones. */
static void add_guard(const Format *format, guint8 *end, size_t count)
{
    MPFR_DECL_INIT(not_a_number, 2);
    mpfr_set_nan(not_a_number);
    memset(end, 0xff, count * format->size);
    for (size_t i = 0; !format_is_integer(format) && i < count; i++) {
        encoding_store(format, end + i * format->size, not_a_number);
    }
}

bool argument_encode(Argument *argument, const Format *format, GError **error)
{
    const char *name = argument->parameter->name;
    if (argument_bytes(argument, format)) {
        return true;
    }
    Filling filling = {argument, format, g_try_malloc(argument_size(argument, format)), false};
    if (!filling.bytes) {
        return FAIL(error, FAULT_RUN, "there is not enough memory for %s in %s", name,
                    format->name);
    }
    g_hash_table_insert(argument->encoded, g_strdup(format->name), filling.bytes);
    add_guard(format, filling.bytes + argument->count * format->size, argument->guard);
    if (argument->scalar) {
        filling.unfit = !store_scalar(argument->scalar, format, filling.bytes);
        for (size_t i = 1; i < argument->count; i++) {
            memcpy(filling.bytes + i * format->size, filling.bytes, format->size);
        }
    } else if (argument->series.numbers && !argument->row && !format_is_integer(format)) {
        numbers_encode(argument->series.numbers, format, filling.bytes);
    } else {
        parallel_for((guint)((argument->count - 1) / CHUNK + 1), fill_chunk, &filling);
    }
    return interrupt_check(error) &&
           (!filling.unfit ||
            FAIL(error, FAULT_INPUT, "--arg %s: it takes %s whole numbers of %zu bits", name,
                 format->kind == NUMBER_SIGNED ? "signed" : "unsigned", 8 * format->size));
}

const guint8 *argument_bytes(const Argument *argument, const Format *format)
{
    return g_hash_table_lookup(argument->encoded, format->name);
}

static char *spell_scalar(const Argument *argument, const Assignment *assignment, size_t index)
{
    const Parameter *parameter = argument->parameter;
    const Format *format = argument_format(argument, assignment);
    const guint8 *bytes = argument_bytes(argument, format) + index * format->size;
    if (format_is_integer(format)) {
        return g_strdup_printf("(%s)%" G_GUINT64_FORMAT "U", format->c_type,
                               word_get(format, bytes, 0));
    }
    GString *text = g_string_new(NULL);
    const bool retyped = parameter->type >= 0 || assignment->widened;
    const bool number = retyped || !format_is_native(format);
    if (number) {
        g_string_printf(text, "%s({}, ",
                        retyped ? type_identifier(parameter->type_name) : parameter->type_name);
    }
    constant_append(text, format, bytes);
    return g_string_free(g_string_append(text, number ? ")" : ""), FALSE);
}

/* One flat list serves for any array or struct, since C++ lets inner braces be left out. */
char *arguments_initializers(const Signature *signature, const GArray *arguments,
                             const Assignment *assignment)
{
    GString *text = g_string_new(NULL);
    for (guint index = 0; index < signature->buffers->len; index++) {
        const Buffer *buffer = signature_buffer(signature, index);
        if (buffer->kind != BUFFER_GLOBAL) {
            continue;
        }
        g_auto(GStrv) scalars = g_new0(char *, buffer->scalars + 1);
        for (guint i = 0; i < arguments->len; i++) {
            const Argument *argument = &g_array_index(arguments, Argument, i);
            for (size_t k = 0; argument->parameter->buffer == index && k < argument->count; k++) {
                scalars[place_among_all(argument->parameter, 0, k)] =
                    spell_scalar(argument, assignment, k);
            }
        }
        g_autofree char *list = g_strjoinv(", ", scalars);
        g_string_append_printf(text, "#define " KERNEL_VALUES "%s = {%s}\n", buffer->name, list);
    }
    return g_string_free(text, FALSE);
}
