#include "rewrite/ptx/assemble.h"

#include <elf.h>
#include <string.h>

#include "core/command.h"
#include "core/files.h"
#include "rewrite/control.h"

/* A thread for each core. A ptxas before CUDA 12 lacks it. */
#define IN_PARALLEL "--split-compile=0"

/* What the first group of a pattern matches, or NULL. */
static char *find(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* sm_90a is for that very architecture, and sm_100f for its family. */
static char *architecture_option(const char *ptx, int architecture)
{
    g_autofree char *suffix = find("^\\s*\\.target\\s+sm_\\d+([af])\\b", ptx);
    return g_strdup_printf("--gpu-name=sm_%d%s", architecture, suffix ? suffix : "");
}

/* If ptxas refused the PTX for its version, gives it the latest that ptxas knows. */
static bool lower_version(GString *ptx, const char *log)
{
    g_autofree char *known = find("Unsupported \\.version .*current version is '([0-9.]+)'", log);
    g_autofree char *line = known ? find("^\\s*(\\.version\\s+[0-9.]+)", ptx->str) : NULL;
    g_autofree char *lower = g_strconcat(".version ", known, NULL);
    return line && !g_str_equal(line, lower) && g_string_replace(ptx, line, lower, 1) > 0;
}

/* Each refusal that has a remedy is met at most once. */
static bool run_ptxas(const char *folder, GString *ptx, const char **command, GError **error)
{
    g_autofree char *log = NULL;
    if (files_write(folder, "module.ptx", ptx->str, ptx->len, error) &&
        command_run_logged(command, folder, NULL, &log, error)) {
        return true;
    }
    const char **last = &command[g_strv_length((char **)command) - 1];
    if (log && strstr(log, "split-compile") && g_str_equal(*last, IN_PARALLEL)) {
        *last = NULL;
    } else if (!log || !lower_version(ptx, log)) {
        return false;
    }
    g_clear_error(error);
    return run_ptxas(folder, ptx, command, error);
}

static GBytes *assemble_in(const char *folder, GString *ptx, const char *ptxas, int architecture,
                           GError **error)
{
    g_autofree char *gpu = architecture_option(ptx->str, architecture);
    const char *command[] = {ptxas,       gpu, "module.ptx", "--output-file=module.cubin",
                             IN_PARALLEL, NULL};
    g_autofree char *path = g_build_filename(folder, "module.cubin", NULL);
    char *cubin = NULL;
    size_t size = 0;
    if (!run_ptxas(folder, ptx, command, error) ||
        !g_file_get_contents(path, &cubin, &size, error)) {
        return NULL;
    }
    return g_bytes_new_take(cubin, size);
}

GBytes *ptx_assemble(GBytes *ptx, const char *ptxas, int architecture, GError **error)
{
    g_autoptr(GString) text =
        g_string_new_len(g_bytes_get_data(ptx, NULL), (gssize)g_bytes_get_size(ptx));
    g_autofree char *program =
        strchr(ptxas, '/') ? g_canonicalize_filename(ptxas, NULL) : g_strdup(ptxas);
    g_autofree char *folder = files_make_scratch(error);
    if (!folder) {
        return NULL;
    }
    GBytes *cubin = assemble_in(folder, text, program, architecture, error);
    files_remove_tree(folder);
    return cubin;
}

/* Copies out the element of a table that starts at `offset`, if the file holds it. */
static bool take(GBytes *file, size_t offset, size_t index, void *element, size_t size)
{
    const size_t whole = g_bytes_get_size(file);
    const bool inside = offset <= whole && index < (whole - offset) / size;
    if (inside) {
        memcpy(element, (const char *)g_bytes_get_data(file, NULL) + offset + index * size, size);
    }
    return inside;
}

static bool take_section(GBytes *cubin, size_t index, Elf64_Shdr *section)
{
    Elf64_Ehdr header;
    return take(cubin, 0, 0, &header, sizeof header) &&
           memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && index < header.e_shnum &&
           take(cubin, header.e_shoff, index, section, sizeof *section);
}

static bool find_control_symbol(GBytes *cubin, Elf64_Sym *symbol)
{
    Elf64_Shdr table = {0};
    Elf64_Shdr names;
    size_t index = 0;
    while (table.sh_type != SHT_SYMTAB && take_section(cubin, index, &table)) {
        index++;
    }
    if (table.sh_type != SHT_SYMTAB || !take_section(cubin, table.sh_link, &names)) {
        return false;
    }
    for (size_t i = 0; i < table.sh_size / sizeof *symbol &&
                       take(cubin, table.sh_offset, i, symbol, sizeof *symbol);
         i++) {
        char name[sizeof CONTROL_VARIABLE];
        if (take(cubin, names.sh_offset + symbol->st_name, 0, name, sizeof name) &&
            memcmp(name, CONTROL_VARIABLE, sizeof name) == 0) {
            return true;
        }
    }
    return false;
}

GBytes *ptx_set_control(GBytes *cubin, const uint32_t *words, size_t count, GError **error)
{
    Elf64_Sym symbol;
    Elf64_Shdr section;
    size_t size = 0;
    const void *bytes = g_bytes_get_data(cubin, &size);
    if (!find_control_symbol(cubin, &symbol) || !take_section(cubin, symbol.st_shndx, &section) ||
        section.sh_type == SHT_NOBITS || section.sh_offset + symbol.st_value > size ||
        symbol.st_size > size - (section.sh_offset + symbol.st_value)) {
        FAULT_SET(error, FAULT_RUN, "the cubin has no initial values for " CONTROL_VARIABLE);
        return NULL;
    }
    if (count > symbol.st_size / sizeof *words) {
        FAULT_SET(error, FAULT_RUN, "the cubin's control block has %zu words, and not %zu",
                  (size_t)symbol.st_size / sizeof *words, count);
        return NULL;
    }
    char *copy = g_memdup2(bytes, size);
    memcpy(copy + section.sh_offset + symbol.st_value, words, count * sizeof *words);
    return g_bytes_new_take(copy, size);
}
