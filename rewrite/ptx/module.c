/* The top level of a module. */
#include "rewrite/ptx/module.h"

#include <string.h>

typedef struct {
    PtxModule *module;
    const char *place;
    const char *counted; /* lines have been, up to here */
    guint line;
} Reader;

static void free_item(void *data)
{
    Item *item = data;
    g_free(item->name);
    g_free(item->head);
    if (item->statements) {
        g_array_unref(item->statements);
    }
    g_clear_pointer(&item->mentions, g_ptr_array_unref);
    g_free(item);
}

void ptx_free(PtxModule *module)
{
    g_string_free(module->debugging, TRUE);
    sources_free(module->sources);
    g_ptr_array_unref(module->pointed_at);
    g_hash_table_unref(module->named);
    g_ptr_array_unref(module->items);
    g_free(module->text);
    g_free(module);
}

/* A string's closing quote, or the end of its line. */
static char *string_end(const char *quote)
{
    return (char *)quote + 1 + strcspn(quote + 1, "\"\n");
}

/* After this, nothing in a comment or a string can be taken for punctuation. */
static void blank_comments(char *text)
{
    for (char *place = text; *place; place++) {
        const char *end = place;
        if (*place == '"') {
            end = string_end(place);
            while (++place < end) {
                if (strchr("{}();", *place)) {
                    *place = '_';
                }
            }
            place -= *place == '\0';
            continue;
        }
        if (place[0] == '/' && place[1] == '/') {
            end = strchrnul(place, '\n');
        } else if (place[0] == '/' && place[1] == '*') {
            end = strstr(place + 2, "*/");
            end = end ? end + 2 : strchr(place, '\0');
        }
        for (char *blank = place; blank < end; blank++) {
            *blank = (char)(*blank == '\n' ? '\n' : ' ');
        }
    }
}

static guint line_of(Reader *reader, const char *place)
{
    for (; reader->counted < place; reader->counted++) {
        reader->line += *reader->counted == '\n';
    }
    return reader->line;
}

/* Just past the bracket that closes the one at `place`, or NULL. */
static const char *skip_brackets(const char *place, const char *pair)
{
    for (size_t depth = 0; (place = strpbrk(place, pair)); place++) {
        depth = *place == pair[0] ? depth + 1 : depth - 1;
        if (depth == 0) {
            return place + 1;
        }
    }
    return NULL;
}

/* The first word that is no directive, no number, and in no parentheses. */
static char *declared_name(const char *head)
{
    for (const char *place = head; place && *place;) {
        if (*place == '(') {
            place = skip_brackets(place, "()");
        } else if (*place == '.' || g_ascii_isdigit(*place)) {
            g_free(ptx_next_word(&place));
        } else if (g_ascii_isspace(*place)) {
            place++;
        } else {
            return ptx_next_word(&place);
        }
    }
    return NULL;
}

static void add_item(PtxModule *module, Item item)
{
    Item *added = g_memdup2(&item, sizeof item);
    g_ptr_array_add(module->items, added);
    const Item *known = item.name ? g_hash_table_lookup(module->named, item.name) : NULL;
    if (item.name && !(known && known->body)) {
        g_hash_table_replace(module->named, item.name, added);
    }
}

static bool starts_with(const char *text, const char *directive)
{
    return g_str_has_prefix(text, directive) && g_ascii_isspace(text[strlen(directive)]);
}

/* These end with their line. */
static bool read_setting(Reader *reader)
{
    const char *start = reader->place;
    const bool names_file = starts_with(start, ".file");
    if (!names_file && !starts_with(start, ".version") && !starts_with(start, ".target") &&
        !starts_with(start, ".address_size")) {
        return false;
    }
    reader->place = strchrnul(start, '\n');
    g_autoptr(GString) line = g_string_new_len(start, reader->place - start);
    const char *quote = strchr(line->str, '"');
    if (!names_file) {
        reader->module->unfused |= ptx_has(line->str, "debug");
        add_item(reader->module,
                 (Item){ITEM_SETTING, .head = g_strdup(line->str), .reached = true});
    } else if (quote) {
        const guint number = (guint)g_ascii_strtoull(line->str + strlen(".file"), NULL, 10);
        g_autofree char *path = g_strndup(quote + 1, (size_t)(string_end(quote) - quote - 1));
        sources_add_file(reader->module->sources, number, path);
        g_string_append_printf(reader->module->debugging, "%s\n", line->str);
    }
    return true;
}

/* A .pragma between a function's parameters and its body has a semicolon that ends nothing. */
static const char *find_head_end(const char *start)
{
    const char *end = strpbrk(start, ";{=");
    while (end && *end == ';' && end[-1] == '"' && !starts_with(start, ".pragma")) {
        end = strpbrk(end + 1, ";{=");
    }
    return end && *end == '=' ? strchr(end, ';') : end;
}

static ItemKind kind_of(const char *head)
{
    return strstr(head, ".entry")         ? ITEM_KERNEL
           : strstr(head, ".func")        ? ITEM_FUNCTION
           : starts_with(head, ".alias")  ? ITEM_FUNCTION
           : starts_with(head, ".pragma") ? ITEM_SETTING
                                          : ITEM_VARIABLE;
}

static bool read_item(Reader *reader, GError **error)
{
    const char *start = reader->place;
    const char *stop = *start == '.' ? find_head_end(start) : NULL;
    const char *body = stop && *stop == '{' ? stop : NULL;
    reader->place = body ? skip_brackets(body, "{}") : stop ? stop + 1 : NULL;
    if (!reader->place) {
        return FAIL(error, FAULT_INPUT, "line %u of the PTX %s", line_of(reader, start),
                    *start == '.' ? "starts something that never ends" : "is no directive");
    }
    if (starts_with(start, ".section")) {
        g_autofree char *section = g_strndup(start, (size_t)(reader->place - start));
        if (body && g_strstr_len(section, body - start, ".debug_str")) {
            sources_add_names(reader->module->sources, section + (body - start));
            g_string_append_printf(reader->module->debugging, "%s\n", section);
        }
        return true;
    }
    Item item = {.head = g_strndup(start, (size_t)(stop - start) + !body),
                 .body = body,
                 .end = reader->place,
                 .place = line_of(reader, stop)};
    item.kind = kind_of(item.head);
    item.reached = item.kind == ITEM_SETTING;
    item.name = item.reached ? NULL : declared_name(item.head);
    add_item(reader->module, item);
    return item.reached || item.name ||
           FAIL(error, FAULT_INPUT, "line %u of the PTX declares no name", item.place);
}

static char *copy_text(GBytes *code, GError **error)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(code, &size);
    if (size > (size_t)PTX_LIMIT_MEBIBYTES << 20) {
        FAULT_SET(error, FAULT_INPUT, "the PTX is over %d MiB", PTX_LIMIT_MEBIBYTES);
        return NULL;
    }
    if (size == 0 || memchr(data, '\0', size)) {
        FAULT_SET(error, FAULT_INPUT, "the PTX is %s", size == 0 ? "empty" : "not text");
        return NULL;
    }
    return g_strndup(data, size);
}

PtxModule *ptx_read_items(GBytes *code, GError **error)
{
    g_autoptr(PtxModule) module = g_new(PtxModule, 1);
    *module = (PtxModule){copy_text(code, error),
                          g_ptr_array_new_with_free_func(free_item),
                          g_hash_table_new(g_str_hash, g_str_equal),
                          sources_new(),
                          g_string_new(NULL),
                          .pointed_at = g_ptr_array_new()};
    if (!module->text) {
        return NULL;
    }
    blank_comments(module->text);
    Reader reader = {module, module->text, module->text, 1};
    while (*(reader.place += strspn(reader.place, " \t\r\n\f\v"))) {
        if (!read_setting(&reader) && !read_item(&reader, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&module);
}

guint64 ptx_target(const PtxModule *module)
{
    FOR_EACH (const Item, item, module->items) {
        const char *name = item->kind == ITEM_SETTING ? strstr(item->head, "sm_") : NULL;
        if (name && g_str_has_prefix(item->head, ".target")) {
            return g_ascii_strtoull(name + strlen("sm_"), NULL, 10);
        }
    }
    return 0;
}
