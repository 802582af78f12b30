#include "replay/views.h"

#include <math.h>
#include <string.h>

#include "core/text.h"
#include "formats/word.h"
#include "replay/recording/names.h"

enum {
    STRETCH = 1024 /* elements that are passed over together */
};

static View *view_at(const GArray *views, guint index)
{
    return &g_array_index(views, View, index);
}

/* Among the floats or among the integers. Of two that are stored as often, the more precise. */
static const Format *most_stored(const Origin *origin, bool floats, const Format *except)
{
    const Format *most = NULL;
    guint count = 0;
    for (const Format *type = format_table; type < format_table + FORMAT_COUNT; type++) {
        const guint stores = origin->stores[type_id(type)];
        if (type != except && type_is_float(type) == floats &&
            (stores > count || (most && stores == count && type->bits > most->bits))) {
            most = type;
            count = stores;
        }
    }
    return most;
}

/* Compilers store a constant or a copied float as an integer, so any sign of a float decides. */
static const Format *type_of(const Origin *origin)
{
    const Format *floating = most_stored(origin, true, NULL);
    const Format *whole = most_stored(origin, false, NULL);
    if (floating) {
        return floating;
    }
    /* Code with untyped pointers declares them as pointers to bytes, or to what it copies. */
    const bool declared = type_or_bytes(origin->declared)->width > CHAR_BIT && !origin->width;
    return type_is_float(origin->declared) || (!whole && declared) ? origin->declared : whole;
}

static void take_types(View *view, const Origin *origin)
{
    view->type = type_of(origin);
    view->also = most_stored(origin, true, view->type);
    if (!view->also && type_is_float(view->type)) {
        view->also = most_stored(origin, false, NULL);
    }
    view->width = origin->width;
    view->has_untyped = origin->untyped_stores > 0;
}

static bool is_taken(const GArray *views, const char *name)
{
    for (guint i = 0; i < views->len; i++) {
        if (strcmp(view_at(views, i)->name, name) == 0) {
            return true;
        }
    }
    return false;
}

static void add_view(GArray *views, const char *name, const Origin *origin, View view)
{
    view.name = text_one_line(name);
    while (is_taken(views, view.name)) {
        g_autofree char *taken = view.name;
        view.name = g_strdup_printf("%s.%u", taken, views->len);
    }
    if (origin) {
        take_types(&view, origin);
        view.loaded = origin->loaded;
        view.stored = origin_has_stores(origin);
    }
    g_array_append_val(views, view);
}

static void add_argument(GArray *views, const Capture *capture, const Usage *usage, guint index)
{
    const KernelArgument *passed = &g_array_index(capture->arguments, KernelArgument, index);
    const char *own = index < usage->parameters->len
                          ? g_array_index(usage->parameters, UsedParameter, index).name
                          : "";
    g_autofree char *name = *own ? g_strdup(own) : g_strdup_printf("arg%u", index);
    if (passed->kind == ARGUMENT_MEMORY) {
        add_view(views, name, usage_find_origin(usage, (int)index, 0, NULL),
                 (View){NULL, (int)index, passed->allocation, .offset = passed->offset});
    }
    size_t size = 0;
    const char *bytes =
        passed->kind == ARGUMENT_VALUE ? g_bytes_get_data(passed->value, &size) : NULL;
    uint64_t address = 0;
    for (size_t offset = 0; offset + sizeof address <= size; offset += sizeof address) {
        memcpy(&address, bytes + offset, sizeof address);
        const int found = capture_find_address(capture, address);
        if (found >= 0) {
            const uint64_t start = capture_allocation(capture, (guint)found)->address;
            g_autofree char *member = g_strdup_printf("%s+%zu", name, offset);
            add_view(views, size == sizeof address ? name : member,
                     usage_find_origin(usage, (int)index, offset, NULL),
                     (View){NULL, (int)index, (guint)found, .offset = address - start});
        }
    }
}

/* Whatever lies before the first pointer into it, which may be all of it. */
static void add_allocation(GArray *views, const Capture *capture, const Usage *usage, guint index)
{
    for (guint i = 0; i < views->len; i++) {
        if (view_at(views, i)->allocation == index && view_at(views, i)->offset == 0) {
            return;
        }
    }
    const char *variable = capture_allocation(capture, index)->variable;
    g_autofree char *name = variable ? names_plain(variable) : g_strdup_printf("memory%u", index);
    add_view(views, name, variable ? usage_find_origin(usage, -1, 0, variable) : NULL,
             (View){.argument = -1, .allocation = index});
}

static void measure_view(View *view, const GArray *views, const Capture *capture)
{
    size_t end = g_bytes_get_size(capture_allocation(capture, view->allocation)->before);
    for (guint i = 0; i < views->len; i++) {
        const View *other = view_at(views, i);
        const bool outranks = other->stored == view->stored ? other < view : other->stored;
        if (other->allocation == view->allocation &&
            (other->offset > view->offset || (other->offset == view->offset && outranks))) {
            end = MIN(end, other->offset);
        }
    }
    view->size = end > view->offset ? end - view->offset : 0;
}

/* If it changes at all, that is through a pointer that was not traced, or a neighbour's. */
static void guess_type(View *view, const GArray *views, const Usage *usage)
{
    const Origin *untraced = &g_array_index(usage->origins, Origin, 0);
    view->loaded |= untraced->loaded;
    if (view->stored) {
        return;
    }
    if (!view->type) {
        take_types(view, untraced);
    }
    for (guint i = 0; i < views->len && !view->type; i++) {
        const View *other = view_at(views, i);
        if (other->allocation == view->allocation && other->stored) {
            view->type = other->type;
        }
    }
}

/* Of the words that the recorded launch changed to something other than zero. */
typedef struct {
    size_t small_integers;
    size_t others;
} ValueCounts;

/* An integer counts as small if, read as a float, it would be subnormal or a NaN. */
static ValueCounts count_values(const View *view, const Capture *capture, const Format *width)
{
    const char *before = view_before(view, capture);
    const char *after = view_after(view, capture);
    const size_t size = width->size;
    const Format *real = format_sized(NUMBER_FLOAT, size);
    const double limit = real ? ldexp(1, real->bits - 1) : HUGE_VAL;
    ValueCounts counts = {0};
    for (size_t at = 0; at + size <= view->size; at += size) {
        const double value =
            memcmp(before + at, after + at, size) != 0 ? word_load(width, after + at, 0) : 0;
        counts.small_integers += value != 0 && fabs(value) < limit;
        counts.others += fabs(value) >= limit;
    }
    return counts;
}

/* Where the code stores untyped bits, the recorded values can show that they are integers. */
static void consult_values(View *view, const Capture *capture)
{
    if (!view->width || type_is_integer(view->type)) {
        return;
    }
    const ValueCounts counts = count_values(view, capture, view->width);
    if (counts.others == 0 && (counts.small_integers > 0 || !view->type)) {
        view->type = view->width;
        view->also = NULL;
    } else if (counts.small_integers > 0 && view->has_untyped && view->type && !view->also) {
        view->also = view->width;
    }
}

/* Of several pointers to one place, one view stands for all. */
static void inherit_loads(View *view, const GArray *views)
{
    for (guint i = 0; i < views->len; i++) {
        const View *other = view_at(views, i);
        view->loaded |=
            other->loaded && other->allocation == view->allocation && other->offset == view->offset;
    }
}

static void clear_view(void *data)
{
    g_free(((View *)data)->name);
}

GArray *views_find(const Capture *capture, const Usage *usage)
{
    GArray *views = g_array_new(FALSE, TRUE, sizeof(View));
    g_array_set_clear_func(views, clear_view);
    for (guint i = 0; i < capture->arguments->len; i++) {
        add_argument(views, capture, usage, i);
    }
    for (guint i = 0; i < capture->allocations->len; i++) {
        add_allocation(views, capture, usage, i);
    }
    for (guint i = 0; i < views->len; i++) {
        View *view = view_at(views, i);
        measure_view(view, views, capture);
        guess_type(view, views, usage);
        inherit_loads(view, views);
        consult_values(view, capture);
    }
    return views;
}

static bool answers_to(const View *view, const char *name)
{
    guint64 index = 0;
    const char *digits = g_str_has_prefix(name, "arg") ? name + strlen("arg") : name;
    return strcmp(view->name, name) == 0 ||
           (g_ascii_string_to_unsigned(digits, 10, 0, G_MAXINT, &index, NULL) &&
            view->argument == (int)index);
}

static size_t align(size_t offset, size_t size)
{
    return (offset + size - 1) / size * size;
}

static void split_view(GArray *views, guint index, const Fields *fields)
{
    View whole = *view_at(views, index);
    g_autofree char *name = g_strdup(whole.name);
    size_t offsets[VIEWS_MOST_FIELDS];
    size_t end = 0;
    size_t widest = 1;
    for (guint i = 0; i < fields->count; i++) {
        const size_t size = fields->types[i]->size;
        offsets[i] = align(end, size);
        end = offsets[i] + size;
        widest = MAX(widest, size);
    }
    whole.stride = align(end, widest);
    whole.also = NULL;
    g_array_remove_index(views, index);
    for (guint i = 0; i < fields->count; i++) {
        View field = whole;
        const size_t skipped = MIN(offsets[i], whole.size);
        field.name = g_strdup_printf("%s.%u", name, i);
        field.offset += skipped;
        field.size -= skipped;
        field.type = fields->types[i];
        g_array_insert_val(views, index + i, field);
    }
}

/* Whether it starts where a view of that name does. */
static bool is_reached_by(const GArray *views, const View *view, const char *name)
{
    for (guint i = 0; i < views->len; i++) {
        const View *named = view_at(views, i);
        if (answers_to(named, name) && view->allocation == named->allocation &&
            view->offset == named->offset) {
            return true;
        }
    }
    return false;
}

bool views_set_type(GArray *views, const char *name, const Format *type)
{
    bool found = false;
    for (guint i = 0; i < views->len; i++) {
        View *view = view_at(views, i);
        if (is_reached_by(views, view, name)) {
            view->type = type;
            view->also = NULL;
            found = true;
        }
    }
    return found;
}

bool views_set_fields(GArray *views, const char *name, const Fields *fields)
{
    if (fields->count == 1) {
        return views_set_type(views, name, fields->types[0]);
    }
    bool found = false;
    for (guint i = views->len; i-- > 0;) {
        const View *view = view_at(views, i);
        if (view->size > 0 && view->stride == 0 && is_reached_by(views, view, name)) {
            split_view(views, i, fields);
            found = true;
        }
    }
    return found;
}

size_t view_next_difference(const View *view, const char *first, const char *second, size_t at)
{
    const size_t size = type_or_bytes(view->type)->size;
    const size_t stretch = STRETCH * view_step(view);
    while (at + size <= view->size) {
        if (at % stretch == 0 &&
            memcmp(first + at, second + at, MIN(stretch, view->size - at)) == 0) {
            at += stretch;
        } else if (memcmp(first + at, second + at, size) == 0) {
            at += view_step(view);
        } else {
            return at;
        }
    }
    return view->size;
}
