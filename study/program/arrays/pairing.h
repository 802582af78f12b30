/*
 * Pairs the device copies of two runs, whose addresses differ.
 *
 * Runs that made as many copies are paired by sequence. Otherwise the last copy of each place is
 * paired, and places by the order in which they were first copied. Where several threads copied,
 * that order is chance, so places are paired by the likeness of their contents.
 */
#ifndef STUDY_PROGRAM_ARRAYS_PAIRING_H
#define STUDY_PROGRAM_ARRAYS_PAIRING_H

#include "study/program/copies.h"

typedef struct {
    const Copy **partners; /* for each kept copy of the first run; NULL if it has none */
    bool is_sure;          /* false if threads may have copied in another order */
} CopyPairing;

CopyPairing copy_pairing_new(const Copies *first, const Copies *second);
void copy_pairing_clear(CopyPairing *pairing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CopyPairing, copy_pairing_clear)

#endif
