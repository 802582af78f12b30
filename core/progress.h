/* Progress and warnings, on standard error: a bar on a terminal, and plain lines in a log. */
#ifndef CORE_PROGRESS_H
#define CORE_PROGRESS_H

#include <glib.h>

/* Starts a stage, such as "compiling", of `total` steps. */
void progress_begin(const char *stage, size_t total);

/* One of many, which has lines in a log only if it takes long. */
void progress_begin_minor(const char *stage, size_t total);

/*
 * Has the next stage show the time left: that of its own steps, at their pace so far, and these
 * seconds for what follows it.
 */
void progress_expect(double seconds_after);

/* Counts a step as done, and names it. Any thread may call this. */
void progress_step(const char *subject);

/* For steps that run one at a time: names the one that starts, after `done` others. */
void progress_start(size_t done, const char *subject, double seconds_left);

void progress_end(void);

/* Each prints one line, whatever the text holds. */
void progress_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
#define progress_warn(...) progress_say("warning: " __VA_ARGS__)

#endif
