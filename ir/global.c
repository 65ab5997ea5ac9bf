#include "ir/global.h"

#include "ir/module.h"
#include "support/hash.h"

bool ir_is_declaration(const IrGlobal *global)
{
    const IrFunction *function = ir_as_function(&global->value);
    return function ? !ir_has_body(function) : !global->initializer;
}

IrGlobal *ir_global_create(IrModule *module, IrValueKind kind, Bytes name, const IrType *value_type,
                           uint32_t address_space)
{
    IrGlobal *global = ir_module_alloc(module, kind == VALUE_FUNCTION ? sizeof(IrFunction) : sizeof(IrGlobal));
    global->value.kind = (uint8_t)kind;
    global->module = module;
    global->name = ir_module_keep(module, name);
    global->number = IR_NO_NUMBER;
    if (kind == VALUE_FUNCTION)
        ((IrFunction *)global)->intrinsic = ir_intrinsic_named(name);
    if (value_type)
        ir_global_set_type(global, value_type, address_space);
    return global;
}

void ir_global_set_type(IrGlobal *global, const IrType *value_type, uint32_t address_space)
{
    global->value_type = value_type;
    global->value.type = ir_type_pointer(global->module, value_type, address_space);
    IrFunction *function = ir_as_function(&global->value);
    if (!function)
        return;
    function->argument_count = value_type->member_count;
    function->arguments = ir_module_alloc(global->module, function->argument_count * sizeof(IrArgument));
    for (uint32_t i = 0; i < function->argument_count; i++)
        function->arguments[i] =
            (IrArgument){{.kind = VALUE_ARGUMENT, .id = i, .type = value_type->members[i]}, function};
}

void ir_global_attach(IrGlobal *global, MdAttachmentKind kind, MdNode *node)
{
    ir_global_touch(global);
    md_attachment_remove(&global->attachments, kind);
    if (!node)
        return;
    pthread_mutex_lock(&global->module->lock);
    md_attachment_add(&global->module->arena, &global->attachments, kind, (Bytes){0}, node);
    pthread_mutex_unlock(&global->module->lock);
}

uint64_t ir_global_stated_guid(const IrGlobal *global)
{
    MdNode *node = md_attached(global->attachments, ATTACH_GUID);
    return node && global->module->release.globals_have_guids ? md_as_number(md_at(node, 0)) : 0;
}

uint64_t ir_global_guid_by_name(const IrGlobal *global, Arena *scratch)
{
    Bytes name = global->name, file = global->module->source_filename;
    bytes_consume(&name, BYTES("\1"));
    if (ir_linkage_is_local(global->linkage))
        name = arena_printf(scratch, "%.*s;%.*s", BYTES_ARG(file.size ? file : BYTES("<unknown>")), BYTES_ARG(name));
    return hash_md5(name);
}
