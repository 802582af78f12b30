/*
 * An atomic addition, done by compare-and-swap so that its sum can be rounded like any other. The
 * loop is a function of its own, since a new block in the caller would upset its OpPhis.
 */
#ifndef REWRITE_SPIRV_ATOMIC_H
#define REWRITE_SPIRV_ATOMIC_H

#include "rewrite/spirv/translate.h"

typedef struct {
    const Site *site;
    const Instruction *instruction;
    Id function;
} AtomicCall;

/* Writes a call in place of the instruction. */
AtomicCall atomic_call(Translator *translator, const Site *site, const Instruction *instruction);

/* Writes what it calls, after the module's own functions. */
void atomic_write_function(Translator *translator, const AtomicCall *call);

#endif
