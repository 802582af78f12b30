/* A run on one screen: what each format is, and what it costs beside f32 in every suite. */
#ifndef REPORT_COSTS_H
#define REPORT_COSTS_H

#include "core/run.h"
#include "report/draw/table.h"

/* It has no lines unless the run has f32 and another format at the same work. */
Table *costs_table(const Run *run);

#endif
