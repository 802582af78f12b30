/*
 * One output against its reference, over one run or many, in memory that does not grow with them.
 *
 * An element counts only if the reference or some run changed it. The rest of a buffer would pass
 * for exact results, and its sizes would hide the errors.
 */
#ifndef REPLAY_SCORE_H
#define REPLAY_SCORE_H

#include "core/record.h"
#include "replay/element.h"

/* The share of further runs that the bound on significant bits speaks for. */
#define SCORE_PROBABILITY 0.95

enum {
    SCORE_WORST = 5 /* elements that a record lists */
};

typedef struct Score Score;

/*
 * The arrays, of `size` bytes, must outlive it. Elements are `stride` bytes apart, or for 0 side by
 * side. A part of one at the end is left out.
 */
Score *score_new(ElementType type, size_t stride, size_t size, const void *before,
                 const void *reference, GError **error);
void score_free(Score *score);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Score, score_free)

void score_add(Score *score, const void *values);

/*
 * The largest difference in any run, over the reference's largest size. It is infinite if a result
 * is not finite where the reference is, or the other way about, or an unknown type's bytes differ.
 */
double score_error(const Score *score);

/* Writes the figures, with those of significance if there were several runs. */
void score_record(const Score *score, json_t *record);

#endif
