/* An atomic addition, done by compare-and-swap so that its sum can be rounded like any other. */
#ifndef REWRITE_PTX_ATOMIC_H
#define REWRITE_PTX_ATOMIC_H

#include "rewrite/ptx/translate.h"

void atomic_translate(Translation *translation, const Statement *statement, const Site *site);

#endif
