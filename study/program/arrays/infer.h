/*
 * Infers the element type of some bytes, from their values and from how other runs change them.
 *
 * Method. Each 8 bytes are a double, or two floats or integers. The low half of a double is noise,
 * so half of the time it would be an absurd float; two floats side by side are mostly of like size;
 * and small integers would be subnormal floats. Each distinct word casts one such vote. Words that
 * differ between runs vote first, since only they can affect a verdict. So a struct of floats and
 * integers is judged as floats, for as long as its integers stay the same.
 */
#ifndef STUDY_PROGRAM_ARRAYS_INFER_H
#define STUDY_PROGRAM_ARRAYS_INFER_H

#include "study/program/arrays/array.h"

typedef enum {
    VOTE_DOUBLE,
    VOTE_LIKELY_DOUBLE, /* its low half would be a tiny float, as floats can be */
    VOTE_EITHER,        /* floats of unlike size, or a double */
    VOTE_LIKELY_FLOATS, /* of like size */
    VOTE_FLOATS,
    VOTE_INTEGERS,
    VOTE_OTHER,
    VOTE_COUNT,
} Vote;

/* Structs of up to this many words are checked field by field. */
enum {
    INFER_MOST_PERIOD = 8
};

/* Start from zeros. */
typedef struct {
    guint16 total[VOTE_COUNT];
    guint16 by_field[INFER_MOST_PERIOD - 1][INFER_MOST_PERIOD][VOTE_COUNT];
    guint16 halves;        /* words that look like two 16-bit floats... */
    guint16 not_halves;    /* ...and that do not */
    size_t changes;        /* words that differ between runs... */
    size_t large_integers; /* ...and those that look like large integers */
    guint16 seen[256];     /* hashes of words that have voted */
} TypeVotes;

/* The words of an array that differ in another of its size; with NULL, all its words. */
void type_votes_add(TypeVotes *votes, const NumberArray *array, const NumberArray *other);

/* None, if it is a mixture or a type that cannot be told; two, if there is too little to go by. */
typedef struct {
    const Format *types[2];
    guint count;
} TypeCandidates;

/* For an array of that many bytes. */
TypeCandidates type_votes_decide(const TypeVotes *votes, size_t size);

#endif
