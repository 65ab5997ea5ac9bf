#include "ir/module.h"

#include "support/memory.h"

IrModule *ir_module_create(const char *path)
{
    IrModule *module = checked_calloc(1, sizeof(IrModule));
    module->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP; /* held too briefly to sleep for */
    module->source_filename = arena_bytes(&module->arena, bytes_of(path));
    module->path = module->source_filename.data;
    module->release = module->dialect = release_traits(DEFAULT_RELEASE);
    module->types = intern_table_create();
    module->constants = intern_table_create();
    module->attr_sets = intern_table_create();
    module->uniqued_nodes = intern_table_create();
    for (size_t kind = 0; kind < COUNT_OF(module->simple_types); kind++)
        module->simple_types[kind] = (IrType){.kind = (uint8_t)kind, .weight = 1};
    for (uint32_t width = 1; width < COUNT_OF(module->small_ints); width *= 2)
        module->small_ints[width] = ir_type_int(module, width);
    module->opaque_pointer = ir_type_intern(module, &(IrType){.kind = TYPE_POINTER});
    return module;
}

void ir_module_destroy(IrModule *module)
{
    if (!module)
        return;
    if (module->loader.destroy)
        module->loader.destroy(module->loader.state);
    if (module->writer.destroy)
        module->writer.destroy(module->writer.state);
    ARRAY_EACH (function, &module->functions)
        ir_body_clear(*function, BODY_NONE);
    void *heap[] = {module->structs.items,
                    module->comdats.items,
                    module->variables.items,
                    module->aliases.items,
                    module->ifuncs.items,
                    module->functions.items,
                    module->globals_by_name.entries,
                    module->structs_by_name.entries,
                    module->comdats_by_name.entries};
    for (size_t i = 0; i < COUNT_OF(heap); i++)
        free(heap[i]);
    intern_table_destroy(module->types);
    intern_table_destroy(module->constants);
    intern_table_destroy(module->attr_sets);
    intern_table_destroy(module->uniqued_nodes);
    input_close(&module->input);
    arena_free(&module->arena);
    pthread_mutex_destroy(&module->lock);
    free(module);
}

void *ir_module_alloc(IrModule *module, size_t size)
{
    pthread_mutex_lock(&module->lock);
    void *block = arena_alloc(&module->arena, size);
    pthread_mutex_unlock(&module->lock);
    return memset(block, 0, size);
}

Bytes ir_module_keep(IrModule *module, Bytes text)
{
    if (text.size == 0 || ir_module_holds(module, text))
        return text.size ? text : (Bytes){0};
    return bytes_make(memcpy(ir_module_alloc(module, text.size), text.data, text.size), text.size);
}

static void claim_name(IrModule *module, IrGlobal *global)
{
    Bytes wanted = global->name;
    if (wanted.size == 0)
        return;
    MapValue *slot;
    while ((slot = bytes_map_put(NULL, &module->globals_by_name, global->name, NULL))->pointer)
        global->name = arena_printf(&module->arena, "%.*s.%u", BYTES_ARG(wanted), ++module->name_suffix);
    slot->pointer = global;
}

static void release_name(IrModule *module, IrGlobal *global)
{
    MapValue *slot = bytes_map_find(&module->globals_by_name, global->name);
    if (!slot || slot->pointer != global)
        return;
    slot->pointer = NULL;
    MapValue *former = bytes_map_put(&module->arena, &module->globals_by_former_name, global->name, NULL);
    if (!former->pointer)
        former->pointer = global;
}

void ir_module_add(IrModule *module, IrGlobal *global)
{
    claim_name(module, global);
    global->value.id = module->global_limit++;
    IrValueKind kind = global->value.kind;
    IrGlobalArray *others = kind == VALUE_VARIABLE ? &module->variables
                            : kind == VALUE_ALIAS  ? &module->aliases
                                                   : &module->ifuncs;
    if (kind == VALUE_FUNCTION)
        ARRAY_PUSH(NULL, &module->functions, (IrFunction *)global);
    else
        ARRAY_PUSH(NULL, others, global);
}

void ir_module_remove(IrModule *module, IrGlobal *global)
{
    release_name(module, global);
    global->removed = module->has_removed_globals = true;
    if (global->value.kind == VALUE_FUNCTION)
        ir_body_delete((IrFunction *)global);
}

void ir_module_rename(IrModule *module, IrGlobal *global, Bytes name)
{
    release_name(module, global);
    global->name = ir_module_keep(module, name);
    claim_name(module, global);
    module->spans_stale = true;
}

void ir_module_number_globals(IrModule *module)
{
    uint32_t next = 0;
    IR_EACH_GLOBAL (global, module) {
        if (global->name.size || global->removed)
            continue;
        module->spans_stale |= global->number != next && global->number != IR_NO_NUMBER;
        global->number = next++;
    }
}

IrGlobal *ir_module_global_at(const IrModule *module, size_t position)
{
    const IrGlobalArray *lists[] = {&module->variables, &module->aliases, &module->ifuncs};
    for (size_t i = 0; i < COUNT_OF(lists); position -= lists[i++]->count)
        if (position < lists[i]->count)
            return lists[i]->items[position];
    return position < module->functions.count ? &module->functions.items[position]->global : NULL;
}

IrGlobal *ir_module_find(const IrModule *module, Bytes name)
{
    return bytes_map_get(&module->globals_by_name, name);
}

IrGlobal *ir_module_find_as_read(const IrModule *module, Bytes name)
{
    IrGlobal *former = bytes_map_get(&module->globals_by_former_name, name);
    return former ? former : ir_module_find(module, name);
}

IrFunction *ir_module_find_function(const IrModule *module, Bytes name)
{
    const IrGlobal *global = ir_module_find(module, name);
    return global ? ir_as_function(&global->value) : NULL;
}

uint32_t ir_module_address_space(const IrModule *module, char purpose)
{
    uint64_t space = 0;
    for (Bytes rest = module->data_layout; rest.size;) {
        Bytes item = bytes_split(&rest, '-');
        if (bytes_consume(&item, bytes_make(&purpose, 1)))
            bytes_parse_u64(item, 10, &space);
    }
    return (uint32_t)space & IR_MAX_ADDRESS_SPACE;
}

IrComdat *ir_module_comdat(IrModule *module, Bytes name)
{
    name = ir_module_keep(module, name);
    MapValue *slot = bytes_map_put(NULL, &module->comdats_by_name, name, NULL);
    if (!slot->pointer) {
        IrComdat *comdat = slot->pointer = ARENA_NEW(&module->arena, IrComdat);
        *comdat = (IrComdat){name, COMDAT_ANY, (uint32_t)module->comdats.count};
        ARRAY_PUSH(NULL, &module->comdats, comdat);
    }
    return slot->pointer;
}

IrNamedMetadata *ir_find_named_metadata(const IrModule *module, Bytes name)
{
    return bytes_map_get(&module->named_metadata_by_name, name);
}

IrNamedMetadata *ir_named_metadata(IrModule *module, Bytes name)
{
    IrNamedMetadata *named = ir_find_named_metadata(module, name);
    if (!named) {
        named = ARENA_NEW(&module->arena, IrNamedMetadata);
        named->name = ir_module_keep(module, name);
        bytes_map_put(&module->arena, &module->named_metadata_by_name, named->name, NULL)->pointer = named;
        ARRAY_PUSH(&module->arena, &module->named_metadata, named);
    }
    return named;
}

static MdNode **find_flag(const IrModule *module, Bytes key)
{
    IrNamedMetadata *flags = ir_find_named_metadata(module, BYTES("llvm.module.flags"));
    for (size_t i = 0; flags && i < flags->nodes.count; i++)
        if (bytes_equal(md_as_text(md_at(flags->nodes.items[i], 1)), key))
            return &flags->nodes.items[i];
    return NULL;
}

MdField ir_module_flag(const IrModule *module, Bytes key)
{
    MdNode **flag = find_flag(module, key);
    return md_at(flag ? *flag : NULL, 2);
}

void ir_module_set_flag(IrModule *module, FlagBehaviour behaviour, Bytes key, MdField value)
{
    MdField fields[] = {md_int_field(module, 32, behaviour), md_string_field(key), value};
    MdNode *entry = md_tuple(module, fields, COUNT_OF(fields)), **old = find_flag(module, key);
    IrNamedMetadata *flags = ir_named_metadata(module, BYTES("llvm.module.flags"));
    if (old)
        *old = entry;
    else
        ARRAY_PUSH(&module->arena, &flags->nodes, entry);
}

bool ir_module_check_metadata(const IrModule *module, Error *err)
{
    if (module->failed_node)
        *err = module->node_error;
    return !module->failed_node;
}
