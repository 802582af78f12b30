/*
 * Writes a module again with the wanted kernels, the functions that they reach, and steps in place
 * of the sites. Debugging information goes, since it describes what has gone or changed.
 */
#include <string.h>

#include "rewrite/functions.h"
#include "rewrite/spirv/atomic.h"
#include "rewrite/spirv/control.h"
#include "rewrite/spirv/kernels.h"
#include "rewrite/spirv/sites.h"
#include "rewrite/spirv/spirv.h"
#include "rewrite/spirv/translate.h"
#include "rewrite/spirv/watch.h"

typedef struct {
    const SpirvModule *module;
    const Graph *graph;
    Builder *builder;
    Translator translator;
    SpirvWatch *watch; /* or NULL */
    bool has_control;
    bool has_steps;
    Id block; /* the variable that is the control block, if kernels do not take it as an argument */
    uint32_t sub_group;
    GHashTable *replaced; /* from instructions to their sites */
    GArray *atomics;      /* of AtomicCall, whose functions are still to be written */
    Section section;      /* that the module's own instructions have come to */
} Splicer;

static Words operands_of(const Instruction *instruction)
{
    return (Words){instruction->words + 1, instruction->count - 1};
}

static void copy(Splicer *splicer, Section section, const Instruction *instruction)
{
    builder_add(splicer->builder, section, instruction->op, operands_of(instruction));
}

static bool is_debugging(const SpirvModule *module, const Instruction *instruction)
{
    switch (instruction->op) {
    case SpvOpString: /* these tell clGetKernelArgInfo the types, until a kernel gains an argument
                       */
        return module->kernel || !g_str_has_prefix(spirv_string(instruction, 2), "kernel_arg_type");
    case SpvOpSourceContinued:
    case SpvOpLine:
    case SpvOpNoLine:
    case SpvOpModuleProcessed:
        return true;
    case SpvOpExtInstImport:
        return spirv_is(module, instruction->result, MARK_DEBUG_SET);
    case SpvOpExtInst:
        return spirv_is(module, word_at(instruction, 3), MARK_DEBUG_SET);
    default:
        return false;
    }
}

/* Whether what is said about an id still holds. */
static bool survives(const Splicer *splicer, Id id)
{
    const SpirvModule *module = splicer->module;
    const Instruction *definition = spirv_find(module, id);
    const Site *site = g_hash_table_lookup(splicer->replaced, definition);
    return (!definition->function || spirv_is(module, definition->function, MARK_REACHED)) &&
           !is_debugging(module, definition) && (!site || site->role == ROLE_OPERANDS);
}

/*
 * A defined function loses its name. The LLVM translator wraps a kernel in a function of the same
 * name, and on reading such a pair it throws the wrapper away, with what has been added to it.
 */
static bool keeps_annotation(const Splicer *splicer, const Instruction *instruction)
{
    const Id target = word_at(instruction, 1);
    const guint decoration = instruction->op == SpvOpDecorate ? word_at(instruction, 2) : 0;
    if (instruction->op == SpvOpName || decoration == SpvDecorationLinkageAttributes) {
        return survives(splicer, target) && !spirv_is(splicer->module, target, MARK_HAS_BODY);
    }
    return survives(splicer, target) &&
           !(splicer->has_control && decoration == SpvDecorationFPFastMathMode);
}

static void copy_group(Splicer *splicer, const Instruction *instruction)
{
    g_autofree uint32_t *targets = g_new(uint32_t, instruction->count);
    guint count = 0;
    for (guint i = 2; i < instruction->count; i++) {
        if (survives(splicer, instruction->words[i])) {
            targets[count++] =
                spirv_watch_rename(splicer->watch, splicer->builder, instruction->words[i]);
        }
    }
    if (count) {
        builder_join(splicer->builder, SECTION_DECORATIONS, SpvOpGroupDecorate,
                     WORDS(word_at(instruction, 1)), (Words){targets, count});
    }
}

static bool keeps_mode(const Splicer *splicer, const Instruction *instruction)
{
    if (!spirv_is(splicer->module, word_at(instruction, 1), MARK_KERNEL)) {
        return false;
    }
    switch (word_at(instruction, 2)) {
    case SpvExecutionModeSubgroupSize:
        return !splicer->sub_group;
    case SpvExecutionModeContractionOff:
    case SpvExecutionModeDenormFlushToZero:
    case EXECUTION_FAST_MATH_DEFAULT:
        return !splicer->has_steps;
    default:
        return true;
    }
}

/* An instruction that this does not know stays in the section of the one before it. */
static Section section_of(const Instruction *instruction, Section before)
{
    switch (instruction->op) {
    case SpvOpExtension:
    case SpvOpExtInstImport:
        return SECTION_IMPORTS;
    case SpvOpMemoryModel:
        return SECTION_MODEL;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        return SECTION_MODES;
    case SpvOpString:
        return SECTION_NAMES;
    case SpvOpDecorate:
    case SpvOpDecorateId:
    case SpvOpDecorationGroup:
        return MAX(before, SECTION_DECORATIONS);
    default:
        return instruction->result || instruction->op == SpvOpTypeForwardPointer
                   ? SECTION_DECLARATIONS
                   : MAX(before, SECTION_NAMES);
    }
}

static void write_global(Splicer *splicer, const Instruction *instruction)
{
    bool stays = true;
    splicer->section = section_of(instruction, splicer->section);
    switch (instruction->op) {
    case SpvOpCapability:
        builder_require(splicer->builder, word_at(instruction, 1));
        return;
    case SpvOpEntryPoint:
        return;
    case SpvOpSource: /* less its file and text */
        builder_add(splicer->builder, splicer->section, SpvOpSource,
                    WORDS(word_at(instruction, 1), word_at(instruction, 2)));
        return;
    case SpvOpGroupDecorate:
        copy_group(splicer, instruction);
        return;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        stays = keeps_mode(splicer, instruction);
        break;
    case SpvOpName:
    case SpvOpDecorate:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
        stays = keeps_annotation(splicer, instruction);
        break;
    default:
        break;
    }
    if (spirv_is(splicer->module, instruction->result, MARK_OPENCL_SET)) {
        splicer->translator.standard = instruction->result;
    }
    if (spirv_facts(splicer->module, instruction->result)->built_in == SpvBuiltInGlobalLinearId) {
        splicer->translator.linear_id = instruction->result;
    }
    if (stays && instruction->op == SpvOpDecorate && instruction->count > 1) {
        const Id target =
            spirv_watch_rename(splicer->watch, splicer->builder, instruction->words[1]);
        builder_join(splicer->builder, splicer->section, SpvOpDecorate, WORDS(target),
                     (Words){instruction->words + 2, instruction->count - 2});
    } else if (stays) {
        copy(splicer, splicer->section, instruction);
    }
}

/* A function gets the control block and the state as its last parameters; a kernel at most one. */
static const Instruction *write_head(Splicer *splicer, const Instruction *function)
{
    Builder *builder = splicer->builder;
    Translator *translator = &splicer->translator;
    const bool is_kernel = spirv_is(splicer->module, function->result, MARK_KERNEL);
    const Id added[] = {builder_pointer(builder, SpvStorageClassCrossWorkgroup, STEP_U32),
                        builder_pointer(builder, SpvStorageClassFunction, STEP_U64)};
    const Instruction *old = spirv_operand(splicer->module, function, 4);
    g_autoptr(GArray) types = g_array_new(FALSE, FALSE, sizeof(Id));
    g_array_append_vals(types, old->words + 2, old->count - 2);
    g_array_append_vals(types, added, is_kernel ? !splicer->block : 2);
    const Id type = builder_declare(builder, SpvOpTypeFunction, 0,
                                    (Words){&g_array_index(types, Id, 0), types->len});

    /* It now writes memory, whatever it did before. */
    const uint32_t promises = word_at(function, 3) &
                              ~(uint32_t)(SpvFunctionControlPureMask | SpvFunctionControlConstMask);
    builder_put(builder, SpvOpFunction, WORDS(function->type, function->result, promises, type));
    const Instruction *at = function + 1;
    for (; at->op == SpvOpFunctionParameter; at++) {
        copy(splicer, SECTION_FUNCTIONS, at);
    }
    if (!is_kernel || !splicer->block) {
        translator->control = builder_value(builder, SpvOpFunctionParameter, added[0], (Words){0});
    }
    if (!is_kernel) {
        translator->state = builder_value(builder, SpvOpFunctionParameter, added[1], (Words){0});
        return at;
    }
    for (; at->op == SpvOpLabel || at->op == SpvOpVariable || is_debugging(splicer->module, at);
         at++) {
        if (!is_debugging(splicer->module, at)) {
            copy(splicer, SECTION_FUNCTIONS, at);
        }
    }
    translator->state =
        builder_value(builder, SpvOpVariable, added[1], WORDS(SpvStorageClassFunction));
    if (splicer->block) {
        translator->control = builder_value(builder, SpvOpBitcast, added[0], WORDS(splicer->block));
    }
    spirv_translate(translator, splicer->graph->start);
    return at;
}

static void write_watched(Splicer *splicer, const Instruction *instruction, const Site *site, Id id)
{
    g_autofree uint32_t *words = g_memdup2(instruction->words, instruction->count * sizeof *words);
    Instruction renamed = *instruction;
    renamed.words = words;
    renamed.result = words[2] = id;
    if (site) {
        spirv_translate_site(&splicer->translator, site, &renamed);
    } else {
        copy(splicer, SECTION_FUNCTIONS, &renamed);
    }
    spirv_watch_put(splicer->watch, &splicer->translator, instruction);
}

static void write_function(Splicer *splicer, const Instruction *function)
{
    const SpirvModule *module = splicer->module;
    Translator *translator = &splicer->translator;
    const bool grows = splicer->has_control && spirv_is(module, function->result, MARK_HAS_BODY);
    for (const Instruction *at = grows ? write_head(splicer, function) : function;
         at->function == function->result; at++) {
        const Site *site = g_hash_table_lookup(splicer->replaced, at);
        const Id id = spirv_watch_rename(splicer->watch, splicer->builder, at->result);
        if (id != at->result) {
            write_watched(splicer, at, site, id);
        } else if (site && site->role == ROLE_ATOMIC) {
            const AtomicCall call = atomic_call(translator, site, at);
            g_array_append_val(splicer->atomics, call);
        } else if (site) {
            spirv_translate_site(translator, site, at);
        } else if (grows && at->op == SpvOpFunctionCall &&
                   spirv_is(module, word_at(at, 3), MARK_HAS_BODY)) {
            builder_join(splicer->builder, SECTION_FUNCTIONS, at->op, operands_of(at),
                         WORDS(translator->control, translator->state));
        } else if (!is_debugging(module, at)) {
            copy(splicer, SECTION_FUNCTIONS, at);
        }
    }
}

static void write_entry_point(Splicer *splicer, const Instruction *entry)
{
    Builder *builder = splicer->builder;
    const Id kernel = word_at(entry, 2);
    Id added[2];
    Words interface = control_interface(&splicer->translator, splicer->block, added);
    bool lists_index = false;
    for (size_t i = 4 + strlen(spirv_string(entry, 3)) / sizeof(uint32_t); i < entry->count; i++) {
        lists_index |= entry->words[i] && entry->words[i] == splicer->translator.linear_id;
    }
    interface.count -= lists_index;
    builder_join(builder, SECTION_MODEL, SpvOpEntryPoint, operands_of(entry), interface);
    if (splicer->has_steps) {
        builder_add(builder, SECTION_MODES, SpvOpExecutionMode,
                    WORDS(kernel, SpvExecutionModeContractionOff));
    }
    if (splicer->sub_group) {
        builder_require(builder, SpvCapabilitySubgroupDispatch);
        builder_add(builder, SECTION_MODES, SpvOpExecutionMode,
                    WORDS(kernel, SpvExecutionModeSubgroupSize, splicer->sub_group));
    }
}

static void find_replaced(Splicer *splicer)
{
    const Instruction *at = splicer->module->first;
    FOR_EACH (Site, site, splicer->graph->sites) {
        while (at->words < splicer->module->words + site->place) {
            at++;
        }
        if (site->steps.first < site->steps.end) {
            g_hash_table_insert(splicer->replaced, (void *)at, site);
        }
    }
}

static GBytes *splice(const SpirvModule *module, const Graph *graph, SpirvWatch *watch,
                      size_t control_words, uint32_t sub_group)
{
    g_auto(Builder) builder;
    builder_init(&builder, module);
    g_autofree Id *values = g_new0(Id, graph->steps->len);
    g_autoptr(GHashTable) replaced = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) atomics = g_array_new(FALSE, FALSE, sizeof(AtomicCall));
    Splicer splicer = {
        .module = module,
        .graph = graph,
        .builder = &builder,
        .translator = {.module = module,
                       .builder = &builder,
                       .steps = graph->steps,
                       .values = values},
        .watch = watch,
        .has_control = control_words > 0,
        .block = control_words > 0 && !module->kernel ? builder_id(&builder) : 0,
        .sub_group = sub_group,
        .replaced = replaced,
        .atomics = atomics,
    };
    find_replaced(&splicer);
    splicer.has_steps = g_hash_table_size(replaced) > 0;
    for (const Instruction *at = module->first; at < module->end; at++) {
        if (!at->function && !is_debugging(module, at)) {
            write_global(&splicer, at);
        } else if (at->op == SpvOpFunction && spirv_is(module, at->result, MARK_REACHED)) {
            write_function(&splicer, at);
        }
    }
    for (guint i = 0; i < atomics->len; i++) {
        atomic_write_function(&splicer.translator, &g_array_index(atomics, AtomicCall, i));
    }
    spirv_translate_finish(&splicer.translator);
    spirv_watch_finish(watch, &splicer.translator);
    if (splicer.block) {
        control_define(&splicer.translator, splicer.block, control_words);
    }
    for (guint i = 0; i < module->entry_points->len; i++) {
        write_entry_point(&splicer, module->entry_points->pdata[i]);
    }
    const uint32_t version = MAX(module->words[HEADER_VERSION], sub_group ? SPIRV_1_1 : 0);
    return builder_finish(&builder, version, module->words[HEADER_GENERATOR]);
}

bool spirv_rewrite(GBytes *code, const char *kernel, const RewriteOptions *options,
                   Rewritten *rewritten, GError **error)
{
    g_auto(SpirvModule) module;
    g_auto(Graph) graph;
    graph_init(&graph);
    if (!spirv_read(&module, code, kernel, error) || !spirv_find_sites(&module, &graph, error)) {
        return false;
    }
    RewriteOptions careful = *options;
    careful.quick = false;
    graph.is_whole = !kernel;
    rewrite_graph(&graph, &careful, rewritten);
    g_autoptr(SpirvWatch) watch = options->traced ? spirv_watch_new(&module, rewritten) : NULL;
    rewritten->uses_library = functions_are_called(&graph);
    spirv_summarize_kernels(&module, &graph, rewritten);
    rewritten->code =
        splice(&module, &graph, watch, rewritten->control_words, (uint32_t)options->sub_group);
    return true;
}
