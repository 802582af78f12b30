/* Any number of runs, as users name them: each a RUN, or a folder that has RUNs below it. */
#ifndef REPORT_FLEET_FLEET_H
#define REPORT_FLEET_FLEET_H

#include <sys/types.h>

#include "report/fleet/metrics.h"

/* Up to this many runs are each shown whole. Of more, one of each model is. */
enum {
    FLEET_SHOWN_WHOLE = 8
};

typedef struct {
    char *path;     /* as it was named or found */
    json_t *header; /* NULL for a rank that left no run */
    char *loss;     /* why a rank's run is missing or cut short; or NULL */
    char *missing;  /* what an unfinished run lacks; or NULL... */
    char *resume;   /* ...and the command that would finish it */
    dev_t disk;     /* these two identify its file, by whatever path it was reached */
    ino_t inode;
    GArray *metrics;
    size_t measured;
    Run *run; /* all its records, if it is shown whole */
} Member;

/* An array of Members, which is not empty. A damaged file is an error, naming its line. */
GPtrArray *fleet_read(const GPtrArray *paths, GError **error);

const char *fleet_device(const Member *member, const char *field);

double fleet_device_number(const Member *member, const char *field);

bool fleet_is_finished(const Member *member);
bool fleet_are_one_run(const Member *a, const Member *b);
bool fleet_share_model(const Member *a, const Member *b);

/* Whether some Members have a finished run other than `except`, which may be NULL. */
bool fleet_has_finished(const GPtrArray *members, const Member *except);

/* Whether two were asked to measure the same things. */
bool fleet_share_options(const Member *a, const Member *b);

/* The same, and on the same model, so that their figures should agree. */
bool fleet_are_alike(const Member *a, const Member *b);

/* Whether errors were judged on the same operands. */
bool fleet_share_operands(const Member *a, const Member *b);

/* Whether the same kernels went through the same compiler. */
bool fleet_share_build(const Member *a, const Member *b);

#endif
