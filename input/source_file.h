/* A user's file in memory, pieces of it, and the errors that point into it. */
#ifndef INPUT_SOURCE_FILE_H
#define INPUT_SOURCE_FILE_H

#include "core/fault.h"

typedef struct {
    const char *start;
    const char *end;
} Span;

typedef struct {
    const char *path;
    GMappedFile *mapped;
    Span content;
    bool has_options; /* whether the command that reads it takes --column and the like */
} Source;

/* Refuses all but a plain file that is neither empty nor past the limit. Borrows `path`. */
bool source_open(Source *source, const char *path, GError **error);

/* Refuses UTF-16 and binary files, and takes a byte order mark off the content. */
bool source_require_text(Source *source, GError **error);

void source_clear(Source *source);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Source, source_clear)

/* FAULT_INPUT, with "PATH:LINE: reason", or "PATH: reason" for line 0. */
void source_blame(const Source *source, size_t line, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Sets that error, and is false. */
#define FAIL_AT(source, line, error, ...) (source_blame(source, line, error, __VA_ARGS__), false)

/* Adds ", or give OPTION" to the error that was just set, if the command has it. Always false. */
bool source_offer(const Source *source, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

#define FAIL_MEMORY(source, error)                                                                 \
    FAIL(error, FAULT_RUN, "%s: there is not enough memory to read it", (source)->path)

static inline size_t span_length(Span span)
{
    return (size_t)(span.end - span.start);
}

/* Both ignore letter case. */
bool span_is(Span span, const char *word);
bool span_starts(Span span, const char *prefix);

/* Decimal digits alone. A number too large for any limit comes out as 10^18. */
bool span_whole(Span span, size_t *value);

typedef struct {
    char text[128];
} Excerpt;

/* The start of a span, fit to print in a message. */
Excerpt span_excerpt(Span span);

#endif
