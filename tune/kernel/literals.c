#include "tune/kernel/literals.h"

#include <float.h>
#include <string.h>

#include "input/formula/infix.h"
#include "input/formula/prover.h"

/* A word before it would make it the declaration of something of the user's own. */
static bool opens_constant(const Token *token)
{
    return token_is(token, "R") && token_is(token + 1, "(") &&
           (token[-1].kind != TOKEN_NAME || token_is(token - 1, "return") ||
            token[-1].directive == 3);
}

static void clear_constant(void *constant)
{
    g_free(((Constant *)constant)->text);
}

static bool is_known(const GArray *constants, const char *text)
{
    for (guint i = 0; i < constants->len; i++) {
        if (strcmp(g_array_index(constants, Constant, i).text, text) == 0) {
            return true;
        }
    }
    return false;
}

static bool check_value(Formula *pool, const Node *value, GError **error)
{
    g_auto(Prover) prover;
    prover_init(&prover, pool);
    g_autofree char *reason =
        prover_ask(&prover, value, NULL, DBL_MANT_DIG) ? NULL : prover_explain(&prover);
    return !reason || FAIL(error, FAULT_INPUT, "%s", reason);
}

static void append_constant(GArray *constants, const char *text, const Node *value, Formula *pool)
{
    const Constant constant = {g_strdup(text), value, node_call(pool, "neg", value, NULL)};
    g_array_append_val(constants, constant);
}

static bool add_constant(GArray *constants, Token *name, Formula *pool, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const Token *token = name + 2, *end = token_closer(name + 1); token < end; token++) {
        g_string_append_len(text, token->text.start, (gssize)span_length(token->text));
    }
    if (is_known(constants, text->str)) {
        return true;
    }
    if (g_regex_match_simple("(^|[-+*(])\\d+/\\d+($|[-+*/)])", text->str, G_REGEX_RAW, 0) &&
        !strpbrk(text->str, ".M")) {
        return token_refuse(name, error,
                            "without fpmap, R(%.60s) would divide integers; write 1.0/3 for 1/3",
                            text->str);
    }
    g_autoptr(GError) cause = NULL;
    const Node *value =
        infix_parse_constant(pool, (Span){text->str, text->str + text->len}, &cause);
    if (!value || !check_value(pool, value, &cause)) {
        return token_refuse(
            name, error,
            "in R(%.60s), %s. R takes a constant, such as R(0.1) or R(2*M_PI/3), and "
            "no macro: put the R in the macro",
            text->str, cause->message);
    }
    append_constant(constants, text->str, value, pool);
    return true;
}

GArray *literals_find_constants(const GArray *tokens, Formula *pool, GError **error)
{
    g_autoptr(GArray) constants = g_array_new(FALSE, FALSE, sizeof(Constant));
    g_array_set_clear_func(constants, clear_constant);
    for (Token *token = &g_array_index(tokens, Token, 0); token->kind != TOKEN_END; token++) {
        /* Those in code that is left out are for the header, and one that is wrong there can wait.
         */
        if (opens_constant(token) &&
            !add_constant(constants, token, pool, token->edit ? NULL : error) && !token->edit) {
            return NULL;
        }
    }
    return g_steal_pointer(&constants);
}

static bool is_floating(const Token *token)
{
    const char *marks = span_starts(token->text, "0x") ? "pP" : ".eE";
    return token->kind == TOKEN_NUMBER &&
           strcspn(token->text.start, marks) < span_length(token->text);
}

bool literals_is_rounded(const Token *token)
{
    if (!is_floating(token)) {
        return g_str_has_prefix(token->text.start, "M_") && token->kind == TOKEN_NAME &&
               g_regex_match_simple(
                   "^M_(E|LOG2E|LOG10E|LN2|LN10|PI(_[24])?|[12]_PI|2_SQRTPI|SQRT2|SQRT1_2)\\b",
                   token->text.start, G_REGEX_RAW, 0);
    }
    mpfr_t value;
    mpfr_init2(value, g_ascii_tolower(token->text.end[-1]) == 'f' ? FLT_MANT_DIG : DBL_MANT_DIG);
    g_autofree char *text = token_text(token);
    const bool rounded = mpfr_strtofr(value, text, NULL, 0, MPFR_RNDN) != 0;
    mpfr_clear(value);
    return rounded;
}

char *literals_add_typed(GArray *constants, const Token *token, Formula *pool)
{
    if (!is_floating(token) && !literals_is_rounded(token)) {
        return NULL;
    }
    const bool suffixed = token->kind == TOKEN_NUMBER && strchr("fFlL", token->text.end[-1]);
    g_autofree char *text = g_strndup(token->text.start, span_length(token->text) - suffixed);
    if (!is_known(constants, text)) {
        const Node *value = infix_parse_constant(pool, (Span){text, strchr(text, '\0')}, NULL);
        if (!value) {
            return NULL;
        }
        append_constant(constants, text, value, pool);
    }
    return g_steal_pointer(&text);
}

bool literals_is_in_code(const Token *token)
{
    return !token->directive || token_is(token - token->directive + 2, "define");
}

Token *literals_next_bare(Token *token)
{
    while (token->kind != TOKEN_END && (token->edit || opens_constant(token))) {
        token = token->edit ? token + 1 : token_closer(token + 1);
    }
    return token;
}

void literals_mark_exact(const GArray *tokens)
{
    static const char *const extremes[] = {"INFINITY", "NAN",         "FLT_MAX",
                                           "FLT_MIN",  "FLT_EPSILON", "DBL_MAX",
                                           "DBL_MIN",  "DBL_EPSILON", NULL};
    for (Token *token = literals_next_bare(&g_array_index(tokens, Token, 0));
         token->kind != TOKEN_END; token = literals_next_bare(token + 1)) {
        if (literals_is_in_code(token) && ((is_floating(token) && !literals_is_rounded(token)) ||
                                           token_is_any(token, extremes))) {
            token_edit(token, "fpmap::exact<decltype(%.*s)>{%.*s}", (int)span_length(token->text),
                       token->text.start, (int)span_length(token->text), token->text.start);
        }
    }
}
