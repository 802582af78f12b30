/* The slots of declarations, and the typedefs and macros that their types go by. */
#include "tune/program/model/walk.h"

static Alias *new_alias(const Walk *walk, const char *key, const char *name, GPtrArray *definitions)
{
    Alias *alias = MODEL_NEW(walk->model, Alias, name, definitions, model_list(walk->model));
    g_hash_table_insert(walk->survey->aliases, (char *)key, alias);
    g_ptr_array_add(walk->model->aliases, alias);
    return alias;
}

static Site *plain_site(const Walk *walk, Spot word)
{
    Site *site = token_has_double(walk->survey, word.token) ? word_site(walk, word) : NULL;
    return site && g_str_equal(site->as_float, "float") ? site : NULL;
}

static Alias *typedef_alias(const Walk *walk, const AstNode *node)
{
    Alias *alias = g_hash_table_lookup(walk->survey->aliases, node->detail.usr);
    if (node->type->kind != TYPE_DOUBLE || !g_str_equal(node->type->spelling, "double") ||
        node->detail.pattern) {
        return NULL;
    }
    if (node->is_external) {
        return alias ? alias
                     : new_alias(walk, node->detail.usr, node->name, model_list(walk->model));
    }
    g_auto(Words) words = words_of_declaration(walk, node);
    Site *site =
        words.spots->len == 1 ? plain_site(walk, g_array_index(words.spots, Spot, 0)) : NULL;
    if (!site || words.comma) {
        return NULL;
    }
    alias = alias ? alias : new_alias(walk, node->detail.usr, node->name, model_list(walk->model));
    if (!g_ptr_array_find(alias->definitions, site, NULL)) {
        g_ptr_array_add(alias->definitions, site);
    }
    return alias;
}

static Alias *macro_alias(const Walk *walk, const char *name)
{
    Alias *alias = g_hash_table_lookup(walk->survey->aliases, name);
    if (alias) {
        return alias;
    }
    GPtrArray *definitions = model_list(walk->model);
    const GArray *macros = g_hash_table_lookup(walk->model->sources->macros, name);
    for (guint i = 0; macros && i < macros->len; i++) {
        const Macro *macro = &g_array_index(macros, Macro, i);
        Site *site = macro->end == macro->body + 1 && !token_is(macro->body, name)
                         ? plain_site(walk, (Spot){macro->name.file, macro->body})
                         : NULL;
        if (!site) {
            return NULL;
        }
        g_ptr_array_add(definitions, site);
    }
    return new_alias(walk, name, name, definitions);
}

Site *word_site(const Walk *walk, Spot word)
{
    const Token *token = word.token;
    if (word_is_double(token->text, strlen(token->text))) {
        g_autofree char *as_float = spelling_as_float(token->text);
        return site_at(walk->model, word, token->begin, token->end,
                       model_text(walk->model, "%s", as_float));
    }
    const AstNode *named = g_hash_table_lookup(walk->survey->typedefs, token);
    Alias *alias = named ? typedef_alias(walk, named) : macro_alias(walk, token->text);
    Site *site =
        alias ? site_at(walk->model, word, token_qualifier(token)->begin, token->end, "float")
              : NULL;
    if (site && !site->alias) {
        site->alias = alias;
        g_ptr_array_add(alias->uses, site);
    }
    return site;
}

Slot *word_slot(const Walk *walk, Spot word, const Token *comma)
{
    Site *site = word_site(walk, word);
    if (site) {
        return site_slot(walk->model, site, comma);
    }
    const AstNode *named = g_hash_table_lookup(walk->survey->typedefs, word.token);
    if (named) {
        return declared_slot(walk, named);
    }
    Slot *slot = slot_new(walk->model);
    const GArray *macros = g_hash_table_lookup(walk->model->sources->macros, word.token->text);
    FOR_EACH (const Macro, macro, macros) {
        for (const Token *token = macro->body; token < macro->end; token++) {
            if (!token_is(token, word.token->text) && token_has_double(walk->survey, token)) {
                slot_join(slot, word_slot(walk, (Spot){macro->name.file, token}, NULL));
            }
        }
    }
    return slot;
}

Slot *words_slot(const Walk *walk, const Words *words)
{
    Slot *slot = NULL;
    FOR_EACH (const Spot, word, words->spots) {
        Site *site = words->start ? word_site(walk, *word) : NULL;
        if (site) {
            site->start = words->start;
        }
        slot = slot_join(slot, word_slot(walk, *word, site ? words->comma : NULL));
    }
    return slot;
}

const char *key_of(Model *model, const AstNode *declaration)
{
    const AstNode *parent = declaration->parent;
    if (declaration->kind == AST_PARAMETER && parent && parent->kind == AST_FUNCTION) {
        guint place = 0;
        for (guint i = 0; ast_child(parent, i) != declaration; i++) {
            place += ast_child(parent, i)->kind == AST_PARAMETER;
        }
        return model_text(model, "%s %u", key_of(model, parent), place);
    }
    /* A method must keep the signature of those that it overrides. */
    return declaration->detail.is_virtual
               ? model_text(model, "%s %s", declaration->name, declaration->type->spelling)
           : *declaration->detail.usr ? declaration->detail.usr
                                      : model_text(model, "%p", (const void *)declaration);
}

Slot *keyed_slot(Survey *survey, const char *key)
{
    if (!g_hash_table_contains(survey->keyed, key)) {
        g_hash_table_insert(survey->keyed, (char *)key, slot_new(survey->model));
    }
    return g_hash_table_lookup(survey->keyed, key);
}

Slot *template_slot(const Walk *walk, const AstNode *declaration)
{
    if (!declaration || !declaration->detail.pattern ||
        !spelling_has_double(declaration->detail.pattern_arguments)) {
        return NULL;
    }
    Slot *slot = keyed_slot(walk->survey, declaration->detail.pattern);
    slot->is_template = true;
    return slot;
}

Slot *unwritten_slot(const Walk *walk, const AstNode *node)
{
    Slot *slot = template_slot(walk, ast_is_expression(node) ? walk->node : node);
    return slot
               ? slot
               : slot_keep(
                     slot_new(walk->model), spot_of(walk, node),
                     "its type is not written where it could be changed, as in a macro's argument");
}

void use_template(const Walk *walk, Slot *use, const AstNode *instance)
{
    Slot *slot = template_slot(walk, instance);
    if (slot && use) {
        g_ptr_array_add(walk->survey->template_uses, use);
        g_ptr_array_add(walk->survey->template_uses, slot);
    }
}

bool is_deduced(const Walk *walk, const AstNode *declaration)
{
    g_auto(Words) words = words_of_declaration(walk, declaration);
    return words.is_deduced;
}

static bool has_overload(const Walk *walk, const AstNode *function, const char *spelling)
{
    const GPtrArray *others = g_hash_table_lookup(walk->overloads, function->name);
    for (guint i = 0; others && i < others->len; i++) {
        const AstNode *other = others->pdata[i];
        /* A template takes the calls that a plain function no longer fits exactly. */
        const bool competes = other->detail.is_template
                                  ? !spelling && !function->is_instance
                                  : spelling || function->detail.form != FORM_CONSTRUCTOR;
        if (competes && g_str_equal(other->scope, function->scope) &&
            !g_str_equal(other->type->spelling, function->type->spelling) &&
            (!spelling || g_str_equal(other->type->spelling, spelling))) {
            return true;
        }
    }
    return false;
}

bool is_overloaded(const Walk *walk, const AstNode *function)
{
    return has_overload(walk, function, NULL);
}

bool has_float_twin(const Walk *walk, const AstNode *function)
{
    g_autofree char *twin = spelling_as_float(function->type->spelling);
    return !function->is_instance && has_overload(walk, function, twin);
}

/* Whether the files hold `template ... name ... float ...;`, which instantiates it elsewhere. */
static bool is_instantiated_for_float(const Walk *walk, const AstNode *function)
{
    FOR_EACH (const SourceFile, file, walk->model->sources->files) {
        bool is_instantiation = false;
        bool is_named = false;
        for (const Token *token = source_first_token(file); token->kind != TOKEN_END; token++) {
            is_instantiation = (is_instantiation && !IS_ANY(token, ";", "{")) ||
                               (token_is(token, "template") && !token_is(token + 1, "<"));
            is_named =
                is_instantiation && (is_named || IS_ANY(token, function->name, function->scope));
            if (is_named && !token->is_skipped && token_is(token, "float")) {
                return true;
            }
        }
    }
    return false;
}

const char *reason_of_function(const Walk *walk, const AstNode *function, bool in_signature)
{
    Model *model = walk->model;
    if (has_float_twin(walk, function)) {
        return model_text(model, "%s() has an overload for floats, which its callers will use",
                          function->name);
    }
    if (!function->is_instance && template_slot(walk, function) && function->is_definition) {
        return model_text(model, "%s() is specialised for doubles", function->name);
    }
    if (!in_signature || function->is_definition || function->detail.is_defaulted ||
        g_hash_table_contains(walk->survey->defined, key_of(model, function)) ||
        (function->detail.pattern && is_instantiated_for_float(walk, function))) {
        return NULL;
    }
    return model_text(model, "the definition of %s() is not among the sources", function->name);
}

static const char *reason_of_type(const AstType *type)
{
    static const char *const reasons[][2] = {
        {"chrono::", "it holds a time"},
        {"_distribution<", "for floats, this would draw other random numbers"},
        {"_Complex", "C's complex numbers are not retyped"},
        {")(", "it is the type of a function that is called through a pointer"},
        {"function<", "it is the type of a function that is called through a pointer"},
        {"__attribute__", "vector extensions fix the size in bytes"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(reasons); i++) {
        if (strstr(type->spelling, reasons[i][0])) {
            return reasons[i][1];
        }
    }
    return NULL;
}

static const AstNode *function_holding(const AstNode *node)
{
    return !node || node->kind == AST_FUNCTION ? node : function_holding(node->parent);
}

static const char *reason_of(const Walk *walk, const AstNode *node, const AstType *type)
{
    const AstNode *function = function_holding(node);
    const bool in_signature =
        node == function || (node->kind == AST_PARAMETER && node->parent == function);
    const char *reason = function ? reason_of_function(walk, function, in_signature) : NULL;
    if (!reason && node->detail.is_extern && node->kind == AST_VARIABLE &&
        !has_attribute(node, FORM_SHARED) &&
        !g_hash_table_contains(walk->survey->defined, key_of(walk->model, node))) {
        return "its definition is not among the sources";
    }
    if (node->parent && node->parent->kind == AST_OTHER &&
        starts_with_word(walk, node->parent, "catch")) {
        return "it catches what is thrown as a double";
    }
    return reason ? reason : reason_of_type(type);
}

Slot *declared_slot(const Walk *walk, const AstNode *node)
{
    const AstType *type = node->kind == AST_FUNCTION ? node->type->result : node->type;
    Slot *slot = g_hash_table_lookup(walk->survey->declared, node);
    if (slot || !type || !type_has_double(type)) {
        return slot;
    }
    if (node->is_external) {
        return slot_keep(slot_new(walk->model), (Spot){0},
                         model_text(walk->model, "%s is declared outside this folder", node->name));
    }
    g_auto(Words) words = words_of_declaration(walk, node);
    slot = words_slot(walk, &words);
    if (slot && type_innermost(type)->kind == TYPE_RECORD && strchr(type->spelling, '<')) {
        slot_join(slot, template_slot(walk, node)); /* as in pair<T, double> */
    }
    slot = slot ? slot : words.is_deduced ? slot_new(walk->model) : unwritten_slot(walk, node);
    slot_join(slot, keyed_slot(walk->survey, key_of(walk->model, node)));
    const char *reason = reason_of(walk, node, type);
    if (reason && function_holding(node) && strstr(reason, "() ")) {
        /* All that stays for one function's sake is listed once. */
        slot_root(slot_join(slot, keyed_slot(walk->survey, reason)))->has_twin |=
            has_float_twin(walk, function_holding(node));
    }
    slot_keep(slot, spot_of(walk, node), reason);
    slot_root(slot)->is_clock |= strstr(type->spelling, "chrono::") != NULL;
    slot_root(slot)->is_device |= strstr(type->spelling, "::device_") != NULL; /* Thrust's */
    g_hash_table_insert(walk->survey->declared, (void *)node, slot);
    return slot;
}
