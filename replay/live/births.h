/* The host's side of traced code (rewrite/watch.h): the births that a run logged, and what to heal.
 */
#ifndef REPLAY_LIVE_BIRTHS_H
#define REPLAY_LIVE_BIRTHS_H

#include "replay/live/log.h"
#include "rewrite/watch.h"

typedef struct {
    char *name; /* of its site and its kind, which is the same in every run */
    json_t *site;
    BirthKind kind;
    guint launch; /* its place among the `launches`, or their count if it is not among them */
    guint order;  /* among those of its launch */
    uint64_t thread;
    double result;
    double operands[WATCH_OPERANDS];
} Birth;

/*
 * A run's LaunchRows in the order that the program asked for them. A launch with a birth that the
 * log lacks, as after a crash, is there with 0 for its kernel.
 */
GArray *births_list_launches(const RunLog *log);

/* The first Birth of each name, in order of time. `launches` may be those of another run. */
GPtrArray *births_read(const RunLog *log, const GArray *launches, GError **error);

/* Births before the launch `first` stay. So do the `kept` up to `last`. The rest are healed. */
typedef struct {
    guint kinds; /* a bit for each BirthKind; the others always stay */
    guint first;
    guint last;
    const GPtrArray *kept; /* of Birth... */
    guint kept_count;      /* ...and how many of them, from the first */
} Cut;

/* For Order.watch. */
json_t *births_order(const Cut *cut, const GArray *launches);

/* In a plug-in: sets a module's control block, whose `sites` these are, by that order. */
void births_obey(const json_t *order, int process, const json_t *sites, uint32_t *words);

#endif
