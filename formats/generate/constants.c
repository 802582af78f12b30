/*
 * Writes the formats' tables and coefficients, computed with MPFR, as a header on standard output.
 * `make constants` runs it for ff, dd and mp.
 */
#include <stdio.h>
#include <string.h>

#include <mpfr.h>

enum {
    WORKING_BITS = 4608,
    EXP_TABLE_SIZE = 64,
    LN2_LIMBS = 4096 / 32 + 3,
};

typedef struct {
    const char *name;
    const char *macro;
    const char *suffix;
    mpfr_prec_t word_bits;
    int exp_terms;      /* the first term left out is below u^2 / 4 */
    int exp_wide_terms; /* the terms that are not below u / 4 */
} Pair;

static const Pair pairs[] = {
    {"ff", "FF", "f", 24, 5, 3},
    {"dd", "DD", "", 53, 11, 6},
};

/* Prints the leading word of a value, and takes it off. */
static void print_word(const Pair *pair, mpfr_ptr value)
{
    mpfr_t word;
    mpfr_init2(word, pair->word_bits);
    mpfr_set(word, value, MPFR_RNDN);
    printf("%a%s", mpfr_get_d(word, MPFR_RNDN), pair->suffix);
    mpfr_sub(value, value, word, MPFR_RNDN);
    mpfr_clear(word);
}

static void print_macro(const Pair *pair, const char *name, mpfr_ptr value)
{
    printf("#define %s_%s (", pair->macro, name);
    print_word(pair, value);
    printf(")\n");
}

static void print_table(const Pair *pair, const char *name, int count, void (*entry)(mpfr_ptr, int))
{
    MPFR_DECL_INIT(value, WORKING_BITS);
    printf("FPMAP_INLINE %s_t %s_%s(int n)\n{\n", pair->name, pair->name, name);
    printf("static const %s_t table[%d] = {\n", pair->name, count);
    for (int n = 0; n < count; n++) {
        entry(value, n);
        printf("{");
        print_word(pair, value);
        printf(", ");
        print_word(pair, value);
        printf("},\n");
    }
    printf("};\nreturn table[n];\n}\n");
}

static void inverse_factorial(mpfr_ptr value, int n)
{
    mpfr_fac_ui(value, (unsigned long)n, MPFR_RNDN);
    mpfr_ui_div(value, 1, value, MPFR_RNDN);
}

static void exp2_fraction(mpfr_ptr value, int n)
{
    mpfr_set_si(value, n, MPFR_RNDN);
    mpfr_div_si(value, value, EXP_TABLE_SIZE, MPFR_RNDN);
    mpfr_exp2(value, value, MPFR_RNDN);
}

static void print_pair_constants(const Pair *pair)
{
    MPFR_DECL_INIT(step, WORKING_BITS);
    MPFR_DECL_INIT(inverse, WORKING_BITS);
    mpfr_const_log2(step, MPFR_RNDN);
    mpfr_div_si(step, step, EXP_TABLE_SIZE, MPFR_RNDN);
    mpfr_ui_div(inverse, 1, step, MPFR_RNDN);

    printf("\n/* ln2 / %d in three words, and its inverse. */\n", EXP_TABLE_SIZE);
    print_macro(pair, "EXP_STEP_1", step);
    print_macro(pair, "EXP_STEP_2", step);
    print_macro(pair, "EXP_STEP_3", step);
    print_macro(pair, "EXP_INVERSE_STEP", inverse);
    printf("\n#define %s_EXP_TERMS %d\n", pair->macro, pair->exp_terms);
    printf("#define %s_EXP_WIDE_TERMS %d\n", pair->macro, pair->exp_wide_terms);
    printf("\n/* 1 / n! */\n");
    print_table(pair, "inverse_factorial", pair->exp_terms + 1, inverse_factorial);
    printf("\n/* 2^(n / %d) */\n", EXP_TABLE_SIZE);
    print_table(pair, "exp2_fraction", EXP_TABLE_SIZE, exp2_fraction);
}

/* Takes the next 32 bits off a fraction. */
static unsigned long next_limb(mpfr_ptr fraction)
{
    mpfr_mul_2ui(fraction, fraction, 32, MPFR_RNDN);
    const unsigned long limb = mpfr_get_ui(fraction, MPFR_RNDZ);
    mpfr_sub_ui(fraction, fraction, limb, MPFR_RNDN);
    return limb;
}

static void print_mp_constants(void)
{
    MPFR_DECL_INIT(ln2, WORKING_BITS);
    MPFR_DECL_INIT(half_inverse, WORKING_BITS);
    mpfr_const_log2(ln2, MPFR_RNDN);
    mpfr_d_div(half_inverse, 0.5, ln2, MPFR_RNDN);

    printf("\n/* 2^63 / ln2, rounded down. */\n#define MP_LOG2_E_63 0x%08lx",
           next_limb(half_inverse));
    printf("%08lxULL\n", next_limb(half_inverse));
    printf("\n/* Limb n after the point of ln2. */\n");
    printf("FPMAP_INLINE fpmap_u32 mp_ln2_limb(int n)\n{\n");
    printf("static const fpmap_u32 table[%d] = {\n", LN2_LIMBS);
    for (int n = 0; n < LN2_LIMBS; n++) {
        printf("0x%08lx, ", next_limb(ln2));
    }
    printf("\n};\nreturn table[n];\n}\n");
}

int main(int argc, char **argv)
{
    const char *name = argc == 2 ? argv[1] : "";
    const Pair *pair = NULL;
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        pair = strcmp(name, pairs[i].name) == 0 ? &pairs[i] : pair;
    }
    if (!pair && strcmp(name, "mp") != 0) {
        fputs("usage: constants ff|dd|mp\n", stderr);
        return 2;
    }
    printf("/* Written by formats/generate/constants.c. To change it, run `make constants`. */\n");
    if (pair) {
        print_pair_constants(pair);
    } else {
        print_mp_constants();
    }
    mpfr_free_cache();
    return fflush(stdout) != 0 || ferror(stdout);
}
