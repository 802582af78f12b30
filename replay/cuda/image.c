#include "replay/cuda/image.h"

#include <dlfcn.h>
#include <elf.h>
#include <string.h>

#include "core/command.h"
#include "core/files.h"
#include "replay/cuda/cubin.h"
#include "rewrite/ptx/ptx.h"

#define FATBIN_MAGIC "\x50\xed\x55\xba"
#define WRAPPER_MAGIC "\xb1\x43\x62\x46"

typedef struct {
    uint32_t magic;
    uint16_t version;
    uint16_t header_size;
    uint64_t size;
} FatbinHeader;

/* What nvcc hands to the runtime, and the runtime to the driver. */
typedef struct {
    uint32_t magic;
    uint32_t version;
    const void *fatbin;
    const void *const *objects; /* in version 2: their fatbins, and then NULL */
} Wrapper;

static bool starts_with(const void *code, const char *magic)
{
    return strncmp(code, magic, strlen(magic)) == 0;
}

static size_t cubin_size(const char *code)
{
    Elf64_Ehdr header;
    memcpy(&header, code, sizeof header);
    size_t size = MAX(header.e_shoff + (size_t)header.e_shnum * header.e_shentsize,
                      header.e_phoff + (size_t)header.e_phnum * header.e_phentsize);
    for (size_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section;
        memcpy(&section, code + header.e_shoff + i * header.e_shentsize, sizeof section);
        /* Some of NVIDIA's own kinds have a size and no bytes, and those with bytes come early. */
        if (section.sh_type != SHT_NOBITS && section.sh_type < SHT_LOPROC) {
            size = MAX(size, section.sh_offset + section.sh_size);
        }
    }
    return size;
}

static size_t size_of(const void *code)
{
    if (starts_with(code, FATBIN_MAGIC)) {
        FatbinHeader header;
        memcpy(&header, code, sizeof header);
        return header.header_size + header.size;
    }
    return starts_with(code, ELFMAG) ? cubin_size(code) : strlen(code);
}

/* A library's fatbins can come to gigabytes, and last as long as their modules do. */
static GBytes *keep_fatbin(const void *code)
{
    Dl_info place;
    return dladdr(code, &place) ? g_bytes_new_static(code, size_of(code))
                                : g_bytes_new(code, size_of(code));
}

void image_add(GPtrArray *images, const void *code)
{
    if (!starts_with(code, WRAPPER_MAGIC)) {
        g_ptr_array_add(images, g_bytes_new(code, size_of(code)));
        return;
    }
    const Wrapper *wrapper = code;
    g_ptr_array_add(images, keep_fatbin(wrapper->fatbin));
    for (size_t i = 0; wrapper->version == 2 && wrapper->objects && wrapper->objects[i]; i++) {
        g_ptr_array_add(images, keep_fatbin(wrapper->objects[i]));
    }
}

bool image_add_file(GPtrArray *images, const char *path, GError **error)
{
    char *contents = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &contents, &size, error)) {
        return false;
    }
    g_ptr_array_add(images, g_bytes_new_take(contents, size));
    return true;
}

static bool has_magic(GBytes *image, const char *magic)
{
    return g_bytes_get_size(image) >= strlen(magic) &&
           starts_with(g_bytes_get_data(image, NULL), magic);
}

bool image_is_fatbin(GBytes *image)
{
    return has_magic(image, FATBIN_MAGIC);
}

bool image_is_text(GBytes *image)
{
    return !has_magic(image, FATBIN_MAGIC) && !has_magic(image, ELFMAG);
}

static void add_text(GPtrArray *texts, GBytes *image)
{
    size_t size = 0;
    const char *text = g_bytes_get_data(image, &size);
    if (size > 0) {
        g_ptr_array_add(texts, g_bytes_new_from_bytes(image, 0, strnlen(text, size)));
    }
}

static int compare_paths(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

/* Triton's cache has a folder for each kernel, so those just below are listed too. */
static void list_ptx_files(GPtrArray *paths, const char *path, bool descends)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *entry = g_build_filename(path, name, NULL);
        if (g_str_has_suffix(name, ".ptx")) {
            g_ptr_array_add(paths, g_steal_pointer(&entry));
        } else if (descends) {
            list_ptx_files(paths, entry, false);
        }
    }
}

bool image_add_ptx_files(GPtrArray *texts, const char *path, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_ptr_array_add(paths, g_strdup(path));
    }
    list_ptx_files(paths, path, true);
    g_ptr_array_sort(paths, compare_paths);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (guint i = 0; i < paths->len; i++) {
        if (!image_add_file(files, paths->pdata[i], error)) {
            return false;
        }
        add_text(texts, files->pdata[i]);
    }
    return true;
}

bool image_add_ptx(GPtrArray *texts, GBytes *image, const char *cuobjdump, GError **error)
{
    if (image_is_text(image)) {
        add_text(texts, image);
    } else if (has_magic(image, ELFMAG)) {
        cubin_add_ptx(texts, image);
    }
    if (!has_magic(image, FATBIN_MAGIC)) {
        return true;
    }
    if (!*cuobjdump) {
        return FAIL(error, FAULT_RUN,
                    "its PTX is read with cuobjdump, which is not installed: put it on the PATH, "
                    "run `make disassemblers`, or give --ptx");
    }
    g_autofree char *folder = files_make_scratch(error);
    if (!folder) {
        return false;
    }
    const char *const command[] = {cuobjdump, "-xptx", "all", "module.fatbin", NULL};
    const bool added = files_write(folder, "module.fatbin", g_bytes_get_data(image, NULL),
                                   g_bytes_get_size(image), error) &&
                       command_run(command, folder, NULL, error) &&
                       image_add_ptx_files(texts, folder, error);
    files_remove_tree(folder);
    return added;
}

/* Higher for newer code, and 0 if the device cannot run it. */
static int rank_of(GBytes *text, int architecture)
{
    g_autoptr(GRegex) regex = g_regex_new("^\\s*\\.target\\s+sm_(\\d{2,3})([af]?)",
                                          G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match_full(regex, g_bytes_get_data(text, NULL), (gssize)g_bytes_get_size(text), 0,
                            0, &match, NULL)) {
        return 0;
    }
    g_autofree char *digits = g_match_info_fetch(match, 1);
    g_autofree char *suffix = g_match_info_fetch(match, 2);
    const int target = (int)g_ascii_strtoll(digits, NULL, 10);
    const bool runs = target <= architecture && (*suffix != 'a' || target == architecture) &&
                      (*suffix != 'f' || target / 10 == architecture / 10);
    return runs ? 3 * target + 2 * (*suffix == 'a') + (*suffix == 'f') : 0;
}

static bool has_lines(GBytes *text)
{
    return g_strstr_len(g_bytes_get_data(text, NULL), (gssize)g_bytes_get_size(text), ".file");
}

GBytes *image_choose_ptx(const GPtrArray *texts, const char *kernel, int architecture)
{
    GBytes *best = NULL;
    int best_rank = 0;
    for (guint i = 0; i < texts->len; i++) {
        const int rank = rank_of(texts->pdata[i], architecture);
        const bool better = rank > best_rank || (best && rank == best_rank && !has_lines(best) &&
                                                 has_lines(texts->pdata[i]));
        if (better && ptx_has_kernel(texts->pdata[i], kernel)) {
            best = texts->pdata[i];
            best_rank = rank;
        }
    }
    return best;
}

void image_add_newest_ptx(GPtrArray *newest, const GPtrArray *texts, int architecture)
{
    int best_rank = 1;
    FOR_EACH (GBytes, text, texts) {
        best_rank = MAX(best_rank, rank_of(text, architecture));
    }
    FOR_EACH (GBytes, text, texts) {
        if (rank_of(text, architecture) == best_rank) {
            g_ptr_array_add(newest, g_bytes_ref(text));
        }
    }
}
