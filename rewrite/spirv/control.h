/* The control block as a variable of a whole module, as rewrite/control.h describes it. */
#ifndef REWRITE_SPIRV_CONTROL_H
#define REWRITE_SPIRV_CONTROL_H

#include "rewrite/spirv/translate.h"

/* After the module's own functions: declares `block`, and the kernels that copy it in and out. */
void control_define(Translator *translator, Id block, size_t words);

/* What an entry point must list of `block` and, last, the work-item's index; kept in `ids`. */
Words control_interface(const Translator *translator, Id block, Id ids[2]);

#endif
