#include "report/html/flow.h"

#include "analysis/block_freq.h"
#include "analysis/weights.h"
#include "ir/call.h"
#include "ir/debug.h"
#include "report/why/calls.h"
#include "report/why/program.h"

#include <stdlib.h>

typedef struct {
    const Survey *survey;
    Arena *arena;
    IntMap files; /* by DIFile */

    /* Of the current function. */
    FunctionFlow *flow;
    IntMap lines; /* positions in its list */
    Arena scratch;
} Tracer;

static const SourceName *file_of(Tracer *tracer, const MdNode *scope)
{
    const MdNode *file = md_as_node(md_get(scope, KEY_FILE));
    Bytes name = md_as_text(md_get(file, KEY_FILENAME));
    if (!name.size)
        return NULL;
    MapValue *slot = int_map_put(NULL, &tracer->files, (uintptr_t)file, NULL);
    if (!slot->pointer) {
        Arena *arena = tracer->arena;
        SourceName kept = {arena_bytes(arena, md_as_text(md_get(file, KEY_DIRECTORY))), arena_bytes(arena, name),
                           arena_bytes(arena, md_as_text(md_get(file, KEY_CHECKSUM)))};
        slot->pointer = ARENA_COPY(arena, SourceName, &kept, 1);
    }
    return slot->pointer;
}

/* A line ran as often as its hottest code. Without `may_raise`, only the first count is taken. */
static void count_line(Tracer *tracer, LineCount line, const MdNode *inlined_at, bool may_raise)
{
    if (!line.file || !line.line)
        return;
    bool is_new;
    uint64_t key = hash_mix(hash_mix_pointer(hash_mix_pointer(0, inlined_at), line.file), line.line);
    MapValue *slot = int_map_put(&tracer->scratch, &tracer->lines, key, &is_new);
    FunctionFlow *flow = tracer->flow;
    if (is_new) {
        slot->number = flow->lines.count;
        ARRAY_PUSH(&tracer->scratch, &flow->lines, line);
    } else if (may_raise) {
        flow->lines.items[slot->number].count = MAX(flow->lines.items[slot->number].count, line.count);
    }
}

/* The calls that were inlined on the way to a location ran as often as the first of their code, loops aside. */
static void trace_location(Tracer *tracer, const MdNode *node, FlowBlock *block, bool counts_lines)
{
    FunctionFlow *flow = tracer->flow;
    for (uint32_t depth = 0; node && depth < DEEPEST_INLINING; depth++) {
        IrLocation location = ir_location(node);
        const SourceName *file = file_of(tracer, location.scope);
        bool is_own = !location.inlined_at && file && flow->file && bytes_equal(file->name, flow->file->name);
        if (counts_lines)
            count_line(tracer, (LineCount){file, location.line, is_own, block->count}, location.inlined_at, !depth);
        if (is_own) {
            flow->last_line = MAX(flow->last_line, location.line);
            block->line = block->line ? block->line : location.line;
        }
        node = location.inlined_at;
    }
}

static void trace_blocks(Tracer *tracer, const Cfg *cfg, const uint64_t *of_block, const uint64_t *of_edge,
                         bool counts_lines)
{
    FunctionFlow *flow = tracer->flow;
    ARRAY_RESERVE(tracer->arena, &flow->blocks, cfg->block_count);
    ARRAY_RESERVE(tracer->arena, &flow->edges, graph_edge_count(&cfg->successors));
    for (BlockId id = 0; id < cfg->block_count; id++) {
        FlowBlock block = {arena_bytes(tracer->arena, cfg->blocks[id]->name), 0, of_block ? of_block[id] : 0};
        const MdNode *previous = NULL;
        IR_EACH_INST (inst, cfg->blocks[id]) {
            if (inst->location == previous || ir_is_debug_call(inst) || ir_opcode(inst) == OP_PHI)
                continue;
            previous = inst->location;
            trace_location(tracer, inst->location, &block, counts_lines);
        }
        ARRAY_PUSH(tracer->arena, &flow->blocks, block);
        GRAPH_EACH_EDGE (edge, &cfg->successors, id)
            ARRAY_PUSH(tracer->arena, &flow->edges,
                       (FlowEdge){id, cfg->successors.target[edge], of_edge ? of_edge[edge] : 0});
    }
}

static void trace_weights(Tracer *tracer, IrFunction *ir, uint64_t entry, bool counts_lines)
{
    FlowAnalysis analysis = flow_analyse(ir, &tracer->scratch);
    const Cfg *cfg = analysis.cfg;
    const uint64_t *freqs = analysis.freqs->of_block;
    uint64_t *of_block = ARENA_ARRAY(&tracer->scratch, uint64_t, cfg->block_count);
    uint64_t *of_edge = ARENA_ARRAY(&tracer->scratch, uint64_t, graph_edge_count(&cfg->successors));
    for (BlockId id = 0; id < cfg->block_count; id++) {
        of_block[id] = block_count_from_freq(entry, freqs[0], freqs[id]);
        GRAPH_EACH_EDGE (edge, &cfg->successors, id)
            of_edge[edge] =
                block_count_from_freq(entry, freqs[0], probability_scale(analysis.probs->of_edge[edge], freqs[id]));
    }
    tracer->flow->origin = FLOW_ESTIMATED;
    trace_blocks(tracer, cfg, of_block, of_edge, counts_lines);
}

static void count_sampled_lines(Tracer *tracer, const SurveyFunction *function)
{
    const FunctionFlow *flow = tracer->flow;
    ARRAY_EACH (record, &function->record->samples->body) {
        uint32_t line = function->line + sample_location_line(record->location);
        if (line <= flow->last_line)
            count_line(tracer, (LineCount){flow->file, line, true, record->count}, NULL, true);
    }
}

static bool trace_unmeasured(Tracer *tracer, const SurveyFunction *function, IrFunction *annotated, Error *err)
{
    const ProfileRecords *profile = &tracer->survey->profile;
    bool has_profile = module_carries_profile(function->module->ir);
    bool has_lines = profile->is_sampled && !profile->flat.traits.probe_based && function->fate == FATE_APPLIED;
    uint64_t entry;
    if (!ir_body_load(annotated, err))
        return false;
    if ((has_profile || (profile->is_sampled && fate_is_used(function->fate))) && ir_has_body(annotated) &&
        entry_count_get(annotated, &entry))
        trace_weights(tracer, annotated, entry, !has_lines);
    else
        trace_blocks(tracer, cfg_build(survey_ir_function(function), &tracer->scratch), NULL, NULL, false);
    if (has_lines)
        count_sampled_lines(tracer, function);
    return true;
}

static bool trace_function(Tracer *tracer, const SurveyFunction *function, IrFunction *annotated, Error *err)
{
    FunctionFlow *flow = tracer->flow;
    flow->file = file_of(tracer, md_attached(survey_ir_function(function)->global.attachments, ATTACH_DBG));
    flow->last_line = function->line;
    const InstrCounts *counts;
    if (!survey_counts(tracer->survey, function, &tracer->scratch, &counts, err))
        return false;
    if (!counts || module_carries_profile(function->module->ir))
        return trace_unmeasured(tracer, function, annotated, err);
    flow->origin = FLOW_MEASURED;
    count_line(tracer, (LineCount){flow->file, function->line, true, counts->entry}, NULL, true);
    trace_blocks(tracer, counts->plan->function->cfg, counts->of_node, counts->of_cfg_edge, true);
    return true;
}

bool module_flows(const Survey *survey, const SurveyModule *module, IrModule *annotated, FunctionFlow *flows,
                  Arena *arena, Error *err)
{
    Tracer tracer = {survey, arena};
    bool ok = true;
    for (size_t i = 0; ok && i < module->function_count; i++) {
        const SurveyFunction *function = &module->functions[i];
        if (function->is_copy)
            continue;
        FunctionFlow *flow = tracer.flow = &flows[i];
        tracer.lines = (IntMap){0};
        ok = trace_function(&tracer, function, annotated->functions.items[function->index], err);
        flow->lines.items = ARENA_COPY(arena, LineCount, flow->lines.items, flow->lines.count);
        flow->lines.capacity = flow->lines.count;
        survey_unload(function);
        arena_reset(&tracer.scratch);
    }
    free(tracer.files.entries);
    arena_free(&tracer.scratch);
    return ok && ir_module_check_metadata(module->ir, err);
}
