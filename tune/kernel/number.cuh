/*
 * fpmap::number<Format>: a format as a type that an ordinary kernel can use in place of float.
 *
 * Where two formats meet, the work is done in the one with more bits. Integers, floats and doubles
 * convert to a number by themselves; the way back takes a cast, so no precision is lost unseen.
 *
 * FPMAP_STRICT is for the reference. It refuses a float or a double that is no variable, such as
 * the result of a function that has no form for numbers: that was rounded before any format saw it.
 */
#ifndef FPMAP_NUMBER_CUH
#define FPMAP_NUMBER_CUH

#include "device/call.cuh"
#include "formats/fpmap/f32.h"
#include "formats/fpmap/f64.h"

#if defined(__CUDACC__)
#define FPMAP_METHOD __host__ __device__ __forceinline__
#elif defined(__HIP__)
#define FPMAP_METHOD inline __attribute__((host, device, always_inline))
#else
#define FPMAP_METHOD inline
#endif

#if defined(__CUDACC_RTC__) || defined(__HIPCC_RTC__)
#define FPMAP_HOST FPMAP_METHOD
#else
#define FPMAP_HOST inline
#endif

/* Each is (its name in C, its name in a format). */
/* clang-format off */
#define FPMAP_UNARY_FUNCTIONS(X)                                                                   \
    X(fabs, abs) X(nearbyint, rint) X(abs, abs) X(floor, floor) X(ceil, ceil) X(trunc, trunc)      \
    X(round, round) X(rint, rint) X(sqrt, sqrt) X(rsqrt, rsqrt) X(cbrt, cbrt) X(exp, exp)          \
    X(exp2, exp2) X(exp10, exp10) X(expm1, expm1) X(log, log) X(log2, log2) X(log10, log10)        \
    X(log1p, log1p) X(sin, sin) X(cos, cos) X(tan, tan) X(sinpi, sinpi) X(cospi, cospi)            \
    X(asin, asin) X(acos, acos) X(atan, atan) X(sinh, sinh) X(cosh, cosh) X(tanh, tanh)            \
    X(asinh, asinh) X(acosh, acosh) X(atanh, atanh) X(erf, erf) X(erfc, erfc) X(tgamma, tgamma)    \
    X(lgamma, lgamma)

#define FPMAP_BINARY_FUNCTIONS(X)                                                                  \
    X(fmin, min) X(fmax, max) X(pow, pow) X(hypot, hypot) X(atan2, atan2) X(copysign, copysign)    \
    X(fdim, fdim) X(fmod, fmod) X(remainder, remainder)

#define FPMAP_OTHER_FUNCTIONS(X)                                                                   \
    X(add, add) X(sub, sub) X(mul, mul) X(div, div) X(fma, fma) X(neg, neg) X(ldexp, ldexp)        \
    X(lt, lt) X(le, le) X(gt, gt) X(ge, ge) X(eq, eq) X(ne, ne) X(is_nan, is_nan)                  \
    X(is_finite, is_finite) X(is_negative, is_negative) X(from_int, from_int)                      \
    X(from_any, from_any) X(to_any, to_any)
/* clang-format on */

/*
 * After `#define FPMAP_FORMAT(name) dd_##name`, this is the body of a format's struct. `is_called`
 * trades speed for compile time.
 */
#define FPMAP_FORMAT_MEMBERS(significand, is_called)                                               \
    typedef FPMAP_FORMAT(t) Value;                                                                 \
    static constexpr int bits = significand;                                                       \
    static constexpr bool called = is_called;                                                      \
    FPMAP_UNARY_FUNCTIONS(FPMAP_MEMBER_FUNCTION)                                                   \
    FPMAP_BINARY_FUNCTIONS(FPMAP_MEMBER_FUNCTION)                                                  \
    FPMAP_OTHER_FUNCTIONS(FPMAP_MEMBER_FUNCTION)

#define FPMAP_MEMBER_FUNCTION(name, own)                                                           \
    template <typename... Operands> static FPMAP_METHOD auto do_##name(Operands... operands)       \
    {                                                                                              \
        return FPMAP_FORMAT(own)(operands...);                                                     \
    }

/* Rounded once, straight into the format that it meets. */
#define FPMAP_LITERAL(text)                                                                        \
    fpmap::literal<fpmap::hash(text)>                                                              \
    {                                                                                              \
    }

namespace fpmap
{

template <bool condition, typename Type = void> struct EnableIf {
};
template <typename Type> struct EnableIf<true, Type> {
    typedef Type Result;
};

template <typename A, typename B> struct Same {
    static constexpr bool value = false;
};
template <typename A> struct Same<A, A> {
    static constexpr bool value = true;
};

/* FNV-1a, without the spaces. */
constexpr FPMAP_METHOD fpmap_u64 hash(const char *text)
{
    fpmap_u64 state = 0xcbf29ce484222325;
    for (; *text; text++) {
        state = *text == ' ' ? state : (state ^ (unsigned char)*text) * 0x100000001b3;
    }
    return state;
}

template <fpmap_u64 key> struct literal {
    static_assert(key == 0, "this R() was not in the kernel that was tuned: run fpmap tune again");
};

/* A bare literal that its own type holds exactly, in a strict build. */
template <typename Type> struct exact {
    Type value;
    constexpr FPMAP_METHOD operator Type() const
    {
        return value;
    }
    constexpr FPMAP_METHOD exact operator-() const
    {
        return {-value};
    }
};

template <typename Format> struct number;

/* Of the operands, the one of the highest rank gives the format. Rank 0 has none to give. */
template <typename Type> struct Operand {
    static constexpr int rank = __is_enum(Type) ? 0 : -1;
    static constexpr bool whole = __is_enum(Type);
    static constexpr bool rounded = false;
};

#define FPMAP_PLAIN_OPERAND(Type, is_whole, is_rounded)                                            \
    template <> struct Operand<Type> {                                                             \
        static constexpr int rank = 0;                                                             \
        static constexpr bool whole = is_whole;                                                    \
        static constexpr bool rounded = is_rounded;                                                \
    };
#define FPMAP_WHOLE_OPERAND(Type)                                                                  \
    FPMAP_PLAIN_OPERAND(signed Type, true, false) FPMAP_PLAIN_OPERAND(unsigned Type, true, false)

FPMAP_WHOLE_OPERAND(char)
FPMAP_WHOLE_OPERAND(short)
FPMAP_WHOLE_OPERAND(int)
FPMAP_WHOLE_OPERAND(long)
FPMAP_WHOLE_OPERAND(long long)
FPMAP_PLAIN_OPERAND(char, true, false)
FPMAP_PLAIN_OPERAND(bool, true, false)
FPMAP_PLAIN_OPERAND(float, false, true)
FPMAP_PLAIN_OPERAND(double, false, true)
FPMAP_PLAIN_OPERAND(exact<float>, false, false)
FPMAP_PLAIN_OPERAND(exact<double>, false, false)

template <fpmap_u64 key> struct Operand<literal<key>> : Operand<void> {
    static constexpr int rank = 1;
    typedef typename literal<key>::Alone Number;
};

template <typename Type> struct Operand<const Type> : Operand<Type> {
};

template <typename Format> struct Operand<number<Format>> : Operand<void> {
    static constexpr int rank = Format::bits;
    typedef number<Format> Number;
};

template <bool first, typename A, typename B> struct Either : A {
};
template <typename A, typename B> struct Either<false, A, B> : B {
};

template <typename First, typename... Rest> struct Highest : Operand<First> {
};
template <typename A, typename B, typename... Rest>
struct Highest<A, B, Rest...>
    : Either<(Operand<A>::rank >= Operand<B>::rank), Highest<A, Rest...>, Highest<B, Rest...>> {
};

/* The type that an operation is done in. There is none unless an operand brings a format. */
template <typename... Types>
using Common = typename EnableIf<((Operand<Types>::rank >= 0) && ...),
                                 typename Highest<Types...>::Number>::Result;

/* Memory that is all zeros has to be 0, as it is for a float. In an mpN it is no number at all. */
template <typename Value> FPMAP_METHOD auto as_read(Value x, int) -> decltype(x.exponent, Value())
{
    const bool blank = x.exponent == 0 && x.limb[sizeof x.limb / sizeof *x.limb - 1] == 0;
    x.exponent = blank ? -0x7fffffff - 1 : x.exponent;
    return x;
}

template <typename Value> FPMAP_METHOD Value as_read(Value x, long)
{
    return x;
}

template <typename Format> struct number {
    typedef Format Own;
    typedef typename Format::Value Value;
    struct Raw {
    };

    Value value;

    number() = default;
    constexpr FPMAP_METHOD number(Raw, Value raw) : value(raw)
    {
    }
    template <fpmap_u64 key>
    constexpr FPMAP_METHOD number(literal<key>) : value(literal<key>::as((Value *)nullptr))
    {
    }
    template <typename Other> FPMAP_METHOD number(number<Other> x) : value(x.template as<Format>())
    {
    }
    FPMAP_METHOD number(float x) : value(Format::do_from_any(f32_to_any(&x)))
    {
    }
    FPMAP_METHOD number(double x) : value(Format::do_from_any(f64_to_any(&x)))
    {
    }
    template <typename Type> FPMAP_METHOD number(exact<Type> x) : value(from_double(x.value))
    {
    }
    template <typename Whole, typename EnableIf<Operand<Whole>::whole, int>::Result = 0>
    FPMAP_METHOD number(Whole n)
        : value((long long)n == (int)n ? Format::do_from_int((int)n) : from_double((double)n))
    {
    }
#if defined(FPMAP_STRICT)
    number(float &&) = delete;
    number(double &&) = delete;
#endif

    explicit FPMAP_METHOD operator double() const
    {
        const Value own = read();
        return f64_from_any(Format::do_to_any(&own));
    }
    explicit FPMAP_METHOD operator float() const
    {
        const Value own = read();
        return f32_from_any(Format::do_to_any(&own));
    }
    explicit FPMAP_METHOD operator bool() const
    {
        return Format::do_ne(read(), Format::do_from_int(0));
    }
    template <typename Whole, typename EnableIf<Operand<Whole>::whole, int>::Result = 0>
    explicit FPMAP_METHOD operator Whole() const
    {
        const number whole(Raw(), Format::do_trunc(read()));
        return Format::bits <= 24 ? (Whole)(float)*this : (Whole)(double)whole;
    }

    FPMAP_METHOD Value read() const
    {
        return as_read(value, 0);
    }
    template <typename Other> FPMAP_METHOD typename Other::Value as() const
    {
        const Value own = read();
        if constexpr (Same<Value, typename Other::Value>::value) {
            return own;
        } else {
            return Other::do_from_any(Format::do_to_any(&own));
        }
    }
    static FPMAP_METHOD Value from_double(double x)
    {
        return Format::do_from_any(f64_to_any(&x));
    }
    template <auto function, typename... Values> static FPMAP_METHOD number of(Values... values)
    {
        if constexpr (Format::called) {
            return number(Raw(), fpmap_call<function>(values...));
        } else {
            return number(Raw(), function(values...));
        }
    }
};

/* A temporary's type is deduced bare, and a variable's as a reference. */
#if defined(FPMAP_STRICT)
template <typename Type> struct Held : Operand<Type> {
};
template <typename Type> struct Held<const Type> : Operand<Type> {
};
template <typename Type> struct Held<Type &> : Held<Type> {
    static constexpr bool rounded = false;
};
template <typename... Types>
using Refused =
    typename EnableIf<(Held<Types>::rounded || ...) && ((Held<Types>::rank > 0) || ...)>::Result;

#define FPMAP_REFUSE(name, First)                                                                  \
    template <typename A, typename B> Refused<A, B> name(First, B &&) = delete;
template <typename A, typename B, typename C> Refused<A, B, C> fma(A &&, B &&, C &&) = delete;
#else
#define FPMAP_REFUSE(name, First)
#endif

#define FPMAP_VALUE(x) N(x).read()
#define FPMAP_DO(name, ...) N::template of<N::Own::template do_##name<__VA_ARGS__>>
#define FPMAP_V typename N::Value

#define FPMAP_UNARY(spelling, name)                                                                \
    template <typename A, typename N = Common<A>> FPMAP_METHOD N spelling(A a)                     \
    {                                                                                              \
        return FPMAP_DO(name, FPMAP_V)(FPMAP_VALUE(a));                                            \
    }

#define FPMAP_BINARY(spelling, name)                                                               \
    FPMAP_REFUSE(spelling, A &&)                                                                   \
    template <typename A, typename B, typename N = Common<A, B>> FPMAP_METHOD N spelling(A a, B b) \
    {                                                                                              \
        return FPMAP_DO(name, FPMAP_V, FPMAP_V)(FPMAP_VALUE(a), FPMAP_VALUE(b));                   \
    }

#define FPMAP_ARITHMETIC(symbol, assignment, name)                                                 \
    FPMAP_BINARY(operator symbol, name)                                                            \
    FPMAP_REFUSE(operator assignment, A &)                                                         \
    template <typename A, typename B, typename = Common<A, B>, typename = typename A::Own>         \
    FPMAP_METHOD A &operator assignment(A &a, B b)                                                 \
    {                                                                                              \
        return a = a symbol b;                                                                     \
    }

#define FPMAP_COMPARISON(symbol, name)                                                             \
    FPMAP_REFUSE(operator symbol, A &&)                                                            \
    template <typename A, typename B, typename N = Common<A, B>>                                   \
    FPMAP_METHOD bool operator symbol(A a, B b)                                                    \
    {                                                                                              \
        return N::Own::do_##name(FPMAP_VALUE(a), FPMAP_VALUE(b));                                  \
    }

#define FPMAP_PREDICATE(spelling, result)                                                          \
    template <typename Format> FPMAP_METHOD bool spelling(number<Format> x)                        \
    {                                                                                              \
        return result;                                                                             \
    }

#define FPMAP_UNARY_FUNCTION(name, own) FPMAP_UNARY(name, name)
#define FPMAP_BINARY_FUNCTION(name, own) FPMAP_BINARY(name, name)

FPMAP_ARITHMETIC(+, +=, add)
FPMAP_ARITHMETIC(-, -=, sub)
FPMAP_ARITHMETIC(*, *=, mul)
FPMAP_ARITHMETIC(/, /=, div)
FPMAP_COMPARISON(<, lt)
FPMAP_COMPARISON(<=, le)
FPMAP_COMPARISON(>, gt)
FPMAP_COMPARISON(>=, ge)
FPMAP_COMPARISON(==, eq)
FPMAP_COMPARISON(!=, ne)
FPMAP_UNARY_FUNCTIONS(FPMAP_UNARY_FUNCTION)
FPMAP_BINARY_FUNCTIONS(FPMAP_BINARY_FUNCTION)
FPMAP_BINARY(min, fmin)
FPMAP_BINARY(max, fmax)
FPMAP_PREDICATE(isnan, Format::do_is_nan(x.value))
FPMAP_PREDICATE(isfinite, Format::do_is_finite(x.value))
FPMAP_PREDICATE(isinf, !isnan(x) && !isfinite(x))
FPMAP_PREDICATE(signbit, Format::do_is_negative(x.value))

/* A literal's sign, so that -R(0.1) too waits for the format that it meets. */
template <fpmap_u64 key> constexpr FPMAP_METHOD literal<~key> operator-(literal<key>)
{
    return {};
}

template <typename Format> FPMAP_METHOD number<Format> operator-(number<Format> x)
{
    return {{}, Format::do_neg(x.read())};
}

template <typename Format> FPMAP_METHOD number<Format> operator+(number<Format> x)
{
    return x;
}

#define FPMAP_STEP(symbol, assignment)                                                             \
    template <typename Format> FPMAP_METHOD number<Format> &operator symbol(number<Format> &x)     \
    {                                                                                              \
        return x assignment 1;                                                                     \
    }                                                                                              \
    template <typename Format> FPMAP_METHOD number<Format> operator symbol(number<Format> &x, int) \
    {                                                                                              \
        const number<Format> before = x;                                                           \
        x assignment 1;                                                                            \
        return before;                                                                             \
    }

FPMAP_STEP(++, +=)
FPMAP_STEP(--, -=)

template <typename A, typename B, typename C, typename N = Common<A, B, C>>
FPMAP_METHOD N fma(A a, B b, C c)
{
    return FPMAP_DO(fma, FPMAP_V, FPMAP_V, FPMAP_V)(FPMAP_VALUE(a), FPMAP_VALUE(b), FPMAP_VALUE(c));
}

template <typename Format> FPMAP_METHOD number<Format> ldexp(number<Format> x, int power)
{
    return {{}, Format::do_ldexp(x.read(), power)};
}

template <typename A, typename Format, typename = Common<A>>
FPMAP_METHOD void sincos(A a, number<Format> *sine, number<Format> *cosine)
{
    *sine = sin(a);
    *cosine = cos(a);
}

/* For host code that prints its results. */
#if !defined(FPMAP_STRICT)
template <typename Stream, typename Format>
FPMAP_HOST auto operator<<(Stream &stream, number<Format> x) -> decltype(stream << 0.0)
{
    return stream << (double)x;
}
#endif

/* What std::numeric_limits is for a number. The format's struct has three of the constants. */
template <typename Format> struct limits {
    typedef number<Format> N;
    static constexpr bool is_specialized = true, is_signed = true, is_integer = false,
                          has_infinity = true;
    static constexpr int digits = Format::bits, radix = 2;

#define FPMAP_LIMIT(name, value)                                                                   \
    static FPMAP_METHOD N name()                                                                   \
    {                                                                                              \
        return value;                                                                              \
    }
    FPMAP_LIMIT(epsilon, N({}, Format::epsilon()))
    FPMAP_LIMIT(min, N({}, Format::least()))
    FPMAP_LIMIT(max, N({}, Format::greatest()))
    FPMAP_LIMIT(infinity, N({}, N::from_double(f64_power_of_two(1024))))
    FPMAP_LIMIT(lowest, -max())
    FPMAP_LIMIT(quiet_NaN, infinity() - infinity())
};

} // namespace fpmap

/* Inside a namespace, gives it these functions, for code that says std::sqrt(x). */
#define FPMAP_USE_FUNCTION(name, own) using fpmap::name;
#define FPMAP_USE_FUNCTIONS                                                                        \
    FPMAP_UNARY_FUNCTIONS(FPMAP_USE_FUNCTION)                                                      \
    FPMAP_BINARY_FUNCTIONS(FPMAP_USE_FUNCTION)                                                     \
    using fpmap::fma, fpmap::ldexp, fpmap::isnan, fpmap::isinf, fpmap::isfinite, fpmap::signbit;   \
    template <typename Format>                                                                     \
    struct numeric_limits<fpmap::number<Format>> : fpmap::limits<Format> {                         \
    };

#endif
