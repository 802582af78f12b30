#include "rewrite/rewrite.h"

#include <float.h>

#include "rewrite/arithmetic.h"
#include "rewrite/control.h"
#include "rewrite/emit.h"
#include "rewrite/fast_math.h"
#include "rewrite/functions.h"
#include "rewrite/summary.h"

/* A node's steps, made when first needed. Once its site is done, both are the site's result. */
typedef struct {
    Forms altered;
    StepId native;
} Evaluated;

typedef struct {
    Graph *graph;
    const RewriteOptions *options;
    Arithmetic arithmetic;
    FastMath fast;
    GArray *values; /* of Evaluated, by a node's index */
    guint next_node;
    guint applied_counts[FAST_MATH_PARTS];
} Rewriter;

static Evaluated *value_of(const Rewriter *rewriter, const GraphNode *node)
{
    return &g_array_index(rewriter->values, Evaluated, node->index);
}

static StepId native(Rewriter *rewriter, const GraphNode *node)
{
    Evaluated *value = value_of(rewriter, node);
    if (!value->native && !node->operands[0]) {
        value->native = steps_add(rewriter->graph->steps,
                                  (Step){node->kind, node->type, .immediate = node->immediate});
    } else if (!value->native) {
        StepId operands[3] = {0};
        for (int i = 0; i < 3 && node->operands[i]; i++) {
            operands[i] = native(rewriter, node->operands[i]);
        }
        value->native = arithmetic_native(&rewriter->arithmetic, node, operands);
    }
    return value->native;
}

static Forms *altered(Rewriter *rewriter, const GraphNode *node)
{
    Forms *value = &value_of(rewriter, node)->altered;
    if (!value->plain && !node->operands[0]) {
        value->plain = native(rewriter, node);
    } else if (!value->plain) {
        Forms *operands[3] = {0};
        for (int i = 0; i < 3 && node->operands[i]; i++) {
            operands[i] = altered(rewriter, node->operands[i]);
        }
        *value = arithmetic_apply(&rewriter->arithmetic, node, operands);
    }
    return value;
}

/* Whether all that a lane takes from outside its site is finite, or if not `finite` is no NaN. */
static StepId is_sound(Rewriter *rewriter, const GraphNode *node, guint site, bool finite)
{
    Steps *steps = rewriter->graph->steps;
    if (node->site != site || !node->operands[0]) {
        const StepId value = native(rewriter, node);
        return finite ? IS_FINITE(value) : EQUAL(value, value);
    }
    StepId sound = is_sound(rewriter, node->operands[0], site, finite);
    for (int i = 1; i < 3 && node->operands[i]; i++) {
        sound = AND(sound, is_sound(rewriter, node->operands[i], site, finite));
    }
    return sound;
}

static void watch(Rewriter *rewriter, const GraphNode *lane, StepId result)
{
    Steps *steps = rewriter->graph->steps;
    const StepId infinite = EQUAL(ABSOLUTE(result), LIKE(result, HUGE_VAL));
    SET_FLAG(control_word(lane->site, SITE_INFINITIES),
             AND(infinite, is_sound(rewriter, lane, lane->site, true)));
    SET_FLAG(control_word(lane->site, SITE_NANS),
             AND(NOT(EQUAL(result, result)), is_sound(rewriter, lane, lane->site, false)));
}

/*
 * Programs keep integers among floats, such as a particle's type after its position. A small one
 * reads as a subnormal and a negative one as a NaN, so those are moved as they are.
 */
static StepId may_be_integer(Steps *steps, StepId value)
{
    const bool wide = steps_at(steps, value)->type == STEP_F64;
    const StepId largest_subnormal =
        LIKE(value, wide ? DBL_MIN - DBL_TRUE_MIN : (double)(FLT_MIN - FLT_TRUE_MIN));
    return NOT(LESS(largest_subnormal, ABSOLUTE(value)));
}

static StepId rewrite_lane(Rewriter *rewriter, const Site *site, GraphNode *lane, StepId spared)
{
    Steps *steps = rewriter->graph->steps;
    const GraphNode *form = fast_math_transform(&rewriter->fast, lane);
    g_array_set_size(rewriter->values, rewriter->graph->nodes->len);
    Forms result = *altered(rewriter, form);
    if (site->moves && rewriter->graph->is_whole) {
        const StepId moved = native(rewriter, lane->operands[0]);
        result = (Forms){.plain = SELECT(may_be_integer(steps, moved), moved, result.plain)};
    }
    if (spared) {
        result = (Forms){.plain = SELECT(spared, native(rewriter, lane), result.plain)};
    }
    if (rewriter->options->watched) {
        watch(rewriter, lane, result.plain);
    }
    *value_of(rewriter, lane) = (Evaluated){result, result.plain};
    return result.plain;
}

/* Fast math may use a site's inputs at a later one, by when their registers could have changed. */
static void read_inputs(Rewriter *rewriter, guint site, guint end_node)
{
    for (; rewriter->next_node < end_node; rewriter->next_node++) {
        const GraphNode *node = rewriter->graph->nodes->pdata[rewriter->next_node];
        if (node->site > site) {
            return;
        }
        if (node->site == site && node->kind == STEP_INPUT) {
            native(rewriter, node);
        }
    }
}

/* That of its operands, for a conversion. */
static StepType type_of(const Site *site)
{
    const GraphNode *lane = site->lanes->pdata[0];
    return lane->kind == STEP_CONVERT ? STEP_F64 : lane->type;
}

static void leave_function(const Rewriter *rewriter, const Site *site)
{
    const Location where = {site->instruction, site->function, site->file, site->line, site->place};
    graph_leave(rewriter->graph, &where, LEFT_FUNCTION, binary_of(type_of(site)));
}

/* A site whose instruction stays has no result for noise or fast math to act on, but a call. */
static bool is_affected(const RewriteOptions *options, const Site *site)
{
    const Mode *mode = &options->mode;
    const GraphNode *lane = site->lanes->pdata[0];
    if (site->copies && options->spares_copies) {
        return false;
    }
    if (site->role == ROLE_OPERANDS || (site->role == ROLE_RESULTS && lane->kind != STEP_CALL)) {
        return arithmetic_narrows(mode, binary_of(type_of(site))) ||
               (site->role == ROLE_OPERANDS && arithmetic_flushes(mode, type_of(site)));
    }
    if (site->role == ROLE_ATOMIC && !options->watched) {
        return arithmetic_narrows(mode, binary_of(type_of(site))) || mode->noise != NOISE_NONE;
    }
    return options->watched || arithmetic_alters(mode, type_of(site));
}

static void count_site(Rewriter *rewriter, Site *site)
{
    const Mode *mode = &rewriter->options->mode;
    const GraphNode *lane = site->lanes->pdata[0];
    bool *taken = rewriter->fast.taken;
    taken[FAST_FLUSH] = arithmetic_flushes(mode, lane->type) && !site->flushes;
    bool loosened = false;
    for (FastMathPart part = 0; part < FAST_MATH_PARTS; part++) {
        rewriter->applied_counts[part] += taken[part];
        loosened |= taken[part];
        taken[part] = false;
    }
    if (lane->kind == STEP_CALL && arithmetic_skips_calls(&rewriter->arithmetic, lane->type)) {
        leave_function(rewriter, site);
        site->altered = loosened;
    } else if (arithmetic_alters(mode, type_of(site))) {
        site->altered = loosened || mode->exponent_bits > 0 || mode->noise != NOISE_NONE;
    }
}

static void rewrite_site(Rewriter *rewriter, guint index, guint end_node)
{
    Steps *steps = rewriter->graph->steps;
    const RewriteOptions *options = rewriter->options;
    Site *site = rewriter->graph->sites->pdata[index];
    if (site->inexact && options->mode.noise != NOISE_NONE) {
        leave_function(rewriter, site);
    }
    if (!is_affected(options, site)) {
        return;
    }
    site->steps.first = steps->len;
    rewriter->arithmetic.flushes = site->flushes;
    rewriter->arithmetic.coarse_bits = functions_coarse_bits(site, options->mode.function_bits);
    read_inputs(rewriter, index, end_node);
    const StepId spared =
        options->masked ? EQUAL(CONTROL(control_word(index, SITE_CHOSEN)), U32(0)) : 0;
    for (guint i = 0; i < site->lanes->len; i++) {
        const StepId result = rewrite_lane(rewriter, site, site->lanes->pdata[i], spared);
        g_array_append_val(site->results, result);
    }
    /* Even a site that only passes on an earlier value needs a step, to count as replaced. */
    if (steps->len == site->steps.first) {
        U32(0);
    }
    site->steps.end = steps->len;
    count_site(rewriter, site);
}

static json_t *describe_sites(const Graph *graph)
{
    json_t *sites = json_array();
    FOR_EACH (const Site, site, graph->sites) {
        json_t *entry = json_object();
        record_set_text(entry, "instruction", site->instruction);
        record_set_text(entry, "function", site->function);
        record_set_integer(entry, "place", site->place);
        record_set_text(entry, "type", type_of(site) == STEP_F64 ? "f64" : "f32");
        if (*site->file) {
            record_set_text(entry, "file", site->file);
            record_set_integer(entry, "line", site->line);
        }
        json_array_append_new(sites, entry);
    }
    return sites;
}

static json_t *summarize(const Rewriter *rewriter, Rewritten *rewritten)
{
    const Mode *mode = &rewriter->options->mode;
    json_t *summary = summary_new();
    const char *name = NULL;
    const json_t *function = NULL;
    json_object_foreach (rewritten->functions, name, function) {
        summary_add(summary, function);
        rewritten->may_fuse |= record_flag(function, "may_fuse");
    }
    if (mode->fast_math != 0) {
        json_t *counts = json_object();
        for (FastMathPart part = 0; part < FAST_MATH_PARTS; part++) {
            if (mode_has(mode, part)) {
                record_set_integer(counts, fast_math_names[part], rewriter->applied_counts[part]);
            }
        }
        json_object_set_new(summary, "fast_math", counts);
    }
    return summary;
}

static StepRange steps_of(void (*make)(const Arithmetic *), const Arithmetic *arithmetic)
{
    const StepId first = arithmetic->steps->len;
    make(arithmetic);
    return (StepRange){first, arithmetic->steps->len};
}

void rewrite_graph(Graph *graph, const RewriteOptions *options, Rewritten *rewritten)
{
    const guint end_node = graph->nodes->len;
    g_autoptr(GHashTable) forms = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) values = g_array_new(FALSE, TRUE, sizeof(Evaluated));
    const bool allows_alarm = !options->masked && !options->watched;
    Rewriter rewriter = {graph,
                         options,
                         {graph->steps, &options->mode, options->quick,
                          .allows_alarm = allows_alarm, .guesses_exact = graph->is_whole},
                         {graph, &options->mode, .forms = forms},
                         .values = g_array_set_size(values, end_node)};
    const StepId first = graph->steps->len;
    *rewritten = (Rewritten){0};
    for (guint i = 0; i < graph->sites->len; i++) {
        rewrite_site(&rewriter, i, end_node);
    }
    if (graph->steps->len > first) {
        rewritten->control_words = control_size(graph->sites->len);
        graph->start = steps_of(arithmetic_start, &rewriter.arithmetic);
        graph->end = steps_of(arithmetic_end, &rewriter.arithmetic);
    }
    rewritten->may_alarm = quick_may_alarm(graph->steps);
    rewritten->functions = summary_of_functions(graph, &options->mode);
    rewritten->sites = describe_sites(graph);
    rewritten->summary = summarize(&rewriter, rewritten);
}

void rewritten_clear(Rewritten *rewritten)
{
    g_bytes_unref(rewritten->code);
    json_decref(rewritten->sites);
    json_decref(rewritten->summary);
    json_decref(rewritten->functions);
    json_decref(rewritten->kernels);
    *rewritten = (Rewritten){0};
}
