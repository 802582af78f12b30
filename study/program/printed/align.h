/*
 * Pairs the lines of two runs' transcripts, in time that is linear but for sorting shuffled lines.
 *
 * Method. Lines of one shape are paired with each other. If both runs have as many, that is in
 * order, or by their integers if those have only changed places, as when threads print. Such lines
 * then divide the transcripts into sections. Within each, lines of any other shape are paired from
 * the first on, and the last with the last, so that final values meet however many iterations came
 * before. What is left is paired with what is left in the same gap: these have other text.
 */
#ifndef STUDY_PROGRAM_PRINTED_ALIGN_H
#define STUDY_PROGRAM_PRINTED_ALIGN_H

#include "study/program/printed/transcript.h"

#define UNPAIRED G_MAXUINT32

typedef struct {
    const Transcript *first;
    const Transcript *second;
    guint32 *forward;  /* for each line of the first, one of the second, or UNPAIRED */
    guint32 *backward; /* and the reverse */
} Alignment;

/* With `any_order`, lines that no integer tells apart are paired by the size of their values. */
Alignment alignment_new(const Transcript *first, const Transcript *second, bool any_order);

/* The second's line whose numbers are those of a line of the first, one for one; or NULL. */
const TextLine *alignment_counterpart(const Alignment *alignment, guint line);

/* The first line of the first transcript that comes earlier in the second than the one before it.
 */
guint32 alignment_first_out_of_order(const Alignment *alignment);

/* Whether a line has a word, in the same letter case. */
bool line_has_word(Span line, Span word);

void alignment_clear(Alignment *alignment);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Alignment, alignment_clear)

#endif
