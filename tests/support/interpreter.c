#include "tests/support/interpreter.h"

#include "rewrite/control.h"
#include "tests/support/check.h"

void interpreter_init(Interpreter *interpreter)
{
    *interpreter = (Interpreter){0};
    graph_init(&interpreter->graph);
}

void interpreter_clear(Interpreter *interpreter)
{
    graph_clear(&interpreter->graph);
    rewritten_clear(&interpreter->rewritten);
    g_free(interpreter->values);
}

GraphNode *interpreter_add(Interpreter *interpreter, StepKind kind, StepType type, GraphNode *a,
                           GraphNode *b)
{
    Graph *graph = &interpreter->graph;
    Site *site = graph_add_site(graph, &(Location){"operation", .function = "test"});
    const bool unary = kind == STEP_SQRT || kind == STEP_CONVERT || kind == STEP_CALL;
    a = a ? a : graph_input(graph, type, 0);
    b = b || unary ? b : graph_input(graph, type, 1);
    GraphNode *c = kind == STEP_FMA ? graph_input(graph, type, 2) : NULL;
    g_ptr_array_add(site->lanes, kind == STEP_CALL ? graph_call(graph, 0, true, a, NULL, NULL)
                                                   : graph_operation(graph, kind, a, b, c));
    return site->lanes->pdata[0];
}

void interpreter_rewrite(Interpreter *interpreter, const char *mode, RewriteOptions options)
{
    require_ok(!mode || mode_parse(mode, &options.mode, &error));
    rewrite_graph(&interpreter->graph, &options, &interpreter->rewritten);
    interpreter->values = g_new0(uint64_t, interpreter->graph.steps->len);
}

static uint64_t perform(Interpreter *interpreter, const Step *step, const double inputs[3])
{
    uint32_t *control = interpreter->control;
    const uint64_t *values = interpreter->values;
    const uint64_t operands[] = {values[step->operands[0]], values[step->operands[1]],
                                 values[step->operands[2]]};
    switch (step->kind) {
    case STEP_CONSTANT:
        return step->immediate;
    case STEP_INPUT:
        return steps_encode(step->type, inputs[step->immediate]);
    case STEP_CALL:
    case STEP_APPROX_CALL:
        return steps_encode(step->type, exp(steps_decode(step->type, operands[0])));
    case STEP_THREAD:
        return interpreter->thread;
    case STEP_CONTROL:
        return control[step->immediate];
    case STEP_SET_FLAG:
        if (operands[0] && !control[CONTROL_FIRST]) {
            control[CONTROL_FIRST] = (uint32_t)step->immediate;
        }
        return control[step->immediate] |= (uint32_t)operands[0];
    case STEP_LOAD:
        return interpreter->slots[step->immediate];
    case STEP_STORE:
        return interpreter->slots[step->immediate] = operands[0];
    default:
        return steps_compute(interpreter->graph.steps, step, operands);
    }
}

static void perform_range(Interpreter *interpreter, StepRange range, const double inputs[3])
{
    for (StepId id = range.first; id < range.end; id++) {
        interpreter->values[id] =
            perform(interpreter, steps_at(interpreter->graph.steps, id), inputs);
    }
}

double interpreter_run(Interpreter *interpreter, const double inputs[3])
{
    const Graph *graph = &interpreter->graph;
    const Site *site = NULL;
    perform_range(interpreter, graph->start, inputs);
    for (guint i = 0; i < graph->sites->len; i++) {
        site = graph->sites->pdata[i];
        perform_range(interpreter, site->steps, inputs);
    }
    perform_range(interpreter, graph->end, inputs);
    require(site && site->results->len == 1, "the last site was not rewritten");
    const StepId result = g_array_index(site->results, StepId, 0);
    return steps_decode(steps_at(graph->steps, result)->type, interpreter->values[result]);
}
