/* FPCore's expressions, from lists to a formula's nodes. */
#ifndef INPUT_FORMULA_LOWERING_H
#define INPUT_FORMULA_LOWERING_H

#include "input/formula/lists.h"
#include "input/formula/tree.h"

typedef struct {
    Formula *formula;
    Span text;
    GArray *scope; /* the slots that a name can mean, the innermost last */
    int bits;      /* of the core's own :precision */
    bool whole;    /* under :precision integer */
} Lowering;

/* A condition, or a number. NULL leaves the formula with its refusal. */
const Node *lower_typed(Lowering *lowering, const Datum *datum, bool condition);

/* Gives the formula its refusal, and is false. */
bool lowering_refuse(const Lowering *lowering, const Datum *at, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

bool lowering_is_name(const Datum *datum);

/* From item `first` up to its last, a list must have pairs of a :key and a value. */
bool lowering_check_properties(const Lowering *lowering, const Datum *list, guint first);

/* The value of one of those, or NULL. */
const Datum *lowering_property(const Datum *list, guint first, const char *key);

typedef struct {
    const char *name;
    int bits;           /* of its significand; 0 for integer */
    const char *format; /* fpmap's name for one that is narrower than binary64, or NULL */
} Precision;

/*
 * Reads the :precision among a list's properties, and leaves `precision` alone if there is none.
 * Refuses one that is unknown, and any :round but nearestEven.
 */
bool lowering_read_context(const Lowering *lowering, const Datum *list, guint first,
                           const Precision **precision);

#endif
