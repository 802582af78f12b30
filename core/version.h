#ifndef CORE_VERSION_H
#define CORE_VERSION_H

#define FPMAP_VERSION "0.1.0"

/* Of results.jsonl. New fields leave it alone; it rises only if an old reader would misread. */
#define FPMAP_SCHEMA 1

#endif
