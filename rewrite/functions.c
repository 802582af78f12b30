#include "rewrite/functions.h"

enum {
    POLYNOMIAL_STEPS = 3 /* of Horner's rule */
};

int functions_coarse_bits(const Site *site, int bits)
{
    const GraphNode *lane = site->lanes->pdata[0];
    if (bits == 0 || lane->type != STEP_F64) {
        return 0;
    }
    if (lane->kind == STEP_DIVIDE || lane->kind == STEP_SQRT) {
        return COARSE_FRACTION_BITS;
    }
    return site->inexact || lane->kind == STEP_CALL ? bits : 0;
}

bool functions_are_called(const Graph *graph)
{
    bool found = false;
    for (guint i = 0; !found && i < graph->sites->len; i++) {
        found = functions_coarse_bits(graph->sites->pdata[i], COARSE_FRACTION_BITS) > 0;
    }
    return found;
}

static bool ends_horner_steps(const GraphNode *node, int steps)
{
    return steps == 0 || (node->kind == STEP_FMA && node->operands[2]->kind == STEP_CONSTANT &&
                          (ends_horner_steps(node->operands[0], steps - 1) ||
                           ends_horner_steps(node->operands[1], steps - 1)));
}

bool functions_seem_inlined(const Site *site)
{
    const GraphNode *lane = site->lanes->pdata[0];
    return lane->type == STEP_F64 &&
           (lane->kind == STEP_CALL || ends_horner_steps(lane, POLYNOMIAL_STEPS));
}
