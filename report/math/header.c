#include "report/math/header.h"

#include <string.h>

#include "core/text.h"
#include "device/embedded.h"
#include "device/target.h"
#include "formats/function.h"
#include "report/math/reading.h"

static void add_once(GString *header, const char *text)
{
    g_string_append(header, strstr(header->str, text) ? "" : text);
}

static void add_host_words(GString *support)
{
    g_autofree char *text = embedded_text("input/on_host.cuh");
    add_once(support, text);
}

static void add_own_text(GString *support, const json_t *row)
{
    const char *text = record_text(json_object_get(row, "implementation"), "text");
    g_autoptr(GRegex) marks = g_regex_new("^#line .*\n", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *bare = g_regex_replace_literal(marks, text, -1, 0, "", 0, NULL);
    g_autofree char *hash = text_slug(record_param(row, "input"));
    g_autofree char *whole =
        g_strdup_printf("namespace {\nnamespace fpmap_own_%s {\n%s}\n}\n", hash, bare);
    add_once(support,
             "#include <float.h>\n#include <stdint.h>\n#include <string.h>\n#include <cmath>\n");
    add_once(support, whole);
}

static void add_support(GString *support, const Pick *pick)
{
    const json_t *row = pick->chosen;
    const json_t *implementation = json_object_get(row, "implementation");
    g_autofree char *library = picks_library_text(row);
    g_autofree char *include =
        g_strdup_printf("#include <%s>\n", record_text(implementation, "include"));
    add_once(support, record_has(implementation, "include", "") ? "" : include);
    add_once(support, library ? library : "");
    if (!record_has(implementation, "text", "")) {
        if (target_of(pick->architecture) == TARGET_CPU) {
            add_host_words(support);
        }
        const char *text = record_text(implementation, "text");
        const bool nvidia = target_of(pick->architecture) == TARGET_NVIDIA;
        add_once(support, nvidia && strstr(text, "half") ? "#include <cuda_fp16.h>\n" : "");
        add_once(support, nvidia && strstr(text, "bfloat16") ? "#include <cuda_bf16.h>\n" : "");
        add_own_text(support, row);
    }
}

static void add_figures(GString *header, const Pick *pick, const MathNeed *need, int arity)
{
    const json_t *row = pick->chosen;
    const char *measured = record_param(row, "range");
    g_autofree char *range = need->ranges ? range_text(need->ranges, arity) : g_strdup(measured);
    text_add_comment(header, "%s: %s %s ulp %s%s, %s.", record_text(row, "variant"),
                     record_flag(row, "lower_bound") ? "at least" : "at most",
                     reading_ulps(pick->nearest.error).text, *range ? "on " : "everywhere", range,
                     record_flag(row, "exhaustive") ? "every input tried"
                                                    : "the worst that a search found");
    if (pick->nearest.bound > pick->nearest.error) {
        text_add_comment(
            header,
            "With a margin for what a search misses, it is taken as %s ulp. That is no proof.",
            reading_ulps(pick->nearest.bound).text);
    }
    text_add_comment(
        header, "%s Gop/s and %s cycles on %s.", text_figure(record_number(row, "gops")).text,
        text_figure(record_number(row, "latency_cycles")).text, record_text(row, "timed_range"));
    if (pick->standard && pick->standard != row) {
        text_add_comment(header, "The default has %s ulp and %s Gop/s.",
                         reading_ulps(record_number(pick->standard, "max_ulp")).text,
                         text_figure(record_number(pick->standard, "gops")).text);
    }
    if (reading_faults(row, "zero_sign") > 0) {
        text_add_comment(header, "A zero may have the wrong sign.");
    }
}

static void add_function(GString *header, const Pick *pick, const MathNeed *need)
{
    const json_t *implementation = json_object_get(pick->chosen, "implementation");
    const char *type = record_text(implementation, "type");
    const int arity = function_find(pick->name)->arity;
    const char *suffix = strcmp(pick->format, "f32") == 0   ? "f"
                         : strcmp(pick->format, "f64") == 0 ? ""
                                                            : pick->format;
    g_string_append_c(header, '\n');
    add_figures(header, pick, need, arity);
    g_string_append_printf(header, "static %s %s fpmap_%s%s(%s x",
                           target_of(pick->architecture) == TARGET_CPU ? "inline"
                                                                       : "__device__ inline",
                           type, pick->name, suffix, type);
    if (arity == 2) {
        g_string_append_printf(header, ", %s y", type);
    }
    g_string_append_printf(header, ")\n{\n    return %s;\n}\n",
                           record_text(implementation, "call"));
}

/* Adds the picks from `first` on that have its architecture, and returns where the next start. */
static guint add_architecture(GString *header, const GArray *picks, guint first,
                              const MathNeed *need)
{
    const Pick *lead = &g_array_index(picks, Pick, first);
    g_autoptr(GString) support = g_string_new(NULL);
    g_autoptr(GString) bodies = g_string_new(NULL);
    guint next = first;
    for (; next < picks->len &&
           strcmp(g_array_index(picks, Pick, next).architecture, lead->architecture) == 0;
         next++) {
        add_support(support, &g_array_index(picks, Pick, next));
        add_function(bodies, &g_array_index(picks, Pick, next), need);
    }
    text_add_comment(header, "Measured on %s (%s) with %s, on %.10s.",
                     record_text(run_device(lead->run), "name"), lead->architecture,
                     record_text(json_object_get(lead->run->header, "versions"), "compiler"),
                     record_text(lead->run->header, "date"));
    g_string_append_printf(header, "%s%s\n", support->str, bodies->str);
    return next;
}

static bool has_later(const GArray *picks, guint from, Target target)
{
    const char *architecture = g_array_index(picks, Pick, from).architecture;
    for (guint i = from; i < picks->len; i++) {
        const char *other = g_array_index(picks, Pick, i).architecture;
        if (target_of(other) == target && strcmp(other, architecture) != 0) {
            return true;
        }
    }
    return false;
}

/* The picks are in falling order of architecture, and a vendor's last one takes all that is left.
 */
static void add_condition(GString *header, const GArray *picks, guint index, bool first)
{
    static const char *const compilers[] = {
        [TARGET_NVIDIA] = "defined(__CUDACC__)",
        [TARGET_AMD] = "defined(__HIP__)",
        [TARGET_CPU] = "!defined(__CUDACC__) && !defined(__HIP__)",
    };
    const char *architecture = g_array_index(picks, Pick, index).architecture;
    const Target target = target_of(architecture);
    g_string_append_printf(header, "%s %s", first ? "#if" : "#elif", compilers[target]);
    if (has_later(picks, index, target) && target == TARGET_NVIDIA) {
        g_string_append_printf(header, " && defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= %s0",
                               architecture + strlen("sm_"));
    } else if (has_later(picks, index, target)) {
        g_string_append_printf(header, " && defined(__%s__)", architecture);
    }
    g_string_append(header, target == TARGET_AMD   ? "\n#include <hip/hip_runtime.h>\n"
                            : target == TARGET_CPU ? "\n#include <math.h>\n"
                                                   : "\n");
}

/* These become code, so a record may hold only what fpmap itself would have put there. */
static bool check_pick(const Pick *pick, GError **error)
{
    const json_t *implementation = json_object_get(pick->chosen, "implementation");
    const GRegexCompileFlags flags = G_REGEX_DOLLAR_ENDONLY;
    return (function_find(pick->name) &&
            g_regex_match_simple("^b?f\\d+$", pick->format, flags, 0) &&
            g_regex_match_simple("^(sm_\\d+|(?!sm_)\\w+)$", pick->architecture, flags, 0) &&
            g_regex_match_simple("^\\w+$", record_text(implementation, "type"), flags, 0) &&
            g_regex_match_simple("^[\\w/.]*$", record_text(implementation, "include"), flags, 0) &&
            g_regex_match_simple("^[\\w (),.:/]+$", record_text(implementation, "call"), flags,
                                 0)) ||
           FAIL(error, FAULT_INPUT, "%s: %s is damaged, or from a later release", pick->run->path,
                record_text(pick->chosen, "id"));
}

static void add_preface(GString *header, const Run *run, const MathNeed *need)
{
    const json_t *options = json_object_get(run->header, "options");
    text_add_comment(header,
                     "Written by fpmap: the fastest implementation of each function within %g ulp.",
                     need->max_ulp);
    text_add_comment(
        header,
        "An architecture that was not measured gets the choice of an older one that was, or");
    text_add_comment(header, "else of the oldest. The figures do not vouch for it there.");
    text_add_comment(
        header,
        "Compile it as it was measured: fast math %s, flushing to zero %s, fused multiply-add %s.",
        record_flag(options, "fast_math") ? "on" : "off",
        record_has(options, "ftz", "on") ? "on" : "off",
        record_has(options, "fma", "off") ? "off" : "on");
}

char *header_of_picks(const GArray *picks, const MathNeed *need, const char *file, GError **error)
{
    FOR_EACH (const Pick, pick, picks) {
        if (!check_pick(pick, error)) {
            return NULL;
        }
    }
    g_autofree char *name = g_path_get_basename(file);
    g_autofree char *slug = text_slug(name);
    g_autofree char *guard = g_ascii_strup(g_strdelimit(slug, "-", '_'), -1);
    GString *header = g_string_new(NULL);
    add_preface(header, g_array_index(picks, Pick, 0).run, need);
    g_string_append_printf(header, "#ifndef FPMAP_MATH_%s\n#define FPMAP_MATH_%s\n\n", guard,
                           guard);
    for (guint next = 0; next < picks->len;) {
        add_condition(header, picks, next, next == 0);
        next = add_architecture(header, picks, next, need);
    }
    g_string_append(
        header,
        "#else\n#error \"no device of this compiler's kind was measured\"\n#endif\n\n#endif\n");
    return g_string_free(header, FALSE);
}
