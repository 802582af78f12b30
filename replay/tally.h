/*
 * One output against its reference, over one run or many, in memory that does not grow with them.
 *
 * An element counts only if the reference or some run changed it. The rest of a buffer would pass
 * for exact results, and its sizes would hide the errors.
 */
#ifndef REPLAY_TALLY_H
#define REPLAY_TALLY_H

#include "core/record.h"
#include "replay/element.h"

/* The share of further runs that the bound on significant bits speaks for. */
#define TALLY_PROBABILITY 0.95

enum {
    TALLY_WORST = 5 /* elements that a record lists */
};

typedef struct Tally Tally;

/* The arrays, of `size` bytes, must outlive it. A part of an element at the end is left out. */
Tally *tally_new(ElementType type, size_t size, const void *before, const void *reference,
                 GError **error);
void tally_free(Tally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tally, tally_free)

void tally_add(Tally *tally, const void *values);

/*
 * The largest difference in any run, over the reference's largest size. It is infinite if a result
 * is not finite where the reference is, or the other way about, or an unknown type's bytes differ.
 */
double tally_error(const Tally *tally);

/* Writes the figures, with those of significance if there were several runs. */
void tally_record(const Tally *tally, json_t *record);

#endif
