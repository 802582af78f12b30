#include "input/formula/fpcore.h"

#include <string.h>

#include "core/text.h"
#include "input/bounds.h"
#include "input/formula/lists.h"
#include "input/formula/lowering.h"
#include "input/formula/scanner.h"

/* x, which has the core's precision; or (! :precision integer x). */
static bool take_argument(Lowering *lowering, const Datum *argument, const Precision *precision)
{
    Formula *formula = lowering->formula;
    const guint length = datum_length(argument);
    const bool annotated = length >= 2 && length % 2 == 0 && datum_is(datum_item(argument, 0), "!");
    const Datum *word = annotated ? datum_item(argument, length - 1) : argument;
    if (!lowering_is_name(word)) {
        return lowering_refuse(lowering, argument, "%s",
                               length > 0 ? "an argument is an array, and fpmap runs only scalars"
                                          : "an argument must be a name");
    }
    g_autofree char *name = datum_text(word);
    if (formula_find_input(formula, name) >= 0) {
        return lowering_refuse(lowering, word, "two arguments are named %.40s", name);
    }
    if (formula->inputs->len == LIMIT_VARIABLES) {
        return lowering_refuse(lowering, word, "past the limit of %d variables", LIMIT_VARIABLES);
    }
    if (annotated && !lowering_read_context(lowering, argument, 1, &precision)) {
        return false;
    }
    const int slot = formula_add_input(formula, name);
    formula_slot(formula, slot)->is_whole = precision->bits == 0;
    formula_slot(formula, slot)->type = precision->format;
    g_array_append_val(lowering->scope, slot);
    return true;
}

/* ([x 1] [y 2]), in which no variable may stand. */
static bool take_example(Lowering *lowering, const Datum *example)
{
    Formula *formula = lowering->formula;
    g_array_set_size(lowering->scope, 0);
    for (guint i = 0; i < datum_length(example); i++) {
        const Datum *pair = datum_item(example, i);
        g_autofree char *name = datum_length(pair) == 2 ? datum_text(datum_item(pair, 0)) : NULL;
        const int input = name ? formula_find_input(formula, name) : -1;
        if (input < 0) {
            return lowering_refuse(lowering, pair,
                                   ":example takes pairs of an argument and a value");
        }
        const Node *value = lower_typed(lowering, datum_item(pair, 1), false);
        if (!value) {
            return false;
        }
        formula_slot(formula, formula_input_slot(formula, (guint)input))->example = value;
    }
    return true;
}

/* (FPCore [NAME] (ARGUMENT...) [:PROPERTY VALUE]... BODY) */
static bool take_core(Lowering *lowering, const Datum *core)
{
    Formula *formula = lowering->formula;
    const guint length = datum_length(core);
    const guint first = length > 1 && !datum_item(core, 1)->items ? 2 : 1;
    const Datum *name = lowering_property(core, first + 1, ":name");
    if (name ? !name->items : first == 2) {
        g_autofree char *given = datum_text(name ? name : datum_item(core, 1));
        formula->name = g_strstrip(text_one_line(given));
    }
    if (length < first + 2 || !datum_item(core, first)->items) {
        return lowering_refuse(lowering, core, "a core needs a list of arguments, and a body");
    }
    const Precision *precision = &(const Precision){"binary64", 53, NULL};
    if (!lowering_read_context(lowering, core, first + 1, &precision)) {
        return false;
    }
    lowering->bits = precision->bits;
    lowering->whole = precision->bits == 0;
    const Datum *arguments = datum_item(core, first);
    for (guint i = 0; i < datum_length(arguments); i++) {
        if (!take_argument(lowering, datum_item(arguments, i), precision)) {
            return false;
        }
    }
    if (!lowering_check_properties(lowering, core, first + 1)) {
        return false;
    }
    const Datum *precondition = lowering_property(core, first + 1, ":pre");
    const Datum *example = lowering_property(core, first + 1, ":example");
    formula->precondition = precondition ? lower_typed(lowering, precondition, true) : NULL;
    const Node *body = precondition && !formula->precondition
                           ? NULL
                           : lower_typed(lowering, datum_item(core, length - 1), false);
    formula->body = body && (!example || take_example(lowering, example)) ? body : NULL;
    return formula->body != NULL;
}

static Formula *make_formula(Span text, const Datum *core)
{
    g_autoptr(GArray) scope = g_array_new(FALSE, FALSE, sizeof(int));
    Lowering lowering = {formula_new(), text, .scope = scope};
    take_core(&lowering, core);
    return lowering.formula;
}

static bool check_cores(Span text, const Datum *all, GError **error)
{
    for (guint i = 0; i < datum_length(all); i++) {
        const Datum *core = datum_item(all, i);
        if (datum_length(core) == 0 || !datum_is(datum_item(core, 0), "FPCore")) {
            g_autofree char *place = scanner_place(text, core->text.start);
            return FAIL(error, FAULT_INPUT, "%s: expected (FPCore ...), and found '%s'", place,
                        span_excerpt((Span){core->text.start, text.end}).text);
        }
    }
    if (datum_length(all) > LIMIT_CORES) {
        return FAIL(error, FAULT_INPUT, "past the limit of %d cores", LIMIT_CORES);
    }
    return datum_length(all) > 0 || FAIL(error, FAULT_INPUT, "there is no (FPCore ...) in it");
}

GPtrArray *fpcore_parse(Span text, GError **error)
{
    if (span_length(text) > LIMIT_FPCORE_KIB << 10) {
        FAULT_SET(error, FAULT_INPUT, "past the limit of %d KiB for FPCore", LIMIT_FPCORE_KIB);
        return NULL;
    }
    /* Another encoding can show only in comments and names. */
    g_autofree char *valid = g_utf8_make_valid(text.start, (gssize)span_length(text));
    text = (Span){valid, strchr(valid, '\0')};
    g_autoptr(Datum) all = lists_parse(text, error);
    if (!all || !check_cores(text, all, error)) {
        return NULL;
    }
    GPtrArray *formulas = g_ptr_array_new_with_free_func((GDestroyNotify)formula_free);
    for (guint i = 0; i < datum_length(all); i++) {
        g_ptr_array_add(formulas, make_formula(text, datum_item(all, i)));
    }
    return formulas;
}

GPtrArray *fpcore_read(const char *path, GError **error)
{
    g_auto(Source) source = {0};
    if (!source_open(&source, path, error) ||
        (span_length(source.content) <= LIMIT_FPCORE_KIB << 10 &&
         !source_require_text(&source, error))) {
        return NULL;
    }
    GPtrArray *formulas = fpcore_parse(source.content, error);
    g_prefix_error(error, "%s: ", path);
    return formulas;
}
