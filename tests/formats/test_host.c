/* The format headers as plain C on the host, against MPFR. */
#include "tests/support/check.h"
#include "tests/support/property.h"
#include "tests/support/rig.h"

#include "formats/fpmap/bf16.h"
#include "formats/fpmap/dd.h"
#include "formats/fpmap/f16.h"
#include "formats/fpmap/ff.h"
#define MP_BITS 64
#include "formats/fpmap/mp.h"
#define MP_BITS 96
#include "formats/fpmap/mp.h"
#define MP_BITS 256
#include "formats/fpmap/mp.h"
#define MP_BITS 544
#include "formats/fpmap/mp.h"
#define MP_BITS 1024
#include "formats/fpmap/mp.h"
#define MP_BITS 4096
#include "formats/fpmap/mp.h"

#define EACH_FUNCTION(EACH)                                                                        \
    EACH_COMMON_FUNCTION(EACH, f16)                                                                \
    EACH_COMMON_FUNCTION(EACH, bf16)                                                               \
    EACH_COMMON_FUNCTION(EACH, ff)                                                                 \
    EACH_COMMON_FUNCTION(EACH, dd)                                                                 \
    EACH_PAIR_FUNCTION(EACH, ff)                                                                   \
    EACH_PAIR_FUNCTION(EACH, dd)                                                                   \
    EACH_COMMON_FUNCTION(EACH, mp64)                                                               \
    EACH_COMMON_FUNCTION(EACH, mp96)                                                               \
    EACH_COMMON_FUNCTION(EACH, mp256)                                                              \
    EACH_COMMON_FUNCTION(EACH, mp544)                                                              \
    EACH_COMMON_FUNCTION(EACH, mp1024)                                                             \
    EACH_COMMON_FUNCTION(EACH, mp4096)

#define DEFINE_EVALUATE(format, name, arguments)                                                   \
    static void evaluate_##format##_##name(const void *data G_GNUC_UNUSED, void *results,          \
                                           const void *operands, size_t count)                     \
    {                                                                                              \
        const format##_t *all = operands;                                                          \
        for (size_t i = 0; i < count; i++) {                                                       \
            const format##_t x = all[i];                                                           \
            const format##_t y G_GNUC_UNUSED = all[count + i];                                     \
            const format##_t z G_GNUC_UNUSED = all[2 * count + i];                                 \
            ((format##_t *)results)[i] = format##_##name arguments;                                \
        }                                                                                          \
    }

EACH_FUNCTION(DEFINE_EVALUATE)

#define LIST_EVALUATE(format, name, arguments) {#format, #name, evaluate_##format##_##name},

static const struct {
    const char *format;
    const char *name;
    Evaluate *evaluate;
} functions[] = {EACH_FUNCTION(LIST_EVALUATE)};

int main(void)
{
    GArray *tests = g_array_new(FALSE, FALSE, sizeof(struct CMUnitTest));
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        Trial trial = {properties, format_named(functions[i].format),
                       .evaluate = functions[i].evaluate};
        while (strcmp(trial.property->name, functions[i].name) != 0) {
            trial.property++;
        }
        const bool slow = trial.property->arity == 1 && trial.format.bits > 256;
        trial.count = (size_t)((slow ? 1000000 : 8000000) / MAX(trial.format.bits, 128));
        property_add_test(tests, &trial, "");
    }
    return property_run_tests(tests);
}
