/* The #include lines of OpenCL C, whose files a recording must not depend on. */
#ifndef REPLAY_OPENCL_HEADERS_H
#define REPLAY_OPENCL_HEADERS_H

#include <glib.h>

/*
 * The source with the text of each header in place of its #include, and #line directives that keep
 * every line's file and number. Headers are looked for beside the one that includes them, in the
 * options' -I folders, and in the current folder. An #include that finds none stays.
 */
GBytes *headers_inline(GBytes *source, const char *options);

/* What follows the first #include in a source, such as "shape.h"; NULL if it has none. */
char *headers_first(GBytes *source);

#endif
