/*
 * Method. Each of its sums and products ends in a reduction by one of its moduli, so those and all
 * the doubles that go into them are the generator's. So are the tests of those values' signs, and
 * the conversions back to its 32-bit state, which may come by way of local memory.
 */
#include "rewrite/ptx/generator.h"

#include <math.h>

#include "rewrite/ptx/idioms.h"

/* Its two moduli, and the factor that spreads a draw over 32 bits. */
static const double constants[] = {4294967087, 4294944443, 1.000000048662};

static bool has_constant(GHashTable *definitions, const Statement *statement)
{
    bool found = false;
    for (char *const *operand = statement->operands + 1; *operand; operand++) {
        uint64_t bits = 0;
        const bool known = idioms_constant(definitions, *operand, STEP_F64, &bits);
        for (size_t i = 0; known && i < G_N_ELEMENTS(constants); i++) {
            found |= fabs(steps_decode(STEP_F64, bits)) == constants[i];
        }
    }
    return found;
}

static bool takes_doubles(const Statement *statement)
{
    return statement && statement->operands[0] && idioms_type(statement->opcode) == STEP_F64 &&
           !ptx_is(statement->opcode, "ld ldu st atom red");
}

static void add_with_sources(GHashTable *found, GHashTable *definitions, Statement *last)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_ptr_array_add(pending, last);
    while (pending->len > 0) {
        Statement *statement = g_ptr_array_steal_index_fast(pending, pending->len - 1);
        if (takes_doubles(statement) && g_hash_table_add(found, statement)) {
            for (char **operand = statement->operands + 1; *operand; operand++) {
                g_ptr_array_add(pending, g_hash_table_lookup(definitions, *operand));
            }
        }
    }
}

static bool takes_result(GHashTable *found, GHashTable *definitions, const Statement *statement)
{
    const Statement *maker = g_hash_table_lookup(definitions, statement->operands[1]);
    if (g_str_equal(statement->opcode, "cvt.rzi.u32.f64") &&
        (!maker || ptx_is(maker->opcode, "mov") || ptx_has(maker->opcode, "local"))) {
        return true;
    }
    return ptx_is(statement->opcode, "setp selp cvt") && g_hash_table_contains(found, maker);
}

GHashTable *generator_find(const Item *function, GHashTable *definitions)
{
    GHashTable *found = g_hash_table_new(NULL, NULL);
    FOR_EACH (Statement, statement, function->statements) {
        if (takes_doubles(statement) && has_constant(definitions, statement)) {
            add_with_sources(found, definitions, statement);
        }
    }
    FOR_EACH (Statement, statement, function->statements) {
        if (g_hash_table_size(found) > 0 && takes_doubles(statement) && statement->operands[1] &&
            takes_result(found, definitions, statement)) {
            g_hash_table_add(found, statement);
        }
    }
    return found;
}
