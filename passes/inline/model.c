/* What the cost model remembers about functions. */
#include "passes/inline/model.h"

#include "analysis/block_freq.h"
#include "analysis/weights.h"
#include "ir/effects.h"
#include "passes/inline/walk_memory.h"
#include "support/memory.h"

FunctionFacts *model_facts(CostModel *model, const IrFunction *function)
{
    while (model->facts.count <= function->global.value.id)
        ARRAY_PUSH(NULL, &model->facts, (FunctionFacts){0});
    return &model->facts.items[function->global.value.id];
}

CostModel *cost_model_create(IrModule *module, const InlineCostOptions *options, const Hotness *hotness,
                             const GlobalUses *uses)
{
    CostModel *model = checked_calloc(1, sizeof *model);
    *model = (CostModel){module, options, hotness, uses};
    ir_layout_init(&model->layout, module);
    model->targets.layout = &model->layout;
    model->has_semantic_interposition = md_as_number(ir_module_flag(module, BYTES("SemanticInterposition"))) != 0;
    model->facts.count = model->facts.capacity = module->global_limit;
    model->facts.items = checked_calloc(module->global_limit + 1, sizeof(FunctionFacts));
    return model;
}

static void free_facts(FunctionFacts *facts)
{
    free(facts->frequencies.items);
    free(facts->ephemeral.entries);
    free(facts->loop_headers.items);
    free(facts->never_simplifies);
    walk_memory_free(facts->walks);
    *facts = (FunctionFacts){0};
}

void cost_model_destroy(CostModel *model)
{
    if (!model)
        return;
    ARRAY_EACH (facts, &model->facts)
        free_facts(facts);
    free(model->facts.items);
    for (size_t i = 0; i < COUNT_OF(model->tables); i++) {
        free(model->tables[i].values.items);
        free(model->tables[i].blocks.items);
    }
    arena_free(&model->targets.arena);
    ir_layout_free(&model->layout);
    arena_free(&model->arena);
    arena_free(&model->scratch);
    free(model);
}

void cost_model_forget(CostModel *model, const IrFunction *function)
{
    free_facts(model_facts(model, function));
}

void cost_model_note_edit(CostModel *model, const IrFunction *function, bool self_uses_changed)
{
    FunctionFacts *facts = model_facts(model, function);
    FunctionFacts kept = {facts->frequencies, .calls_itself = self_uses_changed ? FACT_UNKNOWN : facts->calls_itself};
    facts->frequencies = (U64Array){0};
    free_facts(facts);
    *facts = kept;
}

void cost_model_listen(CostModel *model, ObstacleListener listener)
{
    model->listener = listener;
}

void cost_model_use_frequencies(CostModel *model)
{
    model->uses_frequencies = true;
}

/* The analyses renumber the blocks, while tables by their ids are in use here. */
typedef struct {
    U32Array in_order;
    uint32_t limit;
} BlockIds;

static BlockIds save_block_ids(const IrFunction *function, Arena *scratch)
{
    BlockIds ids = {.limit = function->block_limit};
    IR_EACH_BLOCK (block, function)
        ARRAY_PUSH(scratch, &ids.in_order, block->value.id);
    return ids;
}

static void restore_block_ids(const Cfg *cfg, BlockIds ids)
{
    for (size_t i = 0; i < ids.in_order.count; i++)
        cfg->blocks[i]->value.id = ids.in_order.items[i];
    cfg->function->block_limit = ids.limit;
}

U64Array *cost_model_frequencies(CostModel *model, IrFunction *function, Arena *scratch)
{
    U64Array *frequencies = &model_facts(model, function)->frequencies;
    if (frequencies->count)
        return frequencies;
    ArenaMark mark = arena_mark(scratch);
    BlockIds ids = save_block_ids(function, scratch);
    Release modelled = release_traits(DEFAULT_RELEASE);
    FlowAnalysis flow = flow_of_cfg(cfg_build(function, scratch), &(BranchProbOptions){&modelled}, scratch);
    restore_block_ids(flow.cfg, ids);
    *frequencies = (U64Array){checked_calloc(ids.limit, sizeof(uint64_t)), ids.limit, ids.limit};
    for (BlockId block = 0; block < flow.cfg->block_count; block++)
        frequencies->items[ids.in_order.items[block]] = flow.freqs->of_block[block];
    arena_rewind(scratch, mark);
    return frequencies;
}

uint64_t model_block_frequency(CostModel *model, const IrBlock *block)
{
    const U64Array *frequencies = cost_model_frequencies(model, block->function, &model->scratch);
    return block->value.id < frequencies->count ? frequencies->items[block->value.id] : 0;
}

ProfileCount cost_model_block_count(CostModel *model, const IrBlock *block)
{
    uint64_t entry_count;
    if (!entry_count_get(block->function, &entry_count))
        return (ProfileCount){0};
    uint64_t entry_frequency = model_block_frequency(model, block->function->first);
    return (ProfileCount){
        true, block_count_from_freq(entry_count, MAX(entry_frequency, 1), model_block_frequency(model, block))};
}

typedef struct {
    Arena *scratch;
    IntMap *ephemeral;
    IntMap seen;
    ARRAY(const IrInst *) candidates;
} EphemeralSearch;

static void add_ephemeral(EphemeralSearch *search, const IrInst *inst)
{
    int_set_add(NULL, search->ephemeral, (uintptr_t)inst);
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        const IrInst *operand = ir_as_inst(ir_operand(inst, i));
        if (operand && int_set_add(search->scratch, &search->seen, (uintptr_t)operand) &&
            !ir_has_side_effects(operand) && !ir_is_terminator(operand))
            ARRAY_PUSH(search->scratch, &search->candidates, operand);
    }
}

static bool serves_only(const IrInst *inst, const IntMap *users)
{
    IR_EACH_USE (use, &inst->value)
        if (!int_map_find(users, (uintptr_t)use->user))
            return false;
    return true;
}

void cost_model_prepare_callee(CostModel *model, const IrFunction *function, Arena *scratch)
{
    FunctionFacts *facts = model_facts(model, function);
    if (facts->has_ephemeral)
        return;
    facts->has_ephemeral = true;
    if (!ir_module_find(model->module, BYTES("llvm.assume")))
        return;
    ArenaMark mark = arena_mark(scratch);
    EphemeralSearch search = {scratch, &facts->ephemeral};
    IR_EACH_BLOCK (block, function)
        IR_EACH_INST (inst, block)
            if (ir_called_intrinsic(inst) == INTRINSIC_ASSUME)
                add_ephemeral(&search, inst);
    for (size_t i = 0; i < search.candidates.count; i++)
        if (serves_only(search.candidates.items[i], &facts->ephemeral))
            add_ephemeral(&search, search.candidates.items[i]);
    arena_rewind(scratch, mark);
}

IntMap model_ephemeral_values(CostModel *model, const IrFunction *function)
{
    cost_model_prepare_callee(model, function, &model->scratch);
    return model_facts(model, function)->ephemeral;
}

const FunctionFacts *model_find_loops(CostModel *model, IrFunction *function)
{
    FunctionFacts *facts = model_facts(model, function);
    if (facts->has_loop_headers)
        return facts;
    BlockIds ids = save_block_ids(function, &model->scratch);
    const Cfg *cfg = cfg_build(function, &model->scratch);
    const Loops *loops = loops_compute(cfg, dominators_compute(cfg, &model->scratch), &model->scratch);
    for (uint32_t loop = 0; loop < loops->count; loop += loops->items[loop].size)
        ARRAY_PUSH(NULL, &facts->loop_headers, cfg->blocks[loops->items[loop].header]);
    restore_block_ids(cfg, ids);
    facts->has_loop_headers = true;
    return facts;
}

static bool has_call_with_operand(const IrFunction *function, const IrValue *operand)
{
    IR_EACH_BLOCK (block, function)
        IR_EACH_INST (inst, block)
            for (uint32_t i = 0; ir_is_call(inst) && i < inst->operand_count; i++)
                if (ir_operand(inst, i) == operand)
                    return true;
    return false;
}

bool model_calls_itself(CostModel *model, const IrFunction *function)
{
    FunctionFacts *facts = model_facts(model, function);
    if (facts->calls_itself == FACT_UNKNOWN)
        facts->calls_itself = has_call_with_operand(function, &function->global.value) ? FACT_YES : FACT_NO;
    return facts->calls_itself == FACT_YES;
}
