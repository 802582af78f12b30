/*
 * The verdict on one output of a launch under one mode.
 *
 * Values that miss the tolerance show that it is not met, even if only part of the kernel was
 * emulated or only one of its launches replayed. Values that pass show that it is met only if
 * nothing that matters was left out. Neither shows anything if the unmodified replay does not
 * reproduce the recording, or if the output may have been read as the wrong type.
 */
#ifndef REPLAY_JUDGEMENT_H
#define REPLAY_JUDGEMENT_H

#include "replay/trial.h"

/* Why an output's type is in doubt, and the option that settles it; both NULL if it is not. */
char *judgement_doubt_type(const View *view, char **remedy);

/* Whether the replay is faithful and every output's type is known, without which nothing shows. */
bool judgement_is_possible(const Harness *harness);

/* Gives its verdict to the record of an output, which has the trial's fields and figures. */
void judgement_record(const Trial *trial, const Harness *harness, guint output, json_t *record);

#endif
