#include "replay/live/store.h"

#include <string.h>

#include "core/files.h"
#include "device/cache.h"
#include "rewrite/ptx/assemble.h"
#include "rewrite/ptx/ptx.h"
#include "rewrite/spirv/spirv.h"

void module_code_clear(ModuleCode *module)
{
    g_free(module->id);
    g_clear_pointer(&module->code, g_bytes_unref);
    *module = (ModuleCode){0};
}

/* The file is this, and then the code. */
typedef struct {
    CodeKind kind;
    int architecture;
} StoredHeader;

bool store_put(const Order *order, const ModuleCode *module, GError **error)
{
    const StoredHeader header = {module->kind, module->architecture};
    g_autoptr(GString) file = g_string_new_len((const char *)&header, sizeof header);
    g_string_append_len(file, g_bytes_get_data(module->code, NULL),
                        (gssize)g_bytes_get_size(module->code));
    return files_write(order->store, module->id, file->str, file->len, error);
}

bool store_get(const Order *order, const char *id, ModuleCode *module)
{
    g_autofree char *path = g_build_filename(order->store, id, NULL);
    g_autofree char *file = NULL;
    size_t size = 0;
    StoredHeader header;
    if (!g_file_get_contents(path, &file, &size, NULL) || size < sizeof header) {
        return false;
    }
    memcpy(&header, file, sizeof header);
    *module = (ModuleCode){g_strdup(id), header.kind, header.architecture,
                           g_bytes_new(file + sizeof header, size - sizeof header)};
    return true;
}

char *store_image_path(const Order *order, const char *id)
{
    return g_strconcat(order->store, "/", id, ".image", NULL);
}

char *store_put_image(const Order *order, const char *id, GBytes *image, GError **error)
{
    g_autofree char *path = store_image_path(order, id);
    const bool there =
        g_file_test(path, G_FILE_TEST_EXISTS) ||
        files_replace(path, g_bytes_get_data(image, NULL), g_bytes_get_size(image), error);
    return there ? g_steal_pointer(&path) : NULL;
}

static char *key_of(const Order *order, const ModuleCode *module, const json_t *launched)
{
    const Recipe *recipe = &order->recipe;
    char *kernels = launched ? json_dumps(launched, JSON_SORT_KEYS) : NULL;
    g_autofree char *code = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, module->code);
    g_autofree char *all = g_strdup_printf(
        "exec %s %s sm_%d %s %u %d %d%d%d%d%d %s", order->toolchain, code, module->architecture,
        recipe->mode.name, recipe->mode.fast_math, recipe->mode.function_bits, recipe->mode.extreme,
        recipe->quick, recipe->masked, recipe->watched, recipe->spares_copies,
        kernels ? kernels : "");
    g_free(kernels);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);
}

static json_t *get_part(const char *key, const char *part, GError **error)
{
    g_autofree char *name = g_strconcat(key, part, NULL);
    g_autoptr(GBytes) text = cache_get(name);
    json_t *value =
        text ? json_loadb(g_bytes_get_data(text, NULL), g_bytes_get_size(text), 0, NULL) : NULL;
    if (!value) {
        FAULT_SET(error, FAULT_RUN, "a rewritten module has gone from the cache");
    }
    return value;
}

static bool put_part(const char *key, const char *part, const json_t *value, GError **error)
{
    g_autofree char *name = g_strconcat(key, part, NULL);
    char *line = record_line(value);
    g_autoptr(GBytes) text = g_bytes_new_take(line, strlen(line));
    return cache_put(name, text, error);
}

json_t *store_description(const char *key, GError **error)
{
    return get_part(key, "-description", error);
}

json_t *store_sites(const char *key, GError **error)
{
    return get_part(key, "-sites", error);
}

static GArray *list_kernels(json_t *launched)
{
    GArray *kernels = g_array_new(FALSE, FALSE, sizeof(LaunchedKernel));
    const char *name = NULL;
    json_t *use = NULL;
    json_object_foreach (launched, name, use) {
        const LaunchedKernel kernel = {
            name, (size_t)json_integer_value(json_object_get(use, "block")),
            (int)json_integer_value(json_object_get(use, "registers")),
            (int)json_integer_value(json_object_get(use, "usual_registers"))};
        g_array_append_val(kernels, kernel);
    }
    return kernels;
}

static GBytes *compile(const Order *order, const ModuleCode *module, json_t *launched,
                       Rewritten *rewritten, GError **error)
{
    const Recipe *recipe = &order->recipe;
    RewriteOptions options = {
        .mode = recipe->mode, .masked = recipe->masked, .traced = recipe->watched};
    if (module->kind == CODE_SPIRV) {
        return spirv_rewrite(module->code, NULL, &options, rewritten, error)
                   ? g_bytes_ref(rewritten->code)
                   : NULL;
    }
    g_autoptr(GArray) kernels = list_kernels(launched);
    options.quick = recipe->quick;
    options.spares_copies = recipe->spares_copies;
    options.kernels = launched ? (const LaunchedKernel *)(void *)kernels->data : NULL;
    options.kernel_count = kernels->len;
    return ptx_rewrite(module->code, NULL, &options, rewritten, error)
               ? ptx_assemble(rewritten->code, order->ptxas, module->architecture, error)
               : NULL;
}

static json_t *describe(const Rewritten *rewritten)
{
    json_t *description = json_object();
    record_set_integer(description, "control_words", (long long)rewritten->control_words);
    record_set_flag(description, "may_alarm", rewritten->may_alarm);
    record_set_flag(description, "uses_library", rewritten->uses_library);
    record_set_flag(description, "may_fuse", rewritten->may_fuse);
    json_object_set(description, "summary", rewritten->summary);
    json_object_set(description, "kernels", rewritten->kernels ? rewritten->kernels : json_null());
    return description;
}

/* The description goes in last, so whoever finds it finds the rest. */
static bool build(const Order *order, const ModuleCode *module, json_t *launched, Rebuilt *rebuilt,
                  GError **error)
{
    g_auto(Rewritten) rewritten = {0};
    g_clear_pointer(&rebuilt->image, g_bytes_unref);
    rebuilt->image = compile(order, module, launched, &rewritten, error);
    if (!rebuilt->image) {
        return false;
    }
    json_decref(rebuilt->description);
    rebuilt->description = describe(&rewritten);
    return cache_put(rebuilt->key, rebuilt->image, error) &&
           put_part(rebuilt->key, "-sites", rewritten.sites, error) &&
           put_part(rebuilt->key, "-description", rebuilt->description, error);
}

Rebuilt *store_rebuild(const Order *order, const ModuleCode *module, GError **error)
{
    json_t *launched =
        module->kind == CODE_PTX ? json_object_get(order->launched, module->id) : NULL;
    g_autoptr(Rebuilt) rebuilt = g_new0(Rebuilt, 1);
    rebuilt->key = key_of(order, module, launched);
    rebuilt->description = store_description(rebuilt->key, NULL);
    rebuilt->image = rebuilt->description ? cache_get(rebuilt->key) : NULL;
    if (!rebuilt->image && !build(order, module, launched, rebuilt, error)) {
        return NULL;
    }
    rebuilt->control_words = (size_t)record_number(rebuilt->description, "control_words");
    rebuilt->may_alarm = record_flag(rebuilt->description, "may_alarm");
    return g_steal_pointer(&rebuilt);
}

void rebuilt_free(Rebuilt *rebuilt)
{
    g_free(rebuilt->key);
    g_clear_pointer(&rebuilt->image, g_bytes_unref);
    json_decref(rebuilt->description);
    g_free(rebuilt);
}
