/* The numbers of a format that lie in a range, and the groups of binades that errors are kept by.
 */
#ifndef MICRO_MATH_DOMAIN_H
#define MICRO_MATH_DOMAIN_H

#include "formats/function.h"

/* From one ordinal (see scan_ordinal) to another, both included. Empty if first > last. */
typedef struct {
    int64_t first;
    int64_t last;
} Domain;

/* Every pattern of bits, the NaNs too. */
Domain domain_whole(const Format *format);

/* Each end is rounded to the nearest finite number, unless it is infinite itself. */
Domain domain_of(const Format *format, Range range);

Domain domain_finite(const Format *format, Domain domain);
Domain domain_meet(Domain a, Domain b);

/* The numbers that have the sign and the exponent of one. */
Domain domain_binade(const Format *format, int64_t ordinal);

double domain_size(Domain domain);
bool domain_has(const Format *format, Domain domain, uint64_t bits);
uint64_t domain_bits(const Format *format, int64_t ordinal);

/* The bits of the member nearest zero, for a domain of one sign. */
uint64_t domain_first_bits(const Format *format, Domain domain);

/* Round 1 a group is one binade. Farther out, where little happens, they are ever wider. */
enum {
    DOMAIN_GROUPS = 48
};

/* Of a finite number. Group 0 has the subnormals and zero. */
int domain_group(const Format *format, double value);

/* The exponent that a group starts at. */
int domain_group_exponent(const Format *format, int group);

/* An array of Domains: the finite part of one, cut by sign and group. */
GArray *domain_strata(const Format *format, Domain domain);

#endif
