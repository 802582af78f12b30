/* What a program printed to one stream or file, as a terminal would show it, and its numbers. */
#ifndef STUDY_PROGRAM_PRINTED_TRANSCRIPT_H
#define STUDY_PROGRAM_PRINTED_TRANSCRIPT_H

#include "study/program/printed/numeral.h"

/* An array's repr that wraps is one of these, with newlines inside. */
typedef struct {
    guint64 shape; /* a hash of its text without its numbers, spaces and incidental parts */
    guint32 start;
    guint32 length;
    guint32 number; /* from 1 */
    guint32 first;  /* of its numerals */
    guint32 count;
} TextLine;

typedef struct {
    char *name;
    GString *text;    /* with no escape sequence, and nothing that a \r or \b overwrote */
    GArray *lines;    /* of TextLine; not those that are blank, or do not match */
    GArray *numerals; /* of Numeral */
} Transcript;

/* The text must be under 2 GiB. `match` may be NULL, and must be G_REGEX_RAW. */
Transcript *transcript_new(const char *name, Span printed, const GRegex *match);

static inline const TextLine *transcript_line(const Transcript *transcript, guint index)
{
    return &g_array_index(transcript->lines, TextLine, index);
}

static inline const Numeral *transcript_numeral(const Transcript *transcript, guint index)
{
    return &g_array_index(transcript->numerals, Numeral, index);
}

static inline Span transcript_span(const Transcript *transcript, const TextLine *line)
{
    const char *start = transcript->text->str + line->start;
    return (Span){start, start + line->length};
}

static inline Span transcript_numeral_text(const Transcript *transcript, guint index)
{
    const Numeral *numeral = transcript_numeral(transcript, index);
    const char *start = transcript->text->str + numeral->start;
    return (Span){start, start + numeral->length};
}

const TextLine *transcript_line_of(const Transcript *transcript, guint numeral);

/* "line 12 of stdout", with its column if the line has other numbers. */
char *transcript_place(const Transcript *transcript, guint numeral);

/* Harmless text on one line, with single spaces, cut to about that many characters. */
char *transcript_quote(Span text, size_t most);

/* The units that a duration is printed in, for word_is_among. */
#define TIME_UNITS                                                                                 \
    "s sec secs second seconds ms msec msecs millisec millisecond milliseconds us usec usecs "     \
    "microsecond microseconds ns nsec nanosecond nanoseconds mins minute minutes hours"

void transcript_free(Transcript *transcript);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Transcript, transcript_free)

#endif
