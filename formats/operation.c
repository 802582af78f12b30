#include "formats/operation.h"

#include "core/text.h"

static int exact_add(mpfr_ptr result, const mpfr_srcptr *operands, mpfr_rnd_t rounding)
{
    return mpfr_add(result, operands[0], operands[1], rounding);
}

static int exact_mul(mpfr_ptr result, const mpfr_srcptr *operands, mpfr_rnd_t rounding)
{
    return mpfr_mul(result, operands[0], operands[1], rounding);
}

static int exact_fma(mpfr_ptr result, const mpfr_srcptr *operands, mpfr_rnd_t rounding)
{
    return mpfr_fma(result, operands[0], operands[1], operands[2], rounding);
}

static int exact_div(mpfr_ptr result, const mpfr_srcptr *operands, mpfr_rnd_t rounding)
{
    return mpfr_div(result, operands[0], operands[1], rounding);
}

static int exact_sqrt(mpfr_ptr result, const mpfr_srcptr *operands, mpfr_rnd_t rounding)
{
    return mpfr_sqrt(result, operands[0], rounding);
}

static int exact_exp(mpfr_ptr result, const mpfr_srcptr *operands, mpfr_rnd_t rounding)
{
    return mpfr_exp(result, operands[0], rounding);
}

static void cancel_add(const mpfr_ptr *operands)
{
    mpfr_neg(operands[1], operands[0], MPFR_RNDN);
}

/* A product next to 1, which takes the longest carries. */
static void cancel_mul(const mpfr_ptr *operands)
{
    mpfr_ui_div(operands[1], 1, operands[0], MPFR_RNDN);
}

static void cancel_fma(const mpfr_ptr *operands)
{
    mpfr_mul(operands[2], operands[0], operands[1], MPFR_RNDN);
    mpfr_neg(operands[2], operands[2], MPFR_RNDN);
}

static void cancel_div(const mpfr_ptr *operands)
{
    mpfr_set(operands[1], operands[0], MPFR_RNDN);
}

/* The square of a short number, whose remainder vanishes. */
static void cancel_sqrt(const mpfr_ptr *operands)
{
    MPFR_DECL_INIT(root, 4);
    mpfr_sqrt(root, operands[0], MPFR_RNDN);
    mpfr_sqr(operands[0], root, MPFR_RNDN);
}

/* A multiple of ln2, which cancels in the argument reduction. */
static void cancel_exp(const mpfr_ptr *operands)
{
    const long multiple = mpfr_get_si(operands[0], MPFR_RNDA);
    mpfr_const_log2(operands[0], MPFR_RNDN);
    mpfr_mul_si(operands[0], operands[0], multiple, MPFR_RNDN);
}

const Operation operations[] = {
    {"add", "x + y", 2, DOMAIN_ANY, exact_add, cancel_add},
    {"mul", "x * y", 2, DOMAIN_ANY, exact_mul, cancel_mul},
    {"fma", "fma(x, y, z)", 3, DOMAIN_ANY, exact_fma, cancel_fma},
    {"div", "x / y", 2, DOMAIN_ANY, exact_div, cancel_div},
    {"sqrt", "sqrt(x)", 1, DOMAIN_POSITIVE, exact_sqrt, cancel_sqrt},
    {"exp", "exp(x)", 1, DOMAIN_LOGARITHM, exact_exp, cancel_exp},
};

const size_t operation_count = G_N_ELEMENTS(operations);

const Operation *operation_find(const char *name, GError **error)
{
    g_autoptr(GString) choices = g_string_new(NULL);
    for (size_t i = 0; i < operation_count; i++) {
        if (g_ascii_strcasecmp(name, operations[i].name) == 0) {
            return &operations[i];
        }
        text_list_add(choices, operations[i].name);
    }
    FAULT_SET(error, FAULT_INPUT, "unknown operation '%s'; the operations are %s", name,
              choices->str);
    return NULL;
}
