/*
 * ff, dd and mpN in a host program that is compiled with -ffast-math, as the Makefile does this
 * file. That mode gives up NaN, infinities and signed zeros; every other result must be as good.
 */
#include "tests/support/host_functions.h"

#include "formats/fpmap/dd.h"
#include "formats/fpmap/ff.h"
#define MP_BITS 128
#include "formats/fpmap/mp.h"

DEFINE_COMPARE(ff)
DEFINE_COMPARE(dd)
DEFINE_COMPARE(mp128)

#define EACH_FUNCTION(EACH)                                                                        \
    EACH_PAIR_FUNCTION(EACH, ff)                                                                   \
    EACH_PAIR_FUNCTION(EACH, dd)                                                                   \
    EACH_EXTENDED_FUNCTION(EACH, mp128)

EACH_FUNCTION(DEFINE_EVALUATE)

static const HostFunction functions[] = {EACH_FUNCTION(LIST_EVALUATE)};

int main(void)
{
    return host_functions_run(functions, G_N_ELEMENTS(functions), true);
}
