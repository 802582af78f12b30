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

void graph_init(Graph *graph)
{
    *graph = (Graph){g_ptr_array_new_with_free_func(free_site),
                     g_ptr_array_new_with_free_func(g_free), json_object(), .steps = steps_new()};
}

void graph_clear(Graph *graph)
{
    g_ptr_array_unref(graph->sites);
    g_ptr_array_unref(graph->nodes);
    json_decref(graph->left);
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
    g_autofree char *key = g_strconcat(where->instruction, " ", reason, NULL);
    json_t *entry = json_object_get(graph->left, key);
    if (!entry) {
        entry = json_object();
        record_set_text(entry, "instruction", where->instruction);
        record_set_text(entry, "reason", reason);
        record_set_integer(entry, "exponent_bits", format.exponent_bits);
        record_set_integer(entry, "fraction_bits", format.fraction_bits);
        if (where->file && *where->file) {
            record_set_text(entry, "file", where->file);
            record_set_integer(entry, "line", where->line);
        }
        json_object_set_new_nocheck(graph->left, key, entry);
    }
    record_set_integer(entry, "count", json_integer_value(json_object_get(entry, "count")) + 1);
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
