#include "micro/math/domain.h"

#include <math.h>

#include "micro/math/scan.h"

enum {
    FAR_GROUPS = 7, /* on each side */
    NEAR_REACH = 16,
};

static int64_t ordinal_of(const Format *format, double word)
{
    return scan_ordinal(word_encode(format, word), (int)format->size);
}

Domain domain_whole(const Format *format)
{
    const int64_t last = (int64_t)(UINT64_MAX >> (65 - 8 * format->size));
    return (Domain){-1 - last, last};
}

Domain domain_of(const Format *format, Range range)
{
    const double low = word_round(format, range.low);
    const double high = word_round(format, range.high);
    /* A range that lies wholly beyond the format's, at either end, has none of its numbers. */
    return (Domain){
        ordinal_of(format, low) + (low == -HUGE_VAL && isfinite(range.low)) +
            (low == 0 && range.low > 0),
        ordinal_of(format, high) - (high == HUGE_VAL && isfinite(range.high)) -
            (high == 0 && range.high < 0),
    };
}

Domain domain_meet(Domain a, Domain b)
{
    return (Domain){MAX(a.first, b.first), MIN(a.last, b.last)};
}

Domain domain_finite(const Format *format, Domain domain)
{
    const int64_t infinity = ordinal_of(format, HUGE_VAL);
    return domain_meet(domain, (Domain){-infinity, infinity - 1});
}

Domain domain_binade(const Format *format, int64_t ordinal)
{
    const int64_t fraction = ((int64_t)1 << (format->bits - 1)) - 1;
    return (Domain){ordinal & ~fraction, ordinal | fraction};
}

double domain_size(Domain domain)
{
    return domain.first > domain.last
               ? 0
               : (double)((uint64_t)domain.last - (uint64_t)domain.first) + 1;
}

bool domain_has(const Format *format, Domain domain, uint64_t bits)
{
    const int64_t ordinal = scan_ordinal(bits, (int)format->size);
    return ordinal >= domain.first && ordinal <= domain.last;
}

uint64_t domain_bits(const Format *format, int64_t ordinal)
{
    return ordinal < 0 ? (uint64_t)(-1 - ordinal) | word_encode(format, -0.0) : (uint64_t)ordinal;
}

uint64_t domain_first_bits(const Format *format, Domain domain)
{
    return domain_bits(format, domain.first < 0 ? domain.last : domain.first);
}

int domain_group_exponent(const Format *format, int group)
{
    static const int far[FAR_GROUPS] = {24, 32, 64, 128, 256, 512, 1024};
    const int near = group - 1 - FAR_GROUPS;
    if (group == 0) {
        return (int)format_least_exponent(format);
    }
    const int exponent = near < 0                 ? -far[-1 - near]
                         : near <= 2 * NEAR_REACH ? near - NEAR_REACH
                                                  : far[near - 2 * NEAR_REACH - 1];
    return CLAMP(exponent, 1 - (int)format->exponent, (int)format->exponent + 1);
}

int domain_group(const Format *format, double value)
{
    int group = DOMAIN_GROUPS - 1;
    const int exponent = ilogb(value);
    while (group > 0 && exponent < domain_group_exponent(format, group)) {
        group--;
    }
    return group;
}

static int64_t group_start(const Format *format, int group)
{
    const int64_t field = domain_group_exponent(format, group) + format->exponent;
    return group == 0 ? 0 : field << (format->bits - 1);
}

GArray *domain_strata(const Format *format, Domain domain)
{
    GArray *strata = g_array_new(FALSE, FALSE, sizeof(Domain));
    for (int group = 0; group + 1 < DOMAIN_GROUPS; group++) {
        const Domain positive = {group_start(format, group), group_start(format, group + 1) - 1};
        const Domain sides[] = {
            domain_meet(domain, positive),
            domain_meet(domain, (Domain){-1 - positive.last, -1 - positive.first})};
        for (size_t side = 0; side < G_N_ELEMENTS(sides); side++) {
            if (domain_size(sides[side]) > 0) {
                g_array_append_val(strata, sides[side]);
            }
        }
    }
    return strata;
}
