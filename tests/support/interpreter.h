/* A rewritten graph, run on the host as one thread. */
#ifndef TESTS_SUPPORT_INTERPRETER_H
#define TESTS_SUPPORT_INTERPRETER_H

#include "rewrite/rewrite.h"

enum {
    INTERPRETER_WORDS = 64
};

typedef struct {
    Graph graph;
    Rewritten rewritten;
    uint32_t control[INTERPRETER_WORDS];
    uint64_t thread;
    uint64_t slots[SLOT_COUNT];
    uint64_t *values;
} Interpreter;

void interpreter_init(Interpreter *interpreter);
void interpreter_clear(Interpreter *interpreter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Interpreter, interpreter_clear)

/* Adds a site of one operation. An operand that is missing is the input of its place, 0 to 2. */
GraphNode *interpreter_add(Interpreter *interpreter, StepKind kind, StepType type, GraphNode *a,
                           GraphNode *b);

/* The options' mode is parsed from `mode`, unless that is NULL. */
void interpreter_rewrite(Interpreter *interpreter, const char *mode, RewriteOptions options);

/* The last site's result. An input's handle is its place here, and every call is of exp. */
double interpreter_run(Interpreter *interpreter, const double inputs[3]);

#endif
