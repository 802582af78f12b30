/* A header for the user's program, which maps each function to the implementation that was picked.
 */
#ifndef REPORT_MATH_HEADER_H
#define REPORT_MATH_HEADER_H

#include "report/math/choice.h"

/* Every pick must have an implementation. `file` gives the include guard its name. */
char *header_of_picks(const GArray *picks, const MathNeed *need, const char *file, GError **error);

#endif
