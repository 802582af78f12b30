#include "tune/kernel/parameters.h"

#include <string.h>

enum {
    ALIAS_DEPTH_LIMIT = 8,
    WORD_LIMIT = 200,
};

static const struct {
    const char *words; /* without int, where that adds nothing */
    ElementKind kind;
    size_t size;
} fixed_types[] = {
    {"float", ELEMENT_FLOATING, 4},   {"double", ELEMENT_FLOATING, 8},
    {"int", ELEMENT_SIGNED, 4},       {"unsigned", ELEMENT_UNSIGNED, 4},
    {"long", ELEMENT_SIGNED, 8},      {"unsigned long", ELEMENT_UNSIGNED, 8},
    {"long long", ELEMENT_SIGNED, 8}, {"unsigned long long", ELEMENT_UNSIGNED, 8},
    {"short", ELEMENT_SIGNED, 2},     {"unsigned short", ELEMENT_UNSIGNED, 2},
    {"char", ELEMENT_SIGNED, 1},      {"unsigned char", ELEMENT_UNSIGNED, 1},
    {"bool", ELEMENT_UNSIGNED, 1},    {"uint", ELEMENT_UNSIGNED, 4},
    {"ptrdiff_t", ELEMENT_SIGNED, 8}, {"size_t", ELEMENT_UNSIGNED, 8},
    {"int8_t", ELEMENT_SIGNED, 1},    {"uint8_t", ELEMENT_UNSIGNED, 1},
    {"int16_t", ELEMENT_SIGNED, 2},   {"uint16_t", ELEMENT_UNSIGNED, 2},
    {"int32_t", ELEMENT_SIGNED, 4},   {"uint32_t", ELEMENT_UNSIGNED, 4},
    {"int64_t", ELEMENT_SIGNED, 8},   {"uint64_t", ELEMENT_UNSIGNED, 8},
};

typedef struct {
    const GArray *outline;
    const GPtrArray *types;
    GString *words;
    int stars;
    int seen;
    bool is_const;
} Spelling;

static bool find_named(const GPtrArray *types, const char *word, guint *index)
{
    return g_ptr_array_find_with_equal_func((GPtrArray *)types, word, g_str_equal, index);
}

/* Gathers the words of a type, through its aliases and without its qualifiers. */
static void spell(Spelling *spelling, Tokens tokens, int depth)
{
    static const char *const idle[] = {
        "__restrict__", "__restrict", "volatile", "__grid_constant__", "signed", "std", ":", NULL};
    for (const Token *token = tokens.first; token < tokens.end && spelling->seen++ < WORD_LIMIT;
         token++) {
        g_autofree char *word = token_text(token);
        const Declaration *alias =
            depth < ALIAS_DEPTH_LIMIT && !find_named(spelling->types, word, NULL)
                ? outline_find_alias(spelling->outline, token)
                : NULL;
        if (token->directive && !tokens.first->directive) {
            continue;
        }
        if (alias) {
            spell(spelling, alias->meaning, depth + 1);
        } else if (token_is(token, "*")) {
            spelling->stars++;
        } else if (token_is(token, "const")) {
            spelling->is_const = spelling->is_const || spelling->stars == 0;
        } else if (!token_is_any(token, idle) &&
                   !(token_is(token, "int") && spelling->words->len > 0)) {
            g_string_append_printf(spelling->words, "%s%s", spelling->words->len > 0 ? " " : "",
                                   word);
        }
    }
}

static bool find_kind(const Spelling *spelling, Parameter *parameter)
{
    for (size_t i = 0; i < G_N_ELEMENTS(fixed_types); i++) {
        if (strcmp(spelling->words->str, fixed_types[i].words) == 0) {
            parameter->kind = fixed_types[i].kind;
            parameter->size = fixed_types[i].size;
            return true;
        }
    }
    return find_named(spelling->types, spelling->words->str, &parameter->type);
}

static bool add_parameter(GArray *parameters, Spelling spelling, Tokens tokens, GError **error)
{
    Token *end = tokens.first;
    while (end < tokens.end && !token_is(end, "=") && !token_is(end, "[")) {
        end++;
    }
    if (end - tokens.first < 2 || end[-1].kind != TOKEN_NAME) {
        return token_refuse(tokens.first, error, "each of the kernel's parameters needs a name");
    }
    for (const Token *token = end; token < tokens.end; token++) {
        spelling.stars += token_is(token, "[");
    }
    const int brackets = spelling.stars;
    spelling.stars = 0;
    spell(&spelling, (Tokens){tokens.first, end - 1}, 0);
    Parameter parameter = {token_text(end - 1), spelling.stars + brackets > 0,
                           .is_const = spelling.is_const};
    const bool known = find_kind(&spelling, &parameter) && spelling.stars + (brackets > 0) <= 1;
    g_array_append_val(parameters, parameter);
    return known ||
           token_refuse(
               end - 1, error,
               "%.40s is of type '%.60s%.*s'. A parameter must be one of --types, a float, "
               "a double or an integer, or a pointer to one",
               parameter.name, spelling.words->str, spelling.stars, "****");
}

static void clear_parameter(void *parameter)
{
    g_free(((Parameter *)parameter)->name);
}

GArray *parameters_of(const Declaration *kernel, const GArray *outline, const GPtrArray *types,
                      GError **error)
{
    g_autoptr(GArray) parameters = g_array_new(FALSE, FALSE, sizeof(Parameter));
    g_array_set_clear_func(parameters, clear_parameter);
    for (Token *first = kernel->meaning.first; first < kernel->meaning.end;) {
        Token *end = first;
        while (end < kernel->meaning.end && !token_is(end, ",")) {
            end++;
        }
        g_autoptr(GString) words = g_string_new(NULL);
        if (!add_parameter(parameters, (Spelling){outline, types, .words = words},
                           (Tokens){first, end}, error)) {
            return NULL;
        }
        first = end + 1;
    }
    return g_steal_pointer(&parameters);
}
