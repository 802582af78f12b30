/*
 * libclang gives no place for a built-in type, or for a macro that stands for one. So the words of
 * a type are found among the tokens: back from a declaration's name, or on from a cast's start.
 */
#include "tune/program/model/walk.h"

enum {
    DEEPEST_MACRO = 8
};

typedef struct {
    const Survey *survey;
    SourceFile *file;
    Words words;
    Spot call; /* the name of the macro whose body is being read, or nothing */
} Scan;

static bool has_double(const Survey *survey, const Token *token, int depth)
{
    if (token->kind != TOKEN_WORD) {
        return false;
    }
    if (word_is_double(token->text, strlen(token->text))) {
        return !token_is(token - 1, "long") && !token_is(token + 1, "long");
    }
    const Sources *sources = survey->model->sources;
    const Macro *macro = sources_macro(sources, token);
    if (!macro || macro->takes_arguments || depth == DEEPEST_MACRO) {
        return g_hash_table_contains(survey->typedefs, token) ||
               g_hash_table_contains(sources->double_macros, token->text);
    }
    bool found = false;
    for (const Token *word = macro->body; word < macro->end; word++) {
        if (token_is(word, "(")) {
            return false; /* an expression with a cast, and no type */
        }
        found = found || has_double(survey, word, depth + 1);
    }
    return found;
}

bool token_has_double(const Survey *survey, const Token *token)
{
    return has_double(survey, token, 0);
}

const Token *token_qualifier(const Token *name)
{
    while (token_is(name - 1, "::")) {
        const bool is_named =
            name[-2].kind == TOKEN_WORD && !IS_ANY(name - 2, "return", "else", "const");
        name -= is_named ? 2 : 1;
    }
    return name;
}

/* The token that starts the argument for a parameter of the macro, or NULL. */
static const Token *argument_for(const Scan *scan, const Token *parameter)
{
    const Macro *macro =
        scan->call.token ? sources_macro(scan->survey->model->sources, scan->call.token) : NULL;
    if (!macro || !macro->takes_arguments || macro->name.file != scan->file ||
        parameter < macro->body || parameter >= macro->end ||
        !token_is(scan->call.token + 1, "(")) {
        return NULL;
    }
    const Token *argument = scan->call.token + 2;
    for (const Token *name = macro->name.token + 2; name < macro->body; name += 2) {
        if (token_is(name, parameter->text)) {
            return argument;
        }
        while (!IS_ANY(argument, ",", ")", "")) {
            argument = token_is(argument, "(") ? token_closer(argument) : argument;
            argument += argument->kind != TOKEN_END;
        }
        argument += token_is(argument, ",");
    }
    return NULL;
}

static bool take(Scan *scan, const Token *token)
{
    const Token *argument = argument_for(scan, token);
    argument = argument && token_is(argument, "const") ? argument + 1 : argument;
    if (argument && token_has_double(scan->survey, argument)) {
        g_array_append_vals(scan->words.spots, &(Spot){scan->call.file, argument}, 1);
        return true;
    }
    const bool found = token_has_double(scan->survey, token);
    if (found) {
        g_array_append_vals(scan->words.spots, &(Spot){scan->file, token}, 1);
    }
    return found;
}

static void take_all(Scan *scan, const Token *begin, const Token *end)
{
    for (const Token *token = begin; token < end; token++) {
        take(scan, token);
    }
}

/* Whether the token before this one belongs to something else: code, a directive or a macro. */
static bool is_first(const Token *token)
{
    return token[-1].kind == TOKEN_END || (token->starts_line && token[-1].in_directive) ||
           (token->in_directive &&
            (token->starts_line || (token[-1].starts_line) ||
             (token[-2].kind != TOKEN_END && token_is(token - 2, "define"))));
}

/* How many angle brackets a token closes. */
static int closes(const Token *token)
{
    return IS_ANY(token, ">", ">>", ">>>") ? (int)strlen(token->text) : 0;
}

static const Token *angle_opener(const Token *token)
{
    for (int depth = 0; !IS_ANY(token, ";", "{", "}", ""); token--) {
        depth += closes(token) - token_is(token, "<");
        if (depth <= 0) {
            return token;
        }
    }
    return NULL;
}

static const Token *angle_closer(const Token *token)
{
    for (int depth = 0; !IS_ANY(token, ";", "{", "}", ""); token++) {
        depth += token_is(token, "<") - closes(token);
        if (depth <= 0) {
            break;
        }
    }
    return token;
}

static const Token *opener_of(const Token *token)
{
    for (int depth = 0; token[-1].kind != TOKEN_END; token--) {
        depth += IS_ANY(token, ")", "]", "}") - IS_ANY(token, "(", "[", "{");
        if (depth <= 0) {
            break;
        }
    }
    return token;
}

/* Reads a type from its start, up to what is no part of one. */
static void scan_forward(Scan *scan, const Token *token)
{
    for (; token->kind == TOKEN_WORD || IS_ANY(token, "::", "<"); token++) {
        if (token_is(token, "<")) {
            const Token *closer = angle_closer(token);
            take_all(scan, token, closer);
            if (!closes(closer)) {
                return;
            }
            token = closer;
        } else if (!take(scan, token) && scan->words.spots->len == 0 &&
                   g_str_has_prefix(token->text, "__a") && token_is(token + 1, "(")) {
            token = token_closer(token + 1); /* __align__ or __attribute__ */
        }
        scan->words.is_deduced |= token_is(token, "auto");
        if (token->kind == TOKEN_END) {
            return;
        }
    }
}

/* For a declarator after a comma, the type is at the start of the statement. */
static void scan_list(Scan *scan, const Token *comma)
{
    const Token *start = comma;
    while (!is_first(start) && !IS_ANY(start - 1, ";", "{", "(") &&
           !(token_is(start - 1, "}") && !token_is(start, ",")) &&
           !(token_is(start - 1, ":") && IS_ANY(start - 2, "public", "private", "protected"))) {
        start = IS_ANY(start - 1, ")", "]", "}") ? opener_of(start - 1) : start - 1;
    }
    scan_forward(scan, start);
    scan->words.comma = comma;
    if (!start->in_directive && !token_is(start - 1, "(") && scan->words.spots->len == 1) {
        const Token *word = g_array_index(scan->words.spots, Spot, 0).token;
        scan->words.start = IS_ANY(word + 1, ">", ">>", ">>>", ",") ? NULL : start;
    }
}

/* Steps back over `Class<T>::` and the like, and gives the first token of the qualified name. */
static const Token *scan_qualifiers(Scan *scan, const Token *name, bool takes)
{
    while (token_is(name - 1, "::")) {
        const Token *opener = closes(name - 2) ? angle_opener(name - 2) : NULL;
        if (takes) {
            take_all(scan, opener ? opener - 1 : name - 2, name);
        }
        name = opener ? opener - 1 : name[-2].kind == TOKEN_WORD ? name - 2 : name - 1;
    }
    return name;
}

static void scan_backward(Scan *scan, const Token *name, bool may_be_listed)
{
    for (const Token *next = scan_qualifiers(scan, name, false); !is_first(next); next--) {
        const Token *token = next - 1;
        const Token *opener = closes(token) ? angle_opener(token) : NULL;
        if (opener && !token_is(opener - 1, "template")) {
            take_all(scan, opener, token);
            scan_qualifiers(scan, opener - 1, true);
            return;
        }
        if (take(scan, token) || token_is(token - 1, "::")) {
            scan_qualifiers(scan, token, true);
            return;
        }
        scan->words.is_deduced |= IS_ANY(token, "auto", "__auto_type");
        if (token_is(token, ")") &&
            IS_ANY(opener_of(token) - 1, "decltype", "typeof", "__typeof__", "__typeof")) {
            scan->words.is_deduced = true;
            return;
        }
        if (token_is(token, ")") && opener_of(token)[-1].text[0] == '_') {
            next = opener_of(token); /* an attribute, such as __launch_bounds__(128) */
        } else if (token_is(token, ",") && may_be_listed) {
            scan_list(scan, token);
            return;
        } else if (token->kind != TOKEN_WORD && !IS_ANY(token, "*", "&", "&&") &&
                   !(token_is(token, "(") && IS_ANY(next, "*", "&"))) {
            return;
        }
    }
}

static Scan new_scan(const Walk *walk, const AstNode *node, Spot spot)
{
    return (Scan){walk->survey,
                  spot.file,
                  {.spots = g_array_new(FALSE, FALSE, sizeof(Spot))},
                  sources_spot(walk->model->sources, node->detail.written)};
}

void words_clear(Words *words)
{
    g_array_unref(words->spots);
}

/* A lambda's `operator()` is placed at the end of its parameters. */
static void scan_trailing_result(Scan *scan, const Token *name)
{
    const Token *token = token_is(name + 1, "(") ? token_closer(name + 1) : name;
    while (token->kind != TOKEN_END && !IS_ANY(token, "->", "{", ";")) {
        token++;
    }
    if (token_is(token, "->")) {
        scan->words.is_deduced = false;
        scan_forward(scan, token + 1);
    }
}

Words words_of_declaration(const Walk *walk, const AstNode *node)
{
    const Spot name = spelled_spot(walk, node);
    Scan scan = new_scan(walk, node, name);
    if (name.token && (!*node->name || g_str_has_prefix(node->name, name.token->text))) {
        if (token_is(name.token - 1, "using")) {
            scan_forward(&scan, name.token + 2);
        } else {
            scan_backward(&scan, name.token, node->kind != AST_PARAMETER);
        }
    } else {
        /* The compiler declared it, for a lambda or a range `for`. */
        scan.words.is_deduced = g_str_equal(node->name, "operator()") ||
                                (node->kind == AST_VARIABLE && g_str_has_prefix(node->name, "__"));
    }
    if (scan.words.is_deduced && node->kind == AST_FUNCTION && name.token) {
        scan_trailing_result(&scan, name.token);
    }
    /* The name may be a macro's argument, and the type in its body. */
    const Spot first = sources_spot(walk->model->sources, node->detail.first);
    if (scan.words.spots->len == 0 && !scan.words.is_deduced && first.token &&
        first.token->in_directive) {
        scan.file = first.file;
        scan.words = (Words){.spots = scan.words.spots};
        scan_forward(&scan, first.token);
    }
    return scan.words;
}

Words words_of_expression(const Walk *walk, const AstNode *node)
{
    const Spot written = sources_spot(walk->model->sources, node->detail.written);
    const bool is_type = written.token && token_has_double(walk->survey, written.token);
    const Spot start = is_type ? written : spelled_spot(walk, node);
    Scan scan = new_scan(walk, node, start);
    const Token *token = start.token;
    if (!token) {
        return scan.words;
    }
    token += IS_ANY(token, "sizeof", "alignof", "_Alignof", "__alignof__");
    if (token_is(token, "new") && token_is(token + 1, "(")) {
        token = token_closer(token + 1);
    }
    scan_forward(&scan, token + IS_ANY(token, "(", ")"));
    return scan.words;
}

Words words_of_name(const Walk *walk, const AstNode *node)
{
    const Spot name = spelled_spot(walk, node);
    Scan scan = new_scan(walk, node, name);
    if (name.token) {
        scan_qualifiers(&scan, name.token, true);
        if (token_is(name.token + 1, "<") && !token_is(name.token, "operator") &&
            name.token->kind == TOKEN_WORD && node->target && node->target->kind == AST_FUNCTION) {
            take_all(&scan, name.token + 1, angle_closer(name.token + 1));
        }
    }
    return scan.words;
}
