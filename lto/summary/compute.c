#include "lto/summary/compute.h"

#include "ir/constant.h"
#include "ir/effects.h"
#include "lto/summary/assembly.h"
#include "lto/summary/edges.h"
#include "lto/summary/globals.h"
#include "support/memory.h"

typedef struct {
    EdgeContext edges;
    ModuleSummary *module;
    IrModule *ir;
    Arena *scratch;
    Definition **definition_of; /* by the global's id */
    bool *keeps_name;           /* by id: a local that something outside the IR may refer to */
    bool semantic_interposition;
} Summariser;

static void name_values(Summariser *s, const IrGlobalArray *globals)
{
    ModuleSummary *module = s->module;
    module->values.items = ARENA_ZEROED(s->edges.arena, SummaryValue, s->ir->global_limit);
    module->values.count = module->values.capacity = s->ir->global_limit;
    ARRAY_EACH (global, globals) {
        SummaryValue *value = &module->values.items[(*global)->value.id];
        *value = summary_value_of(*global, &module->release, s->scratch);
        value->name = arena_bytes(s->edges.arena, value->name);
        int_map_put(NULL, &s->edges.values_by_guid, value->guid, NULL)->number = (*global)->value.id;
    }
    /* Aliases point into this array. */
    ARRAY_RESERVE(s->edges.arena, &module->definitions, globals->count);
}

static Definition *add_definition(Summariser *s, const IrGlobal *global)
{
    const IrGlobal *base = global_base_object(global);
    s->keeps_name[global->value.id] |= ir_linkage_is_local(global->linkage) && base->section.size;
    Definition *definition = &s->module->definitions.items[s->module->definitions.count++];
    *definition = (Definition){
        .edges = summary_no_edges,
        .base = definition,
        .value = global->value.id,
        .kind = global->value.kind,
        .linkage = global->linkage,
        .visibility = global->visibility,
        .not_eligible = s->keeps_name[global->value.id],
        .dso_local = ir_is_dso_local(global),
        .can_auto_hide = global_can_auto_hide(global, &s->module->release),
    };
    return s->definition_of[global->value.id] = definition;
}

static uint16_t flags_from_attributes(const IrFunction *function)
{
    static const struct {
        AttrKind attribute;
        FunctionFlag flag;
    } copied[] = {{ATTR_NORECURSE, FUNCTION_NO_RECURSE},
                  {ATTR_NOINLINE, FUNCTION_NO_INLINE},
                  {ATTR_ALWAYSINLINE, FUNCTION_ALWAYS_INLINE},
                  {ATTR_NOUNWIND, FUNCTION_NO_UNWIND}};
    IrAccess access = ir_effects_access(ir_function_effects(function));
    unsigned flags = (access == ACCESS_NONE ? FUNCTION_READ_NONE : 0U) |
                     (access == ACCESS_READ ? FUNCTION_READ_ONLY : 0U) |
                     (attr_has(function->attrs.result, ATTR_NOALIAS) ? FUNCTION_RESULT_NO_ALIAS : 0U);
    for (size_t i = 0; i < COUNT_OF(copied); i++)
        if (ir_function_has_attr(function, copied[i].attribute))
            flags |= copied[i].flag;
    return (uint16_t)flags;
}

static bool summarise_function(Summariser *s, IrFunction *function, Error *err)
{
    if (!ir_body_load(function, err))
        return false;
    Definition *definition = add_definition(s, &function->global);
    definition->flags = flags_from_attributes(function);
    if (ir_opcode(function->first->last) == OP_UNREACHABLE)
        definition->flags |= FUNCTION_UNREACHABLE;
    if (s->module->release.summary_counts_blocks || s->edges.hotness.summary.is_partial)
        s->module->block_count += function->block_limit;
    edges_of_function(&s->edges, definition, function, s->scratch);
    ir_body_release(function);
    return !s->edges.found_type_test ||
           error_set(err, "%s: '%.*s': " TYPE_TESTS_REFUSED, s->ir->path, BYTES_ARG(function->global.name));
}

/* A variable starts as both read-only and write-only if its users could each have a copy; the link refutes that. */
static void summarise_variable(Summariser *s, const IrGlobal *variable)
{
    Definition *definition = add_definition(s, variable);
    bool copyable = !variable->comdat && variable->linkage != LINKAGE_APPENDING &&
                    variable->linkage != LINKAGE_AVAILABLE_EXTERNALLY && variable->dll_storage != DLL_EXPORT &&
                    !ir_linkage_is_interposable(variable->linkage) &&
                    !(s->semantic_interposition && !ir_is_dso_local(variable));
    uint64_t call_visibility = md_as_number(md_at(md_attached(variable->attachments, ATTACH_VCALL_VISIBILITY), 0)) & 3;
    definition->flags = (uint16_t)(call_visibility << VARIABLE_VCALL_VISIBILITY_SHIFT);
    if (variable->is_constant)
        definition->flags |= VARIABLE_CONSTANT;
    if (copyable)
        definition->flags |= variable->is_constant ? VARIABLE_READ_ONLY : VARIABLE_READ_ONLY | VARIABLE_WRITE_ONLY;
    /* These are the linker's roots without being its symbols. */
    static const char *const roots[] = {"llvm.used", "llvm.compiler.used", "llvm.global_ctors", "llvm.global_dtors",
                                        "llvm.global.annotations"};
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        definition->live |= bytes_equal(variable->name, bytes_of(roots[i]));
    edges_of_variable(&s->edges, definition, variable, s->scratch);
}

static bool summarise_alias(Summariser *s, const IrGlobal *alias, Error *err)
{
    const IrGlobal *base = global_base_object(alias);
    if (base && base->value.kind == VALUE_IFUNC)
        return true;
    if (!base || !s->definition_of[base->value.id])
        return error_set(err, "%s: the alias '%.*s' does not stand for a definition", s->ir->path,
                         BYTES_ARG(alias->name));
    add_definition(s, alias)->base = s->definition_of[base->value.id];
    return true;
}

/* Nothing refers to a resolver in the summaries, since ifuncs have none. */
static void keep_resolver_live(const Summariser *s, const IrGlobal *ifunc)
{
    const IrGlobal *step = ifunc;
    for (unsigned steps = 0; step && step->initializer && steps < IR_MAX_NESTING; steps++) {
        step = ir_as_global(ir_strip_pointer_casts(step->initializer));
        if (step && s->definition_of[step->value.id])
            s->definition_of[step->value.id]->live = true;
    }
}

/* The IR declares a local that assembly defines. A summary of its own pins its users to this module. */
static void summarise_assembly_local(Summariser *s, const IrGlobal *declaration)
{
    s->keeps_name[declaration->value.id] = true;
    Definition *definition = add_definition(s, declaration);
    definition->linkage = LINKAGE_INTERNAL;
    definition->visibility = VISIBILITY_DEFAULT;
    definition->live = true;
    const IrFunction *function = ir_as_function(&declaration->value);
    if (function)
        definition->flags = flags_from_attributes(function) | FUNCTION_MAY_THROW | FUNCTION_HAS_UNKNOWN_CALL;
    else if (declaration->is_constant)
        definition->flags = VARIABLE_CONSTANT;
}

static void find_locals_that_keep_their_names(Summariser *s, const IrGlobalArray *globals)
{
    module_mark_listed(s->ir, BYTES("llvm.used"), s->keeps_name);
    module_mark_listed(s->ir, BYTES("llvm.compiler.used"), s->keeps_name);
    ARRAY_EACH (global, globals) {
        s->keeps_name[(*global)->value.id] &= ir_linkage_is_local((*global)->linkage);
        s->edges.assembly_may_name_locals |= s->keeps_name[(*global)->value.id];
    }
    AsmSymbols symbols = assembly_symbols(s->ir->assembly.text, s->scratch);
    ARRAY_EACH (symbol, &symbols) {
        const IrGlobal *declaration = symbol->is_global ? NULL : ir_module_find(s->ir, symbol->name);
        s->edges.assembly_may_name_locals |= !symbol->is_global;
        if (declaration && ir_is_declaration(declaration))
            summarise_assembly_local(s, declaration);
    }
}

static void pin_users_of_kept_names(const Summariser *s)
{
    ARRAY_EACH (definition, &s->module->definitions) {
        for (uint32_t i = 0; i < definition->ref_count + definition->call_count; i++) {
            uint32_t target = definition->edges[i].target;
            definition->not_eligible |= target < s->ir->global_limit && s->keeps_name[target];
        }
    }
}

static bool summarise_globals(Summariser *s, const IrGlobalArray *globals, Error *err)
{
    ARRAY_EACH (entry, globals) {
        const IrGlobal *global = *entry;
        bool ok = true;
        if (ir_is_declaration(global))
            continue;
        if (global->value.kind == VALUE_FUNCTION)
            ok = summarise_function(s, ir_as_function(&global->value), err);
        else if (global->value.kind == VALUE_VARIABLE)
            summarise_variable(s, global);
        else if (global->value.kind == VALUE_ALIAS)
            ok = summarise_alias(s, global, err);
        else
            keep_resolver_live(s, global);
        if (!ok)
            return false;
    }
    pin_users_of_kept_names(s);
    return ir_module_check_metadata(s->ir, err);
}

bool summary_compute(ModuleSummary *module, IrModule *ir, const SummaryOptions *options, Arena *arena, Arena *scratch,
                     Error *err)
{
    module->release = ir->release;
    module->release_is_known = ir->release_origin != RELEASE_ASSUMED;
    module->triple = arena_bytes(arena, ir->triple);
    Summariser s = {
        .edges = {.module = module, .arena = arena},
        .module = module,
        .ir = ir,
        .scratch = scratch,
        .definition_of = ARENA_ZEROED(scratch, Definition *, ir->global_limit),
        .keeps_name = ARENA_ZEROED(scratch, bool, ir->global_limit),
        .semantic_interposition = md_as_number(ir_module_flag(ir, BYTES("SemanticInterposition"))) != 0,
    };
    if (!hotness_read(ir, options, &s.edges.hotness, err))
        return false;
    IrGlobalArray globals = module_globals(ir, scratch);
    name_values(&s, &globals);
    find_locals_that_keep_their_names(&s, &globals);
    bool ok = summarise_globals(&s, &globals, err);
    free(s.edges.values_by_guid.entries);
    return ok;
}
