#include "core/progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "core/text.h"

enum {
    BAR_WIDTH = 20,
    SUBJECT_WIDTH = 34, /* so that the line fits 80 columns */
    LOG_LINES_PER_STAGE = 10,
    LOG_QUIET_MICROSECONDS = 1000000,
    MINOR_QUIET_MICROSECONDS = 20000000,
};

static struct {
    GMutex lock;
    const char *stage;
    size_t total;
    size_t done;
    bool bar_shown;
    gint64 logged; /* when the stage began, or last had a line */
    gint64 quiet;  /* how long after that the next line may come */
} progress;

static void erase_bar(void)
{
    if (progress.bar_shown) {
        fputs("\r\033[K", stderr);
        progress.bar_shown = false;
    }
}

static void draw_bar(const char *subject)
{
    char bar[BAR_WIDTH + 1] = {0};
    for (size_t i = 0; i < BAR_WIDTH; i++) {
        bar[i] = i < BAR_WIDTH * progress.done / progress.total ? '#' : '-';
    }
    fprintf(stderr, "\r%s [%s] %zu/%zu %.*s\033[K", progress.stage, bar, progress.done,
            progress.total, SUBJECT_WIDTH, subject);
    progress.bar_shown = true;
}

void progress_begin(const char *stage, size_t total)
{
    progress.stage = stage;
    progress.total = total;
    progress.done = 0;
    progress.logged = g_get_monotonic_time();
    progress.quiet = LOG_QUIET_MICROSECONDS;
}

void progress_begin_minor(const char *stage, size_t total)
{
    progress_begin(stage, total);
    progress.quiet = MINOR_QUIET_MICROSECONDS;
}

void progress_step(const char *subject)
{
    g_mutex_lock(&progress.lock);
    progress.total = MAX(progress.total, progress.done + 1); /* a search can only estimate it */
    const size_t before = LOG_LINES_PER_STAGE * progress.done++ / progress.total;
    if (isatty(STDERR_FILENO)) {
        draw_bar(subject);
    } else if (LOG_LINES_PER_STAGE * progress.done / progress.total > before &&
               g_get_monotonic_time() > progress.logged + progress.quiet) {
        progress.logged = g_get_monotonic_time();
        fprintf(stderr, "fpmap: %s %zu/%zu: %s\n", progress.stage, progress.done, progress.total,
                subject);
    }
    g_mutex_unlock(&progress.lock);
}

void progress_end(void)
{
    erase_bar();
}

void progress_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = text_one_line(message);

    g_mutex_lock(&progress.lock);
    erase_bar();
    fprintf(stderr, "fpmap: %s\n", line);
    g_mutex_unlock(&progress.lock);
}
