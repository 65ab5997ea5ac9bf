/* Constants: copying them from the source, and rewriting the destination's when a global is replaced. */
#include "lto/import/mapper.h"

typedef IrValue *PartMap(ValueMapper *mapper, IrValue *part);

/* An expression or compound like `original`, of these types, with each part mapped. */
static IrValue *rebuild(ValueMapper *mapper, const IrValue *original, const IrType *type, const IrType *subject,
                        PartMap *map)
{
    uint32_t count = ir_const_part_count(original);
    IrValue **parts = ARENA_ARRAY(&mapper->arena, IrValue *, count);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = map(mapper, ir_const_part(original, i));
    if (original->kind != VALUE_EXPR)
        return ir_const_compound(mapper->module, original->kind, type, parts, count);
    IrInst shape = *(const IrInst *)original;
    shape.value.type = type;
    shape.subject = subject;
    return ir_const_expr(mapper->module, &shape, parts, count);
}

static const IrType *subject_of(const IrValue *constant)
{
    return constant->kind == VALUE_EXPR ? ((const IrInst *)constant)->subject : NULL;
}

static IrValue *copy_constant(ValueMapper *mapper, const IrValue *original)
{
    IrModule *module = mapper->module;
    const IrType *type = mapper_type(mapper, original->type);
    switch (original->kind) {
    case VALUE_INT:
    case VALUE_FLOAT:
        return ir_const_number(module, type, ((const IrNumber *)original)->words,
                               ir_word_count(ir_type_scalar_bits(type)));
    case VALUE_ZERO:
        return ir_const_zero(module, type);
    case VALUE_UNDEF:
        return ir_const_undef(module, type);
    case VALUE_POISON:
        return ir_const_poison(module, type);
    case VALUE_STRING:
        return ir_const_string(module, ((const IrString *)original)->bytes);
    case VALUE_ASM: {
        const IrAsm *code = (const IrAsm *)original;
        return ir_inline_asm(module, type, code->text, code->constraints, code->flags);
    }
    case VALUE_BLOCK_ADDRESS: {
        const IrBlockAddress *address = (const IrBlockAddress *)original;
        IrFunction *function = ir_as_function(mapper_constant(mapper, &address->function->global.value));
        return function ? ir_const_block_address(module, type, function, address->name, address->origin)
                        : ir_const_poison(module, type);
    }
    default:
        return rebuild(mapper, original, type, subject_of(original) ? mapper_type(mapper, subject_of(original)) : NULL,
                       mapper_constant);
    }
}

IrValue *mapper_constant(ValueMapper *mapper, IrValue *constant)
{
    IrValue *copy = pointer_map_get(&mapper->constants, constant);
    if (!copy) {
        copy =
            ir_as_global(constant) ? mapper_declare(mapper, ir_as_global(constant)) : copy_constant(mapper, constant);
        pointer_map_set(&mapper->arena, &mapper->constants, constant, copy);
    }
    return copy;
}

static IrValue *replace_within(ValueMapper *mapper, IrValue *value)
{
    IrValue *result = value && ir_is_constant(value) ? pointer_map_get(&mapper->replacements, value) : value;
    if (result || !value)
        return result;
    bool has_parts = value->kind >= VALUE_AGGREGATE && value->kind != VALUE_BLOCK_ADDRESS;
    result = has_parts ? rebuild(mapper, value, value->type, subject_of(value), replace_within) : value;
    pointer_map_set(&mapper->arena, &mapper->replacements, value, result);
    return result;
}

static void replace_in_header(ValueMapper *mapper, IrGlobal *global, IrValue **slot)
{
    IrValue *replaced = replace_within(mapper, *slot);
    if (replaced != *slot)
        ir_global_touch(global);
    *slot = replaced;
}

bool mapper_apply_replacements(ValueMapper *mapper, Error *err)
{
    IR_EACH_GLOBAL (global, mapper->module) {
        IrFunction *function = ir_as_function(&global->value);
        replace_in_header(mapper, global, function ? &function->personality : &global->initializer);
        if (!function)
            continue;
        replace_in_header(mapper, global, &function->prefix);
        replace_in_header(mapper, global, &function->prologue);
        if (!ir_body_load(function, err))
            return false;
        IR_EACH_BLOCK (block, function)
            IR_EACH_INST (inst, block)
                for (uint32_t i = 0; i < inst->operand_count; i++)
                    if (replace_within(mapper, ir_operand(inst, i)) != ir_operand(inst, i))
                        ir_set_operand(inst, i, replace_within(mapper, ir_operand(inst, i)));
    }
    return true;
}
