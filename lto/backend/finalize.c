#include "lto/backend/finalize.h"

#include "analysis/global_uses.h"
#include "ir/constant.h"
#include "ir/triple.h"
#include "lto/link/linkage.h"
#include "lto/summary/globals.h"

const Entity *backend_entity_of(const BackendModule *module, const ModuleSummary *home, const IrGlobal *global)
{
    return index_find(module->index, summary_value_of(global, &home->release, module->arena).guid);
}

BackendModule backend_module_begin(const LinkIndex *index, uint32_t number, IrModule *ir, Arena *arena)
{
    BackendModule module = {
        .index = index,
        .linked = &index->modules[number],
        .ir = ir,
        .arena = arena,
        .globals = module_globals(ir, arena),
        .entity_of = ARENA_ZEROED(arena, const Entity *, ir->global_limit),
        .definition_of = ARENA_ZEROED(arena, const Definition *, ir->global_limit),
        .declarations_may_be_preempted =
            triple_is_elf(ir->triple) && !md_as_number(ir_module_flag(ir, BYTES("PIE Level"))),
    };
    IntMap own = {0};
    ARRAY_EACH (definition, &module.linked->summary.definitions)
        pointer_map_set(arena, &own, index_entity(index, definition), definition);
    ARRAY_EACH (global, &module.globals) {
        uint32_t id = (*global)->value.id;
        module.entity_of[id] = backend_entity_of(&module, &module.linked->summary, *global);
        module.definition_of[id] = pointer_map_get(&own, module.entity_of[id]);
    }
    return module;
}

bool backend_is_dso_local(const BackendModule *module, const Entity *entity, bool was_dso_local, bool is_undefined)
{
    if (is_undefined && module->declarations_may_be_preempted)
        return false;
    if (was_dso_local || !entity || !entity->copies)
        return was_dso_local;
    if (module->index->knows_accesses)
        return entity->copies->dso_local;
    ENTITY_EACH_COPY (copy, entity)
        if (!copy->dso_local)
            return false;
    return true;
}

static void set_linkage(IrGlobal *global, IrLinkage linkage)
{
    global->dso_local = ir_is_dso_local(global);
    global->linkage = (uint8_t)linkage;
    if (ir_linkage_is_local(linkage))
        global->visibility = VISIBILITY_DEFAULT;
    ir_global_touch(global);
}

static void set_comdat(IrGlobal *global, IrComdat *comdat)
{
    global->comdat = comdat;
    ir_global_touch(global);
}

/* A comdat that is named after a promoted global takes its new name. */
static void promote_local(BackendModule *m, IrGlobal *global, IrComdat **renamed)
{
    Bytes name = linkage_promoted_name(&m->linked->summary, global->name, m->arena);
    if (global->comdat && bytes_equal(global->comdat->name, global->name)) {
        renamed[global->comdat->id] = ir_module_comdat(m->ir, name);
        renamed[global->comdat->id]->kind = global->comdat->kind;
    }
    ir_module_rename(m->ir, global, name);
    set_linkage(global, LINKAGE_EXTERNAL);
    global->visibility = VISIBILITY_HIDDEN;
}

static void settle_dso_local(const BackendModule *m, IrGlobal *global)
{
    bool dso_local = backend_is_dso_local(m, m->entity_of[global->value.id], global->dso_local,
                                          global_is_undefined_for_linker(global));
    if (dso_local == global->dso_local || ir_is_implicitly_dso_local(global))
        return;
    global->dso_local = dso_local;
    if (dso_local && global->dll_storage == DLL_IMPORT)
        global->dll_storage = DLL_DEFAULT;
    ir_global_touch(global);
}

static void promote_locals(BackendModule *m)
{
    IrComdat **renamed = ARENA_ZEROED(m->arena, IrComdat *, m->ir->comdats.count);
    ARRAY_EACH (entry, &m->globals) {
        IrGlobal *global = *entry;
        const Definition *definition = ir_is_declaration(global) ? NULL : m->definition_of[global->value.id];
        if (definition && global->value.kind == VALUE_VARIABLE &&
            index_variable_is(m->index, definition, VARIABLE_READ_ONLY | VARIABLE_WRITE_ONLY)) {
            ARRAY_PUSH(m->arena, &m->private_copies, global);
            if (index_variable_is(m->index, definition, VARIABLE_WRITE_ONLY)) {
                global->initializer = ir_const_zero(m->ir, global->value_type);
                ir_global_touch(global);
            }
        }
        if (definition && ir_linkage_is_local(global->linkage) && !ir_linkage_is_local(definition->linkage))
            promote_local(m, global, renamed);
        settle_dso_local(m, global);
    }
    ARRAY_EACH (global, &m->globals)
        if ((*global)->comdat && renamed[(*global)->comdat->id])
            set_comdat(*global, renamed[(*global)->comdat->id]);
}

/* An alias cannot be a declaration, so a new global takes its name. Returns the declaration. */
static IrGlobal *replace_alias(BackendModule *m, IrGlobal *alias)
{
    IrValueKind kind = alias->value_type->kind == TYPE_FUNCTION ? VALUE_FUNCTION : VALUE_VARIABLE;
    IrGlobal *declaration =
        ir_global_create(m->ir, kind, alias->name, alias->value_type, alias->value.type->address_space);
    declaration->thread_local_mode = kind == VALUE_VARIABLE ? alias->thread_local_mode : TLS_NONE;
    ir_module_remove(m->ir, alias);
    ir_module_add(m->ir, declaration);
    return declaration;
}

static void make_declaration(IrGlobal *global)
{
    IrFunction *function = ir_as_function(&global->value);
    if (function) {
        ir_body_delete(function);
        function->personality = function->prefix = function->prologue = NULL;
    }
    global->initializer = NULL;
    global->attachments = NULL;
    global->comdat = NULL;
    set_linkage(global, LINKAGE_EXTERNAL);
    global->dso_local = false;
}

/* What is dead may still be mentioned, if an object outside the link defines it. */
static bool drop_dead_globals(BackendModule *m, Error *err)
{
    IrGlobalArray dead = {0};
    ARRAY_EACH (global, &m->globals) {
        const Definition *definition = m->definition_of[(*global)->value.id];
        if (!definition || definition->promoted || index_is_live(m->index, definition))
            continue;
        ARRAY_PUSH(m->arena, &dead, *global);
        if ((*global)->value.kind == VALUE_ALIAS)
            (*global)->initializer = ir_const_poison(m->ir, (*global)->value.type);
        else
            make_declaration(*global);
    }
    if (!dead.count)
        return true;
    if (!ir_module_each_body(m->ir, NULL, NULL, err))
        return false;
    GlobalUses uses = {0};
    global_uses_count_module(&uses, m->ir);
    ARRAY_EACH (global, &dead) {
        if (!global_use_count(&uses, *global))
            ir_module_remove(m->ir, *global);
        else if ((*global)->value.kind == VALUE_ALIAS)
            replace_alias(m, *global);
    }
    global_uses_free(&uses);
    return true;
}

/* Returns the comdat that this global leads, if the linker is going to take it from another module. */
static const IrComdat *adopt_linkage(IrGlobal *global, const Definition *definition)
{
    if (definition->visibility != VISIBILITY_DEFAULT && definition->visibility != global->visibility) {
        global->visibility = definition->visibility;
        ir_global_touch(global);
    }
    if (definition->linkage == global->linkage)
        return NULL;
    /* An interposable body that loses says nothing about the one that wins. */
    if (definition->linkage == LINKAGE_AVAILABLE_EXTERNALLY && ir_linkage_is_interposable(global->linkage)) {
        make_declaration(global);
        return NULL;
    }
    if (definition->linkage == LINKAGE_WEAK_ODR && definition->can_auto_hide)
        global->visibility = VISIBILITY_HIDDEN;
    set_linkage(global, definition->linkage);
    const IrComdat *comdat = definition->linkage == LINKAGE_AVAILABLE_EXTERNALLY ? global->comdat : NULL;
    if (comdat)
        set_comdat(global, NULL);
    return comdat && bytes_equal(comdat->name, global->name) ? comdat : NULL;
}

/* A comdat goes as a whole, with its locals and with the aliases of its members. */
static void discard_comdats(const BackendModule *m, const bool *discarded)
{
    ARRAY_EACH (global, &m->globals) {
        if ((*global)->comdat && discarded[(*global)->comdat->id]) {
            set_comdat(*global, NULL);
            set_linkage(*global, LINKAGE_AVAILABLE_EXTERNALLY);
        }
        const IrGlobal *base = (*global)->value.kind == VALUE_ALIAS ? global_base_object(*global) : NULL;
        if (base && base->linkage == LINKAGE_AVAILABLE_EXTERNALLY)
            set_linkage(*global, LINKAGE_AVAILABLE_EXTERNALLY);
    }
}

static void adopt_linkages(const BackendModule *m)
{
    bool *discarded = ARENA_ZEROED(m->arena, bool, m->ir->comdats.count), any_discarded = false;
    ARRAY_EACH (entry, &m->globals) {
        IrGlobal *global = *entry;
        const Definition *definition = m->definition_of[global->value.id];
        if (!definition || definition->promoted || global->removed || ir_is_declaration(global) ||
            ir_linkage_is_local(global->linkage) || ir_linkage_is_local(definition->linkage))
            continue;
        const IrComdat *comdat = adopt_linkage(global, definition);
        if (comdat)
            discarded[comdat->id] = any_discarded = true;
    }
    if (any_discarded && m->index->release.discarded_comdats_drop_locals)
        discard_comdats(m, discarded);
}

bool finalize_promote(BackendModule *module, Error *err)
{
    promote_locals(module);
    if (!drop_dead_globals(module, err))
        return false;
    adopt_linkages(module);
    return true;
}

static bool must_stay_visible(const BackendModule *m, const IrGlobal *global, const bool *used)
{
    if (global_is_undefined_for_linker(global) || global->dll_storage == DLL_EXPORT || global->externally_initialized)
        return true;
    if (ir_linkage_is_local(global->linkage))
        return false;
    const Definition *definition = m->definition_of[global->value.id];
    return !definition || !ir_linkage_is_local(definition->linkage) || used[global->value.id] ||
           bytes_equal(global->name, BYTES("__stack_chk_fail")) ||
           bytes_equal(global->name, BYTES("__stack_chk_guard"));
}

typedef struct {
    uint32_t members;
    bool stays_visible;
} ComdatCensus;

static IrComdat *comdat_of(const IrGlobal *global)
{
    const IrGlobal *base = global->removed ? NULL : global_base_object(global);
    return base ? base->comdat : NULL;
}

void finalize_internalize(BackendModule *module)
{
    bool *used = ARENA_ZEROED(module->arena, bool, module->ir->global_limit);
    module_mark_listed(module->ir, BYTES("llvm.used"), used);
    ComdatCensus *census = ARENA_ZEROED(module->arena, ComdatCensus, module->ir->comdats.count);
    ARRAY_EACH (global, &module->globals) {
        const IrComdat *comdat = comdat_of(*global);
        if (comdat) {
            census[comdat->id].members++;
            census[comdat->id].stays_visible |= must_stay_visible(module, *global, used);
        }
    }
    ARRAY_EACH (entry, &module->globals) {
        IrGlobal *global = *entry;
        IrComdat *comdat = comdat_of(global);
        if (global->removed || (comdat ? census[comdat->id].stays_visible : must_stay_visible(module, global, used)))
            continue;
        /* A comdat of locals still ties its sections together, but must not be merged with its namesakes. */
        if (global->comdat && census[global->comdat->id].members == 1)
            set_comdat(global, NULL);
        else if (global->comdat && !bytes_starts_with(module->ir->triple, BYTES("wasm")))
            global->comdat->kind = COMDAT_NO_DEDUPLICATE;
        if (!ir_linkage_is_local(global->linkage))
            set_linkage(global, LINKAGE_INTERNAL);
    }
}

void finalize_private_copies(BackendModule *module)
{
    ARRAY_EACH (variable, &module->private_copies)
        if (!(*variable)->removed && !ir_is_declaration(*variable))
            set_linkage(*variable, LINKAGE_INTERNAL);
}
