/*
 * A list of finite numbers, held exactly as the user typed or stored them, so that each format can
 * round them once. The readers make it, through input/store.h. It does not change afterwards, and
 * any number of threads may read it at once.
 */
#ifndef INPUT_NUMBERS_H
#define INPUT_NUMBERS_H

#include <gmp.h>
#include <mpfr.h>

#include "formats/format.h"

typedef struct Numbers Numbers;

size_t numbers_count(const Numbers *numbers);

/*
 * Writes count * format->size bytes: what encoding_store would make of each exact value, so an
 * overflow is an infinity. It works on all the cores, and stops early after an interrupt.
 */
void numbers_encode(const Numbers *numbers, const Format *format, void *bytes);

/*
 * One value, rounded to odd at the precision that `value` has. Rounding that to at least two bits
 * fewer gives what rounding the exact value would.
 */
void numbers_get(const Numbers *numbers, size_t index, mpfr_ptr value);

/* The exact sum, and sum of squares, in linear time. The caller initializes both. */
void numbers_moments(const Numbers *numbers, mpq_ptr sum, mpq_ptr squares);

void numbers_free(Numbers *numbers);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Numbers, numbers_free)

#endif
