/*
 * FPCore 2.0, the format of the FPBench project, without its arrays and its calls of one core by
 * another.
 */
#ifndef INPUT_FORMULA_FPCORE_H
#define INPUT_FORMULA_FPCORE_H

#include "input/formula/tree.h"

/*
 * A Formula for each core, at least one. A core that is wrong, or uses what is left out above, has
 * a `refusal`. Only a text that cannot be divided into cores is an error.
 */
GPtrArray *fpcore_parse(Span text, GError **error);

GPtrArray *fpcore_read(const char *path, GError **error);

#endif
