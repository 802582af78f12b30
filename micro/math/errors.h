/* What is known of a row's errors. Every size and every named input in it is MPFR's. */
#ifndef MICRO_MATH_ERRORS_H
#define MICRO_MATH_ERRORS_H

#include "micro/math/scanner.h"
#include "micro/math/truth.h"

typedef struct {
    bool tried;
    bool faulty; /* the sign of a zero aside */
    double ulps;
    double absolute;
} Group;

typedef struct {
    double worst[KIND_COUNT];
    Trial witnesses[KIND_COUNT];
    uint64_t faults[KIND_COUNT];
    Group groups[DOMAIN_GROUPS];

    uint64_t inputs;
    uint64_t confirmed;  /* by MPFR */
    double weight;       /* of the inputs that stand for the whole domain... */
    double wrong_weight; /* ...and of those of them that are not correctly rounded */
    double screen_error; /* the most that MPFR and the screen disagreed by, in ulps */

    bool exhaustive;
    bool doubts_left; /* there were more doubtful cases than MPFR was given */
} Errors;

/* Where a patch or a point was worst. */
typedef struct {
    Point point;
    double ulps;
} Find;

/*
 * These two add what some inputs show. `weights`, if not NULL, says how many inputs of the domain
 * each stands for, and `finds`, if not NULL, gets a Find for each.
 */
bool errors_try_points(Errors *errors, Scanner *scanner, const GArray *points,
                       const GArray *weights, GArray *finds, GError **error);
bool errors_try_patches(Errors *errors, Scanner *scanner, const GArray *patches, const GArray *fits,
                        const GArray *weights, GArray *finds, GError **error);

#endif
