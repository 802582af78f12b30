#include "micro/math/accuracy.h"

#include <math.h>
#include <string.h>

#include "device/catalog.h"
#include "micro/math/search.h"

/* If MPFR and the screen disagree by more than this part of the largest error, it is in doubt. */
#define SCREEN_TRUSTED_WITHIN 1e-4

enum {
    EXACT_DIGITS = 24,
    RECORD_DIGITS = 8,
    TYPED_DECIMALS = 2000, /* after the point, in 200 hexadecimal digits from 2^-1100 down */
    TYPED_BITS = 8192,     /* for those, and the digits before the point */
};

static bool can_try_all(const MathRow *row, const DeviceInfo *device)
{
    static const double most[][2] = {
        [DEPTH_QUICK] = {0x1p24, 0x1p16},
        [DEPTH_STANDARD] = {0x1p32, 0x1p18},
        [DEPTH_LONG] = {0x1p32, 0x1p26},
        [DEPTH_LONGEST] = {0x1p32, 0x1p32},
    };
    const double count = domain_size(row->domains[0]) * domain_size(row->domains[1]);
    return !row->fitted && (row->function->arity == 1 || format_is_narrow(&row->format)) &&
           count <= most[row->depth][catalog_is_cpu(device)];
}

/* A patch for each binade of x and each sign of y. */
static bool try_all(Errors *errors, Scanner *scanner, GError **error)
{
    const MathRow *row = scanner->row;
    const Format *format = &row->format;
    const Domain ys[] = {domain_meet(row->domains[1], (Domain){0, INT64_MAX}),
                         domain_meet(row->domains[1], (Domain){INT64_MIN, -1})};
    g_autoptr(GArray) patches = g_array_new(FALSE, FALSE, sizeof(Patch));
    for (int64_t x = row->domains[0].first; x <= row->domains[0].last;) {
        const Domain xs = domain_meet(domain_binade(format, x), row->domains[0]);
        for (size_t side = 0; side < G_N_ELEMENTS(ys); side++) {
            const Patch patch = {
                {domain_first_bits(format, xs), domain_first_bits(format, ys[side])},
                1,
                (uint32_t)domain_size(xs),
                (uint32_t)(domain_size(xs) * domain_size(ys[side]))};
            g_array_append_vals(patches, &patch, patch.count > 0);
        }
        x = xs.last + 1;
    }
    errors->exhaustive = true;
    return errors_try_patches(errors, scanner, patches, NULL, NULL, NULL, error);
}

static json_t *hex_arguments(const MathRow *row, Point point)
{
    MPFR_DECL_INIT(value, 53);
    json_t *arguments = json_array();
    for (int i = 0; i < row->function->arity; i++) {
        mpfr_set_d(value, word_decode(&row->format, i == 0 ? point.x : point.y), MPFR_RNDN);
        g_autofree char *text = encoding_hex(value);
        json_array_append_new(arguments, json_string(text));
    }
    return arguments;
}

static const char *const fault_names[KIND_COUNT] = {[KIND_NAN] = "nan",
                                                    [KIND_INFINITY] = "infinity",
                                                    [KIND_ZERO_SIGN] = "zero_sign",
                                                    [KIND_FLUSHED] = "flushed"};

/* A count is the screen's, and stands only if MPFR has confirmed a case of it. */
static void record_faults(const Errors *errors, const MathRow *row, json_t *record)
{
    json_t *faults = json_object();
    for (Kind kind = KIND_FIRST_FAULT; kind < KIND_COUNT; kind++) {
        if (errors->worst[kind] > 0) {
            json_object_set_new(faults, fault_names[kind],
                                json_pack("{sIso}", "count",
                                          (json_int_t)MAX(errors->faults[kind], 1), "input",
                                          hex_arguments(row, errors->witnesses[kind].point)));
        }
    }
    json_object_set_new(record, "faults", faults);
}

/* So that an error just above a limit is not stored as the limit. */
static double rounded_up(double ulps, int digits)
{
    MPFR_DECL_INIT(value, 53);
    char text[32];
    mpfr_set_d(value, fmin(ulps, 1e300), MPFR_RNDN);
    mpfr_snprintf(text, sizeof text, "%.*RUg", digits, value);
    return g_ascii_strtod(text, NULL);
}

/* Few digits keep records small, and let neighbours that agree share an entry. */
static double rough(double ulps)
{
    return ulps == 0 ? 0 : rounded_up(fmax(ulps, 0x1p-10), 4);
}

static void record_groups(const Errors *errors, const MathRow *row, json_t *record)
{
    json_t *binades = json_array();
    json_t *entry = NULL;
    Group last = {0};
    for (int i = 0; i + 1 < DOMAIN_GROUPS; i++) {
        const Group *seen = &errors->groups[i];
        const Group group = {seen->tried, seen->faulty, rough(seen->ulps), rough(seen->absolute)};
        const int end = domain_group_exponent(&row->format, i + 1);
        if (!group.tried) {
            continue;
        }
        if (entry && group.faulty == last.faulty && group.ulps == last.ulps &&
            group.absolute == last.absolute) {
            json_array_set_new(entry, 1, json_integer(end));
        } else {
            entry = json_pack("[iiffi]", domain_group_exponent(&row->format, i), end, group.ulps,
                              group.absolute, group.faulty);
            json_array_append_new(binades, entry);
        }
        last = group;
    }
    json_object_set_new(record, "binades", binades);
}

static void record_worst(const Errors *errors, const MathRow *row, json_t *record)
{
    const double worst = errors->worst[KIND_ULPS];
    const uint64_t steps = errors->worst[KIND_STEPS] > 0 ? errors->witnesses[KIND_STEPS].steps : 0;
    record_set_number(record, "max_ulp", rounded_up(worst, RECORD_DIGITS));
    record_set_integer(record, "max_steps", (long long)MIN(steps, INT64_MAX));
    if (worst > 0) {
        json_object_set_new(record, "worst_input",
                            hex_arguments(row, errors->witnesses[KIND_ULPS].point));
    }
    if (errors->worst[KIND_EXCESS] > 0) {
        record_set_flag(record, "exceeds_documented", true);
        json_object_set_new(record, "exceeding_input",
                            hex_arguments(row, errors->witnesses[KIND_EXCESS].point));
    }
}

static void record_coverage(const Errors *errors, json_t *record)
{
    const bool trusted =
        errors->screen_error <= SCREEN_TRUSTED_WITHIN * fmax(errors->worst[KIND_ULPS], 1);
    record_set_integer(record, "inputs", (long long)errors->inputs);
    record_set_integer(record, "confirmed", (long long)errors->confirmed);
    record_set_flag(record, "exhaustive", errors->exhaustive);
    record_set_flag(record, "lower_bound", !errors->exhaustive || !trusted);
    if (errors->exhaustive && !trusted) {
        record_set_text(record, "note",
                        "every input was run, but MPFR shows that the vendor's f64 function, which "
                        "screened them, is itself off for some");
    } else if (errors->doubts_left) {
        record_set_text(record, "note", "MPFR was given only 65,536 of the near ties");
    }
}

static bool find_errors(Errors *errors, Scanner *scanner, GError **error)
{
    return can_try_all(scanner->row, &scanner->device->info)
               ? try_all(errors, scanner, error)
               : search_errors(errors, scanner, error);
}

bool accuracy_of_function(Scanner *scanner, json_t *record, GError **error)
{
    const gint64 start = g_get_monotonic_time();
    Errors errors = {0};
    if (!find_errors(&errors, scanner, error)) {
        return false;
    }
    record_worst(&errors, scanner->row, record);
    record_set_number(record, "correctly_rounded", 1 - errors.wrong_weight / errors.weight);
    if (errors.exhaustive) {
        record_set_integer(record, "misrounded", llround(errors.wrong_weight));
    }
    record_faults(&errors, scanner->row, record);
    record_coverage(&errors, record);
    record_set_number(record, "scan_seconds", (double)(g_get_monotonic_time() - start) * 1e-6);
    record_groups(&errors, scanner->row, record);
    return true;
}

static void set_decimal(json_t *record, const char *field, mpfr_srcptr value, int digits)
{
    char text[64];
    mpfr_snprintf(text, sizeof text, "%.*Rg", digits, value);
    record_set_text(record, field, text);
}

/*
 * A remainder jumps where x is a multiple of y, as 1 is of 0.1, so it needs the decimals exactly.
 * Any number that may be typed is a whole one, once it is multiplied by this power of ten.
 */
static void find_typed_remainder(const MathRow *row, mpfr_ptr exact, mpfr_ptr x, mpfr_ptr y)
{
    MPFR_DECL_INIT(scale, TYPED_BITS);
    mpfr_ui_pow_ui(scale, 10, TYPED_DECIMALS, MPFR_RNDN);
    mpfr_ptr both[] = {x, y};
    for (int i = 0; i < 2; i++) {
        mpfr_mul(both[i], both[i], scale, MPFR_RNDN);
        mpfr_rint(both[i], both[i], MPFR_RNDN);
    }
    function_exact(row->function, &row->format, x, x, y);
    mpfr_div(exact, x, scale, MPFR_RNDN);
}

/* The arguments in the format, and the truth at the arguments as they were typed. */
static Point read_input(const MathRow *row, json_t *record)
{
    const char *texts[] = {row->at[0], row->at[1] ? row->at[1] : "0"};
    uint64_t bits[2] = {0};
    mpfr_t typed[2];
    MPFR_DECL_INIT(exact, 4L * EXACT_DIGITS);
    for (int i = 0; i < 2; i++) {
        mpfr_init2(typed[i], TYPED_BITS);
        mpfr_strtofr(typed[i], texts[i], NULL, 0, MPFR_RNDN);
        encoding_store(&row->format, &bits[i], typed[i]);
        if (function_needs_format(row->function)) {
            encoding_round(&row->format, typed[i]);
        }
    }
    if (row->function->binary == mpfr_fmod || row->function->binary == mpfr_remainder) {
        find_typed_remainder(row, exact, typed[0], typed[1]);
    } else {
        function_exact(row->function, &row->format, exact, typed[0], typed[1]);
    }
    set_decimal(record, "exact", exact, EXACT_DIGITS);
    mpfr_clears(typed[0], typed[1], NULL);
    return (Point){bits[0], bits[1]};
}

bool accuracy_at_input(Scanner *scanner, json_t *record, GError **error)
{
    const MathRow *row = scanner->row;
    g_auto(Oracle) oracle;
    oracle_init(&oracle, row);
    const Point point = read_input(row, record);
    g_autoptr(GArray) results = scanner_evaluate(scanner, &point, 1, error);
    Errors errors = {0};
    if (!results || (row->function->arity == 1 && !find_errors(&errors, scanner, error))) {
        return false;
    }
    /* A search may have missed this very input, and must not call its binade safe. */
    g_autoptr(GArray) itself =
        g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Point)), &point, 1);
    if (!errors.exhaustive && !errors_try_points(&errors, scanner, itself, NULL, NULL, error)) {
        return false;
    }
    const Trial trial = oracle_judge(&oracle, point, g_array_index(results, uint64_t, 0));
    set_decimal(record, "value", oracle.value, (int)mpfr_get_str_ndigits(10, row->format.bits));
    set_decimal(record, "exact_at_input", oracle.judge.truth,
                (int)mpfr_get_str_ndigits(10, row->format.bits) + 3);
    json_object_set_new(record, "input", hex_arguments(row, point));
    if (trial.fault == KIND_ULPS) {
        record_set_number(record, "max_ulp", rounded_up(trial.sample.ulps, RECORD_DIGITS));
        record_set_integer(record, "max_steps", (long long)MIN(trial.steps, INT64_MAX));
    } else {
        record_set_text(record, "fault", fault_names[trial.fault]);
    }
    if (row->function->arity == 1) {
        record_coverage(&errors, record);
        record_groups(&errors, row, record);
    }
    return true;
}
