/* One type's bits as another's, for kernels that run on every back end. */
#ifndef FPMAP_BITS_CUH
#define FPMAP_BITS_CUH

#include "formats/real.cuh"

template <typename To, typename From> static FPMAP_MEMBER To leading_bits(const From &from)
{
    static_assert(sizeof(To) <= sizeof(From), "there are not that many bits");
    To to;
#if FPMAP_NVIDIA
    memcpy(&to, &from, sizeof to);
#else
    __builtin_memcpy(&to, &from, sizeof to);
#endif
    return to;
}

#endif
