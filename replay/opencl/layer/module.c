#include "replay/opencl/layer/module.h"

#include <string.h>

#include "rewrite/spirv/opcodes.h"

/* A walk through the instructions, which ends early at one that is malformed. */
typedef struct {
    const uint32_t *words;
    size_t count;
    size_t at;
    uint32_t length;
    uint32_t opcode;
} Walk;

static Walk walk_start(GBytes *module)
{
    return (Walk){.words = g_bytes_get_data(module, NULL),
                  .count = g_bytes_get_size(module) / sizeof(uint32_t),
                  .at = HEADER_WORDS};
}

static bool walk_step(Walk *walk)
{
    walk->at += walk->length;
    if (walk->at >= walk->count) {
        return false;
    }
    walk->length = walk->words[walk->at] >> 16;
    walk->opcode = walk->words[walk->at] & 0xffff;
    return walk->length > 0 && walk->length <= walk->count - walk->at;
}

/* Both an entry point and a linkage decoration have their name from the fourth word on. */
static const char *walk_name(const Walk *walk)
{
    const char *name = walk->length > 3 ? (const char *)&walk->words[walk->at + 3] : NULL;
    return name && memchr(name, '\0', (walk->length - 3) * sizeof(uint32_t)) ? name : "";
}

static bool walk_is_decoration(const Walk *walk, uint32_t decoration)
{
    return walk->opcode == SpvOpDecorate && walk->length > 3 &&
           walk->words[walk->at + 2] == decoration;
}

static bool walk_is_linkage(const Walk *walk, bool import)
{
    return walk_is_decoration(walk, SpvDecorationLinkageAttributes) &&
           (walk->words[walk->at + walk->length - 1] == SpvLinkageTypeImport) == import;
}

bool module_is_spirv(const void *bytes, size_t size)
{
    static const uint32_t magic = SpvMagicNumber;
    return size >= HEADER_WORDS * sizeof magic && memcmp(bytes, &magic, sizeof magic) == 0;
}

bool module_has_kernel(GBytes *module, const char *kernel)
{
    for (Walk walk = walk_start(module); walk_step(&walk);) {
        if (walk.opcode == SpvOpEntryPoint && strcmp(walk_name(&walk), kernel) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_of_sub_groups(uint32_t capability)
{
    return (capability >= SpvCapabilityGroupNonUniform &&
            capability <= SpvCapabilityGroupNonUniformQuad) ||
           capability == SpvCapabilitySubgroupShuffleINTEL ||
           capability == SpvCapabilitySubgroupBufferBlockIOINTEL ||
           capability == SpvCapabilityGroups;
}

bool module_uses_sub_groups(GBytes *module)
{
    for (Walk walk = walk_start(module); walk_step(&walk);) {
        const uint32_t last = walk.words[walk.at + walk.length - 1];
        if ((walk.opcode == SpvOpCapability && is_of_sub_groups(last)) ||
            (walk_is_decoration(&walk, SpvDecorationBuiltIn) && last >= SpvBuiltInSubgroupSize &&
             last <= SpvBuiltInSubgroupLocalInvocationId)) {
            return true;
        }
    }
    return false;
}

const char *module_find_import(GBytes *importer, GBytes *exporter)
{
    g_autoptr(GHashTable) exports = g_hash_table_new(g_str_hash, g_str_equal);
    for (Walk walk = walk_start(exporter); walk_step(&walk);) {
        if (walk_is_linkage(&walk, false)) {
            g_hash_table_add(exports, (char *)walk_name(&walk));
        }
    }
    for (Walk walk = walk_start(importer); walk_step(&walk);) {
        if (walk_is_linkage(&walk, true) && g_hash_table_contains(exports, walk_name(&walk))) {
            return walk_name(&walk);
        }
    }
    return NULL;
}

GBytes *module_specialize(GBytes *module, GHashTable *values)
{
    const size_t size = g_bytes_get_size(module);
    uint32_t *copy = g_memdup2(g_bytes_get_data(module, NULL), size);
    g_autoptr(GHashTable) by_result = g_hash_table_new(NULL, NULL);
    for (Walk walk = walk_start(module); walk_step(&walk);) {
        uint32_t *words = copy + walk.at;
        if (walk_is_decoration(&walk, SpvDecorationSpecId)) {
            g_hash_table_insert(by_result, GUINT_TO_POINTER(words[1]),
                                g_hash_table_lookup(values, GUINT_TO_POINTER(words[3])));
        }
        const uint64_t *value =
            walk.length > 2 ? g_hash_table_lookup(by_result, GUINT_TO_POINTER(words[2])) : NULL;
        if (value && walk.opcode == SpvOpSpecConstant) {
            memcpy(words + 3, value, MIN(walk.length - 3, 2) * sizeof *words);
        } else if (value && (walk.opcode == SpvOpSpecConstantTrue ||
                             walk.opcode == SpvOpSpecConstantFalse)) {
            words[0] =
                walk.length << 16 | (*value ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse);
        }
    }
    return g_bytes_new_take(copy, size);
}

GBytes *module_fuse_mads(GBytes *module)
{
    static const char standard_name[] = "OpenCL.std";
    const size_t size = g_bytes_get_size(module);
    uint32_t *copy = g_memdup2(g_bytes_get_data(module, NULL), size);
    uint32_t standard = 0;
    for (Walk walk = walk_start(module); walk_step(&walk);) {
        uint32_t *words = copy + walk.at;
        if (walk.opcode == SpvOpExtInstImport && walk.length > 4 &&
            memcmp(words + 2, standard_name, sizeof standard_name) == 0) {
            standard = words[1];
        } else if (walk.opcode == SpvOpExtInst && walk.length > 4 && words[3] == standard &&
                   words[4] == OpenCLstd_Mad) {
            words[4] = OpenCLstd_Fma;
        }
    }
    return g_bytes_new_take(copy, size);
}
