/*
 * How the ranks of a job get along. They speak only through files in the job's folder, so `run`
 * needs no MPI library, and no rank ever waits on a dead one for long.
 */
#ifndef CLI_RANKS_H
#define CLI_RANKS_H

#include "core/rank.h"
#include "device/backend.h"

/* Held by one rank of a node at a time, for each device: two at once would each see half of it. */
typedef struct {
    int file;
} Turn;

bool ranks_take_turn(Turn *turn, const char *folder, const DeviceInfo *device, GError **error);
void ranks_end_turn(Turn *turn);

bool ranks_have_records(const char *own_folder);

/* Whether every rank of this launch has ended, and no other has begun the report on them all. */
bool ranks_claim_report(const Rank *rank, const char *folder);
void ranks_release_report(const char *folder);

/* Returns once the others have ended and reported, or have long been silent, or on an interrupt. */
void ranks_outlive_others(const Rank *rank, const char *folder);

/*
 * For an error that every rank is likely to have. It empties the message if another rank is sure to
 * tell it: rank 0, which may take a moment to show, or else the first of this node.
 */
void ranks_tell_once(const Rank *rank, GError *error);

#endif
