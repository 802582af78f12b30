/* What `fpmap exec --nan` found, in words. */
#ifndef REPORT_EXEC_NAN_H
#define REPORT_EXEC_NAN_H

#include "core/record.h"

/* Plain lines for a terminal, each with its newline. The answer comes last. */
char *nan_describe(const json_t *record);

#endif
