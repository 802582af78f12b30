#include "replay/launch.h"

#include <string.h>

#include "core/text.h"
#include "replay/opencl/spirv.h"
#include "replay/recording/names.h"
#include "replay/views.h"
#include "rewrite/arithmetic.h"
#include "rewrite/ptx/ptx.h"
#include "rewrite/spirv/spirv.h"

const char *launch_backend(const Capture *capture)
{
    return capture->kind == CODE_PTX ? "cuda" : "opencl";
}

/* SYCL names a kernel after a class, which ends the symbol as its length and then its letters. */
char *launch_name(const char *kernel)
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

bool launch_rewrite(const RecordedLaunch *launch, const RewriteOptions *options,
                    Rewritten *rewritten, GError **error)
{
    const Capture *capture = launch->capture;
    return (capture->kind == CODE_PTX ? ptx_rewrite : spirv_rewrite)(launch->code, capture->kernel,
                                                                     options, rewritten, error);
}

static bool read_code(RecordedLaunch *launch, GError **error)
{
    const Capture *capture = launch->capture;
    const bool ptx = capture->kind == CODE_PTX;
    const RewriteOptions untouched = {.mode = mode_ieee()};
    g_auto(Rewritten) rewritten = {0};
    launch->code = ptx ? g_bytes_ref(capture->code) : opencl_spirv(capture, error);
    if (!launch->code ||
        !(ptx ? ptx_usage : spirv_usage)(launch->code, capture->kernel, &launch->usage, error)) {
        return false;
    }
    if (launch->usage.obstacle) {
        return FAIL(error, FAULT_INPUT, "%s", launch->usage.obstacle);
    }
    if (!launch_rewrite(launch, &untouched, &rewritten, error)) {
        return false;
    }
    launch->sites = json_incref(rewritten.sites);
    launch->uses_library = rewritten.uses_library;
    launch->may_fuse = rewritten.may_fuse;
    return true;
}

RecordedLaunch *launch_new(Capture *capture, GError **error)
{
    g_autoptr(RecordedLaunch) launch = g_new0(RecordedLaunch, 1);
    launch->capture = capture;
    launch->name = launch_name(capture->kernel);
    usage_init(&launch->usage);
    g_autoptr(GError) failure = NULL;
    read_code(launch, &failure);
    if (failure && fault_of(failure) != FAULT_INPUT) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    launch->refusal = failure ? g_strdup(failure->message) : NULL;
    launch->views = views_find(capture, &launch->usage);
    return g_steal_pointer(&launch);
}

void launch_free(RecordedLaunch *launch)
{
    capture_free(launch->capture);
    g_free(launch->name);
    g_free(launch->folder);
    coverage_clear(&launch->coverage);
    g_bytes_unref(launch->code);
    usage_clear(&launch->usage);
    json_decref(launch->sites);
    g_clear_pointer(&launch->views, g_array_unref);
    g_free(launch->refusal);
    g_free(launch);
}

static bool stores_anything_narrowed(const RecordedLaunch *launch, const Mode *mode)
{
    FOR_EACH (const View, view, launch->views) {
        if (view->stored && arithmetic_narrows(mode, type_binary(view->type))) {
            return true;
        }
    }
    return false;
}

bool launch_is_changed_by(const RecordedLaunch *launch, const Mode *mode)
{
    g_auto(Rewritten) rewritten = {0};
    return !launch->refusal &&
           (stores_anything_narrowed(launch, mode) ||
            (launch_rewrite(launch, &(RewriteOptions){.mode = *mode}, &rewritten, NULL) &&
             record_number(rewritten.summary, "rewritten") > 0));
}

bool launch_has_doubles(const RecordedLaunch *launch)
{
    for (size_t i = 0; i < json_array_size(launch->sites); i++) {
        if (record_has(json_array_get(launch->sites, i), "type", "f64")) {
            return true;
        }
    }
    return stores_anything_narrowed(launch, &(Mode){.exponent_bits = 8, .fraction_bits = 23});
}
