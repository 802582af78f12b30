/*
 * One output against its reference, over one run or many, in memory that does not grow with them.
 *
 * An element counts only if the reference or some run changed it. The rest of a buffer would pass
 * for exact results, and its sizes would hide the errors.
 */
#ifndef REPLAY_SCORE_H
#define REPLAY_SCORE_H

#include "core/record.h"
#include "reference/tolerance.h"
#include "rewrite/type.h"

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
Score *score_new(const Format *type, size_t stride, size_t size, const void *before,
                 const void *reference, GError **error);
void score_free(Score *score);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Score, score_free)

/* For an array that is updated in place, and held in that format: lost updates are looked for. */
void score_watch_updates(Score *score, Binary format);

void score_add(Score *score, const void *values);

/* Each element's farthest value in any run, held to a tolerance. */
Deviation score_deviation(const Score *score, const Tolerance *tolerance);

/* The --atol with which it is within `share` of the whole tolerance; 0 if it is already. */
double score_atol_needed(const Score *score, const Tolerance *tolerance, double share);

/*
 * The largest difference in any run, over the reference's largest size. It is infinite if a result
 * is not finite where the reference is, or the other way about, or an unknown type's bytes differ.
 */
double score_norm_error(const Score *score);

/*
 * A single figure, which is above the relative tolerance just if the output is not within the whole
 * tolerance. With none given, it is the normwise error.
 */
double score_error(const Score *score, const Tolerance *tolerance);

/* Writes the figures, with those of significance if there were several runs. */
void score_record(const Score *score, const Tolerance *tolerance, json_t *record);

#endif
