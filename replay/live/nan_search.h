/*
 * Finds the first birth that lasts, by bisection in time. Each run lets the births up to some point
 * stay and heals all the later ones, so up to that point it is exactly the watched run. The birth
 * that is sought is the one at which the symptom starts to show.
 */
#ifndef REPLAY_LIVE_NAN_SEARCH_H
#define REPLAY_LIVE_NAN_SEARCH_H

#include "replay/live/births.h"
#include "replay/live/runs.h"

/* What is to be explained. */
typedef struct {
    bool is_failure; /* the program does not end well; otherwise a value is not finite */
    NotFinite sought;
} Symptom;

/* How it shows in a run, as a clause; or NULL. */
char *symptom_describe(const Symptom *symptom, const Runs *runs, const LiveRun *run);

typedef struct {
    Runs *runs;
    Experiment experiment; /* with no `watch` */
    GArray *launches;      /* these two are the watched run's */
    GPtrArray *births;
    gint64 start;   /* of the budget, by g_get_monotonic_time */
    double longest; /* of the runs so far, in seconds */
} NanSearch;

/* Whether so many more runs fit in the budget. */
bool nan_search_has_time(const NanSearch *search, int runs);

/* One run. With no cut, it heals nothing. */
bool nan_search_run(NanSearch *search, const Cut *cut, const char *title, LiveRun *run,
                    GError **error);

typedef enum {
    TRAIL_FOUND,
    TRAIL_OUTSIDE,   /* the symptom shows with every birth healed */
    TRAIL_UNDECIDED, /* the budget ran out, or the runs contradict each other */
} TrailEnd;

typedef struct {
    TrailEnd end;
    GPtrArray *births;   /* of the run that `birth` is from */
    const Birth *birth;  /* if undecided, the first that was not ruled out, or NULL */
    guint latest_launch; /* it lasts from some launch between the birth's and this */
    bool is_unsteady;    /* the runs contradict each other, as when atomics move the launch */
    bool rests_on_crash; /* earlier births were ruled out by a run that crashed or was stopped */
} Trail;

/* Among the births of some kinds, a bit for each. The others always stay. */
bool nan_search_follow(NanSearch *search, const Symptom *symptom, guint kinds, Trail *trail,
                       GError **error);

void trail_clear(Trail *trail);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trail, trail_clear)

#endif
