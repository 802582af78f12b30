/* What can be told only from all the formulas together: ranges, clocks, and what templates need. */
#include "tune/program/model/library.h"
#include "tune/program/model/walk.h"

enum {
    FARTHEST_CLOCK = 3 /* integer variables between a clock and its use */
};

/* What a formula's terms bring into it, by themselves or as a named constant. */
typedef struct {
    const Term *out_of_range;
    bool has_limit;
    bool has_epsilon;
    bool has_variable;
} Contents;

typedef struct {
    GHashTable *out_of_range; /* the groups that are given such a constant, and its term */
    GHashTable *epsilons;
} Constants;

static Contents contents_of(const Formula *formula, const Constants *constants)
{
    Contents contents = {0};
    g_autoptr(GPtrArray) terms = term_flatten(formula->root);
    FOR_EACH (const Term, term, terms) {
        const Slot *root = term->slot ? slot_root(term->slot) : NULL;
        const Term *extreme =
            term->is_out_of_range ? term : g_hash_table_lookup(constants->out_of_range, root);
        const bool is_epsilon =
            term->is_epsilon || g_hash_table_contains(constants->epsilons, root);
        contents.out_of_range = extreme ? extreme : contents.out_of_range;
        contents.has_epsilon |= is_epsilon;
        contents.has_limit |= is_epsilon || term->is_limit;
        contents.has_variable |= root && !extreme && !is_epsilon && !term->is_limit;
    }
    return contents;
}

static bool find_constants(const Model *model, const Constants *constants)
{
    bool found = false;
    FOR_EACH (const Formula, formula, model->formulas) {
        const Contents contents = contents_of(formula, constants);
        Slot *sink = formula->sink && !contents.has_variable ? slot_root(formula->sink) : NULL;
        if (sink && contents.out_of_range) {
            found |=
                g_hash_table_insert(constants->out_of_range, sink, (Term *)contents.out_of_range);
        }
        if (sink && contents.has_epsilon) {
            found |= g_hash_table_add(constants->epsilons, sink);
        }
    }
    return found;
}

/*
 * What is computed from 1e-300 cannot be a float. DBL_EPSILON and DBL_MAX must be those of the type
 * that they are used with.
 */
void settle_ranges(Survey *survey)
{
    Model *model = survey->model;
    const Constants constants = {model_table(model, false), model_table(model, false)};
    while (find_constants(model, &constants)) {
    }
    GPtrArray *with_limits = model_list(model);
    FOR_EACH (Formula, formula, model->formulas) {
        const Contents contents = contents_of(formula, &constants);
        const Term *extreme = contents.out_of_range;
        if (extreme) {
            slot_keep(formula->sink, extreme->at,
                      model_text(model, "%g is outside the range of a float", extreme->value));
        }
        if (contents.has_limit) {
            g_ptr_array_add(with_limits, formula);
        }
    }
    FOR_EACH (const Formula, formula, with_limits) {
        join_formula(formula);
    }
}

/*
 * A template that only stores and moves its T, as a container does, serves floats and doubles at
 * once. One that computes, or meets a plain double, makes all its users agree.
 */
void settle_templates(Survey *survey)
{
    FOR_EACH (const Formula, formula, survey->model->formulas) {
        g_autoptr(GPtrArray) terms = term_flatten(formula->root);
        FOR_EACH (const Term, term, terms) {
            if (term->slot && terms->len > 1) {
                slot_root(term->slot)->computes = true;
            }
        }
    }
    const GPtrArray *uses = survey->template_uses;
    for (bool joined = true; joined;) {
        joined = false;
        for (guint i = 0; i < uses->len; i += 2) {
            Slot *root = slot_root(uses->pdata[i + 1]);
            if ((root->computes || root->has_text || root->reason) &&
                root != slot_root(uses->pdata[i])) {
                slot_join(root, uses->pdata[i]);
                joined = true;
            }
        }
    }
}

typedef struct {
    Survey *survey;
    int distance;
} ClockSearch;

static bool reads_clock(const AstNode *node, const void *data)
{
    const ClockSearch *search = data;
    if (!node->target || (node->kind != AST_NAME && node->kind != AST_CALL)) {
        return false;
    }
    if (node->target->is_external) {
        return IS_ONE_OF(node->name, "tv_sec", "tv_usec", "tv_nsec") ||
               library_kind(node->name) == LIBRARY_CLOCK ||
               strstr(node->target->detail.pattern_arguments, "chrono::");
    }
    const GPtrArray *values =
        g_hash_table_lookup(search->survey->integers, key_of(search->survey->model, node->target));
    const ClockSearch further = {search->survey, search->distance + 1};
    for (guint i = 0; values && search->distance < FARTHEST_CLOCK && i < values->len; i++) {
        if (ast_find(values->pdata[i], reads_clock, &further)) {
            return true;
        }
    }
    return false;
}

static bool has_time(Survey *survey, const Formula *formula, bool with_integers)
{
    g_autoptr(GPtrArray) terms = term_flatten(formula->root);
    FOR_EACH (const Term, term, terms) {
        if ((term->slot && slot_root(term->slot)->is_clock) ||
            (with_integers && term->kind == TERM_INTEGER &&
             ast_find(term->node, reads_clock, &(ClockSearch){survey, 0}))) {
            return true;
        }
    }
    return false;
}

/* A float cannot hold the time of day to the second. */
static void keep_clocks(Survey *survey)
{
    for (bool spreads = true, is_first = true; spreads; is_first = false) {
        spreads = false;
        FOR_EACH (const Formula, formula, survey->model->formulas) {
            Slot *sink = formula->sink ? slot_root(formula->sink) : NULL;
            if (sink && !sink->is_clock && !sink->is_device &&
                has_time(survey, formula, is_first)) {
                slot_keep(sink, formula->root->at, "it holds a time, or is computed from one");
                sink->is_clock = spreads = true;
            }
        }
    }
}

static bool spread_device_data(const Formula *formula)
{
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    g_autoptr(GPtrArray) terms = term_flatten(formula->root);
    bool meets_device = false;
    for (guint i = 0; i <= terms->len; i++) {
        const Slot *slot = i < terms->len ? ((const Term *)terms->pdata[i])->slot : formula->sink;
        if (slot && !slot_root(slot)->is_clock) {
            g_ptr_array_add(roots, slot_root(slot));
            meets_device |= slot_root(slot)->meets_device;
        }
    }
    bool spreads = false;
    FOR_EACH (Slot, root, roots) {
        spreads |= meets_device && !root->meets_device;
        root->meets_device = meets_device;
    }
    return spreads;
}

void settle_reach(Survey *survey)
{
    FOR_EACH (const Function, function, survey->model->functions) {
        FOR_EACH (Slot, slot, function->slots) {
            slot_root(slot)->is_device |= function->is_device;
            slot_root(slot)->meets_device |= slot_root(slot)->is_device;
        }
    }
    keep_clocks(survey);
    for (bool spreads = true; spreads;) {
        spreads = false;
        FOR_EACH (const Formula, formula, survey->model->formulas) {
            spreads |= spread_device_data(formula);
        }
    }
}
