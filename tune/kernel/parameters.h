/*
 * What a user's kernel is given: its parameters, and the variables that the host would fill.
 *
 * A Buffer is one piece of memory: a parameter, what a pointer points to, or such a variable. A
 * Parameter is all the scalars in it that have one name: x, or p.mass in every struct of an array.
 */
#ifndef TUNE_KERNEL_PARAMETERS_H
#define TUNE_KERNEL_PARAMETERS_H

#include "input/source/unit.h"
#include "tune/kernel/types.h"

enum {
    PARAMETER_DIMENSIONS = 4
};

typedef enum {
    BUFFER_VALUE,
    BUFFER_ARRAY,
    BUFFER_GLOBAL,
} BufferKind;

/* Its strings are interned, as are a Parameter's. */
typedef struct {
    const char *name;
    BufferKind kind;
    bool is_const;
    bool is_struct;
    size_t scalars;     /* in one element */
    int slot;           /* its place among the kernel's parameters, or -1 */
    guint holder;       /* for an array with no slot: the struct that has the pointer to it... */
    const char *path;   /* ...and where, as ".x" */
    const char *object; /* a C++ expression that has the type of one element */
} Buffer;

/* Of an array inside an element. */
typedef struct {
    const char *path; /* of that array */
    size_t length;
    size_t stride; /* in scalars */
} Dimension;

typedef struct {
    const char *name;
    guint buffer;
    bool is_array; /* its buffer is */
    bool is_const;
    int type;             /* which of the tuned ones, or -1... */
    const Format *format; /* ...and then this is its format, or its integer type */
    const char *type_name;

    const char *path; /* in an element, of the first of its scalars: ".nei[0].x" */
    size_t first;     /* that scalar's place among all the element's */
    size_t per_element;
    Dimension dimensions[PARAMETER_DIMENSIONS];
    int rank;
} Parameter;

typedef struct {
    GArray *buffers; /* a holder before what it points to */
    GArray *parameters;
} Signature;

/*
 * The unit was parsed with a struct for each tuned type. `globals` are the AstNodes of the
 * variables to fill. It fails on a type that the command line could not give.
 */
bool signature_read(Signature *signature, const Unit *unit, const AstNode *kernel,
                    const GPtrArray *globals, const GPtrArray *types, GError **error);

/* Safe on a zeroed one. */
void signature_clear(Signature *signature);

static inline const Buffer *signature_buffer(const Signature *signature, guint index)
{
    return &g_array_index(signature->buffers, Buffer, index);
}

static inline const Parameter *signature_parameter(const Signature *signature, guint index)
{
    return &g_array_index(signature->parameters, Parameter, index);
}

/* Where one of its scalars in an element is, from the first. NULL strides count in scalars. */
size_t parameter_offset(const Parameter *parameter, size_t index, const guint64 *strides);

/* Whether the name is its own, or that of a struct that it is in. */
bool parameter_is_under(const Parameter *parameter, const char *name);

#endif
