/*
 * What each register of a module holds, and what it is used for.
 *
 * A .b32 or a .b64 is only a width. Triton, and NVIDIA's compiler from sm_100 on, load, move and
 * store floats as such bits, so a value's type has to come from the instruction that computed it or
 * from one that uses it. Both are followed through moves, selects, shuffles, packing, function
 * parameters, and shared and local memory. The order of the instructions is ignored, and each of
 * those three spaces is taken for one variable, so a register may seem to hold several types.
 */
#ifndef REWRITE_PTX_FLOW_H
#define REWRITE_PTX_FLOW_H

#include "rewrite/element.h"
#include "rewrite/ptx/module.h"

/* A set of these, and of FLOW_TYPE of each floating-point ElementType. */
typedef guint FlowSet;

#define FLOW_TYPE(type) (1u << (type))

enum {
    FLOW_FLOATS = FLOW_TYPE(ELEMENT_F64) | FLOW_TYPE(ELEMENT_F32) | FLOW_TYPE(ELEMENT_F16) |
                  FLOW_TYPE(ELEMENT_BF16),

    /* What a register holds. A literal adds nothing. */
    FLOW_UNKNOWN = FLOW_TYPE(ELEMENT_UNKNOWN), /* loaded, and never used as a float */
    FLOW_INTEGER = 1 << 16,

    /* What it is used for. */
    FLOW_AS_NUMBER = 1 << 17, /* it is stored, or is an operand of floating-point arithmetic */
    FLOW_AS_BITS = 1 << 18,   /* its exponent or its bits are taken apart, scaled or ordered */
    FLOW_IN_SWAP = 1 << 19,   /* a compare-and-swap expects to find it in memory */
};

typedef struct Flow Flow;

Flow *flow_new(const PtxModule *module);
void flow_free(Flow *flow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Flow, flow_free)

/* Of all the registers that an operand names, in a function. */
FlowSet flow_holds(const Flow *flow, const Item *function, const char *operand);
FlowSet flow_uses(const Flow *flow, const Item *function, const char *operand);

/* Whether one of them may hold a loaded value that no arithmetic has rounded. */
bool flow_is_raw(const Flow *flow, const Item *function, const char *operand);

#endif
