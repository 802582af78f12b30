#include "rewrite/ptx/idioms.h"

#include <math.h>
#include <string.h>

enum {
    MOVE_LIMIT = 4,
    FAR_EXPONENT = 23,
    HIGH_WORD_OF_SHIFTER = 0x43300000, /* under which a low word reads as 2^52 plus itself */
};

StepType idioms_type(const char *opcode)
{
    return g_str_has_suffix(opcode, ".f32")   ? STEP_F32
           : g_str_has_suffix(opcode, ".f64") ? STEP_F64
                                              : STEP_VOID;
}

GHashTable *idioms_find_definitions(const GArray *statements)
{
    GHashTable *definitions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (Statement, statement, statements) {
        const char *written = statement->operands[0];
        for (char *name; written && *written != '[' && (name = ptx_next_word(&written));) {
            const bool again = statement->guard || g_hash_table_contains(definitions, name);
            g_hash_table_replace(definitions, name, again ? NULL : statement);
        }
    }
    return definitions;
}

/* What an operand is a copy of. */
static const char *source_of(GHashTable *definitions, const char *operand)
{
    for (int i = 0; i < MOVE_LIMIT; i++) {
        const Statement *move = g_hash_table_lookup(definitions, operand);
        if (!move || !ptx_is(move->opcode, "mov") || strcmp(move->operands[0], operand) != 0 ||
            !move->operands[1]) {
            break;
        }
        operand = move->operands[1];
    }
    return operand;
}

bool idioms_constant(GHashTable *definitions, const char *operand, StepType type, uint64_t *bits)
{
    const char *text = source_of(definitions, operand);
    const char letter = g_ascii_tolower(text[text[0] == '0']);
    char *end = NULL;
    if (text[0] == '0' && (letter == 'f' || letter == 'd')) {
        const StepType own = letter == 'f' ? STEP_F32 : STEP_F64;
        *bits = steps_encode(type, steps_decode(own, g_ascii_strtoull(text + 2, &end, 16)));
    } else if (g_ascii_isdigit(text[text[0] == '-']) && strchr(text, '.')) {
        *bits = steps_encode(type, g_ascii_strtod(text, &end));
    }
    return end && !*end;
}

/* The word that has an operand's exponent: of a double made as {low,high}, the second. */
static char *exponent_word(GHashTable *definitions, const char *operand)
{
    const char *source = source_of(definitions, operand);
    const char *comma = *source == '{' ? strchr(source, ',') : NULL;
    g_autofree char *high = comma ? ptx_next_word(&comma) : NULL;
    return g_strdup(high ? source_of(definitions, high) : source);
}

/* The exponential's result has an exponent made of integers too, and is no power of two. */
static bool has_low_word(GHashTable *definitions, const char *operand)
{
    const char *source = source_of(definitions, operand);
    g_autofree char *low = *source == '{' ? ptx_next_word(&source) : NULL;
    return low && strcmp(source_of(definitions, low), "0") != 0;
}

static bool is_scale(GHashTable *definitions, const char *operand, double size)
{
    g_autofree char *word = exponent_word(definitions, operand);
    const Statement *maker = g_hash_table_lookup(definitions, word);
    const bool from_integers = maker && ptx_is(maker->opcode, "add sub shl") &&
                               (ptx_has(maker->opcode, "s32") || ptx_has(maker->opcode, "b32")) &&
                               !has_low_word(definitions, operand);
    int exponent = 0;
    return from_integers || (frexp(size, &exponent) == 0.5 && abs(exponent - 1) >= FAR_EXPONENT);
}

static bool is_shifter(GHashTable *definitions, const char *operand, double units)
{
    g_autofree char *word = exponent_word(definitions, operand);
    return fabs(units - 1.5) < 1e-4 || fabs(units - 1) < 1e-6 ||
           g_ascii_strtoull(word, NULL, 0) == HIGH_WORD_OF_SHIFTER;
}

/* The logarithm makes a float of its operand's exponent bits, and scales that down in an FMA. */
static bool is_from_integer(GHashTable *definitions, const char *operand)
{
    const Statement *maker = operand ? idioms_maker(definitions, operand) : NULL;
    return maker && ptx_is(maker->opcode, "cvt") && !type_is_float(ptx_operand_type(maker->opcode));
}

Idiom idioms_classify(GHashTable *definitions, const Statement *statement)
{
    const char *opcode = statement->opcode;
    const Format *element = ptx_operand_type(opcode);
    const StepType type = element == TYPE(F32) ? STEP_F32 : STEP_F64;
    const bool fuses = ptx_is(opcode, "fma mad");
    if ((element != TYPE(F32) && element != TYPE(F64)) || !ptx_is(opcode, "add sub mul fma mad")) {
        return IDIOM_NONE;
    }
    Idiom idiom = IDIOM_NONE;
    for (int i = 1; statement->operands[i]; i++) {
        const char *operand = statement->operands[i];
        uint64_t bits = 0;
        const bool known = idioms_constant(definitions, operand, type, &bits);
        const double size = known ? fabs(steps_decode(type, bits)) : 0;
        const bool scales =
            ptx_is(opcode, "mul") ||
            (fuses && i < 3 && known && is_from_integer(definitions, statement->operands[3 - i]));
        const bool shifts = ptx_is(opcode, "add sub") || (fuses && i == 3);
        if (!isfinite(size) || (shifts && is_shifter(definitions, operand,
                                                     ldexp(size, type == STEP_F32 ? -23 : -52)))) {
            return IDIOM_MAGIC_NUMBER;
        }
        idiom = scales && is_scale(definitions, operand, size) ? IDIOM_SCALE : idiom;
    }
    return idiom;
}

bool idioms_is_directed(const char *opcode)
{
    return ptx_has(opcode, "rz") || ptx_has(opcode, "rm") || ptx_has(opcode, "rp");
}

/* From zero, nextafter gives the least subnormal a sign. */
bool idioms_steps_to_neighbour(GHashTable *definitions, const Statement *statement)
{
    const StepType type = idioms_type(statement->opcode);
    uint64_t bits = 0;
    return type && ptx_is(statement->opcode, "copysign") &&
           g_strv_length(statement->operands) == 3 &&
           idioms_constant(definitions, statement->operands[2], type, &bits) && bits == 1;
}

bool idioms_is_loaded(GHashTable *definitions, const char *operand)
{
    const Statement *maker = g_hash_table_lookup(definitions, source_of(definitions, operand));
    return maker && (ptx_is(maker->opcode, "ld ldu") && !ptx_has(maker->opcode, "param"));
}

const char *idioms_origin(GHashTable *definitions, const char *operand)
{
    const char *source = source_of(definitions, operand);
    const Statement *maker = g_hash_table_lookup(definitions, source);
    return maker && ptx_is(maker->opcode, "abs neg") && maker->operands[1]
               ? source_of(definitions, maker->operands[1])
               : source;
}

const Statement *idioms_maker(GHashTable *definitions, const char *operand)
{
    return g_hash_table_lookup(definitions, idioms_origin(definitions, operand));
}
