/*
 * The sites that must keep their own arithmetic for the error to stay within a threshold.
 *
 * Method. This is greedy delta debugging. If the budget allows, the mode is first tried at each
 * site alone, and the sites are sorted by the error that gives. Then groups of sites, at first all
 * of them, are added to the set that has the mode. A group that keeps the error within the
 * threshold stays. Any other is split in two, the less harmful half first, and a single site that
 * fails is a culprit. So k culprits among n sites take about 2k log2(n) attempts. The culprits are
 * enough to meet the threshold, though a smaller set may be too.
 */
#ifndef REPLAY_BISECTION_H
#define REPLAY_BISECTION_H

#include "core/fault.h"

typedef struct {
    double error; /* infinite if the kernel broke */
    int cost;     /* of the budget */
} Attempt;

/* Runs with the mode at the chosen sites. It fails only if the bisection must stop. */
typedef bool BisectionTry(void *data, const bool *chosen, Attempt *attempt, GError **error);

typedef struct {
    guint site;
    double alone; /* the error with the mode here and nowhere else; NaN if the budget ran out */
} Culprit;

typedef struct {
    guint sites;
    double threshold;
    int budget;
    BisectionTry *try;
    void *data;

    /* What it finds. */
    double floor;     /* the error with the mode nowhere; if that is too much, nothing is blamed */
    double remaining; /* and with it everywhere but at the culprits and the undecided */
    GArray *culprits; /* the worst first */
    guint undecided;  /* sites that the budget did not reach */
    int attempts;
} Bisection;

bool bisection_run(Bisection *bisection, GError **error);
void bisection_clear(Bisection *bisection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bisection, bisection_clear)

#endif
