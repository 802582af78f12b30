/*
 * A user's kernel rewritten for number.cuh's types.
 *
 * First its words change: `double` becomes tuned_double if that type is tuned, and so does each of
 * its literals. Then libclang reads it with every tuned type declared as long double, which device
 * code has no other use for. That type spreads through expressions, `auto` and templates just as a
 * number's will, so the implicit casts in the tree are exactly where a number meets something else.
 * conversions.c and statics.c rewrite those places.
 *
 * For the reference the same is done with every plain floating type as well. If the kernel's own
 * floats kept their type there, the reference would share their rounding, and no comparison could
 * show it.
 */
#ifndef TUNE_KERNEL_RETYPE_H
#define TUNE_KERNEL_RETYPE_H

#include "tune/kernel/literals.h"
#include "tune/kernel/types.h"

#define TYPE_WIDEST "fpmap_widest" /* of the tuned ones */

typedef struct {
    const GPtrArray *types;
    bool widened; /* for the reference */
    Constants *constants;

    Unit *unit;                  /* parsed, and with its edits */
    bool uses[PLAIN_COUNT];      /* the plain types that must be there as numbers of their format */
    Place promoted[PLAIN_COUNT]; /* where a value of one first meets a number */
    Place changed;               /* the first edit that gives other results than the code alone */
    bool needs_edits;            /* without them, it would not compile */
    GError *doubt;               /* what it does that depends on its types being what they were */
} Retyping;

/* Fills in all but the first three members. It fails if libclang does, or on a bad literal. */
bool retype(Retyping *retyping, Unit *kernel, GError **error);

/* Safe on a zeroed one. */
void retyping_clear(Retyping *retyping);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Retyping, retyping_clear)

/*
 * What unit_parse needs for retyped code. The tuned types and the 16-bit ones are all `as`; or
 * for NULL each is a struct of its own, whose name is fpmap_ and its identifier.
 */
char *retype_declarations(const GPtrArray *types, bool widened, const char *as);

/* The rest is for its own files. */

static inline bool is_number(const AstNode *node)
{
    return node->type->kind == TYPE_LONG_DOUBLE;
}

/* Whether it is a number, or an array or a struct with one. */
bool holds_numbers(const AstType *type);

void retype_note_change(Retyping *retyping, guint offset, bool needed);

/* Replaces a constant expression with an FPMAP_R(), inside a cast to `type` unless that is "". */
bool retype_fold(Retyping *retyping, const AstNode *node, bool deep, const char *type);

void retype_expressions(Retyping *retyping);

/* Each edits one node, if it needs it. The first returns whether its value must be a constant. */
bool retype_declaration(Retyping *retyping, const AstNode *node);
void retype_use_of_constant(Retyping *retyping, const AstNode *node);

/* Sets `doubt` if the node reads a number's bits. */
void retype_check_punning(Retyping *retyping, const AstNode *node);

void retype_doubt(Retyping *retyping, const AstNode *node, const char *reason);

#endif
