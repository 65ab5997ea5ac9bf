#include "passes/instr/gen_globals.h"

#include "ir/constant.h"
#include "ir/triple.h"

static IrGlobal *add_constant(IrModule *module, Bytes name, IrValue *value, IrLinkage linkage, IrVisibility visibility)
{
    IrGlobal *global =
        ir_global_create(module, VALUE_VARIABLE, name, value->type, ir_module_address_space(module, 'G'));
    global->initializer = value;
    global->is_constant = true;
    global->linkage = (uint8_t)linkage;
    global->visibility = (uint8_t)visibility;
    ir_module_add(module, global);
    return global;
}

static uint64_t variant_of(const InstrOptions *options)
{
    const PlanOptions *plan = &options->plan;
    return VARIANT_IR | (plan->context_sensitive ? VARIANT_CONTEXT_SENSITIVE : 0) |
           (plan->entry_first ? VARIANT_ENTRY_FIRST : 0) | (plan->loop_entries ? VARIANT_LOOP_ENTRIES : 0) |
           (plan->entry_coverage ? VARIANT_BYTE_COVERAGE | VARIANT_ENTRY_ONLY : 0) |
           (plan->block_coverage ? VARIANT_BYTE_COVERAGE : 0) | (options->temporal ? VARIANT_TEMPORAL : 0) |
           (instr_correlation(options) == CORRELATE_DEBUG_INFO ? VARIANT_DEBUG_INFO_CORRELATED : 0);
}

void add_version_variable(IrModule *module, const InstrOptions *options)
{
    Bytes name = BYTES(VERSION_VARIABLE);
    if (options->plan.context_sensitive && ir_module_find(module, name))
        return;
    IrValue *version = ir_const_int(module, ir_type_int(module, 64), module->release.raw_version | variant_of(options));
    bool has_comdats = triple_supports_comdats(module->triple);
    IrVisibility visibility = module->release.version_variable_hidden ? VISIBILITY_HIDDEN : VISIBILITY_DEFAULT;
    if (module->release.gpu_version_is_visible && triple_is_gpu(module->triple))
        visibility = VISIBILITY_PROTECTED;
    IrGlobal *global = add_constant(module, name, version, has_comdats ? LINKAGE_EXTERNAL : LINKAGE_WEAK, visibility);
    if (has_comdats)
        global->comdat = ir_module_comdat(module, name);
}

/* A GPU's host looks the variables up by name. */
static bool names_are_visible(const IrModule *module)
{
    return module->release.gpu_names_are_visible && triple_is_gpu(module->triple);
}

/* Copies of a function share one name variable; otherwise nobody else needs it. */
static IrLinkage name_linkage(const IrGlobal *function)
{
    if (names_are_visible(function->module))
        return LINKAGE_EXTERNAL;
    if (function->linkage == LINKAGE_AVAILABLE_EXTERNALLY)
        return LINKAGE_LINKONCE_ODR;
    return function->linkage == LINKAGE_INTERNAL || function->linkage == LINKAGE_EXTERNAL ? LINKAGE_PRIVATE
                                                                                          : function->linkage;
}

IrGlobal *add_name_variable(const IrFunction *function, Bytes profile_name, Arena *scratch)
{
    static const char prefix[] = NAME_VARIABLE_PREFIX;
    IrModule *module = function->global.module;
    IrLinkage linkage = name_linkage(&function->global);
    bool is_local = ir_linkage_is_local(linkage);
    size_t size = sizeof prefix - 1;
    char *name = memcpy(arena_alloc(scratch, size + profile_name.size), prefix, size);
    for (size_t i = 0; i < profile_name.size; i++) {
        char c = profile_name.data[i];
        bool upsets_assemblers = c == '-' || c == ':' || c == '<' || c == '>' || c == '/' || c == '"' || c == '\'' ||
                                 c == name_separator(&module->release);
        name[size++] = (char)(is_local && upsets_assemblers ? '_' : c);
    }
    return add_constant(module, bytes_make(name, size), ir_const_string(module, profile_name), linkage,
                        is_local                    ? VISIBILITY_DEFAULT
                        : names_are_visible(module) ? VISIBILITY_PROTECTED
                                                    : VISIBILITY_HIDDEN);
}
