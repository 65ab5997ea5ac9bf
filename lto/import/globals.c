/* Declaring and defining the source's globals in the destination. */
#include "lto/import/mapper.h"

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

static const IrType *map_type(void *mapper, const IrType *type)
{
    return mapper_type(mapper, type);
}

static IrValue *map_constant(void *mapper, IrValue *constant)
{
    return constant ? mapper_constant(mapper, constant) : NULL;
}

static const AttrSet *map_attrs(void *mapper, const AttrSet *attrs)
{
    return mapper_attrs(mapper, attrs);
}

static MdField map_field(void *mapper, MdField field)
{
    return mapper_field(mapper, field);
}

static Bytes map_text(void *mapper, Bytes text)
{
    return ir_module_keep(((ValueMapper *)mapper)->module, text);
}

static IrCloner cloner_for(ValueMapper *mapper, IrGlobal *copy)
{
    return (IrCloner){.into = ir_as_function(&copy->value),
                      .maps = {map_type, map_constant, map_attrs, map_field, map_text},
                      .context = mapper,
                      .scratch = &mapper->arena};
}

static ImportedGlobal describe(ValueMapper *mapper, const IrGlobal *original, bool with_definition)
{
    bool keeps_linkage = with_definition || original->linkage == LINKAGE_EXTERN_WEAK;
    /* An alias arrives as a copy of its function, under its own name and visibility. */
    bool dso_local = with_definition ? ir_is_dso_local(global_base_object(original)) : original->dso_local;
    ImportedGlobal described = {original->name, keeps_linkage ? original->linkage : LINKAGE_EXTERNAL,
                                original->visibility, dso_local};
    mapper->naming.describe(mapper->naming.context, original, with_definition, &described);
    return described;
}

/* The destination's global that the name links to. A local one steps aside. */
static IrGlobal *linked_global(ValueMapper *mapper, Bytes name)
{
    IrGlobal *global = name.size ? ir_module_find(mapper->module, name) : NULL;
    if (!global || !ir_linkage_is_local(global->linkage))
        return global;
    ir_module_rename(mapper->module, global,
                     arena_printf(&mapper->arena, "%.*s.%u", BYTES_ARG(name), ++mapper->module->name_suffix));
    return NULL;
}

/* Aliases and ifuncs are declared as what they stand for. */
static IrValueKind declared_kind(const IrGlobal *original)
{
    return original->value_type->kind == TYPE_FUNCTION ? VALUE_FUNCTION : VALUE_VARIABLE;
}

static IrGlobal *add_global(ValueMapper *mapper, const IrGlobal *original, Bytes name)
{
    IrGlobal *copy = ir_global_create(mapper->module, declared_kind(original), name,
                                      mapper_type(mapper, original->value_type), original->value.type->address_space);
    ir_module_add(mapper->module, copy);
    return copy;
}

/* Everything that mentions no other global. */
static void copy_header(ValueMapper *mapper, const IrGlobal *original, IrGlobal *copy, ImportedGlobal described)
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
    copy->section = map_text(mapper, original->section);
    copy->partition = map_text(mapper, original->partition);
    copy->code_model = map_text(mapper, original->code_model);
    copy->variable_attrs = mapper_attrs(mapper, original->variable_attrs);
    const IrFunction *function = ir_as_function(&original->value);
    if (function) {
        IrCloner cloner = cloner_for(mapper, copy);
        cloner.into->attrs = ir_clone_attrs(&cloner, &mapper->module->arena, &function->attrs);
        cloner.into->preferred_alignment = function->preferred_alignment;
        cloner.into->convention = function->convention;
        cloner.into->gc = map_text(mapper, function->gc);
    }
}

static IrValue *cast_pointer(ValueMapper *mapper, IrGlobal *global, const IrType *type)
{
    bool same_space = global->value.type->address_space == type->address_space;
    return ir_const_cast(mapper->module, same_space ? OP_BITCAST : OP_ADDRSPACECAST, &global->value, type);
}

IrValue *mapper_declare(ValueMapper *mapper, const IrGlobal *original)
{
    ImportedGlobal described = describe(mapper, original, false);
    IrGlobal *global = linked_global(mapper, described.name);
    if (global) {
        mapper_match_types(mapper, original->value.type, global->value.type);
        return cast_pointer(mapper, global, mapper_type(mapper, original->value.type));
    }
    global = add_global(mapper, original, described.name);
    copy_header(mapper, original, global, described);
    /* A function's attachments describe its body, if it has one. */
    if (original->value.kind == VALUE_VARIABLE || ir_is_declaration(original)) {
        IrCloner cloner = cloner_for(mapper, global);
        global->attachments = ir_clone_attachments(&cloner, &mapper->module->arena, original->attachments);
    }
    return &global->value;
}

/* The global that will hold the definition of `base`: the destination's declaration, if its type can stay. */
static IrGlobal *make_room(ValueMapper *mapper, const IrGlobal *base, IrGlobal *declared, Bytes name)
{
    if (!declared)
        return add_global(mapper, base, name);
    mapper_match_types(mapper, base->value.type, declared->value.type);
    if (declared->value.kind == base->value.kind && declared->value.type == mapper_type(mapper, base->value.type)) {
        ir_global_set_type(declared, mapper_type(mapper, base->value_type), declared->value.type->address_space);
        return declared;
    }
    ir_module_remove(mapper->module, declared);
    IrGlobal *global = add_global(mapper, base, name);
    pointer_map_set(&mapper->arena, &mapper->replacements, declared,
                    cast_pointer(mapper, global, declared->value.type));
    return global;
}

static IrGlobal *prepare_definition(ValueMapper *mapper, const IrGlobal *wanted, bool *zeroed)
{
    const IrGlobal *base = global_base_object(wanted);
    ImportedGlobal described = describe(mapper, wanted, true);
    IrGlobal *global = linked_global(mapper, described.name);
    if (global && !ir_is_declaration(global))
        return NULL;
    global = make_room(mapper, base, global, described.name);
    copy_header(mapper, base, global, described);
    pointer_map_set(&mapper->arena, &mapper->constants, wanted,
                    cast_pointer(mapper, global, mapper_type(mapper, wanted->value.type)));
    *zeroed = described.zero_initializer;
    return global;
}

static void define(ValueMapper *mapper, const IrGlobal *wanted, IrGlobal *copy, bool zeroed)
{
    const IrGlobal *base = global_base_object(wanted);
    const IrFunction *function = ir_as_function(&base->value);
    mapper->private_subprogram = base != wanted ? md_attached(base->attachments, ATTACH_DBG) : NULL;
    mapper->private_nodes = (IntMap){0};
    IrCloner cloner = cloner_for(mapper, copy);
    copy->attachments = ir_clone_attachments(&cloner, &mapper->module->arena, base->attachments);
    if (function) {
        cloner.into->personality = map_constant(mapper, function->personality);
        cloner.into->prefix = map_constant(mapper, function->prefix);
        cloner.into->prologue = map_constant(mapper, function->prologue);
        ir_clone_body(&cloner, function);
    } else {
        copy->initializer =
            zeroed ? ir_const_zero(mapper->module, copy->value_type) : mapper_constant(mapper, base->initializer);
    }
    mapper_fill_nodes(mapper);
    mapper->private_subprogram = NULL;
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
    ValueMapper mapper = {importer, importer->module, source, naming};
    bool *zeroed = ARENA_ZEROED(&mapper.arena, bool, count);
    for (size_t i = 0; i < count; i++)
        imported[i] = prepare_definition(&mapper, wanted[i], &zeroed[i]);
    for (size_t i = 0; i < count; i++)
        if (imported[i])
            define(&mapper, wanted[i], imported[i], zeroed[i]);
    bool ok = mapper_merge_module(&mapper, err) && ir_module_check_metadata(source, err) &&
              (!mapper.replacements.count || mapper_apply_replacements(&mapper, err));
    arena_free(&mapper.arena);
    return ok;
}
