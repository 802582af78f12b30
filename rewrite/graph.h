/*
 * A kernel's floating-point instructions, as a reader of PTX or SPIR-V describes them to the
 * rewriter: sites in the order of the code, each with a node for every lane of its result.
 *
 * A node may be an operand only later in the basic block that it was made in. Any other value is an
 * input, and within a block the same value should be the same input, so that it can cancel.
 */
#ifndef REWRITE_GRAPH_H
#define REWRITE_GRAPH_H

#include "core/record.h"
#include "rewrite/rounding.h"

typedef struct GraphNode GraphNode;

/*
 * What a site's steps do to its instruction. A value is rounded by whatever consumes it, which has
 * the same effect as holding it in the format all along: moves, selects, minima, maxima and changes
 * of sign give the same result whether they come before the rounding or after.
 */
typedef enum {
    ROLE_REPLACES, /* they compute its result */
    ROLE_OPERANDS, /* it stays, and is given rounded operands: a comparison, a conversion, a store
                    */
    ROLE_RESULTS,  /* it stays, and its results are rounded: a load whose bits are taken apart */
    ROLE_ATOMIC,   /* they are the addition in a loop of compare-and-swap */
} Role;

typedef struct {
    char *instruction; /* such as fma.rn.f32, OpFAdd or exp */
    char *function;
    char *file; /* "" if the code does not say */
    guint line;
    guint place;  /* the line of the PTX, or the word of the SPIR-V */
    bool flushes; /* by its own nature, as .ftz does */
    Role role;
    bool inexact;        /* it stays, and has a rounding error of its own */
    bool moves;          /* a load or a store, whose bits need not be a number's... */
    bool copies;         /* ...and a store of what was only loaded */
    guint first_operand; /* of those that ROLE_OPERANDS rounds, as the reader counts them */
    GPtrArray *lanes;

    /*
     * After rewrite_graph: unless `steps` is empty, they play the site's role and `results` has
     * a StepId for each lane. Steps may use those of earlier sites of the block.
     */
    StepRange steps;
    GArray *results;
    bool altered; /* the mode can change its result */
} Site;

/* A floating-point instruction that is no site, or that a mode cannot act on. */
typedef struct {
    char *instruction;
    char *function;
    char *file; /* "" if the code does not say */
    guint line;
    const char *reason;
    Binary format;
} Left;

struct GraphNode {
    StepKind
        kind; /* CONSTANT, INPUT, CALL, ADD to SQRT, NEGATE, ABSOLUTE, NARROW, or CONVERT to F32 */
    StepType type;
    GraphNode *operands[3];
    uint64_t immediate;
    bool has_approx; /* of a call */
    guint site;      /* that it was made in */
    guint uses;      /* by other nodes */
    guint index;
};

typedef struct {
    GPtrArray *sites;
    GPtrArray *nodes;
    GPtrArray *left; /* of Left */
    bool is_whole;   /* a module, and not one kernel of it */

    /* After rewrite_graph. Either range may be empty. */
    Steps *steps;
    StepRange start; /* sets up a thread's slots, before any site */
    StepRange end; /* before the thread, or a function with slots of its own, ends; only if quick */
} Graph;

void graph_init(Graph *graph);
void graph_clear(Graph *graph);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Graph, graph_clear)

/* Where an instruction is. */
typedef struct {
    const char *instruction;
    const char *function;
    const char *file; /* or NULL */
    guint line;
    guint place;
} Location;

/* The nodes made from here on are this site's. Add its results to its lanes. */
Site *graph_add_site(Graph *graph, const Location *where);

/*
 * Notes an instruction that stays as it is, and why in a literal of a few words. `format` is the
 * one that it rounds to, so that a mode which would change that format is known to be emulated only
 * in part.
 */
void graph_leave(Graph *graph, const Location *where, const char *reason, Binary format);

/* The format of an instruction whose result is exact, or is not used as a number. */
#define BINARY_NONE ((Binary){0, 0})

/* Reasons that have a remedy of their own. */
#define LEFT_TENSOR_CORES "on the tensor cores"
#define LEFT_FUNCTION "a function, whose rounding error is not known"
#define LEFT_OLD_ATOMIC "an atomic, in PTX for a GPU before sm_70"

/* The handles are the reader's own, and come back in steps. An input is read where it is made. */
GraphNode *graph_input(Graph *graph, StepType type, uint64_t handle);
GraphNode *graph_constant(Graph *graph, StepType type, uint64_t bits);

/*
 * Of the operands' type. NEGATE and ABSOLUTE are exact, and are best made in the site that uses
 * them, with the instruction itself left alone and not noted.
 */
GraphNode *graph_operation(Graph *graph, StepKind kind, GraphNode *a, GraphNode *b, GraphNode *c);

/* For the rewriter: a node like this one, which counts as no use of its operands. */
GraphNode *graph_derive(Graph *graph, GraphNode node);

/* Any other function whose operands and result have one type. Only these are rounded. */
GraphNode *graph_call(Graph *graph, uint64_t handle, bool has_approx, GraphNode *a, GraphNode *b,
                      GraphNode *c);

#endif
