#include "replay/readback.h"

#include <string.h>

#include "replay/views.h"

/* The 32 bits of an ordinary float, or the top 32 of a double, are larger than this as an int. */
#define LARGEST_COUNT (1 << 28)

struct Readback {
    GHashTable *known; /* the GBytes of the allocations and argument words so far */
    const Capture *first_with_floats;
    bool shares_memory; /* since then, a launch had memory that the host can read in place */
};

Readback *readback_new(void)
{
    Readback *readback = g_new0(Readback, 1);
    readback->known =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    return readback;
}

void readback_free(Readback *readback)
{
    g_hash_table_unref(readback->known);
    g_free(readback);
}

static bool host_may_have_results(const Readback *readback, const Capture *capture)
{
    const Capture *first = readback->first_with_floats;
    return first && (readback->shares_memory || capture->readbacks == READBACKS_UNKNOWN ||
                     capture->readbacks != first->readbacks);
}

/* Arguments have no types here, so a float is any word that is neither an address nor a count. */
static bool may_hold_float(const Capture *capture, GBytes *word)
{
    union {
        uint64_t address;
        int32_t halves[2];
    } bits = {0};
    memcpy(&bits, g_bytes_get_data(word, NULL), g_bytes_get_size(word));
    return capture_find_address(capture, bits.address) < 0 &&
           MAX(llabs(bits.halves[0]), llabs(bits.halves[1])) > LARGEST_COUNT;
}

/* Remembers an argument's floats, and says whether any was new. */
static bool add_floats(Readback *readback, const Capture *capture, GBytes *value)
{
    const size_t size = g_bytes_get_size(value);
    bool is_new = false;
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        g_autoptr(GBytes) word =
            g_bytes_new_from_bytes(value, at, MIN(sizeof(uint64_t), size - at));
        is_new |=
            may_hold_float(capture, word) && g_hash_table_add(readback->known, g_bytes_ref(word));
    }
    return is_new;
}

static char *name_argument(const RecordedLaunch *launch, guint index)
{
    const GArray *parameters = launch->usage.parameters;
    const char *name =
        index < parameters->len ? g_array_index(parameters, UsedParameter, index).name : "";
    return *name ? g_strdup(name) : g_strdup_printf("arg%u", index);
}

/* Returns the name of the first that has a new float, or NULL. */
static char *add_arguments(Readback *readback, const RecordedLaunch *launch)
{
    const GArray *arguments = launch->capture->arguments;
    char *name = NULL;
    for (guint i = 0; i < arguments->len; i++) {
        const KernelArgument *passed = &g_array_index(arguments, KernelArgument, i);
        if (passed->kind == ARGUMENT_VALUE &&
            add_floats(readback, launch->capture, passed->value) && !name) {
            name = name_argument(launch, i);
        }
    }
    return name;
}

static bool is_all_zeros(const char *bytes, size_t size)
{
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static const View *find_new_array(const Readback *readback, const RecordedLaunch *launch)
{
    FOR_EACH (const View, view, launch->views) {
        GBytes *before = capture_allocation(launch->capture, view->allocation)->before;
        if ((view->loaded || !view->stored) && (!view->type || type_is_float(view->type)) &&
            !is_all_zeros(view_bytes(view, before), view->size) &&
            !g_hash_table_contains(readback->known, before)) {
            return view;
        }
    }
    return NULL;
}

/*
 * OpenCL's memory has an address only if it is SVM or USM, which the host may read with no call.
 * CUDA's recorder counts a launch with managed or pinned memory as a readback itself.
 */
static void add_memory(Readback *readback, const Capture *capture)
{
    for (guint i = 0; i < capture->allocations->len; i++) {
        const Allocation *allocation = capture_allocation(capture, i);
        g_hash_table_add(readback->known, g_bytes_ref(allocation->before));
        g_hash_table_add(readback->known, g_bytes_ref(allocation->after));
        readback->shares_memory |=
            readback->first_with_floats && capture->kind != CODE_PTX && allocation->address != 0;
    }
}

char *readback_add(Readback *readback, const RecordedLaunch *launch)
{
    const bool is_exposed = host_may_have_results(readback, launch->capture);
    const View *array = is_exposed ? find_new_array(readback, launch) : NULL;
    g_autofree char *argument = add_arguments(readback, launch);
    if (!readback->first_with_floats && json_array_size(launch->sites) > 0) {
        readback->first_with_floats = launch->capture;
    }
    add_memory(readback, launch->capture);
    return array ? g_strdup(array->name) : is_exposed ? g_steal_pointer(&argument) : NULL;
}
