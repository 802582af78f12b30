#include "replay/live/launched.h"

#include "core/parallel.h"
#include "core/progress.h"
#include "replay/live/store.h"

static void raise_to(json_t *fields, const char *name, const json_t *use)
{
    const json_int_t value = json_integer_value(json_object_get(use, name));
    if (value > json_integer_value(json_object_get(fields, name))) {
        record_set_integer(fields, name, value);
    }
}

bool launched_add(json_t *launched, const RunLog *log, bool unmodified)
{
    bool unforeseen = false;
    FOR_EACH (const KernelLog, kernel, log->kernels) {
        for (size_t i = 0; i < json_array_size(kernel->uses); i++) {
            const json_t *use = json_array_get(kernel->uses, i);
            const char *module = record_text(use, "module");
            if (*module && (unmodified || record_flag(use, "unforeseen"))) {
                json_t *known = record_member(record_member(launched, module), kernel->name);
                raise_to(known, "block", use);
                raise_to(known, "registers", use);
                raise_to(known, "usual_registers", use);
                record_set_flag(known, "missing", record_flag(use, "missing"));
                unforeseen |= !unmodified;
            }
        }
    }
    return unforeseen;
}

typedef struct {
    const Order *order;
    const Recipe *recipes;
    GPtrArray *modules; /* their ids */
} Preparation;

/* A module that fails here fails again in the run, which says why. */
static void prepare_one(void *data, guint index)
{
    const Preparation *preparation = data;
    const guint modules = preparation->modules->len;
    Order order = *preparation->order;
    order.recipe = preparation->recipes[index / modules];
    g_auto(ModuleCode) module = {0};
    if (store_get(&order, preparation->modules->pdata[index % modules], &module)) {
        g_autoptr(Rebuilt) rebuilt G_GNUC_UNUSED = store_rebuild(&order, &module, NULL);
    }
    progress_step(order.recipe.mode.name);
}

void launched_rewrite(const Order *order, const Recipe *recipes, size_t count)
{
    g_autoptr(GPtrArray) modules = g_ptr_array_new();
    const char *id = NULL;
    json_t *kernels = NULL;
    json_object_foreach (order->launched, id, kernels) {
        g_ptr_array_add(modules, (char *)id);
    }
    Preparation preparation = {order, recipes, modules};
    progress_begin_minor("rewriting", count * modules->len);
    parallel_for((guint)count * modules->len, prepare_one, &preparation);
    progress_end();
}
