/* A mix of machine instructions, as people read it. */
#ifndef REPORT_MIX_H
#define REPORT_MIX_H

#include "core/record.h"

/* "20 DADD, DMUL": the commonest first, and past `limit` kinds, how many instructions more. */
char *mix_describe(const json_t *mix, guint limit);

#endif
