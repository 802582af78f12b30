/* The copy of a file that input/source/preprocess.c has libclang read: its code is in QUOTE(). */
#ifndef INPUT_SOURCE_QUOTING_H
#define INPUT_SOURCE_QUOTING_H

#include "input/source/preprocess.h"

#define QUOTING_MACROS                                                                             \
    "-D__fpmap_string(...)=#__VA_ARGS__", "-D__fpmap_quote(...)=__fpmap_string(__VA_ARGS__)"

/* With a number after it, which is its place among the LineMarks. */
#define QUOTING_MARK "__fpmap_line_"

typedef struct {
    const char *file;
    int line;
    int indent;
} LineMark;

/* Every line keeps its number. `macros` are the names of all of them. It adds to `marks`. */
char *quoting_apply(const AstFile *file, GHashTable *macros, const PreprocessRequest *request,
                    GArray *marks);

#endif
