/* What a run found, in sentences. Each is made from the records, and left out if they lack it. */
#ifndef REPORT_FINDINGS_H
#define REPORT_FINDINGS_H

#include "report/rows.h"

/* Plain text, the most important first. */
GPtrArray *findings_of(const Rows *rows);

#endif
