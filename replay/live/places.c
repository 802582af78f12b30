#include "replay/live/places.h"

const char *place_of_function(const json_t *site)
{
    return record_text(site, "function");
}

static void add_line(GString *place, const json_t *line)
{
    g_string_append_printf(place, "\n%s:%lld", record_text(line, "file"),
                           json_integer_value(json_object_get(line, "line")));
}

char *place_of_line(const json_t *site)
{
    GString *place = g_string_new(place_of_function(site));
    add_line(place, site);
    const json_t *callers = json_object_get(site, "callers");
    for (size_t i = 0; i < json_array_size(callers); i++) {
        add_line(place, json_array_get(callers, i));
    }
    return g_string_free(place, FALSE);
}

bool places_have(const json_t *places, const json_t *site)
{
    g_autofree char *line = place_of_line(site);
    return json_object_get(places, place_of_function(site)) || json_object_get(places, line);
}
