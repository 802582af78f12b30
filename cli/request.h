/* What `fpmap run` was asked for. */
#ifndef CLI_REQUEST_H
#define CLI_REQUEST_H

#include "study/suite.h"

/* Ends with NULL. */
extern const Suite *const request_suites[];

typedef struct {
    Settings settings;
    const char *device; /* NULL for the first GPU, else the CPU */
    const char *folder; /* NULL for one named after the date and the device */
    bool resume;
    bool json;
    bool flushing_chosen;
} RunRequest;

/* The settings must have been initialised. */
bool request_parse(RunRequest *request, int argc, char **argv, GError **error);

#endif
