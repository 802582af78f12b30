/*
 * What follows in the same way for ff, dd and mpN from their lt, le, is_nan, sign and floor. A
 * template: the includer defines FORMAT(name) and FORMAT_INLINE.
 */

FORMAT_INLINE bool FORMAT(gt)(FORMAT(t) x, FORMAT(t) y)
{
    return FORMAT(lt)(y, x);
}

FORMAT_INLINE bool FORMAT(ge)(FORMAT(t) x, FORMAT(t) y)
{
    return FORMAT(le)(y, x);
}

FORMAT_INLINE bool FORMAT(eq)(FORMAT(t) x, FORMAT(t) y)
{
    return FORMAT(le)(x, y) && FORMAT(le)(y, x);
}

FORMAT_INLINE bool FORMAT(ne)(FORMAT(t) x, FORMAT(t) y)
{
    return !FORMAT(eq)(x, y);
}

FORMAT_INLINE FORMAT(t) FORMAT(abs)(FORMAT(t) x)
{
    return FORMAT(is_negative)(x) ? FORMAT(neg)(x) : x;
}

/* min and max pass over a NaN, and put -0 below +0. */
FORMAT_INLINE FORMAT(t) FORMAT(min)(FORMAT(t) x, FORMAT(t) y)
{
    const bool first = FORMAT(is_negative)(x) ? FORMAT(le)(x, y) : FORMAT(lt)(x, y);
    return first || FORMAT(is_nan)(y) ? x : y;
}

FORMAT_INLINE FORMAT(t) FORMAT(max)(FORMAT(t) x, FORMAT(t) y)
{
    return FORMAT(neg)(FORMAT(min)(FORMAT(neg)(x), FORMAT(neg)(y)));
}

FORMAT_INLINE bool FORMAT(is_integer)(FORMAT(t) x)
{
    return FORMAT(is_finite)(x) && FORMAT(eq)(FORMAT(floor)(x), x);
}

/* C's rules for signs and special values, round the format's |x|^y. */
FORMAT_INLINE FORMAT(t) FORMAT(pow)(FORMAT(t) x, FORMAT(t) y)
{
    const FORMAT(t) zero = FORMAT(from_int)(0);
    const FORMAT(t) one = FORMAT(from_int)(1);
    if (FORMAT(eq)(y, zero) || FORMAT(eq)(x, one) ||
        (FORMAT(eq)(FORMAT(abs)(x), one) && !FORMAT(is_finite)(y) && !FORMAT(is_nan)(y))) {
        return one;
    }
    bool odd = false;
    if (FORMAT(is_negative)(x) && FORMAT(is_finite)(y)) {
        const bool whole = FORMAT(is_integer)(y);
        if (!whole && FORMAT(is_finite)(x) && FORMAT(lt)(x, zero)) {
            return FORMAT(nan)();
        }
        odd = whole && !FORMAT(is_integer)(FORMAT(half)(y));
    }
    const FORMAT(t) power = FORMAT(pow_of_magnitude)(FORMAT(abs)(x), y);
    return odd ? FORMAT(neg)(power) : power;
}

#undef FORMAT
#undef FORMAT_INLINE
