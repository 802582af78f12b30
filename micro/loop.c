#include "micro/loop.h"

#include "device/claim.h"

KernelName loop_kernel(const char *name, Shape shape)
{
    static const char *const suffixes[] = {
        [LINK_USUAL] = "", [LINK_LOGIC] = "_logic", [LINK_NONE] = "_apart", [LINK_ALONE] = "_link"};
    KernelName kernel;
    g_snprintf(kernel.text, sizeof kernel.text, "%s_%dx%d%s", name, shape.chains, shape.unroll,
               suffixes[shape.link]);
    return kernel;
}

const char *loop_unverifiable(const Loop *loop)
{
    if (!loop->claim) {
        return loop->unclaimed ? loop->unclaimed : "a CPU's compiler reshapes this loop too freely";
    }
    return loop->program->listing ? NULL : loop->program->unlisted->message;
}

const json_t *loop_verify(const Loop *loop, Shape shape, GError **error)
{
    return claim_check(loop->program->listing, loop_kernel(loop->name, shape).text,
                       shape.link == LINK_ALONE ? loop->link_claim : loop->claim,
                       (long)shape.chains * shape.unroll, error);
}
