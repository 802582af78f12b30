#include "replay/cuda/cubin.h"

#include <elf.h>
#include <glib/gstdio.h>
#include <string.h>

#include "replay/recording/python.h"

#define PTX_SECTION ".nv_debug_ptx_txt"

static GBytes *read_text(const char *path)
{
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_bytes_new_take(text, strlen(text))
                                                        : NULL;
}

/* Libraries differ in how many of a cubin's final NULs they keep. */
static size_t trimmed_size(const char *bytes, size_t size)
{
    while (size > 0 && bytes[size - 1] == '\0') {
        size--;
    }
    return size;
}

/* What sitecustomize.py saved as CuPy or Numba compiled it. */
static GBytes *find_saved(const char *cubin, size_t size)
{
    const char *folder = g_getenv(PYTHON_PTX_VARIABLE);
    if (!folder) {
        return NULL;
    }
    g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)cubin,
                                                          trimmed_size(cubin, size));
    g_autofree char *path = g_strdup_printf("%s/%s.ptx", folder, digest);
    return read_text(path);
}

static bool file_equals(const char *path, const char *cubin, size_t size)
{
    GStatBuf status;
    g_autofree char *contents = NULL;
    size_t length = 0;
    return g_stat(path, &status) == 0 && (size_t)status.st_size == size &&
           g_file_get_contents(path, &contents, &length, NULL) && length == size &&
           memcmp(contents, cubin, size) == 0;
}

static GBytes *find_sibling(const char *path, const char *cubin, size_t size)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        if (g_str_has_suffix(name, ".cubin") && file_equals(file, cubin, size)) {
            g_autofree char *ptx =
                g_strdup_printf("%.*s.ptx", (int)(strlen(file) - strlen(".cubin")), file);
            return read_text(ptx);
        }
    }
    return NULL;
}

/* Triton's cache has a folder for each kernel, with NAME.ptx beside NAME.cubin. */
static GBytes *find_in_triton_cache(const char *cubin, size_t size)
{
    const char *cache = g_getenv("TRITON_CACHE_DIR");
    g_autoptr(GDir) folder = cache ? g_dir_open(cache, 0, NULL) : NULL;
    GBytes *text = NULL;
    for (const char *name; !text && folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(cache, name, NULL);
        text = find_sibling(path, cubin, size);
    }
    return text;
}

static bool fits(size_t offset, size_t length, size_t size)
{
    return offset <= size && length <= size - offset;
}

/* False if the section, or its header, is not within the cubin. */
static bool read_section(const char *cubin, size_t size, size_t index, Elf64_Shdr *section)
{
    Elf64_Ehdr header;
    memcpy(&header, cubin, sizeof header);
    const size_t offset = index * header.e_shentsize;
    if (!fits(header.e_shoff, offset + sizeof *section, size)) {
        return false;
    }
    memcpy(section, cubin + header.e_shoff + offset, sizeof *section);
    return fits(section->sh_offset, section->sh_size, size);
}

static GBytes *join_lines(const char *lines, size_t size)
{
    char *text = g_memdup2(lines, size);
    for (size_t i = 0; i < size; i++) {
        text[i] = (char)(text[i] ? text[i] : '\n');
    }
    return g_bytes_new_take(text, size);
}

/* With -lineinfo, ptxas copies the PTX into the cubin: NULs end its lines, and it has no .loc. */
static void add_embedded(GPtrArray *texts, const char *cubin, size_t size)
{
    Elf64_Ehdr header;
    Elf64_Shdr names;
    memcpy(&header, cubin, sizeof header);
    if (!read_section(cubin, size, header.e_shstrndx, &names)) {
        return;
    }
    for (size_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section;
        if (read_section(cubin, size, i, &section) && section.sh_size > 0 &&
            fits(section.sh_name, strlen(PTX_SECTION), names.sh_size) &&
            !strncmp(cubin + names.sh_offset + section.sh_name, PTX_SECTION, strlen(PTX_SECTION))) {
            g_ptr_array_add(texts, join_lines(cubin + section.sh_offset, section.sh_size));
        }
    }
}

/* The compiler's own file comes first, since only that has the source lines. */
void cubin_add_ptx(GPtrArray *texts, GBytes *cubin)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(cubin, &size);
    GBytes *text = find_saved(bytes, size);
    text = text ? text : find_in_triton_cache(bytes, size);
    if (text) {
        g_ptr_array_add(texts, text);
    } else if (size >= sizeof(Elf64_Ehdr)) {
        add_embedded(texts, bytes, size);
    }
}
