/*
 * What each register of a module holds, and what it is used for.
 *
 * A .b32 or a .b64 is only a width. Triton, and NVIDIA's compiler from sm_100 on, load, move and
 * store floats as such bits, so a value's type has to come from the instruction that computed it or
 * from one that uses it. Both are followed through moves, selects, shuffles, packing, function
 * parameters, and shared and local memory. The order of the instructions is ignored, and each of
 * those three spaces is taken for one variable, so a register may seem to hold several types.
 *
 * Method. This is a flow-insensitive dataflow analysis. One pass over the code gives each register
 * the types that typed instructions state, and an edge for each copy. Worklists then spread the
 * sets to a fixed point: uses backward, which types an untyped load by what consumes it; floats
 * forward; and integers last, so that a float whose bits are adjusted stays a float.
 */
#ifndef REWRITE_PTX_FLOW_H
#define REWRITE_PTX_FLOW_H

#include "rewrite/ptx/module.h"

/* A set of these, and of the bit of each floating-point type's FormatId. */
typedef guint FlowSet;

enum {
    FLOW_F32 = 1 << FORMAT_F32,
    FLOW_F64 = 1 << FORMAT_F64,
    FLOW_FLOATS = (1 << FORMAT_I64) - 1,

    /* What a register holds. A literal adds nothing. */
    FLOW_INTEGER = 1 << FORMAT_I64,
    FLOW_UNKNOWN = FLOW_INTEGER << 1, /* loaded, and never used as a float */

    /* What it is used for. */
    FLOW_AS_NUMBER = FLOW_INTEGER << 2, /* it is stored, or is an operand of arithmetic on floats */
    FLOW_AS_BITS =
        FLOW_INTEGER << 3, /* its exponent or its bits are taken apart, scaled or ordered */
    FLOW_IN_SWAP = FLOW_INTEGER << 4, /* a compare-and-swap expects to find it in memory */
};

/* Empty for any type but a float. */
static inline FlowSet flow_set_of(const Format *type)
{
    return type_is_float(type) ? 1U << type_id(type) : 0;
}

typedef struct Flow Flow;

Flow *flow_new(const PtxModule *module);
void flow_free(Flow *flow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Flow, flow_free)

/* Of all the registers that an operand names, in a function. */
FlowSet flow_holds(const Flow *flow, const Item *function, const char *operand);
FlowSet flow_uses(const Flow *flow, const Item *function, const char *operand);

/* Whether one may hold what no site has rounded: a loaded value, or one made from integers. */
bool flow_is_raw(const Flow *flow, const Item *function, const char *operand);

/* Whether one may hold the work of integer instructions, such as a count or a radix sort's key. */
bool flow_is_doubtful(const Flow *flow, const Item *function, const char *operand);

#endif
