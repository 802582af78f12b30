/*
 * `exec --blame`: the kernels, and then the source lines, that must keep their own arithmetic for
 * the program's answer to stay within the tolerance.
 *
 * Method. Each module is built once, with a switch on every instruction. replay/bisection.h then
 * turns the mode on in as many kernels as the answer can bear, and the rest are the culprits. With
 * the mode left on everywhere else, it does the same with the culprits' lines. Every attempt is a
 * run of the whole program, judged as any other.
 */
#ifndef REPLAY_LIVE_CULPRITS_H
#define REPLAY_LIVE_CULPRITS_H

#include "replay/live/outcome.h"

/* Of a mode that has been judged. Fills in the record of name `blame` that docs/records.md
 * describes. */
bool culprits_find(Runs *runs, const ModeOutcome *outcome, json_t *record, GError **error);

#endif
