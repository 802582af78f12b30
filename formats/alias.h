/* The other names that people have for formats. The recorders use this too, so it is all here. */
#ifndef FORMATS_ALIAS_H
#define FORMATS_ALIAS_H

#include <glib.h>

/* fpmap's name for one of them, in any letter case; any other word comes back as it is. */
static inline const char *alias_resolve(const char *word)
{
    static const char *const aliases[][2] = {
        {"half", "f16"},  {"fp16", "f16"},         {"bfloat16", "bf16"},  {"single", "f32"},
        {"float", "f32"}, {"fp32", "f32"},         {"float-float", "ff"}, {"double", "f64"},
        {"fp64", "f64"},  {"double-double", "dd"}, {"int", "i32"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++) {
        if (g_ascii_strcasecmp(word, aliases[i][0]) == 0) {
            return aliases[i][1];
        }
    }
    return word;
}

#endif
