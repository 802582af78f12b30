#include "tune/kernel/retype.h"

#include <string.h>

#include "input/source/preprocess.h"

static bool is_retyped(const GPtrArray *types, bool widened, Plain plain)
{
    return widened || types_find(types, plain_names[plain]) >= 0;
}

static void declare_type(GString *text, const char *identifier, const char *name, const char *as)
{
    if (!as) {
        g_string_append_printf(text,
                               "struct fpmap_%s { fpmap_%s() = default; "
                               "template <typename T> constexpr fpmap_%s(T) {} };\n",
                               identifier, identifier, identifier);
    }
    g_string_append_printf(text, "typedef %s%s %s", as ? as : "fpmap_", as ? "" : identifier,
                           identifier);
    if (plain_called(name) > PLAIN_FLOAT) {
        g_string_append_printf(text, ", %s", name);
    }
    g_string_append(text, ";\n");
}

char *retype_declarations(const GPtrArray *types, bool widened, const char *as)
{
    GString *text =
        g_string_new("#define " LITERAL_AS_TYPED "(text)\n"
                     "template <typename T> constexpr T R(T x) { return x; }\n"
                     "constexpr long double " LITERAL_MACRO "(long double x) { return x; }\n"
                     "constexpr long double FPMAP_INFINITY = 1, FPMAP_NAN = 1;\n");
    g_string_append_printf(text, "#define FPMAP_FLOAT %s\n#define FPMAP_DOUBLE %s\n",
                           is_retyped(types, widened, PLAIN_FLOAT) ? "long double" : "float",
                           is_retyped(types, widened, PLAIN_DOUBLE) ? "long double" : "double");
    for (Plain plain = 0; plain < PLAIN_COUNT; plain++) {
        declare_type(text, type_identifier(plain_names[plain]), plain_names[plain], as);
    }
    for (guint i = 0; i < types->len; i++) {
        if (plain_called(types->pdata[i]) == PLAIN_COUNT) {
            declare_type(text, type_identifier(types->pdata[i]), types->pdata[i], as);
        }
    }
    return g_string_free(text, FALSE);
}

bool holds_numbers(const AstType *type)
{
    bool holds = type->kind == TYPE_LONG_DOUBLE ||
                 (type->kind == TYPE_ARRAY && holds_numbers(type->element));
    for (guint i = 0; !holds && type->fields && i < type->fields->len; i++) {
        holds = holds_numbers(g_array_index(type->fields, AstField, i).type);
    }
    return holds;
}

void retype_note_change(Retyping *retyping, guint offset, bool needed)
{
    retyping->needs_edits |= needed;
    if (!retyping->changed.file || strcmp(retyping->changed.file, PREPROCESS_HEADERS) == 0) {
        retyping->changed = unit_place(retyping->unit, offset);
    }
}

void retype_doubt(Retyping *retyping, const AstNode *node, const char *reason)
{
    if (!retyping->doubt) {
        unit_refuse(retyping->unit, node->begin, &retyping->doubt, "%s", reason);
    }
}

bool retype_fold(Retyping *retyping, const AstNode *node, bool deep, const char *type)
{
    g_autofree char *text = literals_fold(retyping->unit, node, deep);
    if (!text || !constants_add(retyping->constants, text, NULL)) {
        return false;
    }
    unit_replace(retyping->unit, node->begin, node->end, "%s%s" LITERAL_MACRO "(%s)%s", type,
                 *type ? "(" : "", text, *type ? ")" : "");
    return true;
}

static bool retype_literal(Retyping *retyping, const Token *token, GError **error)
{
    Unit *unit = retyping->unit;
    g_autofree char *text = literal_text(token);
    const bool special = !text && literal_is_exact(token);
    const Plain plain = literal_is_float(token) ? PLAIN_FLOAT : PLAIN_DOUBLE;
    const char *type = type_identifier(plain_names[plain]);
    if (!(text || special) || !is_retyped(retyping->types, retyping->widened, plain)) {
        return true;
    }
    retype_note_change(retyping, token->begin, true);
    if (special) {
        unit_replace(unit, token->begin, token->end, "%s(FPMAP_%s)", type, token->text);
        return true;
    }
    unit_replace(unit, token->begin, token->end, "%s(" LITERAL_MACRO "(%s))", type, text);
    g_autoptr(GError) cause = NULL;
    return constants_add(retyping->constants, text, &cause) ||
           unit_refuse(unit, token->begin, error, "in %.60s, %s", text, cause->message);
}

static void retype_keyword(Retyping *retyping, const Token *token, Plain plain)
{
    /* On a GPU a long double is a double. */
    if (plain == PLAIN_DOUBLE && token_is(token - 1, "long")) {
        unit_replace(retyping->unit, token[-1].begin, token[-1].end, "%s", "");
    }
    if (is_retyped(retyping->types, retyping->widened, plain)) {
        unit_replace(retyping->unit, token->begin, token->end, "%s", type_identifier(token->text));
        retype_note_change(retyping, token->begin, true);
    } else if (plain > PLAIN_FLOAT) {
        retyping->uses[plain] = true;
        retype_note_change(retyping, token->begin, true);
    }
}

/*
 * Edits `const int n = 1e6` into the integer that it is, which the compiler may need to know.
 * Inside a function it must be made of literals alone. `ends` gets each such stretch, by its first
 * token.
 */
static void freeze_integers(Unit *unit, const AstNode *node, bool in_function, GHashTable *ends)
{
    const AstNode *from = ast_last_child(node);
    if ((node->kind == AST_CAST || node->kind == AST_IMPLICIT_CAST) && has_true_value(unit, node) &&
        from && (from->type->kind == TYPE_FLOAT || from->type->kind == TYPE_DOUBLE)) {
        g_autofree char *constant = literals_fold(unit, from, false);
        if (constant || !in_function) {
            unit_replace(unit, node->begin, node->end, "((%s)%lld)", node->type->spelling,
                         node->value);
            g_hash_table_insert(ends, (void *)unit_token(unit, node->begin),
                                (void *)(unit_token(unit, node->end) - 1));
            return;
        }
    }
    for (guint i = 0; i < node->children->len; i++) {
        freeze_integers(unit, node->children->pdata[i], in_function || node->kind == AST_FUNCTION,
                        ends);
    }
}

static Unit *retype_words(Retyping *retyping, Unit *kernel, GError **error)
{
    bool done = true;
    g_autoptr(GHashTable) frozen = g_hash_table_new(NULL, NULL);
    retyping->unit = kernel;
    freeze_integers(kernel, kernel->ast->root, false, frozen);
    for (const Token *token = unit_token(kernel, 0); done && token->kind != TOKEN_END; token++) {
        if (g_hash_table_contains(frozen, token)) {
            token = g_hash_table_lookup(frozen, token);
        } else if (token_is(token, LITERAL_MACRO) && token_closer(token + 1)->kind != TOKEN_END) {
            token = token_closer(token + 1);
        } else if (plain_called(token->text) < PLAIN_COUNT) {
            retype_keyword(retyping, token, plain_called(token->text));
        } else {
            done = retype_literal(retyping, token, error);
        }
    }
    Unit *edited = done ? unit_edited(kernel) : NULL;
    unit_forget_edits(kernel);
    return edited;
}

bool retype(Retyping *retyping, Unit *kernel, GError **error)
{
    g_autofree char *declarations =
        retype_declarations(retyping->types, retyping->widened, "long double");
    retyping->unit = retype_words(retyping, kernel, error);
    if (!retyping->unit || !unit_parse(retyping->unit, declarations, error)) {
        return false;
    }
    retype_expressions(retyping);
    return true;
}

void retyping_clear(Retyping *retyping)
{
    g_clear_pointer(&retyping->unit, unit_free);
    g_clear_error(&retyping->doubt);
}
