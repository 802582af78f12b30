/* Which registers each statement of a function reads and writes, with scopes resolved. */
#ifndef REWRITE_PTX_WATCH_REGISTERS_H
#define REWRITE_PTX_WATCH_REGISTERS_H

#include "rewrite/ptx/module.h"

typedef struct Access Access;

typedef struct {
    char *name;
    int bits;           /* 1 for a predicate; 0 for a byte, a vector or anything else */
    bool is_outer;      /* it is declared in the function's own scope */
    bool is_hidden;     /* somewhere, by an inner scope's register of the same name */
    guint scope_end;    /* the index of its scope's closing brace */
    GPtrArray *readers; /* of Access, in order, once for each time that it is named */
    GPtrArray *writers;

    /* If it holds a product that ptxas will fuse into sums: the `mul`, and the sign. */
    const Access *product;
    bool negated;
} Register;

struct Access {
    const Statement *statement;
    guint index;
    guint block;       /* the same throughout a basic block */
    GPtrArray *reads;  /* of Register; the guard too */
    GPtrArray *writes; /* all that the first operand names, unless it is an address */
    bool names_others; /* something that is neither one of those nor a number */
};

typedef struct {
    Access *accesses; /* one for each statement */
    guint count;
    GPtrArray *all; /* of Register */
} Registers;

/* `replaced` is the set of Statements that a mode replaces, which are never fused. */
void registers_init(Registers *registers, const GArray *statements, GHashTable *replaced);
void registers_clear(Registers *registers);

/* The register of that name among some, or NULL. */
Register *registers_find(const GPtrArray *some, const char *name);

/* Whether a statement begins or ends a basic block. */
bool registers_is_boundary(const Statement *statement);

/* Whether it makes or passes on a product that will be fused. */
bool registers_is_product(const Access *access);

#endif
