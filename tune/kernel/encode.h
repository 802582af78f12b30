/* An argument's bytes, in the formats of an assignment. */
#ifndef TUNE_KERNEL_ENCODE_H
#define TUNE_KERNEL_ENCODE_H

#include "tune/kernel/arguments.h"

const Format *argument_format(const Argument *argument, const Assignment *assignment);

/* Makes its bytes and their guard, unless it has them. Each value is rounded once. */
bool argument_encode(Argument *argument, const Format *format, GError **error);

const guint8 *argument_bytes(const Argument *argument, const Format *format);

static inline size_t argument_size(const Argument *argument, const Format *format)
{
    return (argument->count + argument->guard) * format->size;
}

/* The macros that initialize the variables which --arg fills. The arguments have been encoded. */
char *arguments_initializers(const Signature *signature, const GArray *arguments,
                             const Assignment *assignment);

#endif
