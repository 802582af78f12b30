#include "rewrite/ptx/watch/screen.h"

#define PUT(...) g_string_append_printf(text, __VA_ARGS__)

static const char *type_of(int bits)
{
    return bits == 1 ? "pred" : bits == 16 ? "b16" : bits == 32 ? "b32" : "b64";
}

const char *spares_take(Spares *spares, int bits)
{
    g_autofree char *name = g_strdup_printf("%%fpmap_spare%d_%u", bits, spares->counts[bits]++);
    return g_intern_string(name);
}

void spares_declare(const Spares *spares, GString *text)
{
    PUT("\t.reg .pred %s;\n\t.reg .b32 %%fpmap_bits<2>, %%fpmap_limit;\n", SUSPECT);
    for (int bits = 1; bits < (int)G_N_ELEMENTS(spares->counts); bits++) {
        if (spares->counts[bits] > 0) {
            PUT("\t.reg .%s %%fpmap_spare%d_<%u>;\n", type_of(bits), bits, spares->counts[bits]);
        }
    }
}

void spares_put_move(GString *text, int bits, const char *to, const char *from)
{
    PUT("\tmov.%s %s, %s;\n", type_of(bits), to, from);
}

/* The word that has a lane's exponent, or both halves', goes to %fpmap_bits1; a first float's to 0.
 */
static void put_unpacking(GString *text, const char *value, Packing packing)
{
    const size_t size = packing.type->size * packing.lanes;
    if (size == 8) {
        PUT("\tmov.b64 {%%fpmap_bits0, %%fpmap_bits1}, %s;\n", value);
    } else {
        PUT("\t%s %%fpmap_bits1, %s;\n", size == 2 ? "cvt.u32.u16" : "mov.b32", value);
    }
}

/* An infinity's bits, in that word. */
static guint infinity_of(const Format *type)
{
    const int width = (int)MIN(8 * type->size, 32);
    return ((1U << type->exponent_bits) - 1) << (width - 1 - type->exponent_bits);
}

void screen_put_start(GString *text)
{
    PUT("\tmov.pred %s, 0;\n\tmov.f32 %%fpmap_limit, 0f7F800000;\n", SUSPECT);
}

/* Adding 1 to an exponent of all ones carries into the sign. */
static void put_narrow_test(GString *text, const Format *type)
{
    const guint exponents = infinity_of(type) * 0x10001;
    PUT("\tand.b32 %%fpmap_bits1, %%fpmap_bits1, %#x;\n", exponents);
    PUT("\tadd.u32 %%fpmap_bits1, %%fpmap_bits1, %#x;\n", 0x80008000 - exponents);
    PUT("\tand.b32 %%fpmap_bits1, %%fpmap_bits1, 0x80008000;\n");
    PUT("\tsetp.ne.or.u32 %s, %%fpmap_bits1, 0, %s;\n", SUSPECT, SUSPECT);
}

/*
 * The limit is an infinity, to which each value adds its product with 0: a NaN unless it is finite.
 * That is quicker than a chain of comparisons. A double's high word is read as a float, which keeps
 * the test off the f64 pipe; only doubles above 2^1017 are suspected wrongly.
 */
void screen_put_test(GString *text, const char *value, Packing packing, bool is_last)
{
    const bool is_narrow = format_is_narrow(packing.type);
    put_unpacking(text, value, packing);
    if (is_narrow) {
        put_narrow_test(text, packing.type);
    }
    for (guint word = 2 - packing.lanes; !is_narrow && word < 2U - is_last; word++) {
        PUT("\tfma.rn.f32 %%fpmap_limit, %%fpmap_bits%u, 0f00000000, %%fpmap_limit;\n", word);
    }
    if (is_last) {
        PUT("\tabs.f32 %%fpmap_bits1, %s;\n", is_narrow ? "0f00000000" : "%fpmap_bits1");
        PUT("\tsetp.geu.or.f32 %s, %%fpmap_bits1, %%fpmap_limit, %s;\n", SUSPECT, SUSPECT);
    }
}

/* The size, as an integer, is clamped to the three values from the largest finite one up. */
const char *screen_put_rank(GString *text, Spares *spares, const char *value, Packing packing,
                            bool worst_lane)
{
    const char *rank = spares_take(spares, 32);
    const guint magnitude = format_is_narrow(packing.type) ? 0x7fff : 0x7fffffff;
    put_unpacking(text, value, packing);
    if (packing.lanes == 2 && format_is_narrow(packing.type)) {
        PUT("\tshr.u32 %%fpmap_bits0, %%fpmap_bits1, 16;\n");
    }
    PUT("\tand.b32 %s, %%fpmap_bits1, %#x;\n", rank, magnitude);
    if (packing.lanes == 2) {
        PUT("\tand.b32 %%fpmap_bits0, %%fpmap_bits0, %#x;\n", magnitude);
        PUT("\t%s.u32 %s, %s, %%fpmap_bits0;\n", worst_lane ? "max" : "min", rank, rank);
    }
    PUT("\tsub.s32 %s, %s, %#x;\n", rank, rank, infinity_of(packing.type) - 1);
    PUT("\tmin.s32 %s, %s, 2;\n\tmax.s32 %s, %s, 0;\n", rank, rank, rank, rank);
    return rank;
}
