#include "rewrite/ptx/watch/sites.h"

#include <math.h>
#include <string.h>

#include "rewrite/ptx/idioms.h"

enum {
    DEEPEST_BITS = 4, /* integer instructions between an exponent of all ones and its float */
    FLOAT_EXPONENT = 0x7f800000,
    DOUBLE_HIGH_EXPONENT = 0x7ff00000,
};

/* Each # is the next operand. */
static const char *const formulas[][2] = {
    {"add", "# + #"},         {"sub", "# - #"},    {"mul", "# * #"},  {"div", "# / #"},
    {"fma mad", "# * # + #"}, {"sqrt", "sqrt(#)"}, {"rcp", "1 / #"},  {"rsqrt", "rsqrt(#)"},
    {"lg2", "log2(#)"},       {"ex2", "exp2(#)"},  {"sin", "sin(#)"}, {"cos", "cos(#)"},
};

/* A site while it is being described. */
typedef struct {
    const SiteFinder *finder;
    const Access *access;
    WatchSite site;
    GString *formula;
    bool is_library;
    bool is_understood;
} Draft;

static Packing packing_of(const char *opcode)
{
    return (Packing){ptx_result_type(opcode),
                     strstr(opcode, "16x2") || strstr(opcode, "32x2") ? 2 : 1};
}

static bool saturates(const char *opcode)
{
    return ptx_has(opcode, "sat") || ptx_has(opcode, "satfinite");
}

static bool converts_floats(const char *opcode)
{
    return ptx_is(opcode, "cvt") && type_is_float(ptx_result_type(opcode)) &&
           !ptx_result_is_minifloat(opcode) && !strstr(opcode, "e8m0");
}

bool watch_keeps_rank(const Access *access)
{
    const Statement *statement = access->statement;
    const char *opcode = statement->opcode;
    return access->reads->len == 1 && access->writes->len == 1 && !statement->guard &&
           !strchr(statement->text, '{') && type_is_float(ptx_operand_type(opcode)) &&
           (ptx_is(opcode, "neg abs mov") ||
            (converts_floats(opcode) && !saturates(opcode) && !ptx_has(opcode, "relu")));
}

guint watch_count_uses(const Register *reg)
{
    guint uses = 0;
    FOR_EACH (const Access, reader, reg->readers) {
        uses += registers_is_product(reader) ? watch_count_uses(reader->writes->pdata[0]) : 1;
    }
    return uses;
}

static bool passes_infinity(const Statement *statement, const Register *reg)
{
    const char *opcode = statement->opcode;
    return reg && !statement->guard && !ptx_has(opcode, "relu") && !ptx_has(opcode, "oob") &&
           (ptx_is(opcode, "add sub mul fma mad sqrt lg2 cvt atom red") ||
            (ptx_is(opcode, "div") && !g_str_equal(statement->operands[2], reg->name)));
}

static bool is_constant(const Draft *draft, const char *operand, double *value)
{
    uint64_t bits = 0;
    const bool known = idioms_constant(draft->finder->definitions, operand, STEP_F64, &bits);
    *value = steps_decode(STEP_F64, bits);
    return known;
}

static void add_register(Draft *draft, const Register *reg)
{
    draft->is_understood &= draft->site.count < WATCH_OPERANDS;
    if (draft->is_understood) {
        g_string_append_printf(draft->formula, "$%u", draft->site.count);
        draft->site.operands[draft->site.count++] = reg;
    }
}

static void add_operand(Draft *draft, const Access *access, const char *operand)
{
    const Register *reg = registers_find(access->reads, operand);
    double value = 0;
    if (reg && reg->product) {
        g_string_append(draft->formula, reg->negated ? "-(" : "");
        add_operand(draft, reg->product, reg->product->statement->operands[1]);
        g_string_append(draft->formula, " * ");
        add_operand(draft, reg->product, reg->product->statement->operands[2]);
        g_string_append(draft->formula, reg->negated ? ")" : "");
    } else if (is_constant(draft, operand, &value)) {
        watch_put_constant(draft->formula, value);
        draft->is_library |= !isfinite(value);
    } else {
        draft->is_understood &= reg && reg->bits > 0;
        add_register(draft, reg);
    }
}

static void fill_formula(Draft *draft, const char *pattern)
{
    char **operand = draft->access->statement->operands + 1;
    for (; *pattern; pattern++) {
        if (*pattern != '#') {
            g_string_append_c(draft->formula, *pattern);
        } else if (*operand) {
            add_operand(draft, draft->access, *operand++);
        } else {
            draft->is_understood = false;
        }
    }
}

static bool describe_arithmetic(Draft *draft)
{
    const Statement *statement = draft->access->statement;
    const Format *type = ptx_operand_type(statement->opcode);
    for (size_t i = 0; type_is_float(type) && i < G_N_ELEMENTS(formulas); i++) {
        if (ptx_is(statement->opcode, formulas[i][0])) {
            draft->is_understood &= type == draft->site.result.type;
            draft->is_library =
                idioms_classify(draft->finder->definitions, statement) != IDIOM_NONE;
            fill_formula(draft, formulas[i][1]);
            return true;
        }
    }
    return false;
}

/* A pair's formula is that of one lane. Its first operand makes the upper lane. */
static bool describe_conversion(Draft *draft)
{
    const Statement *statement = draft->access->statement;
    const Format *from = ptx_operand_type(statement->opcode);
    const Format *to = draft->site.result.type;
    const bool narrows =
        type_is_float(from) && (to->size < from->size || ptx_has(statement->opcode, "tf32"));
    if (!narrows && (to != TYPE(F16) || from == to || from->size == 1)) {
        return false;
    }
    draft->site.operand = (Packing){type_is_float(from) ? from : to, 1};
    g_string_printf(draft->formula, "%s(%s)", to->name, type_is_float(from) ? "$0" : "an integer");
    for (guint lane = draft->site.result.lanes; type_is_float(from) && lane > 0; lane--) {
        const char *operand =
            lane < g_strv_length(statement->operands) ? statement->operands[lane] : "";
        const Register *reg = registers_find(draft->access->reads, operand);
        draft->is_understood &= reg ? reg->bits > 0 : *operand == '0';
        draft->site.operands[draft->site.count++] = reg;
    }
    return true;
}

/* A constant that is chosen on seeing a NaN, as in a maximum that keeps NaNs, only passes it on. */
static void add_compared(Draft *draft, const Register *predicate)
{
    const Access *test =
        predicate && predicate->writers->len == 1 ? predicate->writers->pdata[0] : NULL;
    if (!test || !ptx_is(test->statement->opcode, "setp testp") ||
        test->block != draft->access->block ||
        ptx_operand_type(test->statement->opcode) != draft->site.result.type) {
        return;
    }
    FOR_EACH (const Register, reg, test->reads) {
        double value = 0;
        if (reg->bits > 1 && reg->writers->len == 1 && reg->is_outer && !reg->is_hidden &&
            !is_constant(draft, reg->name, &value)) {
            g_string_append(draft->formula, draft->site.count == 0 ? " chosen for " : " and ");
            add_register(draft, reg);
        }
    }
}

/* A register that only ever holds the constant is no site: it stands for the constant. */
static bool describe_choice(Draft *draft)
{
    const Statement *statement = draft->access->statement;
    const bool selects = ptx_is(statement->opcode, "selp");
    double value = 0;
    if (g_strv_length(statement->operands) != (selects ? 4 : 2) || *statement->operands[0] == '{' ||
        is_constant(draft, statement->operands[0], &value)) {
        return false;
    }
    for (int i = 1; i <= 1 + selects; i++) {
        if (is_constant(draft, statement->operands[i], &value) && !isfinite(value)) {
            draft->site.chosen_if += !selects ? 0 : i == 1 ? 1 : -1;
            g_string_assign(draft->formula, "a constant");
        }
    }
    if (selects && draft->formula->len > 0) {
        add_compared(draft, registers_find(draft->access->reads, statement->operands[3]));
    }
    return draft->formula->len > 0;
}

/* pow() puts its infinity together from integers. */
static bool has_exponent_of_ones(const Draft *draft, const char *word, uint32_t ones, int depth)
{
    const Statement *maker = idioms_maker(draft->finder->definitions, word);
    if (!maker || depth == 0 || !ptx_is(maker->opcode, "selp or xor and") ||
        type_is_float(ptx_result_type(maker->opcode))) {
        return false;
    }
    bool found = false;
    for (char **operand = maker->operands + 1; *operand; operand++) {
        const uint32_t literal = (uint32_t)g_ascii_strtoll(*operand, NULL, 0);
        found |= (!ptx_is(maker->opcode, "and") && literal == ones) ||
                 has_exponent_of_ones(draft, *operand, ones, depth - 1);
    }
    return found;
}

static bool describe_assembly(Draft *draft)
{
    const Statement *statement = draft->access->statement;
    const GPtrArray *words = draft->access->reads;
    const Register *high = words->len > 0 ? words->pdata[words->len - 1] : NULL;
    const bool wide = draft->site.result.type == TYPE(F64);
    if (!ptx_is(statement->opcode, "mov") || !high || high->bits != 32 ||
        !has_exponent_of_ones(draft, high->name, wide ? DOUBLE_HIGH_EXPONENT : FLOAT_EXPONENT,
                              DEEPEST_BITS)) {
        return false;
    }
    g_string_assign(draft->formula, "a number made from bits");
    return true;
}

/* These may have the type b32 or b64, which says nothing of floats. */
static bool describe_move(Draft *draft)
{
    const Format *nominal = draft->site.result.type;
    if (!nominal || nominal->size < 4 || draft->access->writes->len != 1) {
        return false;
    }
    draft->site.result = (Packing){nominal->size == 8 ? TYPE(F64) : TYPE(F32), 1};
    draft->site.operand = draft->site.result;
    draft->is_library = true;
    draft->site.is_choice = true;
    return describe_choice(draft) || describe_assembly(draft);
}

static bool describe_atomic(Draft *draft)
{
    const Statement *statement = draft->access->statement;
    const guint value = ptx_is(statement->opcode, "atom") ? 2 : 1;
    draft->site.is_atomic = true;
    draft->is_understood = ptx_is(statement->opcode, "atom red") &&
                           !ptx_has(statement->opcode, "async") &&
                           g_strv_length(statement->operands) > value &&
                           !g_hash_table_contains(draft->finder->replaced, statement);
    if (draft->is_understood) {
        add_register(draft, NULL);
        g_string_append(draft->formula, " + ");
        add_operand(draft, draft->access, statement->operands[value]);
    }
    return true;
}

static bool describe(Draft *draft)
{
    const char *opcode = draft->access->statement->opcode;
    if (ptx_is(opcode, "atom red cp multimem")) {
        return ptx_has(opcode, "add") && type_is_float(ptx_operand_type(opcode)) &&
               describe_atomic(draft);
    }
    if (ptx_is_matrix_product(opcode)) {
        draft->is_understood = false;
        return !ptx_has(opcode, "s32") && !ptx_has(opcode, "i8");
    }
    if (ptx_is(opcode, "mov selp")) {
        return describe_move(draft);
    }
    return !saturates(opcode) && !registers_is_product(draft->access) &&
           (converts_floats(opcode) ? describe_conversion(draft) : describe_arithmetic(draft));
}

static bool has_plain_result(const Draft *draft)
{
    const GPtrArray *writes = draft->access->writes;
    const Packing result = draft->site.result;
    return writes->len == 1 && !draft->access->names_others &&
           ((const Register *)writes->pdata[0])->bits ==
               (int)(8 * result.type->size * result.lanes);
}

WatchSite *watch_site_new(const SiteFinder *finder, const Access *access)
{
    const Statement *statement = access->statement;
    if (!statement->operands[0]) {
        return NULL;
    }
    g_autoptr(GString) formula = g_string_new(NULL);
    const Packing packing = packing_of(statement->opcode);
    Draft draft = {finder,
                   access,
                   {(guint)json_array_size(finder->described), packing, .operand = packing},
                   formula,
                   .is_understood = true};
    if (!describe(&draft)) {
        return NULL;
    }
    const SourceLine source = statement->source ? *statement->source : (SourceLine){0};
    const Location where = {statement->opcode, finder->function->name, source.file, source.line,
                            statement->place};
    if (!draft.is_understood || (!draft.site.is_atomic && !has_plain_result(&draft))) {
        watch_leave(finder->rewritten, &where);
        return NULL;
    }
    for (guint i = 0; i < draft.site.count; i++) {
        draft.site.passes_infinity[i] = passes_infinity(statement, draft.site.operands[i]);
    }
    json_t *described =
        watch_add_site(finder->described, &where, draft.site.result.type->name, formula->str);
    record_set_flag(described, "library", draft.is_library);
    sources_describe_callers(&source, described);
    return g_memdup2(&draft.site, sizeof draft.site);
}
