/* Text that came from a user, a device or a file, and figures as people read them. */
#ifndef CORE_TEXT_H
#define CORE_TEXT_H

#include <glib.h>

/* A copy that is valid UTF-8 and one line: control characters become spaces. */
char *text_one_line(const char *text);

/* A copy fit for a file name: lower-case letters and digits, with single hyphens between. */
char *text_slug(const char *text);

/* Adds an item to a list with commas. */
void text_list_add(GString *list, const char *item);
void text_list_printf(GString *list, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds a line of comment to C source, which nothing in the text can end early or prolong. */
void text_add_comment(GString *source, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The words that a shell would make of "a{b,c{d,}}": ab, acd and ac. The braces must pair up. */
GPtrArray *text_expand_braces(const char *pattern);

typedef struct {
    char text[32];
} Figure;

/* Three significant digits, or a whole number with commas: 0.0312, 4.00, 32,985. "-" for NaN. */
Figure text_figure(double value);

/* The fewest digits, of 15 or more, that read back as that double; or nan, inf or -inf. */
Figure text_exact(double value);

/* A whole number with commas. */
Figure text_count(double value);

/* "3.3 GiB". */
Figure text_bytes(double bytes);

#endif
