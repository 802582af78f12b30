/* 16-bit add, mul and fma on Clang's own half type and its two-lane vector. */

typedef NARROW_AMD_TYPE NARROW(native_t);
typedef NARROW_AMD_TYPE PACKED(native_t) __attribute__((ext_vector_type(2)));

#define NARROW_NATIVE(FORMAT, x) __builtin_bit_cast(FORMAT(native_t), x)

#define NARROW_AMD_BINARY(FORMAT, name, operator)                                                  \
    FPMAP_INLINE FORMAT(t) FORMAT(name)(FORMAT(t) x, FORMAT(t) y)                                  \
    {                                                                                              \
        const FORMAT(native_t) result =                                                            \
            NARROW_NATIVE(FORMAT, x) operator NARROW_NATIVE(FORMAT, y);                            \
        return __builtin_bit_cast(FORMAT(t), result);                                              \
    }

NARROW_AMD_BINARY(NARROW, add, +)
NARROW_AMD_BINARY(NARROW, mul, *)
NARROW_AMD_BINARY(PACKED, add, +)
NARROW_AMD_BINARY(PACKED, mul, *)

FPMAP_INLINE NARROW_T NARROW(fma)(NARROW_T x, NARROW_T y, NARROW_T z)
{
    const NARROW(native_t) result = __builtin_fmaf16(
        NARROW_NATIVE(NARROW, x), NARROW_NATIVE(NARROW, y), NARROW_NATIVE(NARROW, z));
    return __builtin_bit_cast(NARROW_T, result);
}

FPMAP_INLINE PACKED_T PACKED(fma)(PACKED_T x, PACKED_T y, PACKED_T z)
{
    PACKED_T result;
    asm("v_pk_fma_f16 %0, %1, %2, %3" : "=v"(result.bits) : "v"(x.bits), "v"(y.bits), "v"(z.bits));
    return result;
}
