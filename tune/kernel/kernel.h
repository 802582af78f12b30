/* A user's kernel, made ready to compile in any formats. */
#ifndef TUNE_KERNEL_KERNEL_H
#define TUNE_KERNEL_KERNEL_H

#include "tune/kernel/parameters.h"
#include "tune/kernel/retype.h"

#define KERNEL_ENTRY "fpmap_kernel"

/* With a variable's name after it, a macro for the initializer that --arg gives that variable. */
#define KERNEL_VALUES "FPMAP_VALUES_"

/* Any of the arrays may be NULL. */
typedef struct {
    const char *path;
    const char *name;       /* NULL for the only one; it may have template arguments */
    const GPtrArray *types; /* their names; with none, they are chosen */
    const char *architecture;
    const GPtrArray *includes;
    const GPtrArray *defines;
    const GPtrArray *words;   /* of --arg */
    const char *header;       /* the name of an included file that need not exist yet, or NULL */
    size_t shared;            /* the length of an extern __shared__ array */
    const GPtrArray *checked; /* the names in --check, or NULL */
} KernelRequest;

typedef struct {
    char *name;
    char *scope; /* "", or the namespaces round it, as "a::b::" */
    GPtrArray *types;
    Signature signature;
    Constants constants;

    Retyping retyping; /* of the candidates */
    char *text;        /* that they are compiled from */
    char *copy;        /* the same for a header: under its own name, with no launch built in */
    char *wide_text;   /* for the reference, with its plain types widened too; or NULL... */
    char *doubt;       /* ...and then why, as "FILE:LINE: reason" */

    bool is_template;
    Place specialized; /* where it takes template arguments, or a struct such as float4 */
    Place own_type;    /* a definition that would clash with the header's... */
    const char *own_type_name;
    Place unchecked; /* a use of a tuned name in what was left out */
    Place dynamic_shared;
} UserKernel;

bool user_kernel_read(UserKernel *kernel, const KernelRequest *request, GError **error);

/* Safe on a zeroed one. */
void user_kernel_clear(UserKernel *kernel);

#endif
