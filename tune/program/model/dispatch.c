/* Code that is chosen by a type. With a float it still compiles, and other code is chosen. */
#include "tune/program/model/walk.h"

bool starts_with_word(const Walk *walk, const AstNode *node, const char *word)
{
    const Token *token = spelled_spot(walk, node).token;
    return token && token_is(token, word);
}

static bool has_float_case(const Token *keyword)
{
    const Token *closer = token_closer(keyword + 1);
    for (const Token *token = keyword; token < closer; token++) {
        if (token_is(token, "float") && token_is(token + 1, ":")) {
            return true;
        }
    }
    return false;
}

void note_dispatch(Walk *walk, const AstNode *node)
{
    const AstNode *operand = node->kind == AST_EXPRESSION ? ast_child(node, 0) : NULL;
    if (!ast_is_expression(operand) || !type_has_double(operand->type)) {
        return;
    }
    const char *reason = NULL;
    if (starts_with_word(walk, node, "throw")) {
        reason = "it is thrown, and caught by its type";
    } else if (starts_with_word(walk, node, "_Generic") &&
               !has_float_case(spelled_spot(walk, node).token)) {
        reason = "a _Generic with no case for floats goes by its type";
    }
    if (reason) {
        slot_keep(read_object(walk, operand), spot_of(walk, node), reason);
    }
}

void note_specialisation(const Walk *walk, const AstNode *node)
{
    const Token *name =
        node->kind == AST_RECORD && node->detail.pattern ? spelled_spot(walk, node).token : NULL;
    if (!name || !IS_ANY(name - 1, "struct", "class") || !token_is(name - 2, ">") ||
        !token_is(name + 1, "<")) {
        return;
    }
    const char *arguments = node->detail.pattern_arguments;
    const char *type = spelling_has_double(arguments) ? "double"
                       : strstr(arguments, "float")   ? "float"
                                                      : NULL;
    if (type) {
        g_hash_table_add(walk->survey->specialised,
                         (char *)model_text(walk->model, "%s<%s>", name->text, type));
    }
}

static bool is_specialised(const Walk *walk, const Token *name, const char *type)
{
    g_autofree char *key = g_strdup_printf("%s<%s>", name->text, type);
    return g_hash_table_contains(walk->survey->specialised, key);
}

void keep_specialised(const Walk *walk, const AstNode *node)
{
    const Spot at = spot_of(walk, node);
    Slot *slot = at.file ? template_slot(walk, node) : NULL;
    for (const Token *token = slot ? ast_token_at(at.file->lexed, node->begin) : NULL;
         token && token->kind != TOKEN_END && token->begin < node->end; token++) {
        if (token_is(token + 1, "<") && is_specialised(walk, token, "double") &&
            !is_specialised(walk, token, "float")) {
            slot_keep(slot, (Spot){at.file, token},
                      model_text(walk->model, "%s is specialised for doubles, and not for floats",
                                 token->text));
        }
    }
}
