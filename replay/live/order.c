#include "replay/live/order.h"

#include <string.h>

#include "core/files.h"

#define ORDER_FILE "order.json"

#define FIELDS "{ss sb ss sb sb sb sI sf sI sb}"

/* A path need not be UTF-8, as JSON must. */
static void set_path(json_t *fields, const char *name, const char *path)
{
    g_autofree char *escaped = g_uri_escape_string(path ? path : "", "/", FALSE);
    record_set_text(fields, name, escaped);
}

bool order_write(const Order *order, GError **error)
{
    const Recipe *recipe = &order->recipe;
    g_autoptr(json_t) fields =
        json_pack(FIELDS, "toolchain", order->toolchain, "rewrites", order->rewrites, "mode",
                  order->rewrites ? recipe->mode.name : "ieee", "quick", recipe->quick, "masked",
                  recipe->masked, "watched", recipe->watched, "seed", (json_int_t)order->seed,
                  "pause_seconds", order->pause_seconds, "pause_every",
                  (json_int_t)order->pause_every, "saves_copies", order->saves_copies);
    record_set_integer(fields, "fast_math_parts", recipe->mode.fast_math);
    record_set_flag(fields, "extreme", recipe->mode.extreme);
    record_set_integer(fields, "function_bits", recipe->mode.function_bits);
    record_set_flag(fields, "spares_copies", recipe->spares_copies);
    set_path(fields, "store", order->store);
    set_path(fields, "cuobjdump", order->cuobjdump);
    set_path(fields, "ptxas", order->ptxas);
    set_path(fields, "clang", order->clang);
    set_path(fields, "llvm_spirv", order->llvm_spirv);
    json_object_set(fields, "launched", order->launched ? order->launched : json_null());
    json_object_set(fields, "spared", order->spared ? order->spared : json_null());
    json_object_set(fields, "watch", order->watch ? order->watch : json_null());
    g_autofree char *line = record_line(fields);
    return files_write(order->folder, ORDER_FILE, line, strlen(line), error);
}

static const char *path_in(const json_t *fields, const char *name)
{
    g_autofree char *path = g_uri_unescape_string(record_text(fields, name), NULL);
    return g_intern_string(path ? path : "");
}

static json_t *optional(const json_t *fields, const char *name)
{
    json_t *value = json_object_get(fields, name);
    return json_is_null(value) ? NULL : json_incref(value);
}

bool order_read(const char *folder, Order *order, GError **error)
{
    g_autofree char *path = g_build_filename(folder, ORDER_FILE, NULL);
    json_error_t problem;
    g_autoptr(json_t) fields = json_load_file(path, 0, &problem);
    if (!fields) {
        return FAIL(error, FAULT_RUN, "cannot read %s: %s", path, problem.text);
    }
    *order = (Order){
        .folder = g_intern_string(folder),
        .store = path_in(fields, "store"),
        .cuobjdump = path_in(fields, "cuobjdump"),
        .ptxas = path_in(fields, "ptxas"),
        .clang = path_in(fields, "clang"),
        .llvm_spirv = path_in(fields, "llvm_spirv"),
        .toolchain = g_intern_string(record_text(fields, "toolchain")),
        .rewrites = record_flag(fields, "rewrites"),
        .recipe = {.quick = record_flag(fields, "quick"),
                   .masked = record_flag(fields, "masked"),
                   .watched = record_flag(fields, "watched"),
                   .spares_copies = record_flag(fields, "spares_copies")},
        .seed = (uint64_t)json_integer_value(json_object_get(fields, "seed")),
        .launched = optional(fields, "launched"),
        .spared = optional(fields, "spared"),
        .watch = optional(fields, "watch"),
        .pause_seconds = record_number(fields, "pause_seconds"),
        .pause_every = (long)record_number(fields, "pause_every"),
        .saves_copies = record_flag(fields, "saves_copies"),
    };
    Mode *mode = &order->recipe.mode;
    if (!mode_parse(record_text(fields, "mode"), mode, error)) {
        return false;
    }
    /* A mode may be looser than its name says. */
    mode->fast_math |= (guint)json_integer_value(json_object_get(fields, "fast_math_parts"));
    mode->function_bits = (int)json_integer_value(json_object_get(fields, "function_bits"));
    mode->extreme = record_flag(fields, "extreme");
    return true;
}
