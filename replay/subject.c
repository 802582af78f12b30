#include "replay/subject.h"

#include <string.h>

#include "core/text.h"
#include "replay/opencl/spirv.h"
#include "replay/recording/names.h"
#include "replay/views.h"
#include "rewrite/arithmetic.h"
#include "rewrite/ptx/ptx.h"
#include "rewrite/spirv/spirv.h"

const char *subject_backend(const Capture *capture)
{
    return capture->kind == CODE_PTX ? "cuda" : "opencl";
}

/* SYCL names a kernel after a class, which ends the symbol as its length and then its letters. */
char *subject_name(const char *kernel)
{
    g_autofree char *plain = names_plain(kernel);
    for (const char *next = plain; g_str_has_prefix(plain, "_ZTS") && *next; next++) {
        char *letters = NULL;
        const guint64 length = g_ascii_isdigit(*next) ? g_ascii_strtoull(next, &letters, 10) : 0;
        if (length > 0 && *letters != '_' && strlen(letters) == length) {
            return text_one_line(letters);
        }
    }
    return text_one_line(plain);
}

Mode subject_ieee(void)
{
    return (Mode){.name = "ieee"};
}

bool subject_rewrite(const Subject *subject, const Treatment *treatment, Rewritten *rewritten,
                     GError **error)
{
    const Capture *capture = subject->capture;
    return (capture->kind == CODE_PTX ? ptx_rewrite : spirv_rewrite)(subject->code, capture->kernel,
                                                                     treatment, rewritten, error);
}

static bool read_code(Subject *subject, GError **error)
{
    const Capture *capture = subject->capture;
    const bool ptx = capture->kind == CODE_PTX;
    const Treatment untouched = {.mode = subject_ieee()};
    g_auto(Rewritten) rewritten = {0};
    subject->code = ptx ? g_bytes_ref(capture->code) : opencl_spirv(capture, error);
    if (!subject->code ||
        !(ptx ? ptx_usage : spirv_usage)(subject->code, capture->kernel, &subject->usage, error)) {
        return false;
    }
    if (subject->usage.obstacle) {
        return FAIL(error, FAULT_INPUT, "%s", subject->usage.obstacle);
    }
    if (!subject_rewrite(subject, &untouched, &rewritten, error)) {
        return false;
    }
    subject->sites = json_incref(rewritten.sites);
    subject->uses_library = rewritten.uses_library;
    return true;
}

Subject *subject_new(Capture *capture, GError **error)
{
    g_autoptr(Subject) subject = g_new0(Subject, 1);
    subject->capture = capture;
    subject->name = subject_name(capture->kernel);
    usage_init(&subject->usage);
    g_autoptr(GError) failure = NULL;
    read_code(subject, &failure);
    if (failure && fault_of(failure) != FAULT_INPUT) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    subject->refusal = failure ? g_strdup(failure->message) : NULL;
    subject->views = views_find(capture, &subject->usage);
    return g_steal_pointer(&subject);
}

void subject_free(Subject *subject)
{
    capture_free(subject->capture);
    g_free(subject->name);
    g_free(subject->folder);
    coverage_clear(&subject->coverage);
    g_bytes_unref(subject->code);
    usage_clear(&subject->usage);
    json_decref(subject->sites);
    g_clear_pointer(&subject->views, g_array_unref);
    g_free(subject->refusal);
    g_free(subject);
}

static bool stores_anything_narrowed(const Subject *subject, const Mode *mode)
{
    for (guint i = 0; i < subject->views->len; i++) {
        const View *view = &g_array_index(subject->views, View, i);
        if (view->stored && arithmetic_narrows(mode, type_binary(view->type))) {
            return true;
        }
    }
    return false;
}

bool subject_is_changed_by(const Subject *subject, const Mode *mode)
{
    g_auto(Rewritten) rewritten = {0};
    return !subject->refusal &&
           (stores_anything_narrowed(subject, mode) ||
            (subject_rewrite(subject, &(Treatment){.mode = *mode}, &rewritten, NULL) &&
             record_number(rewritten.summary, "rewritten") > 0));
}

bool subject_has_doubles(const Subject *subject)
{
    for (size_t i = 0; i < json_array_size(subject->sites); i++) {
        if (record_has(json_array_get(subject->sites, i), "type", "f64")) {
            return true;
        }
    }
    return stores_anything_narrowed(subject, &(Mode){.exponent_bits = 8, .fraction_bits = 23});
}
