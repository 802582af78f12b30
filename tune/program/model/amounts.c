/* Traces an integer back to its sizeofs, through variables, fields, parameters and results. */
#include "tune/program/model/walk.h"

/* A literal's value, or 0. */
static guint64 number_of(const Model *model, const AstNode *node)
{
    node = without_casts(node);
    const Token *token = sources_spot(model->sources, node->detail.spelled).token;
    return token && node->detail.form == FORM_INTEGER ? g_ascii_strtoull(token->text, NULL, 0) : 0;
}

/* The bytes of one to four doubles, written as a number. */
static bool is_width(const Model *model, const AstNode *node)
{
    const guint64 number = number_of(model, node);
    return number > 0 && number <= 4 * sizeof(double) && number % sizeof(double) == 0;
}

bool divides_by_width(const Model *model, const AstNode *quotient)
{
    const guint64 shift = number_of(model, ast_last_child(quotient));
    return *quotient->detail.operation == '>' ? shift >= 3 && shift <= 5
                                              : is_width(model, ast_last_child(quotient));
}

/* What an integer is. A sum is the greater of its parts. */
typedef enum {
    AMOUNT_CONSTANT,
    AMOUNT_BYTES, /* a multiple of a sizeof */
    AMOUNT_COUNT,
} Amount;

typedef struct {
    Survey *survey;
    GPtrArray *elements; /* of the sizeofs that are found */
    GHashTable *amounts; /* of the variables that have been traced */
} Trace;

static Amount trace_amount(const Trace *trace, const AstNode *node);

/* A variable holds bytes if all that it is given does, but for a 0 to start from. */
static Amount trace_variable(const Trace *trace, const AstNode *declaration)
{
    const char *key = key_of(trace->survey->model, declaration);
    const GPtrArray *values = g_hash_table_lookup(trace->survey->integers, key);
    Amount *known = g_hash_table_lookup(trace->amounts, key);
    if (known || !values) {
        return known ? *known : AMOUNT_COUNT;
    }
    known = g_new0(Amount, 1);
    g_hash_table_insert(trace->amounts, (char *)key, known);
    const Walk walk = {trace->survey, .model = trace->survey->model};
    Amount amount = AMOUNT_CONSTANT;
    bool is_scaled = false;
    FOR_EACH (const AstNode, value, values) {
        const bool scales = g_str_equal(value->detail.operation, "*=");
        const Amount given = trace_amount(trace, scales ? ast_last_child(value) : value);
        is_scaled |= scales && given == AMOUNT_BYTES;
        if (!scales && !is_zero(&walk, value)) {
            const bool is_number = without_casts(value)->detail.form == FORM_INTEGER;
            amount = MAX(amount, is_number ? AMOUNT_COUNT : given);
        }
    }
    return *known = is_scaled ? AMOUNT_BYTES : amount;
}

static Amount trace_operator(const Trace *trace, const AstNode *node)
{
    const char *operation = node->detail.operation;
    const guint found = trace->elements->len;
    const Amount right = trace_amount(trace, ast_last_child(node));
    const Amount left = trace_amount(trace, ast_child(node, node->children->len - 2));
    if (g_str_equal(operation, "/") && right == AMOUNT_BYTES) {
        g_ptr_array_set_size(trace->elements, (int)found);
        return AMOUNT_COUNT;
    }
    if (IS_ONE_OF(operation, "+", "-") && (is_width(trace->survey->model, ast_child(node, 0)) ||
                                           is_width(trace->survey->model, ast_last_child(node)))) {
        return AMOUNT_COUNT;
    }
    if (g_str_equal(operation, "*") && (left == AMOUNT_BYTES || right == AMOUNT_BYTES)) {
        return AMOUNT_BYTES;
    }
    return IS_ONE_OF(operation, "/", "<<", "&") && left == AMOUNT_BYTES ? left : MAX(left, right);
}

static Amount trace_amount(const Trace *trace, const AstNode *node)
{
    node = without_casts(node);
    void *element = g_hash_table_lookup(trace->survey->sizes, node);
    if (element) {
        g_ptr_array_add(trace->elements, element);
        return AMOUNT_BYTES;
    }
    if (node->kind == AST_BINARY || node->kind == AST_CONDITIONAL) {
        return trace_operator(trace, node);
    }
    if ((node->kind == AST_NAME || node->kind == AST_CALL) && node->target) {
        return trace_variable(trace, node->target);
    }
    return node->detail.form == FORM_INTEGER ? AMOUNT_CONSTANT : AMOUNT_COUNT;
}

bool amount_is_bytes(Survey *survey, const AstNode *size, GPtrArray *elements)
{
    g_autoptr(GHashTable) amounts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    return trace_amount(&(Trace){survey, elements, amounts}, size) == AMOUNT_BYTES;
}
