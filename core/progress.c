#include "core/progress.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "core/text.h"

enum {
    BAR_WIDTH = 10,
    LINE_WIDTH = 79,
    LOG_LINES_PER_STAGE = 10,
};

#define LOG_QUIET_SECONDS 1.0
#define LOG_SILENCE_SECONDS 20.0

static struct {
    GMutex lock;
    const char *stage;
    size_t total;
    size_t done;
    bool bar_shown;
    double began;
    double logged; /* when the stage began, or last had a line */
    double quiet;  /* how long after that the next line may come */
    double after;  /* the seconds that follow the stage, or NaN */
} progress = {.after = (double)NAN};

static double now(void)
{
    return 1e-6 * (double)g_get_monotonic_time();
}

static void erase_bar(void)
{
    if (progress.bar_shown) {
        fputs("\r\033[K", stderr);
        progress.bar_shown = false;
    }
}

/* A line that wrapped could not be drawn over. */
static void draw_bar(const char *state)
{
    char bar[BAR_WIDTH + 1] = {0};
    for (size_t i = 0; i < BAR_WIDTH; i++) {
        bar[i] = i < BAR_WIDTH * progress.done / progress.total ? '#' : '-';
    }
    g_autofree char *line = g_strdup_printf("[%s] %s", bar, state);
    g_autofree char *start = g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), LINE_WIDTH));
    fprintf(stderr, "\r%s\033[K", start);
    progress.bar_shown = true;
}

/* It is only an estimate, so it has few digits. */
static char *describe_time_left(double seconds)
{
    if (!(seconds > 0)) {
        return g_strdup("");
    }
    if (seconds > 110) {
        return g_strdup_printf(", about %g min left",
                               seconds < 300 ? round(seconds / 30) / 2 : round(seconds / 60));
    }
    return g_strdup_printf(", about %g s left",
                           seconds < 20 ? ceil(seconds) : 5 * round(seconds / 5));
}

static void show(size_t done, const char *subject, double seconds_left)
{
    progress.total = MAX(progress.total, MAX(done, 1)); /* a search can only estimate it */
    const bool milestone = LOG_LINES_PER_STAGE * done / progress.total >
                           LOG_LINES_PER_STAGE * progress.done / progress.total;
    progress.done = done;

    g_autofree char *left = describe_time_left(seconds_left);
    g_autofree char *name = text_one_line(subject);
    g_autofree char *state =
        g_strdup_printf("%s %zu/%zu%s: %s", progress.stage, done, progress.total, left, name);
    if (isatty(STDERR_FILENO)) {
        draw_bar(state);
    } else if (now() > progress.logged + (milestone ? progress.quiet : LOG_SILENCE_SECONDS)) {
        progress.logged = now();
        fprintf(stderr, "fpmap: %s\n", state);
    }
}

void progress_begin(const char *stage, size_t total)
{
    progress.stage = stage;
    progress.total = total;
    progress.done = 0;
    progress.began = now();
    progress.logged = progress.began;
    progress.quiet = LOG_QUIET_SECONDS;
}

void progress_begin_minor(const char *stage, size_t total)
{
    progress_begin(stage, total);
    progress.quiet = LOG_SILENCE_SECONDS;
}

void progress_expect(double seconds_after)
{
    progress.after = seconds_after;
}

void progress_step(const char *subject)
{
    g_mutex_lock(&progress.lock);
    const size_t done = progress.done + 1;
    const double pace = (now() - progress.began) / (double)done;
    const double left = pace * (double)(MAX(progress.total, done) - done) + progress.after;
    /* The first few steps are no guide to the rest. */
    show(done, subject, 20 * done >= progress.total ? left : (double)NAN);
    g_mutex_unlock(&progress.lock);
}

void progress_start(size_t done, const char *subject, double seconds_left)
{
    show(done, subject, seconds_left);
}

void progress_end(void)
{
    progress.after = (double)NAN;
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
