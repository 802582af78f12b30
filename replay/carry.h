/*
 * One mode's errors, carried from launch to launch as they would be in a real build.
 *
 * Each launch is recorded with the inputs that the unmodified program gave it. So after a launch,
 * the elements where the mode's result differs from the recording's are kept. Where a later launch
 * starts with the recorded value in such an element, it gets the mode's value in its place.
 *
 * An allocation is recognised by its address. An OpenCL buffer has none, and a copy has another, so
 * one of the same size also counts if it holds the recorded value in most of those elements.
 */
#ifndef REPLAY_CARRY_H
#define REPLAY_CARRY_H

#include "replay/launch.h"
#include "replay/views.h"

typedef GPtrArray Carry;

Carry *carry_new(void);

/* Keeps where `values`, which are of one of the launch's outputs, differ from the recording. */
void carry_keep(Carry *carry, const RecordedLaunch *launch, const View *output, const char *values);

/* Whether the launch may read any element that has been kept. */
bool carry_reaches(const Carry *carry, const RecordedLaunch *launch);

/* The launch, with those elements in its memory. Clear it with carry_release. */
Capture *carry_apply(const Carry *carry, const RecordedLaunch *launch, GError **error);
void carry_release(Capture *carried);

#endif
