#include "rewrite/fast_math.h"

#include <string.h>

enum {
    TERM_LIMIT = 8,      /* that are regrouped at once; a longer chain is done in pieces */
    EXPANSION_LIMIT = 6, /* of terms into their own, in search of two that cancel */
};

typedef struct {
    GraphNode *node;
    bool negative;
} Addend;

/* A sum, or with no negative terms a product. */
typedef struct {
    Addend terms[TERM_LIMIT + EXPANSION_LIMIT];
    int count;
} Addends;

static GraphNode *make(FastMath *fast, StepKind kind, GraphNode *a, GraphNode *b, GraphNode *c)
{
    return graph_derive(fast->graph, (GraphNode){kind, a->type, .operands = {a, b, c}});
}

static GraphNode *make_constant(FastMath *fast, StepType type, double value)
{
    return graph_derive(fast->graph,
                        (GraphNode){STEP_CONSTANT, type, .immediate = steps_encode(type, value)});
}

static Addend unsigned_term(Addend term)
{
    while (term.node->kind == STEP_NEGATE) {
        term = (Addend){term.node->operands[0], !term.negative};
    }
    return term;
}

static GraphNode *signed_node(FastMath *fast, Addend term)
{
    return term.negative ? make(fast, STEP_NEGATE, term.node, NULL, NULL) : term.node;
}

static GraphNode *make_sum(FastMath *fast, Addend first, Addend second)
{
    const Addend terms[] = {unsigned_term(first), unsigned_term(second)};
    for (int i = 0; mode_has(fast->mode, FAST_CONTRACT) && i < 2; i++) {
        const GraphNode *form = g_hash_table_lookup(fast->forms, terms[i].node);
        form = form ? form : terms[i].node;
        if (form->kind == STEP_MULTIPLY) {
            fast->taken[FAST_CONTRACT] = true;
            GraphNode *factor = signed_node(fast, (Addend){form->operands[0], terms[i].negative});
            return make(fast, STEP_FMA, factor, form->operands[1], signed_node(fast, terms[1 - i]));
        }
    }
    return make(fast, second.negative ? STEP_SUBTRACT : STEP_ADD, signed_node(fast, first),
                second.node, NULL);
}

/* As a balanced tree, which is what shortens a chain of dependent instructions. */
static Addend join(FastMath *fast, StepKind kind, const Addend *terms, int count)
{
    if (count == 1) {
        return terms[0];
    }
    const Addend left = join(fast, kind, terms, count / 2);
    const Addend right = join(fast, kind, terms + count / 2, count - count / 2);
    return (Addend){.node = kind == STEP_MULTIPLY ? make(fast, kind, left.node, right.node, NULL)
                                                  : make_sum(fast, left, right)};
}

static bool is_sum(const GraphNode *node)
{
    return node->kind == STEP_ADD || node->kind == STEP_SUBTRACT;
}

/* Puts a term's two operands in its place. */
static void expand(Addends *addends, int place)
{
    const Addend whole = addends->terms[place];
    for (int i = addends->count++; i > place; i--) {
        addends->terms[i] = addends->terms[i - 1];
    }
    const bool subtracts = whole.node->kind == STEP_SUBTRACT;
    addends->terms[place] = (Addend){whole.node->operands[0], whole.negative};
    addends->terms[place + 1] = (Addend){whole.node->operands[1], whole.negative != subtracts};
    for (int i = place; is_sum(whole.node) && i <= place + 1; i++) {
        addends->terms[i] = unsigned_term(addends->terms[i]);
    }
}

static void drop(Addends *addends, int place)
{
    for (addends->count--; place < addends->count; place++) {
        addends->terms[place] = addends->terms[place + 1];
    }
}

static double constant_of(Addend term)
{
    const double value = steps_decode(term.node->type, term.node->immediate);
    return term.negative ? -value : value;
}

/* Cancels two terms, or adds two constants, and says whether there were any such. */
static bool collect_pair(FastMath *fast, Addends *addends)
{
    for (int i = 0; i < addends->count; i++) {
        for (int k = i + 1; k < addends->count; k++) {
            const Addend a = addends->terms[i];
            const Addend b = addends->terms[k];
            const bool constants = a.node->kind == STEP_CONSTANT && b.node->kind == STEP_CONSTANT;
            if (!constants && (a.node != b.node || a.negative == b.negative)) {
                continue;
            }
            const double sum = constants ? constant_of(a) + constant_of(b) : 0;
            drop(addends, k);
            if (sum == 0) {
                drop(addends, i);
            } else {
                addends->terms[i] = (Addend){.node = make_constant(fast, a.node->type, sum)};
            }
            return true;
        }
    }
    return false;
}

/*
 * Opens the latest sum among the terms, again and again, and keeps the shortest form that
 * collecting terms has given. This is what turns Kahan's (t - s) - y into zero.
 */
static bool simplify(FastMath *fast, GraphNode *sum, Addends *best)
{
    Addends addends = {{{.node = sum}}, 1};
    bool found = false;
    best->count = 3;
    for (int round = 0; round < EXPANSION_LIMIT; round++) {
        int latest = -1;
        for (int i = 0; i < addends.count; i++) {
            const GraphNode *node = addends.terms[i].node;
            if (is_sum(node) && (latest < 0 || node->index > addends.terms[latest].node->index)) {
                latest = i;
            }
        }
        if (latest < 0) {
            break;
        }
        expand(&addends, latest);
        while (collect_pair(fast, &addends)) {
            if (addends.count < best->count) {
                *best = addends;
                found = true;
            }
        }
    }
    return found;
}

/* The chain that ends in a sum or a product, through the links that nothing else uses. */
static Addends gather(GraphNode *last)
{
    Addends addends = {{{.node = last}}, 1};
    for (int i = 0; i < addends.count && addends.count < TERM_LIMIT;) {
        const GraphNode *node = addends.terms[i].node;
        const bool alike = is_sum(last) ? is_sum(node) : node->kind == last->kind;
        if (alike && (node == last || node->uses == 1)) {
            expand(&addends, i);
        } else {
            i++;
        }
    }
    return addends;
}

/* Puts three terms in the order (a b) c, and says whether joining a chain gives it another shape.
 */
static bool reshape(Addends *addends, const GraphNode *last)
{
    Addend *terms = addends->terms;
    const GraphNode *left = unsigned_term((Addend){.node = last->operands[0]}).node;
    const GraphNode *right = unsigned_term((Addend){.node = last->operands[1]}).node;
    if (addends->count == 3 && left == terms[0].node) {
        const Addend outer = terms[0];
        terms[0] = terms[1];
        terms[1] = terms[2];
        terms[2] = outer;
    }
    if (addends->count == 3) {
        return terms[0].node != terms[2].node || terms[0].negative != terms[2].negative;
    }
    return addends->count > 4 ||
           (addends->count == 4 && (left == terms[0].node || right == terms[3].node));
}

static GraphNode *reassociate(FastMath *fast, GraphNode *node)
{
    Addends addends;
    if (!is_sum(node) || !simplify(fast, node, &addends)) {
        addends = gather(node);
        if (!reshape(&addends, node)) {
            return NULL;
        }
    }
    fast->taken[FAST_REASSOCIATE] = true;
    return addends.count == 0
               ? make_constant(fast, node->type, 0)
               : signed_node(fast, join(fast, node->kind, addends.terms, addends.count));
}

/* As compilers do, a double is divided through its true reciprocal, and keeps its root. */
static GraphNode *approximate(FastMath *fast, GraphNode *node)
{
    GraphNode *a = node->operands[0];
    GraphNode *b = node->operands[1];
    const bool is_float = node->type == STEP_F32;
    const bool inverts = a->kind == STEP_CONSTANT && constant_of((Addend){.node = a}) == 1;
    GraphNode *rough = NULL;
    if (node->kind == STEP_DIVIDE && (is_float || !inverts)) {
        rough = is_float ? make(fast, STEP_APPROX_RECIPROCAL, b, NULL, NULL)
                         : make(fast, STEP_DIVIDE, make_constant(fast, node->type, 1), b, NULL);
        rough = inverts ? rough : make(fast, STEP_MULTIPLY, a, rough, NULL);
    } else if (is_float && (node->kind == STEP_SQRT || node->has_approx)) {
        rough = graph_derive(fast->graph, *node);
        rough->kind = node->has_approx ? STEP_APPROX_CALL : STEP_APPROX_SQRT;
    }
    fast->taken[FAST_APPROXIMATE] |= rough != NULL;
    return rough ? rough : node;
}

static GraphNode *transform(FastMath *fast, GraphNode *node, guint site)
{
    if (node->site != site || !node->operands[0]) {
        return node;
    }
    GraphNode *regrouped =
        mode_has(fast->mode, FAST_REASSOCIATE) && (is_sum(node) || node->kind == STEP_MULTIPLY)
            ? reassociate(fast, node)
            : NULL;
    if (regrouped) {
        return regrouped;
    }
    if (is_sum(node)) {
        const Addend first = {.node = transform(fast, node->operands[0], site)};
        const Addend second = {transform(fast, node->operands[1], site),
                               node->kind == STEP_SUBTRACT};
        return make_sum(fast, first, second);
    }
    GraphNode copy = *node;
    for (int i = 0; i < 3 && copy.operands[i]; i++) {
        copy.operands[i] = transform(fast, copy.operands[i], site);
    }
    node = graph_derive(fast->graph, copy);
    return mode_has(fast->mode, FAST_APPROXIMATE) ? approximate(fast, node) : node;
}

GraphNode *fast_math_transform(FastMath *fast, GraphNode *lane)
{
    if ((fast->mode->fast_math & ~(1U << FAST_FLUSH)) == 0) {
        return lane;
    }
    GraphNode *form = transform(fast, lane, lane->site);
    g_hash_table_insert(fast->forms, lane, form);
    return form;
}

bool fast_math_could_fuse(const Site *site)
{
    const GraphNode *lane = site->lanes->pdata[0];
    bool found = false;
    for (int k = 0; is_sum(lane) && lane->type == STEP_F64 && k < 2; k++) {
        found |= unsigned_term((Addend){.node = lane->operands[k]}).node->kind == STEP_MULTIPLY;
    }
    return found && !strstr(site->instruction, ".rn");
}
