/* Judges what some samples printed to one stream or file: its text, and then its numbers. */
#ifndef STUDY_PROGRAM_PRINTED_COMPARE_H
#define STUDY_PROGRAM_PRINTED_COMPARE_H

#include "study/program/findings.h"
#include "study/program/printed/facts.h"

/* In place of a count of significant digits: every one that is printed is. */
enum {
    ALL_DIGITS = G_MAXUINT8
};

/* `alignments` has one for each sample. Gives each numeral's count of significant digits. */
guint8 *printed_compare(const PrintedFacts *facts, const GArray *alignments, OutputKind kind,
                        Findings *findings);

#endif
