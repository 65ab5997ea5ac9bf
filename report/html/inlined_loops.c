#include "report/html/inlined_loops.h"

#include "ir/call.h"
#include "ir/debug.h"
#include "report/why/calls.h"
#include "support/saturate.h"

static uint32_t depth_of(const InlinedFrame *frame)
{
    return frame ? frame->depth : 0;
}

static const InlinedFrame *frame_within(InlinedLoops *found, const MdNode *call, uint32_t allowed_depth)
{
    InlinedFrame *frame = pointer_map_get(&found->frames, call);
    if (frame || !call || !allowed_depth)
        return frame;
    const InlinedFrame *caller = frame_within(found, ir_location(call).inlined_at, allowed_depth - 1);
    frame = ARENA_NEW(found->arena, InlinedFrame);
    *frame = (InlinedFrame){caller, depth_of(caller) + 1};
    pointer_map_set(found->arena, &found->frames, call, frame);
    return frame;
}

const InlinedFrame *inlined_frame(InlinedLoops *found, const MdNode *call)
{
    return frame_within(found, call, DEEPEST_INLINING);
}

static const InlinedFrame *common_frame(const InlinedFrame *a, const InlinedFrame *b)
{
    while (a != b) {
        if (depth_of(a) > depth_of(b))
            a = a->caller;
        else
            b = b->caller;
    }
    return a;
}

typedef struct {
    const InlinedFrame *frame; /* the innermost that holds all the code seen so far */
    bool has_code;
    const MdNode *start; /* where clang says that the loop statement is; rustc does not */
} Evidence;

static void add_code(Evidence *evidence, const InlinedFrame *frame)
{
    evidence->frame = evidence->has_code ? common_frame(evidence->frame, frame) : frame;
    evidence->has_code = true;
}

static void read_block(InlinedLoops *found, const IrBlock *block, Evidence *evidence)
{
    IR_EACH_INST (inst, block) {
        IrLocation location = ir_location(inst->location);
        if (location.line && !ir_is_debug_call(inst) && ir_opcode(inst) != OP_PHI)
            add_code(evidence, inlined_frame(found, location.inlined_at));
    }
}

static void read_edges(InlinedLoops *found, const Cfg *cfg, BlockId block, const uint64_t *counts, Evidence *by_loop)
{
    const Loops *loops = found->loops;
    const MdNode *properties = md_attached(cfg->blocks[block]->last->attachments, ATTACH_LOOP);
    const MdNode *start = md_count(properties) > 1 ? md_as_node(md_at(properties, 1)) : NULL;
    GRAPH_EACH_EDGE (edge, &cfg->successors, block) {
        BlockId target = cfg->successors.target[edge];
        if (!is_loop_header(loops, target))
            continue;
        uint32_t loop = loops->innermost[target];
        if (!loop_has_block(loops, loop, block))
            found->entries[loop] = saturating_add(found->entries[loop], counts ? counts[edge] : 0);
        else if (md_is(start, DI_LOCATION))
            by_loop[loop].start = start;
    }
}

InlinedLoops inlined_loops_find(const Cfg *cfg, const uint64_t *edge_counts, Arena *arena)
{
    const Loops *loops = loops_compute(cfg, dominators_compute(cfg, arena), arena);
    InlinedLoops found = {loops, ARENA_ARRAY(arena, const InlinedFrame *, loops->count),
                          ARENA_ZEROED(arena, uint64_t, loops->count), .arena = arena};
    Evidence *by_loop = ARENA_ZEROED(arena, Evidence, loops->count);
    for (BlockId block = 0; loops->count && block < cfg->block_count; block++) {
        if (loops->innermost[block] != NO_LOOP)
            read_block(&found, cfg->blocks[block], &by_loop[loops->innermost[block]]);
        read_edges(&found, cfg, block, edge_counts, by_loop);
    }
    /* Inner loops follow the one that holds them. */
    for (uint32_t loop = loops->count; loop-- > 0;) {
        const Evidence *evidence = &by_loop[loop];
        found.owners[loop] =
            evidence->start ? inlined_frame(&found, ir_location(evidence->start).inlined_at) : evidence->frame;
        if (evidence->has_code && loops->items[loop].parent != NO_LOOP)
            add_code(&by_loop[loops->items[loop].parent], evidence->frame);
    }
    return found;
}

uint32_t inlined_loop_around(const InlinedLoops *found, BlockId block, const InlinedFrame *frame)
{
    uint32_t outermost = NO_LOOP;
    for (uint32_t loop = found->loops->innermost[block];
         loop != NO_LOOP && common_frame(found->owners[loop], frame) != found->owners[loop];
         loop = found->loops->items[loop].parent)
        outermost = loop;
    return outermost;
}
