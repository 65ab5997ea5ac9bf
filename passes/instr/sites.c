#include "passes/instr/sites.h"

#include "ir/call.h"
#include "ir/constant.h"
#include "ir/layout.h"
#include "passes/value_profile.h"

static bool has_memcmp_type(const IrFunction *callee)
{
    const IrType *type = callee->global.value_type;
    if (type->member_count != 3 || type->members[0]->kind != TYPE_POINTER || type->members[1]->kind != TYPE_POINTER ||
        type->members[SIZE_ARGUMENT]->kind != TYPE_INT)
        return false;
    IrLayout layout;
    ir_layout_init(&layout, callee->global.module);
    uint32_t size_bits = ir_index_bits(&layout, 0);
    ir_layout_free(&layout);
    return !type->is_vararg && ir_type_is_int(type->element, MIN(size_bits, 32)) &&
           type->members[SIZE_ARGUMENT]->width == size_bits;
}

static bool calls_memcmp(const IrInst *call, const IrFunction *callee)
{
    Bytes name = callee->global.name;
    if (name.size > sizeof "memcmp")
        return false;
    bytes_consume(&name, BYTES("\1"));
    return (bytes_equal(name, BYTES("memcmp")) || bytes_equal(name, BYTES("bcmp"))) &&
           (!ir_call_has_attr(call, ATTR_NOBUILTIN) || ir_call_has_attr(call, ATTR_BUILTIN)) && has_memcmp_type(callee);
}

bool call_has_varying_size(const IrInst *call, bool with_memcmp)
{
    if (call->call->argument_count <= SIZE_ARGUMENT)
        return false;
    const IrValue *size = ir_operand(call, SIZE_ARGUMENT);
    const IrFunction *callee =
        size->kind != VALUE_INT && size->type->kind == TYPE_INT ? ir_called_function(call) : NULL;
    if (callee && callee->intrinsic == INTRINSIC_NONE)
        return with_memcmp && calls_memcmp(call, callee);
    return callee && ir_intrinsic_is(callee->intrinsic, COPIES_MEMORY | SETS_MEMORY);
}

Sites sites_find(const Cfg *cfg, const PlanOptions *options, Arena *arena)
{
    Sites sites = {0};
    bool count_selects = options->count_selects && !options->entry_coverage && !options->block_coverage;
    for (BlockId block = 0; block < cfg->block_count; block++) {
        IR_EACH_INST (inst, cfg->blocks[block]) {
            IrOpcode opcode = ir_opcode(inst);
            if (ir_is_call(inst)) {
                if (ir_call_is_indirect(inst) && !options->context_sensitive)
                    ARRAY_PUSH(arena, &sites.values[VALUE_CALL_TARGET], (Site){inst, inst, block});
                else if (opcode == OP_CALL && call_has_varying_size(inst, options->profile_memcmp))
                    ARRAY_PUSH(arena, &sites.values[VALUE_MEMOP_SIZE], (Site){inst, inst, block});
            } else if (opcode == OP_SELECT) {
                if (count_selects && ir_operand(inst, 0)->type->kind != TYPE_VECTOR)
                    ARRAY_PUSH(arena, &sites.selects, (Site){inst, inst, block});
            } else if (opcode == OP_CATCHSWITCH || opcode == OP_CLEANUPPAD) {
                sites.has_funclets = true;
            }
        }
    }
    return sites;
}

/* NULL after a terminator. */
static IrInst *first_place_after(const IrInst *inst)
{
    IrInst *next = inst->next;
    while (next && (ir_opcode(next) == OP_PHI || ir_is_eh_pad(next) || ir_is_debug_call(next)))
        next = next->next;
    return next;
}

void sites_add_vtables(Sites *sites, Arena *arena)
{
    ARRAY_EACH (call, &sites->values[VALUE_CALL_TARGET]) {
        IrInst *vtable = value_profile_vtable(call->inst), *position = vtable ? first_place_after(vtable) : NULL;
        if (position)
            ARRAY_PUSH(arena, &sites->values[VALUE_VTABLE], (Site){vtable, position, block_id(vtable->block)});
    }
}

IrValue *site_value(const Site *site, ValueKind kind)
{
    if (kind == VALUE_VTABLE)
        return &site->inst->value;
    return kind == VALUE_CALL_TARGET ? ir_callee(site->inst) : ir_operand(site->inst, SIZE_ARGUMENT);
}
