/* The parts of the record of `fpmap exec --nan`. docs/records.md lists its fields. */
#ifndef REPLAY_LIVE_NAN_RECORD_H
#define REPLAY_LIVE_NAN_RECORD_H

#include "replay/live/nan_search.h"

/* Its place, `kernel`, `launch`, `thread`, `instruction`, `operands`, `expression` and `result`. */
void nan_record_birth(json_t *record, const Birth *birth, const NanSearch *search);

/* The birth that a search ended at, the NaN that it `becomes`, and those before it, `harmless`. */
void nan_record_trail(json_t *record, const Trail *trail, const NanSearch *search);

/* The watched run's first birth on each line, as an array in that field. */
void nan_record_all(json_t *record, const char *field, const NanSearch *search);

/* `unwatched`: kernels that may have arithmetic which was not watched. `inspected` is reach.h's. */
bool nan_record_unwatched(json_t *record, const RunLog *log, const json_t *inspected,
                          GError **error);

#endif
