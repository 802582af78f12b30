#include "rewrite/graph.h"

static void free_site(void *data)
{
    Site *site = data;
    g_free(site->instruction);
    g_free(site->function);
    g_free(site->file);
    g_ptr_array_unref(site->lanes);
    g_array_unref(site->results);
    g_free(site);
}

static void free_left(void *data)
{
    Left *left = data;
    g_free(left->instruction);
    g_free(left->function);
    g_free(left->file);
    g_free(left);
}

void graph_init(Graph *graph)
{
    *graph =
        (Graph){g_ptr_array_new_with_free_func(free_site), g_ptr_array_new_with_free_func(g_free),
                g_ptr_array_new_with_free_func(free_left), .steps = steps_new()};
}

void graph_clear(Graph *graph)
{
    g_ptr_array_unref(graph->sites);
    g_ptr_array_unref(graph->nodes);
    g_ptr_array_unref(graph->left);
    g_array_unref(graph->steps);
}

Site *graph_add_site(Graph *graph, const Location *where)
{
    Site *site = g_new(Site, 1);
    *site = (Site){g_strdup(where->instruction),
                   g_strdup(where->function),
                   g_strdup(where->file ? where->file : ""),
                   where->line,
                   where->place,
                   .lanes = g_ptr_array_new(),
                   .results = g_array_new(FALSE, TRUE, sizeof(StepId))};
    g_ptr_array_add(graph->sites, site);
    return site;
}

void graph_leave(Graph *graph, const Location *where, const char *reason, Binary format)
{
    const Left left = {g_strdup(where->instruction),
                       g_strdup(where->function),
                       g_strdup(where->file ? where->file : ""),
                       where->line,
                       reason,
                       format};
    g_ptr_array_add(graph->left, g_memdup2(&left, sizeof left));
}

GraphNode *graph_derive(Graph *graph, GraphNode node)
{
    node.index = graph->nodes->len;
    node.uses = 0;
    g_ptr_array_add(graph->nodes, g_memdup2(&node, sizeof node));
    return graph->nodes->pdata[node.index];
}

static GraphNode *add_node(Graph *graph, GraphNode node)
{
    for (int i = 0; i < 3 && node.operands[i]; i++) {
        node.operands[i]->uses++;
    }
    node.site = graph->sites->len - 1;
    return graph_derive(graph, node);
}

GraphNode *graph_input(Graph *graph, StepType type, uint64_t handle)
{
    return add_node(graph, (GraphNode){STEP_INPUT, type, .immediate = handle});
}

GraphNode *graph_constant(Graph *graph, StepType type, uint64_t bits)
{
    return add_node(graph, (GraphNode){STEP_CONSTANT, type, .immediate = bits});
}

GraphNode *graph_operation(Graph *graph, StepKind kind, GraphNode *a, GraphNode *b, GraphNode *c)
{
    const StepType type = kind == STEP_CONVERT ? STEP_F32 : a->type;
    return add_node(graph, (GraphNode){kind, type, .operands = {a, b, c}});
}

GraphNode *graph_call(Graph *graph, uint64_t handle, bool has_approx, GraphNode *a, GraphNode *b,
                      GraphNode *c)
{
    return add_node(graph,
                    (GraphNode){STEP_CALL, a->type, {a, b, c}, handle, .has_approx = has_approx});
}
