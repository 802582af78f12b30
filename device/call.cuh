/*
 * fpmap_call<function>(x, ...) is function(x, ...), from one copy of its code for all its uses. The
 * operands go by address, for the reason that formats/fpmap/mp/core.h gives.
 */
#ifndef FPMAP_CALL_CUH
#define FPMAP_CALL_CUH

#include "formats/fpmap/target.h"

template <auto function, typename Result, typename... Operands>
FPMAP_NEVER_INLINE void fpmap_call_by_address(Result *result, const Operands *...operands)
{
    *result = function(*operands...);
}

template <auto function, typename First, typename... Rest>
FPMAP_INLINE First fpmap_call(First first, Rest... rest)
{
    First result;
    fpmap_call_by_address<function>(&result, &first, &rest...);
    return result;
}

#endif
