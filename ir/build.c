#include "ir/build.h"

#include "ir/module.h"

static IrFunction *builder_function(const IrBuilder *builder)
{
    return builder->point.block->function;
}

IrInst *ir_build(IrBuilder *builder, IrOpcode opcode, const IrType *type, IrValue *const *operands, uint32_t count,
                 Bytes name)
{
    IrInst *inst = ir_inst_create(builder_function(builder), opcode, type, operands, count);
    inst->location = builder->location;
    ir_set_name(builder_function(builder), &inst->value, name);
    ir_insert(inst, builder->point);
    return inst;
}

static IrInst *build_branch(IrBuilder *builder, IrValue *const *operands, uint32_t count)
{
    return ir_build(builder, OP_BR, ir_type_simple(builder_function(builder)->global.module, TYPE_VOID), operands,
                    count, (Bytes){0});
}

IrInst *ir_build_br(IrBuilder *builder, IrBlock *target)
{
    return build_branch(builder, (IrValue *[]){&target->value}, 1);
}

IrInst *ir_build_cond_br(IrBuilder *builder, IrValue *condition, IrBlock *if_true, IrBlock *if_false)
{
    return build_branch(builder, (IrValue *[]){condition, &if_true->value, &if_false->value}, 3);
}

IrInst *ir_build_icmp(IrBuilder *builder, IrPredicate predicate, IrValue *left, IrValue *right, Bytes name)
{
    IrModule *module = builder_function(builder)->global.module;
    const IrType *type = ir_type_shaped_like(module, ir_type_int(module, 1), left->type);
    IrInst *compare = ir_build(builder, OP_ICMP, type, (IrValue *[]){left, right}, 2, name);
    compare->predicate = (uint8_t)predicate;
    return compare;
}

IrValue *ir_build_binary(IrBuilder *builder, IrOpcode opcode, IrValue *left, IrValue *right)
{
    return &ir_build(builder, opcode, left->type, (IrValue *[]){left, right}, 2, (Bytes){0})->value;
}

IrInst *ir_build_load(IrBuilder *builder, IrLayout *layout, const IrType *type, IrValue *address, Bytes name)
{
    IrInst *load = ir_build(builder, OP_LOAD, type, &address, 1, name);
    load->alignment = ir_alignment_of(ir_abi_alignment(layout, type));
    return load;
}

IrInst *ir_build_store(IrBuilder *builder, IrLayout *layout, IrValue *value, IrValue *address)
{
    const IrType *nothing = ir_type_simple(layout->module, TYPE_VOID);
    IrInst *store = ir_build(builder, OP_STORE, nothing, (IrValue *[]){value, address}, 2, (Bytes){0});
    store->alignment = ir_alignment_of(ir_abi_alignment(layout, value->type));
    return store;
}

IrInst *ir_build_atomic(IrBuilder *builder, IrRmwOperation operation, IrValue *address, IrValue *value,
                        IrOrdering ordering)
{
    IrInst *update = ir_build(builder, OP_ATOMICRMW, value->type, (IrValue *[]){address, value}, 2, (Bytes){0});
    update->predicate = (uint8_t)operation;
    update->ordering = (uint8_t)ordering;
    update->alignment = ir_alignment_of(value->type->width / 8);
    return update;
}

IrInst *ir_build_call(IrBuilder *builder, IrFunction *callee, IrValue *const *arguments, uint32_t count,
                      const IrBundleSpec *bundles, uint32_t bundle_count)
{
    uint32_t total = count + 1, next = 0;
    for (uint32_t b = 0; b < bundle_count; b++)
        total += bundles[b].count;
    const IrType *type = callee->global.value_type;
    IrInst *inst = ir_build(builder, OP_CALL, type->element, NULL, total, (Bytes){0});
    inst->subject = type;
    *inst->call = (IrCall){.argument_count = count,
                           .bundle_count = bundle_count,
                           .bundles = ARENA_ARRAY(&builder_function(builder)->arena, IrBundle, bundle_count)};
    for (; next < count; next++)
        ir_set_operand(inst, next, arguments[next]);
    for (uint32_t b = 0; b < bundle_count; b++) {
        inst->call->bundles[b] = (IrBundle){bundles[b].tag, next, bundles[b].count};
        for (uint32_t i = 0; i < bundles[b].count; i++)
            ir_set_operand(inst, next++, bundles[b].operands[i]);
    }
    ir_set_operand(inst, next, &callee->global.value);
    return inst;
}
