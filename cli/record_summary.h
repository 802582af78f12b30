/* What `fpmap record` says when the program has ended. */
#ifndef CLI_RECORD_SUMMARY_H
#define CLI_RECORD_SUMMARY_H

#include "core/record.h"

/* The launches that were saved and refused, the costliest kernels' first, and what to do next. */
void record_summary_say(const json_t *manifest, const char *folder);

#endif
