#include "device/disassembler.h"

#include "core/command.h"
#include "core/files.h"

typedef struct {
    const char *program;
    const char *options[2];
} Tool;

/* AMD's second tool prints the kernels' resources. */
static const Tool tools[TARGET_COUNT][3] = {
    [TARGET_NVIDIA] = {{"nvdisasm", {"--no-dataflow"}}},
    [TARGET_AMD] = {{"llvm-objdump", {"--disassemble"}}, {"llvm-readelf", {"--notes"}}},
    [TARGET_CPU] = {{"objdump", {"--disassemble", "--no-show-raw-insn"}}},
};

static char *find_tool(const Tool *tool, GError **error)
{
    return files_find_tool(tool->program, "make disassemblers", error);
}

bool disassembler_is_installed(Target target, GError **error)
{
    for (const Tool *tool = tools[target]; tool->program; tool++) {
        g_autofree char *path = find_tool(tool, error);
        if (!path) {
            return false;
        }
    }
    return true;
}

json_t *disassembler_list(Target target, const char *path, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const Tool *tool = tools[target]; tool->program; tool++) {
        g_autofree char *program = find_tool(tool, error);
        g_autofree char *output = NULL;
        const char *const command[] = {program, path, tool->options[0], tool->options[1], NULL};
        if (!program || !command_run(command, NULL, &output, error)) {
            return NULL;
        }
        g_string_append(text, output);
    }
    return listing_parse(target, text->str);
}
