#include "replay/worker.h"

#include <sys/mman.h>

#include "core/plugin.h"
#include "core/text.h"
#include "replay/launch.h"

enum {
    PATIENT_SECONDS = 600, /* for all but a kernel */
    CLOSING_SECONDS = 10,
};

typedef enum {
    ORDER_LOAD,
    ORDER_RUN,
    ORDER_READ,
    ORDER_CLOSE,
} OrderKind;

typedef struct {
    uint64_t kind;
    uint64_t number; /* of control words, or of an allocation */
    uint64_t size;   /* of the code that follows; 0 for the capture's own */
} Order;

/* The two processes share this, and the allocations that follow it. */
typedef struct {
    DeviceInfo device;
    double seconds;
    uint32_t control[];
} Shared;

struct Worker {
    const Capture *capture;
    char *device;
    size_t control_words;
    Shared *shared;
    size_t shared_size;
    size_t *places; /* of the allocations, from the start of what is shared */
    Child child;

    GBytes *code;
    size_t code_words;
    bool loaded; /* by the process that there is now */
};

static char *memory_of(const Worker *worker, size_t allocation)
{
    return (char *)worker->shared + worker->places[allocation];
}

static const Runner *load_runner(const Capture *capture, GError **error)
{
    g_autofree char *name = g_strconcat(launch_backend(capture), "-runner.so", NULL);
    const char *failure = capture->kind == CODE_PTX
                              ? "replay this where there is a driver for CUDA"
                              : "replay this where there is a driver for OpenCL";
    return plugin_load(name, "fpmap_runner", RTLD_LOCAL, failure, error);
}

static bool receive_code(const Runner *runner, int channel, const Order *order, GError **error)
{
    /* With a NUL after it, for a driver that takes text. */
    char *bytes = g_malloc0(order->size + 1);
    g_autoptr(GBytes) code = g_bytes_new_take(bytes, order->size);
    return (child_listen(channel, bytes, order->size) ||
            FAIL(error, FAULT_RUN, "the code did not arrive")) &&
           runner->load(order->size > 0 ? code : NULL, order->number, error);
}

static bool obey(const Worker *worker, const Runner *runner, int channel, const Order *order,
                 GError **error)
{
    switch (order->kind) {
    case ORDER_LOAD:
        return receive_code(runner, channel, order, error);
    case ORDER_RUN:
        return runner->run(order->number > 0 ? worker->shared->control : NULL, order->number,
                           &worker->shared->seconds, error);
    case ORDER_READ:
        return runner->read((guint)order->number, memory_of(worker, order->number), error);
    default:
        return runner->close(error);
    }
}

static void reply(int channel, GError **failure)
{
    g_autoptr(json_t) message = json_object();
    if (*failure) {
        record_set_text(message, "error", (*failure)->message);
        record_set_integer(message, "fault", fault_of(*failure));
        g_clear_error(failure);
    }
    child_send(channel, message);
}

static void tell_need(const Worker *worker, GError **error)
{
    const DeviceInfo *device = &worker->shared->device;
    g_prefix_error(error, "the launch needs %s of device memory, and %s has %s in all: ",
                   text_bytes((double)worker->shared_size).text, device->name,
                   text_bytes(device->memory_bytes).text);
    fault_append(error, "; free some, choose another --device, or record a smaller problem");
}

static void serve(int channel, const void *data)
{
    const Worker *worker = data;
    GError *failure = NULL;
    const Runner *runner = load_runner(worker->capture, &failure);
    const bool opened =
        runner && runner->open(worker->capture, worker->device, &worker->shared->device, &failure);
    if (fault_is(failure, FAULT_NO_MEMORY)) {
        tell_need(worker, &failure);
    }
    reply(channel, &failure);
    /* The parent ends this process, so that no driver's handlers run at its exit. */
    for (Order order; child_listen(channel, &order, sizeof order) && opened;) {
        obey(worker, runner, channel, &order, &failure);
        reply(channel, &failure);
    }
}

static bool await_reply(Worker *worker, int timeout_seconds, GError **error)
{
    g_autoptr(json_t) message = child_receive(&worker->child, timeout_seconds, error);
    return message &&
           (!json_object_get(message, "error") || FAIL(error, (gint)record_number(message, "fault"),
                                                       "%s", record_text(message, "error")));
}

/* Passes on whether a step went well, and ends the process if it did not. */
static bool survive(Worker *worker, bool went_well)
{
    if (!went_well) {
        child_clear(&worker->child);
        worker->loaded = false;
    }
    return went_well;
}

static bool start(Worker *worker, GError **error)
{
    return worker->child.process > 0 ||
           survive(worker, child_start(&worker->child, serve, worker, error) &&
                               await_reply(worker, PATIENT_SECONDS, error));
}

static bool give_order(Worker *worker, Order order, int timeout_seconds, GError **error)
{
    const void *code = order.size > 0 ? g_bytes_get_data(worker->code, NULL) : NULL;
    return start(worker, error) &&
           survive(worker, child_tell(&worker->child, &order, sizeof order, error) &&
                               child_tell(&worker->child, code, order.size, error) &&
                               await_reply(worker, timeout_seconds, error));
}

/* Only the pages that are read into take up memory. */
static bool share_memory(Worker *worker, GError **error)
{
    const GArray *allocations = worker->capture->allocations;
    worker->places = g_new(size_t, allocations->len);
    worker->shared_size = sizeof(Shared) + worker->control_words * sizeof(uint32_t);
    for (guint i = 0; i < allocations->len; i++) {
        worker->places[i] = (worker->shared_size + 63) / 64 * 64;
        worker->shared_size =
            worker->places[i] + g_bytes_get_size(g_array_index(allocations, Allocation, i).before);
    }
    void *shared =
        mmap(NULL, worker->shared_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    worker->shared = shared == MAP_FAILED ? NULL : shared;
    return worker->shared || FAIL_SYSTEM(error, "make room for", "the launch's memory");
}

Worker *worker_open(const Capture *capture, const char *device, size_t control_words,
                    GError **error)
{
    g_autoptr(Worker) worker = g_new(Worker, 1);
    *worker = (Worker){capture, g_strdup(device), .control_words = control_words};
    return share_memory(worker, error) && start(worker, error) ? g_steal_pointer(&worker) : NULL;
}

void worker_close(Worker *worker)
{
    if (worker->child.process > 0) {
        give_order(worker, (Order){.kind = ORDER_CLOSE}, CLOSING_SECONDS, NULL);
    }
    child_clear(&worker->child);
    if (worker->shared) {
        munmap(worker->shared, worker->shared_size);
    }
    g_bytes_unref(worker->code);
    g_free(worker->places);
    g_free(worker->device);
    g_free(worker);
}

const DeviceInfo *worker_device(const Worker *worker)
{
    return &worker->shared->device;
}

uint32_t *worker_control(Worker *worker)
{
    return worker->shared->control;
}

static bool load_code(Worker *worker, GError **error)
{
    const Order order = {ORDER_LOAD, worker->code_words,
                         worker->code ? g_bytes_get_size(worker->code) : 0};
    worker->loaded = give_order(worker, order, PATIENT_SECONDS, error);
    return worker->loaded;
}

bool worker_load(Worker *worker, GBytes *code, size_t control_words, GError **error)
{
    g_bytes_unref(worker->code);
    worker->code = code ? g_bytes_ref(code) : NULL;
    worker->code_words = control_words;
    return load_code(worker, error);
}

bool worker_run(Worker *worker, int timeout_seconds, double *seconds, GError **error)
{
    const Order order = {ORDER_RUN, .number = MIN(worker->code_words, worker->control_words)};
    if ((!worker->loaded && !load_code(worker, error)) ||
        !give_order(worker, order, timeout_seconds, error)) {
        return false;
    }
    *seconds = worker->shared->seconds;
    return true;
}

char *worker_read(Worker *worker, guint allocation, GError **error)
{
    return give_order(worker, (Order){ORDER_READ, .number = allocation}, PATIENT_SECONDS, error)
               ? memory_of(worker, allocation)
               : NULL;
}
