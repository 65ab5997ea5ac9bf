#include "analysis/capture.h"

#include "analysis/pointer.h"
#include "ir/effects.h"

/* LLVM's limits, past which it assumes the worst. */
enum { MAX_USES = 100, MAX_BLOCKS = 32 };

typedef struct {
    bool escapes, passes_on;
} UseEffect;

static UseEffect effect_of_argument(const IrInst *call, uint32_t index)
{
    IrIntrinsic intrinsic = ir_called_intrinsic(call);
    if (index == call->operand_count - 1 || intrinsic == INTRINSIC_ASSUME)
        return (UseEffect){0};
    if (intrinsic == INTRINSIC_LAUNDER_INVARIANT_GROUP || intrinsic == INTRINSIC_STRIP_INVARIANT_GROUP)
        return (UseEffect){.passes_on = true};
    bool is_bulk = ir_intrinsic_is(intrinsic, COPIES_MEMORY | SETS_MEMORY | ELEMENTWISE_ATOMIC);
    if (is_bulk && call->call->argument_count == 4 && ir_is_one(ir_operand(call, 3)) &&
        ir_type_is_int(ir_operand(call, 3)->type, 1))
        return (UseEffect){.escapes = true};
    if (call->value.type->kind == TYPE_VOID && !ir_may_write(call))
        return (UseEffect){0};
    if (index >= call->call->argument_count) {
        const IrBundle *deopt = ir_call_bundle(call, BYTES("deopt"));
        return (UseEffect){.escapes = !deopt || index - deopt->first >= deopt->count};
    }
    IrCaptures captures = ir_argument_captures(call, index);
    return (UseEffect){captures.elsewhere & CAPTURE_PROVENANCE, captures.result != 0};
}

static bool stores_provenance(const IrInst *store)
{
    const MdNode *stated = md_attached(store->attachments, ATTACH_CAPTURES);
    for (uint32_t i = 0; i < md_count(stated); i++)
        if (bytes_ends_with(md_as_text(md_at(stated, i)), BYTES("provenance")))
            return true;
    return !stated;
}

static UseEffect effect_of(const IrUse *use)
{
    const IrInst *user = use->user;
    uint32_t index = (uint32_t)(use - user->operands);
    bool is_volatile = user->flags & IR_VOLATILE;
    switch (ir_opcode(user)) {
    case OP_CALL:
    case OP_INVOKE:
        return effect_of_argument(user, index);
    case OP_LOAD:
        return (UseEffect){.escapes = is_volatile};
    case OP_STORE:
        return (UseEffect){.escapes = index == 0 ? stores_provenance(user) : is_volatile};
    case OP_ATOMICRMW:
    case OP_CMPXCHG:
        return (UseEffect){.escapes = is_volatile || index > 0};
    case OP_GEP:
        return (UseEffect){user->value.type->kind == TYPE_VECTOR, user->value.type->kind != TYPE_VECTOR};
    case OP_BITCAST:
    case OP_ADDRSPACECAST:
    case OP_PHI:
    case OP_SELECT:
        return (UseEffect){.passes_on = true};
    case OP_RET:
    case OP_VA_ARG:
    case OP_ICMP:
    case OP_PTRTOADDR:
        return (UseEffect){0};
    default:
        return (UseEffect){.escapes = true};
    }
}

static void spread_from(Escapes *escapes, const IrBlock *start, Arena *arena)
{
    const IrBlock *found[MAX_BLOCKS] = {start};
    uint32_t count = 1;
    for (uint32_t next = 0; next < count; next++) {
        const IrInst *terminator = found[next]->last;
        for (uint32_t slot = 0; slot < ir_successor_count(terminator); slot++) {
            const IrBlock *target = ir_successor(terminator, slot);
            int_set_add(arena, &escapes->reached_blocks, (uintptr_t)target);
            uint32_t at = 0;
            while (at < count && found[at] != target)
                at++;
            if (at == count)
                found[count++] = target;
            if (count == MAX_BLOCKS) {
                escapes->in_every_block = true;
                return;
            }
        }
    }
}

Escapes escapes_find(const IrValue *pointer, Arena *arena)
{
    Escapes escapes = {0};
    const IrValue *derived[MAX_USES + 1] = {pointer};
    uint32_t derived_count = 1, use_count = 0;
    for (uint32_t next = 0; next < derived_count; next++) {
        IR_EACH_USE (use, derived[next]) {
            if (++use_count > MAX_USES)
                return (Escapes){.anywhere = true};
            UseEffect effect = effect_of(use);
            if (effect.escapes) {
                ARRAY_PUSH(arena, &escapes.escapes, use->user);
                spread_from(&escapes, use->user->block, arena);
            }
            uint32_t at = 0;
            while (effect.passes_on && at < derived_count && derived[at] != &use->user->value)
                at++;
            if (effect.passes_on && at == derived_count)
                derived[derived_count++] = &use->user->value;
        }
    }
    return escapes;
}

bool escapes_at(const Escapes *escapes, const IrInst *inst)
{
    for (size_t i = 0; i < escapes->escapes.count; i++)
        if (escapes->escapes.items[i] == inst)
            return true;
    return false;
}

bool escapes_precede(const Escapes *escapes, const IrInst *inst, bool passed)
{
    if (escapes->anywhere || passed)
        return true;
    /* An instruction's own escape does not count, even in a loop. */
    if (!inst->block->previous || (escapes->escapes.count == 1 && escapes_at(escapes, inst)))
        return false;
    return escapes->in_every_block || int_map_find(&escapes->reached_blocks, (uintptr_t)inst->block);
}
