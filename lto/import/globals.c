/* Declaring and defining the source's globals in the destination. */
#include "lto/import/mover.h"

#include "lto/summary/globals.h"
#include "support/memory.h"

Importer *import_begin(IrModule *destination)
{
    Importer *importer = checked_calloc(1, sizeof *importer);
    importer->module = destination;
    return importer;
}

void import_end(Importer *importer)
{
    arena_free(&importer->arena);
    free(importer);
}

static const IrType *map_type(void *mover, const IrType *type)
{
    return mover_type(mover, type);
}

static IrValue *map_constant(void *mover, IrValue *constant)
{
    return constant ? mover_constant(mover, constant) : NULL;
}

static const AttrSet *map_attrs(void *mover, const AttrSet *attrs)
{
    return mover_attrs(mover, attrs);
}

static MdField map_field(void *mover, MdField field)
{
    return mover_field(mover, field);
}

static Bytes map_text(void *mover, Bytes text)
{
    return ir_module_keep(((Mover *)mover)->module, text);
}

static IrCloner cloner_for(Mover *mover, IrGlobal *copy)
{
    return (IrCloner){.into = ir_as_function(&copy->value),
                      .maps = {map_type, map_constant, map_attrs, map_field, map_text},
                      .context = mover,
                      .scratch = &mover->arena};
}

static ImportedGlobal describe(Mover *mover, const IrGlobal *original, bool with_definition)
{
    bool keeps_linkage = with_definition || original->linkage == LINKAGE_EXTERN_WEAK;
    /* An alias arrives as a copy of its function, under its own name and visibility. */
    bool dso_local = with_definition ? ir_is_dso_local(global_base_object(original)) : original->dso_local;
    ImportedGlobal described = {original->name, keeps_linkage ? original->linkage : LINKAGE_EXTERNAL,
                                original->visibility, dso_local};
    mover->naming.describe(mover->naming.context, original, with_definition, &described);
    return described;
}

/* The destination's global that the name links to. A local one steps aside. */
static IrGlobal *linked_global(Mover *mover, Bytes name)
{
    IrGlobal *global = name.size ? ir_module_find(mover->module, name) : NULL;
    if (!global || !ir_linkage_is_local(global->linkage))
        return global;
    ir_module_rename(mover->module, global,
                     arena_printf(&mover->arena, "%.*s.%u", BYTES_ARG(name), ++mover->module->name_suffix));
    return NULL;
}

/* Aliases and ifuncs are declared as what they stand for. */
static IrValueKind declared_kind(const IrGlobal *original)
{
    return original->value_type->kind == TYPE_FUNCTION ? VALUE_FUNCTION : VALUE_VARIABLE;
}

static IrGlobal *add_global(Mover *mover, const IrGlobal *original, Bytes name)
{
    IrGlobal *copy = ir_global_create(mover->module, declared_kind(original), name,
                                      mover_type(mover, original->value_type), original->value.type->address_space);
    ir_module_add(mover->module, copy);
    return copy;
}

/* Everything that mentions no other global. */
static void copy_header(Mover *mover, const IrGlobal *original, IrGlobal *copy, ImportedGlobal described)
{
    ir_global_touch(copy);
    copy->linkage = described.linkage;
    copy->visibility = described.visibility;
    copy->dso_local = described.dso_local;
    copy->dll_storage = original->dll_storage;
    copy->thread_local_mode = original->thread_local_mode;
    copy->unnamed_addr = original->unnamed_addr;
    copy->alignment = original->alignment;
    copy->sanitizer_flags = original->sanitizer_flags;
    copy->is_constant = original->is_constant;
    copy->externally_initialized = original->externally_initialized;
    copy->comdat = NULL;
    copy->section = map_text(mover, original->section);
    copy->partition = map_text(mover, original->partition);
    copy->code_model = map_text(mover, original->code_model);
    copy->variable_attrs = mover_attrs(mover, original->variable_attrs);
    const IrFunction *function = ir_as_function(&original->value);
    if (function) {
        IrCloner cloner = cloner_for(mover, copy);
        cloner.into->attrs = ir_clone_attrs(&cloner, &mover->module->arena, &function->attrs);
        cloner.into->convention = function->convention;
        cloner.into->gc = map_text(mover, function->gc);
    }
}

static IrValue *cast_pointer(Mover *mover, IrGlobal *global, const IrType *type)
{
    bool same_space = global->value.type->address_space == type->address_space;
    return ir_const_cast(mover->module, same_space ? OP_BITCAST : OP_ADDRSPACECAST, &global->value, type);
}

IrValue *mover_declare(Mover *mover, const IrGlobal *original)
{
    ImportedGlobal described = describe(mover, original, false);
    IrGlobal *global = linked_global(mover, described.name);
    if (global) {
        mover_match_types(mover, original->value.type, global->value.type);
        return cast_pointer(mover, global, mover_type(mover, original->value.type));
    }
    global = add_global(mover, original, described.name);
    copy_header(mover, original, global, described);
    /* A function's attachments describe its body, if it has one. */
    if (original->value.kind == VALUE_VARIABLE || ir_is_declaration(original)) {
        IrCloner cloner = cloner_for(mover, global);
        global->attachments = ir_clone_attachments(&cloner, &mover->module->arena, original->attachments);
    }
    return &global->value;
}

/* The global that will hold the definition of `base`: the destination's declaration, if its type can stay. */
static IrGlobal *make_room(Mover *mover, const IrGlobal *base, IrGlobal *declared, Bytes name)
{
    if (!declared)
        return add_global(mover, base, name);
    mover_match_types(mover, base->value.type, declared->value.type);
    if (declared->value.kind == base->value.kind && declared->value.type == mover_type(mover, base->value.type)) {
        ir_global_set_type(declared, mover_type(mover, base->value_type), declared->value.type->address_space);
        return declared;
    }
    ir_module_remove(mover->module, declared);
    IrGlobal *global = add_global(mover, base, name);
    pointer_map_set(&mover->arena, &mover->replacements, declared, cast_pointer(mover, global, declared->value.type));
    return global;
}

static IrGlobal *prepare_definition(Mover *mover, const IrGlobal *wanted, bool *zeroed)
{
    const IrGlobal *base = global_base_object(wanted);
    ImportedGlobal described = describe(mover, wanted, true);
    IrGlobal *global = linked_global(mover, described.name);
    if (global && !ir_is_declaration(global))
        return NULL;
    global = make_room(mover, base, global, described.name);
    copy_header(mover, base, global, described);
    pointer_map_set(&mover->arena, &mover->constants, wanted,
                    cast_pointer(mover, global, mover_type(mover, wanted->value.type)));
    *zeroed = described.zero_initializer;
    return global;
}

static void define(Mover *mover, const IrGlobal *wanted, IrGlobal *copy, bool zeroed)
{
    const IrGlobal *base = global_base_object(wanted);
    const IrFunction *function = ir_as_function(&base->value);
    mover->private_subprogram = base != wanted ? md_attached(base->attachments, ATTACH_DBG) : NULL;
    mover->private_nodes = (IntMap){0};
    IrCloner cloner = cloner_for(mover, copy);
    copy->attachments = ir_clone_attachments(&cloner, &mover->module->arena, base->attachments);
    if (function) {
        cloner.into->personality = map_constant(mover, function->personality);
        cloner.into->prefix = map_constant(mover, function->prefix);
        cloner.into->prologue = map_constant(mover, function->prologue);
        ir_clone_body(&cloner, function);
    } else {
        copy->initializer =
            zeroed ? ir_const_zero(mover->module, copy->value_type) : mover_constant(mover, base->initializer);
    }
    mover_fill_nodes(mover);
    mover->private_subprogram = NULL;
}

static bool check_dialects(const IrModule *module, const IrModule *source, Error *err)
{
    if (module->release.number != source->release.number)
        return error_set(err, "%s: cannot import from %s: one is in the dialect of LLVM %u, the other of LLVM %u",
                         module->path, source->path, module->release.number, source->release.number);
    if (module->typed_pointers != source->typed_pointers)
        return error_set(err, "%s: cannot import from %s: only one of them is in the dialect with typed pointers",
                         module->path, source->path);
    if (module->data_layout.size && source->data_layout.size && !bytes_equal(module->data_layout, source->data_layout))
        return error_set(err, "%s: cannot import from %s: their data layouts differ", module->path, source->path);
    return true;
}

bool import_globals(Importer *importer, const IrModule *source, IrGlobal *const *wanted, size_t count,
                    ImportNaming naming, IrGlobal **imported, Error *err)
{
    if (!check_dialects(importer->module, source, err))
        return false;
    Mover mover = {importer, importer->module, source, naming};
    bool *zeroed = ARENA_ZEROED(&mover.arena, bool, count);
    for (size_t i = 0; i < count; i++)
        imported[i] = prepare_definition(&mover, wanted[i], &zeroed[i]);
    for (size_t i = 0; i < count; i++)
        if (imported[i])
            define(&mover, wanted[i], imported[i], zeroed[i]);
    bool ok = mover_merge_module(&mover, err) && ir_module_check_metadata(source, err) &&
              (!mover.replacements.count || mover_apply_replacements(&mover, err));
    arena_free(&mover.arena);
    return ok;
}
