/* A choice of format as `fpmap advise` tells it: in sentences, in a table, and as JSON. */
#ifndef REPORT_ADVISE_REASONS_H
#define REPORT_ADVISE_REASONS_H

#include "report/advise/choice.h"
#include "report/draw/table.h"

/* The format to use, the runner-up, and why, a line each. The choice must have a best. */
char *reasons_text(const Choice *choice);

Table *reasons_table(const Choice *choice);

json_t *reasons_to_json(const Choice *choice, const Run *run);

#endif
