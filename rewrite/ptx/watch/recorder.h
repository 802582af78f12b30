/*
 * The device function that logs a birth and heals it. It works from local memory and in loops,
 * because ptxas takes every register that it needs away from the kernel that might call it.
 */
#ifndef REWRITE_PTX_WATCH_RECORDER_H
#define REWRITE_PTX_WATCH_RECORDER_H

#include "rewrite/watch.h"

/* It takes a frame's address, and twice the site's number, plus 1 if the result is a half. */
#define RECORDER "fpmap_record"

/* Offsets in the frame. It returns at once if an operand is as bad as the result. */
enum {
    FRAME_RESULT, /* a double that is not finite, and becomes finite if it is healed */
    FRAME_OPERANDS = FRAME_RESULT + 8, /* doubles; 0 for one that is absent or counts as finite */
    FRAME_HEALED = FRAME_OPERANDS + 8 * WATCH_OPERANDS, /* a word, which it sets or leaves */
    FRAME_FREE = FRAME_HEALED + 4,
};

void recorder_define(GString *text);

#endif
