#include "tune/kernel/encode.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "core/interrupt.h"
#include "core/parallel.h"
#include "core/random.h"
#include "input/formula/prover.h"

enum {
    CHUNK = 1 << 14,
    WHOLE_PRECISION = 128,
};

typedef struct {
    const Argument *argument;
    const Storage *storage;
    guint8 *bytes;
    atomic_bool unfit; /* some value is not an integer of that type */
} Filling;

bool storage_is_whole(const Storage *storage)
{
    return storage->kind == ELEMENT_SIGNED || storage->kind == ELEMENT_UNSIGNED;
}

Storage storage_of(const Argument *argument, const Assignment *assignment)
{
    const Parameter *parameter = argument->parameter;
    Storage storage = {parameter->kind, {.name = "whole", .size = parameter->size}};
    if (parameter->kind == ELEMENT_NAMED) {
        storage.format = assignment->formats[parameter->type];
    } else if (parameter->kind == ELEMENT_FLOATING && assignment->widened) {
        storage.format = assignment->formats[0];
    } else if (parameter->kind == ELEMENT_FLOATING) {
        format_find(parameter->size == sizeof(float) ? "f32" : "f64", &storage.format, NULL);
    }
    return storage;
}

void storage_load(const Storage *storage, mpfr_ptr value, const guint8 *bytes, size_t index)
{
    const size_t size = storage->format.size;
    if (!storage_is_whole(storage)) {
        encoding_load(&storage->format, value, bytes + index * size);
        return;
    }
    uint64_t word = 0;
    memcpy(&word, bytes + index * size, size);
    const uint64_t sign = storage->kind == ELEMENT_SIGNED ? (uint64_t)1 << (8 * size - 1) : 0;
    mpfr_set_ui(value, word ^ sign, MPFR_RNDN);
    mpfr_sub_ui(value, value, sign, MPFR_RNDN);
}

/* Returns whether an integer holds it. */
static bool store(const Storage *storage, guint8 *bytes, mpfr_srcptr value)
{
    if (!storage_is_whole(storage)) {
        encoding_store(&storage->format, bytes, value);
        return true;
    }
    const uint64_t word = mpfr_sgn(value) < 0 ? (uint64_t)mpfr_get_si(value, MPFR_RNDN)
                                              : mpfr_get_ui(value, MPFR_RNDN);
    MPFR_DECL_INIT(held, WHOLE_PRECISION);
    memcpy(bytes, &word, storage->format.size);
    storage_load(storage, held, bytes, 0);
    return mpfr_equal_p(held, value);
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
    MPFR_DECL_INIT(value, WHOLE_PRECISION);
    for (size_t i = (size_t)chunk * CHUNK; i < MIN(argument->count, (chunk + 1UL) * CHUNK); i++) {
        if (argument->series.numbers) {
            numbers_get(argument->series.numbers, i, value);
        } else {
            mpfr_set_d(value, draw(argument, storage_is_whole(filling->storage), i), MPFR_RNDN);
        }
        if (!store(filling->storage, filling->bytes + i * filling->storage->format.size, value)) {
            filling->unfit = true;
        }
    }
    prover_free_caches();
}

static bool store_scalar(const Formula *scalar, const Storage *storage, guint8 *bytes)
{
    g_auto(Prover) prover;
    prover_init(&prover, scalar);
    if (!storage_is_whole(storage)) {
        return prover_round(&prover, scalar->body, &storage->format, bytes);
    }
    const Quantity *value = prover_ask(&prover, scalar->body, NULL, WHOLE_PRECISION);
    return value && store(storage, bytes, &value->interval->left);
}

/* For integers a guard is all ones. */
static void add_guard(const Storage *storage, guint8 *end)
{
    MPFR_DECL_INIT(not_a_number, 2);
    mpfr_set_nan(not_a_number);
    memset(end, 0xff, ARGUMENT_GUARD * storage->format.size);
    for (size_t i = 0; !storage_is_whole(storage) && i < ARGUMENT_GUARD; i++) {
        encoding_store(&storage->format, end + i * storage->format.size, not_a_number);
    }
}

bool argument_encode(Argument *argument, const Storage *storage, GError **error)
{
    const char *name = argument->parameter->name;
    if (argument_bytes(argument, storage)) {
        return true;
    }
    Filling filling = {argument, storage,
                       g_try_malloc_n(argument->count + ARGUMENT_GUARD, storage->format.size),
                       false};
    if (!filling.bytes) {
        return FAIL(error, FAULT_RUN, "there is not enough memory for %s in %s", name,
                    storage->format.name);
    }
    g_hash_table_insert(argument->encoded, g_strdup(storage->format.name), filling.bytes);
    add_guard(storage, filling.bytes + argument->count * storage->format.size);
    if (argument->scalar) {
        filling.unfit = !store_scalar(argument->scalar, storage, filling.bytes);
    } else if (argument->series.numbers && !storage_is_whole(storage)) {
        numbers_encode(argument->series.numbers, &storage->format, filling.bytes);
    } else {
        parallel_for((guint)((argument->count - 1) / CHUNK + 1), fill_chunk, &filling);
    }
    return interrupt_check(error) &&
           (!filling.unfit ||
            FAIL(error, FAULT_INPUT, "--arg %s: it takes %s whole numbers of %zu bits", name,
                 storage->kind == ELEMENT_SIGNED ? "signed" : "unsigned",
                 8 * storage->format.size));
}

const guint8 *argument_bytes(const Argument *argument, const Storage *storage)
{
    return g_hash_table_lookup(argument->encoded, storage->format.name);
}
