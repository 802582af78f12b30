/* The parameters of a user's kernel. */
#ifndef TUNE_KERNEL_PARAMETERS_H
#define TUNE_KERNEL_PARAMETERS_H

#include "tune/kernel/outline.h"

typedef enum {
    ELEMENT_NAMED,
    ELEMENT_FLOATING, /* float or double, whatever the named types are */
    ELEMENT_SIGNED,
    ELEMENT_UNSIGNED,
} ElementKind;

typedef struct {
    char *name;
    bool is_array;
    bool is_const;
    ElementKind kind;
    guint type;  /* which of the named ones */
    size_t size; /* of any other */
} Parameter;

/* An array of Parameters. It fails on one that the command line could not give. */
GArray *parameters_of(const Declaration *kernel, const GArray *outline, const GPtrArray *types,
                      GError **error);

#endif
