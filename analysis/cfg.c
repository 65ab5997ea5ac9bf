#include "analysis/cfg.h"

#include "ir/call.h"

Cfg *cfg_build(IrFunction *function, Arena *arena)
{
    Cfg *cfg = ARENA_NEW(arena, Cfg);
    cfg->function = function;
    cfg->blocks = ARENA_ARRAY(arena, IrBlock *, function->block_limit);
    uint32_t *first = ARENA_ARRAY(arena, uint32_t, function->block_limit + 1);
    uint32_t count = 0, edge_count = 0;
    IR_EACH_BLOCK (block, function) {
        first[count] = edge_count;
        edge_count += ir_successor_count(block->last);
        cfg->blocks[count] = block;
        block->value.id = count++;
    }
    first[count] = edge_count;
    cfg->block_count = count;

    Graph out = {count, first, ARENA_ARRAY(arena, BlockId, edge_count)};
    Graph in = {count, ARENA_ARRAY(arena, uint32_t, count + 1), ARENA_ARRAY(arena, BlockId, edge_count)};
    uint32_t incoming = 0;
    for (BlockId id = 0; id < count; id++) {
        const IrBlock *block = cfg->blocks[id];
        GRAPH_EACH_EDGE (edge, &out, id)
            out.target[edge] = block_id(ir_successor(block->last, edge - first[id]));
        in.first[id] = incoming;
        IR_EACH_USE (use, &block->value)
            if (ir_is_terminator(use->user) && incoming < edge_count)
                in.target[incoming++] = block_id(use->user->block);
    }
    in.first[count] = incoming;
    cfg->successors = out;
    cfg->predecessors = in;
    cfg->walk = graph_walk(&out, 0, arena);
    return cfg;
}

bool is_coroutine_exit(const IrInst *terminator, const IrBlock *target)
{
    if (ir_opcode(terminator) != OP_SWITCH || !attr_has(target->function->attrs.function, ATTR_PRESPLITCOROUTINE))
        return false;
    const IrInst *condition = ir_as_inst(ir_operand(terminator, 0));
    return condition && ir_called_intrinsic(condition) == INTRINSIC_CORO_SUSPEND &&
           ir_successor(terminator, 0) == target;
}
