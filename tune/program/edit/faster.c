/*
 * pow(x, 2.0) becomes x * x if x is a name. Anything longer goes to a small function that the
 * patch adds, so that it is written and evaluated once.
 */
#include "tune/program/edit/faster.h"

#include "tune/program/edit/helpers.h"

static const Token *closer_of(const Term *call)
{
    return token_closer(call->site->at.token + 1);
}

static bool is_call_of(const Term *term, const char *function)
{
    return term->kind == TERM_CALL && g_str_equal(term->function, function) && term->site &&
           term->site->at.file->original && token_is(term->site->at.token + 1, "(");
}

/* The comma before a last argument that is a number: `2`, `2.0`, `(double)2` or `Real(2.0)`. */
static const Token *comma_before_number(const Term *call, double *number)
{
    const Token *literal = NULL;
    const Token *token = closer_of(call) - 1;
    for (; token > call->site->at.token && !token_is(token, ","); token--) {
        if ((token->kind == TOKEN_LITERAL && literal) ||
            (token->kind == TOKEN_PUNCTUATION && !IS_ANY(token, "(", ")"))) {
            return NULL;
        }
        literal = token->kind == TOKEN_LITERAL ? token : literal;
    }
    *number = literal ? g_ascii_strtod(literal->text, NULL) : 0;
    return literal && token_is(token, ",") ? token : NULL;
}

static bool is_in_macro_body(const AstNode *node, const void *data G_GNUC_UNUSED)
{
    return node->detail.spelled.path != node->detail.written.path ||
           node->detail.spelled.offset != node->detail.written.offset;
}

/* `x`, `p.x` or `p->x`, and no macro. It has the type that it is passed as, so no int has. */
static bool has_plain_base(const Term *call, const Token *comma)
{
    const Term *base = call->operands->pdata[0];
    const AstNode *node = ast_unwrap(base->node);
    bool is_plain = base->kind == TERM_VARIABLE && node->kind == AST_NAME &&
                    g_str_equal(node->name, comma[-1].text) &&
                    node->type->kind == (base->is_float ? TYPE_FLOAT : TYPE_DOUBLE) &&
                    !strstr(node->type->spelling, "volatile") &&
                    !ast_find(node, is_in_macro_body, NULL);
    for (const Token *token = call->site->at.token + 2; token < comma; token++) {
        is_plain = is_plain && (token->kind == TOKEN_WORD || IS_ANY(token, ".", "->"));
    }
    return is_plain;
}

/* A macro may put any operator round its argument, and a whole number would overflow. */
int faster_exponent(const Term *term)
{
    if (!is_call_of(term, "pow") || term->operands->len != 2 ||
        term->node->type->kind == TYPE_LONG_DOUBLE || term->site->at.token->in_directive) {
        return 0;
    }
    const SourceFile *file = term->site->at.file;
    const Term *exponent = term->operands->pdata[1];
    double number = 0;
    const Token *comma = comma_before_number(term, &number);
    const bool is_bare = comma && comma + 2 == closer_of(term);
    return comma && exponent->is_constant &&
                   (is_bare || (exponent->kind == TERM_CAST && exponent->value == number)) &&
                   !((const Term *)term->operands->pdata[0])->is_constant &&
                   (number == 2 || number == 3 || number == 4) &&
                   !(file->in_gpu_unit && file->in_host_unit)
               ? (int)number
               : 0;
}

static bool is_on_device(const Formula *formula)
{
    return formula->function->is_device && !formula->function->is_host;
}

const char *faster_intrinsic(const Formula *formula, const Term *term)
{
    static const char *const intrinsics[][2] = {
        {"exp", "__expf"},   {"exp10", "__exp10f"}, {"log", "__logf"},
        {"log2", "__log2f"}, {"log10", "__log10f"}, {"sin", "__sinf"},
        {"cos", "__cosf"},   {"tan", "__tanf"},     {"pow", "__powf"},
    };
    for (size_t i = 0; is_on_device(formula) && i < G_N_ELEMENTS(intrinsics); i++) {
        if (is_call_of(term, intrinsics[i][0]) && !term->site->at.token->in_directive) {
            return intrinsics[i][1];
        }
    }
    return NULL;
}

static const Token *token_before(const Site *site)
{
    return ast_token_at(site->at.file->lexed, site->begin) - 1;
}

Term *faster_reciprocal_root(const Formula *formula, const Term *term)
{
    Term *divisor = term->kind == TERM_OPERATOR && g_str_equal(term->node->detail.operation, "/")
                        ? term->operands->pdata[1]
                        : NULL;
    return divisor && is_on_device(formula) && is_call_of(divisor, "sqrt") &&
                   token_is(token_before(divisor->site), "/") &&
                   !divisor->site->at.token->in_directive
               ? divisor
               : NULL;
}

/* Whether an operator before a token may bind it tighter than a product would: `a / -x`, `(int)x`.
 */
static bool is_bound_from_left(const Token *token)
{
    while (IS_ANY(token - 1, "+", "-")) {
        token--;
    }
    return IS_ANY(token - 1, "/", "%", "!", ")");
}

static void edit_reciprocal_root(const Rewrite *rewrite, GArray *edits)
{
    const Site *site = rewrite->term->site;
    const Token *slash = token_before(site);
    const char *name = rewrite->is_float ? "rsqrtf" : "rsqrt";
    if (slash[-1].kind == TOKEN_LITERAL && g_ascii_strtod(slash[-1].text, NULL) == 1 &&
        !is_bound_from_left(slash - 1)) {
        edits_add(edits, site->at.file, slash[-1].begin, site->end, "%s", name);
    } else {
        edits_add(edits, site->at.file, slash->begin, slash->end, "*");
        edits_add(edits, site->at.file, site->begin, site->end, "%s", name);
    }
}

static void edit_product(const Term *call, const Token *comma, int exponent, GArray *edits)
{
    const Site *site = call->site;
    const Token *first = site->at.token + 2;
    const Token *closer = closer_of(call);
    const bool in_macro = call->at.token != token_before(site) + 1;
    const AstNode *parent = call->node->parent;
    while (parent->kind == AST_IMPLICIT_CAST) {
        parent = parent->parent;
    }
    const bool is_bare =
        !in_macro && !(parent->kind == AST_UNARY && is_bound_from_left(token_before(site) + 1)) &&
        IS_ANY(token_before(site), "=", "+=", "-=", "(", ",", "+", "-", "return") &&
        IS_ANY(closer + 1, ";", ")", ",", "+", "-");
    g_autoptr(GString) text = g_string_new(is_bare ? "" : "(");
    for (int i = 0; i < exponent; i++) {
        g_string_append_printf(text, "%s%.*s", i > 0 ? " * " : "",
                               (int)(comma[-1].end - first->begin),
                               site->at.file->text + first->begin);
    }
    edits_add(edits, site->at.file, site->begin, closer->end, "%s%s", text->str,
              is_bare ? "" : ")");
}

static void edit_power(const Rewrite *rewrite, Helpers *helpers, GArray *edits)
{
    const Term *call = rewrite->term;
    const Site *site = call->site;
    const int exponent = faster_exponent(call);
    double number = 0;
    const Token *comma = comma_before_number(call, &number);
    /* A float base of a double call is widened first. */
    const bool is_widened =
        ((const Term *)call->operands->pdata[0])->is_float && !rewrite->is_float;
    if (exponent < 4 && has_plain_base(call, comma) && !is_widened && !rewrite->has_cast) {
        edit_product(call, comma, exponent, edits);
        return;
    }
    const char *name =
        helpers_need(helpers, rewrite->formula->function, site->at, exponent, rewrite->is_float);
    edits_add(edits, site->at.file, site->begin, site->end, "%s", name);
    edits_add(edits, site->at.file, comma[-1].end, closer_of(call)[-1].end, "%s", "");
}

void faster_edit(const Model *model, const GArray *rewrites, GArray *edits)
{
    g_autoptr(Helpers) helpers = helpers_new(model->sources);
    FOR_EACH (const Rewrite, rewrite, rewrites) {
        const Term *call = rewrite->term;
        if (faster_exponent(call) > 0) {
            edit_power(rewrite, helpers, edits);
        } else if (g_str_equal(call->function, "sqrt")) {
            edit_reciprocal_root(rewrite, edits);
        } else if (rewrite->is_float) {
            edits_add(edits, call->site->at.file, call->site->begin, call->site->end, "%s",
                      faster_intrinsic(rewrite->formula, call));
        }
    }
    helpers_define(helpers, edits);
}
