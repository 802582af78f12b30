/* An atomic addition, done by compare-and-swap so that its sum can be rounded like any other. */
#ifndef REPLAY_PTX_ATOMIC_H
#define REPLAY_PTX_ATOMIC_H

#include "replay/ptx/translate.h"

void atomic_translate(Translation *translation, const Statement *statement, const Site *site);

#endif
