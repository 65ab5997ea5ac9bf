#include "passes/instr/edge_split.h"

#include "ir/build.h"
#include "ir/call.h"
#include "ir/constant.h"
#include "ir/module.h"
#include "support/buffer.h"

MdNode *location_for_code_before(const IrInst *inst)
{
    if (inst->block->function->global.module->release.debug_calls_lend_no_location)
        while (ir_is_debug_call(inst))
            inst = inst->next;
    return inst->location;
}

/* The entries of each block's first phi, by where they come from. There may be thousands, wanted in any order. */
typedef struct {
    Arena *arena;
    uint32_t **next; /* by block and entry: the next entry from the same block */
    IntMap first;    /* by edge_key: the first entry that has not moved */
} PhiEntries;

static uint64_t edge_key(const IrBlock *from, const IrBlock *to)
{
    return (uint64_t)from->value.id << 32 | to->value.id;
}

static uint32_t take_entry(PhiEntries *entries, const IrInst *phi, const IrBlock *from)
{
    uint32_t **next = &entries->next[phi->block->value.id];
    if (!*next) {
        *next = ARENA_ARRAY(entries->arena, uint32_t, phi->operand_count);
        for (uint32_t i = phi->operand_count; i-- > 0;) {
            MapValue *first =
                int_map_put(entries->arena, &entries->first, edge_key(phi->incoming[i], phi->block), NULL);
            (*next)[i] = (uint32_t)first->number;
            first->number = i;
        }
    }
    MapValue *first = int_map_find(&entries->first, edge_key(from, phi->block));
    uint32_t index = (uint32_t)first->number;
    first->number = (*next)[index];
    return index;
}

/* One entry of each phi moves. As in LLVM, the place found in one phi is tried first in the next. */
static void move_phi_entries(IrBlock *target, const IrBlock *from, IrBlock *to, PhiEntries *entries)
{
    if (ir_opcode(target->first) != OP_PHI)
        return;
    uint32_t index = take_entry(entries, target->first, from);
    IR_EACH_PHI (phi, target) {
        if (phi->incoming[index] != from)
            index = ir_phi_index(phi, from);
        ir_phi_set_block(phi, index, to);
    }
}

/* Until label constraints ("!i") came, an indirect target of callbr was among its arguments too. */
static void move_block_address(IrInst *call, const IrBlock *from, const IrBlock *to)
{
    IrFunction *function = from->function;
    const IrValue *callee = ir_callee(call);
    if (callee->kind != VALUE_ASM || bytes_find(((const IrAsm *)callee)->constraints, BYTES("!")) != BYTES_NOT_FOUND)
        return;
    for (uint32_t i = 0; i < call->call->argument_count; i++) {
        const IrValue *argument = ir_operand(call, i);
        if (argument->kind == VALUE_BLOCK_ADDRESS && ((const IrBlockAddress *)argument)->function == function &&
            ir_addressed_block((const IrBlockAddress *)argument) == from)
            ir_set_operand(
                call, i,
                ir_const_block_address(function->global.module, argument->type, function, to->name, IR_NO_NUMBER));
    }
}

static IrBlock *split_edge(IrBlock *source, uint32_t slot, const Release *release, Buffer *name, PhiEntries *entries)
{
    IrFunction *function = source->function;
    IrInst *terminator = source->last;
    IrBlock *target = ir_successor(terminator, slot);
    name->size = 0;
    buffer_bytes(name, source->name);
    buffer_char(name, '.');
    buffer_bytes(name, target->name);
    BUFFER_LITERAL(name, "_crit_edge");

    IrBlock *block = ir_block_create(function, buffer_view(name));
    ir_block_place(block, source->next);
    IrBuilder builder = {ir_at_end(block), terminator->location};
    IrInst *branch = ir_build_br(&builder, target);
    MdNode *loop = ir_attached(terminator, ATTACH_LOOP);
    if (loop && release->split_edge_keeps_loop)
        ir_attach(function, branch, ATTACH_LOOP, loop);
    ir_set_successor(terminator, slot, block);
    if (ir_opcode(terminator) == OP_CALLBR && slot > 0)
        move_block_address(terminator, target, block);
    move_phi_entries(target, source, block, entries);
    return block;
}

IrBlock **plan_split_edges(const InstrPlan *plan)
{
    const Cfg *cfg = plan->function->cfg;
    IrBlock **blocks = ARENA_ARRAY(plan->function->arena, IrBlock *, plan->node_count);
    memcpy(blocks, cfg->blocks, cfg->block_count * sizeof(IrBlock *));
    blocks[plan->outside] = NULL;
    Buffer name = {0};
    PhiEntries entries = {plan->function->arena};
    entries.next = ARENA_ZEROED(entries.arena, uint32_t *, cfg->blocks[0]->function->block_limit);
    for (uint32_t i = 0; i < plan_split_count(plan); i++) {
        const PlanEdge *edge = plan_split_edge(plan, i);
        blocks[edge->target] = split_edge(blocks[edge->source], edge->cfg_edge - cfg->successors.first[edge->source],
                                          plan->release, &name, &entries);
    }
    buffer_free(&name);
    return blocks;
}
