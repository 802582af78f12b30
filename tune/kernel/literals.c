#include "tune/kernel/literals.h"

#include <float.h>
#include <string.h>

#include "input/bounds.h"
#include "input/formula/infix.h"
#include "input/formula/prover.h"

static void clear_constant(void *constant)
{
    g_free(((Constant *)constant)->text);
    formula_free(((Constant *)constant)->pool);
}

void constants_init(Constants *constants)
{
    *constants = (Constants){g_array_new(FALSE, FALSE, sizeof(Constant)),
                             g_hash_table_new(g_str_hash, g_str_equal)};
    g_array_set_clear_func(constants->list, clear_constant);
}

void constants_clear(Constants *constants)
{
    g_clear_pointer(&constants->list, g_array_unref);
    g_clear_pointer(&constants->texts, g_hash_table_unref);
}

static bool check_value(Formula *pool, const Node *value, GError **error)
{
    g_auto(Prover) prover;
    prover_init(&prover, pool);
    g_autofree char *reason =
        prover_ask(&prover, value, NULL, DBL_MANT_DIG) ? NULL : prover_explain(&prover);
    return !reason || FAIL(error, FAULT_INPUT, "%s", reason);
}

bool constants_add(Constants *constants, const char *text, GError **error)
{
    if (g_hash_table_contains(constants->texts, text)) {
        return true;
    }
    g_autoptr(Formula) pool = formula_new();
    const Node *value = infix_parse_constant(pool, (Span){text, strchr(text, '\0')}, error);
    if (!value || !check_value(pool, value, error)) {
        return false;
    }
    const Node *negated = node_call(pool, "neg", value, NULL);
    const Constant constant = {g_strdup(text), g_steal_pointer(&pool), value, negated};
    g_array_append_val(constants->list, constant);
    g_hash_table_add(constants->texts, constant.text);
    return true;
}

static char *join(const Token *first, const Token *end)
{
    GString *text = g_string_new(NULL);
    for (; first < end; first++) {
        g_string_append(text, first->text);
    }
    return g_string_free(text, FALSE);
}

/* `typed` is the string that has its argument as the header's R() will see it. */
static bool add_users(Constants *constants, const Token *typed, const Unit *unit, GError **error)
{
    g_autoptr(GString) text = g_string_new_len(typed->text + 1, (gssize)strlen(typed->text) - 2);
    g_string_replace(text, " ", "", 0);
    if (g_regex_match_simple("(^|[-+*(])\\d+/\\d+($|[-+*/)])", text->str, G_REGEX_RAW, 0) &&
        !strpbrk(text->str, ".M")) {
        return unit_refuse(unit, typed->begin, error,
                           "without fpmap, R(%.60s) would divide integers; write 1.0/3 for 1/3",
                           text->str);
    }
    g_autoptr(GError) cause = NULL;
    return constants_add(constants, text->str, &cause) ||
           unit_refuse(unit, typed->begin, error,
                       "in R(%.60s), %s. R takes a constant, such as R(0.1) or R(2*M_PI/3), and "
                       "no macro: put the R in the macro",
                       text->str, cause->message);
}

static bool is_function_r(const AstNode *node, const void *data G_GNUC_UNUSED)
{
    return node->kind == AST_FUNCTION && strcmp(node->name, "R") == 0;
}

bool literals_take_users(Unit *unit, Constants *constants, bool strict, GError **error)
{
    const bool taken = ast_find(unit->ast->root, is_function_r, NULL) != NULL;
    for (const Token *mark = unit_token(unit, 0); mark->kind != TOKEN_END; mark++) {
        if (!token_is(mark, LITERAL_AS_TYPED)) {
            continue;
        }
        /* A word before the R would make it the declaration of something of the user's own. */
        const Token *name = mark - 2;
        const bool ours = !taken && (name[-1].kind != TOKEN_WORD || token_is(name - 1, "return"));
        unit_replace(unit, ours ? name->begin : mark->begin, mark[4].begin, "%s",
                     ours ? LITERAL_MACRO "(" : "");
        if (ours && !add_users(constants, mark + 2, unit, strict ? error : NULL) && strict) {
            return false;
        }
    }
    return true;
}

static bool is_floating_literal(const Token *token)
{
    const bool hex = g_ascii_strncasecmp(token->text, "0x", 2) == 0;
    return token->kind == TOKEN_LITERAL && (g_ascii_isdigit(*token->text) || *token->text == '.') &&
           strpbrk(token->text, hex ? "pP" : ".eE");
}

char *literal_text(const Token *token)
{
    if (!is_floating_literal(token)) {
        return g_str_has_prefix(token->text, "M_") &&
                       g_regex_match_simple("^M_(E|LOG2E|LOG10E|LN2|LN10|PI(_[24])?|[12]_PI|2_"
                                            "SQRTPI|SQRT2|SQRT1_2)$",
                                            token->text, G_REGEX_RAW, 0)
                   ? g_strdup(token->text)
                   : NULL;
    }
    GString *text = g_string_new(token->text);
    g_string_truncate(text, text->len - (strchr("fFlL", text->str[text->len - 1]) != NULL));
    g_string_replace(text, "'", "", 0);
    return g_string_free(text, FALSE);
}

bool literal_is_float(const Token *token)
{
    return token->kind == TOKEN_WORD ? !g_str_has_prefix(token->text, "M_")
                                     : g_ascii_tolower(token->text[strlen(token->text) - 1]) == 'f';
}

bool literal_is_exact(const Token *token)
{
    if (!is_floating_literal(token)) {
        return token_is(token, "INFINITY") || token_is(token, "NAN");
    }
    mpfr_t value;
    mpfr_init2(value, literal_is_float(token) ? FLT_MANT_DIG : DBL_MANT_DIG);
    g_autofree char *text = literal_text(token);
    const bool exact = mpfr_strtofr(value, text, NULL, 0, MPFR_RNDN) == 0;
    mpfr_clear(value);
    return exact;
}

bool is_math_call(const AstNode *node)
{
    return node->kind == AST_CALL && node->target && node->target->is_external &&
           (strcmp(node->target->scope, "fpmap_math") == 0 ||
            strcmp(node->target->scope, "fpmap_single") == 0);
}

bool is_sizeof(const Unit *unit, const AstNode *node)
{
    return node->kind == AST_EXPRESSION && token_is(unit_token(unit, node->begin), "sizeof");
}

/* These have a made-up value in the tree, and their true one only when the kernel is compiled. */
static bool is_stand_in(const AstNode *node, const void *unit)
{
    const AstNode *target = node->kind == AST_NAME ? node->target : NULL;
    if (target && target->is_external) {
        return strcmp(target->name, "warpSize") == 0 ||
               strcmp(target->scope, "numeric_limits") == 0;
    }
    return is_sizeof(unit, node) ||
           (target && target->end <= node->begin && ast_find(target, is_stand_in, unit));
}

bool has_true_value(const Unit *unit, const AstNode *node)
{
    return node->has_value && !ast_find(node, is_stand_in, unit);
}

typedef struct {
    const Unit *unit;
    bool deep;
    GString *text;
} Folder;

static bool fold(const Folder *folder, const AstNode *node);

static bool fold_inside(const Folder *folder, const char *before, const AstNode *node,
                        const char *after)
{
    g_string_append(folder->text, before);
    const bool folded = ast_is_expression(node) && fold(folder, node);
    g_string_append(folder->text, after);
    return folded;
}

static bool fold_call(const Folder *folder, const AstNode *node)
{
    if (strcmp(node->name, LITERAL_MACRO) == 0) {
        g_autofree char *inside =
            join(unit_token(folder->unit, node->begin) + 1, unit_token(folder->unit, node->end));
        g_string_append(folder->text, inside);
        return folder->deep;
    }
    bool folded = is_math_call(node);
    g_string_append(folder->text, node->name);
    for (guint i = 1; folded && i < node->children->len; i++) {
        folded = fold_inside(folder, i == 1 ? "(" : ",", ast_child(node, i), "");
    }
    g_string_append_c(folder->text, ')');
    return folded;
}

static bool fold_operator(const Folder *folder, const AstNode *node)
{
    static const char *const operators[] = {"+", "-", "*", "/", NULL};
    const bool binary = node->kind == AST_BINARY;
    const Token *symbol = unit_token(folder->unit, binary ? ast_child(node, 0)->end : node->begin);
    return token_is_any(symbol, operators) && (!binary || fold(folder, ast_child(node, 0))) &&
           fold_inside(folder, symbol->text, ast_last_child(node), "");
}

static bool fold(const Folder *folder, const AstNode *node)
{
    const TypeKind kind = node->type->kind;
    if (has_true_value(folder->unit, node)) {
        g_string_append_printf(folder->text,
                               node->value < 0 && node->type->is_signed ? "(%lld)" : "%llu",
                               node->value);
        return true;
    }
    if (folder->text->len > LIMIT_NODES || !(kind == TYPE_FLOAT || kind == TYPE_DOUBLE ||
                                             (kind == TYPE_LONG_DOUBLE && folder->deep))) {
        return false;
    }
    g_autofree char *literal = literal_text(unit_token(folder->unit, node->begin));
    const AstNode *variable = node->kind == AST_NAME ? node->target : NULL;
    switch (node->kind) {
    case AST_FLOATING_LITERAL:
    case AST_NAME:
        g_string_append(folder->text, literal ? literal : "");
        return literal || (folder->deep && variable && variable->kind == AST_VARIABLE &&
                           variable->type->is_const &&
                           fold_inside(folder, "(", ast_last_child(variable), ")"));
    case AST_IMPLICIT_CAST:
        return fold(folder, ast_child(node, 0));
    case AST_PARENTHESES:
    case AST_CAST:
        return fold_inside(folder, "(", ast_last_child(node), ")");
    case AST_UNARY:
    case AST_BINARY:
        return fold_operator(folder, node);
    default:
        return node->kind == AST_CALL && fold_call(folder, node);
    }
}

char *literals_fold(const Unit *unit, const AstNode *node, bool deep)
{
    const Folder folder = {unit, deep, g_string_new(NULL)};
    return g_string_free(folder.text, !fold(&folder, node));
}
