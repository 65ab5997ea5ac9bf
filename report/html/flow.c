#include "report/html/flow.h"

#include "analysis/block_freq.h"
#include "analysis/weights.h"
#include "ir/call.h"
#include "ir/debug.h"
#include "ir/read.h"
#include "report/html/inlined_loops.h"
#include "report/why/calls.h"
#include "report/why/program.h"

#include <stdlib.h>

typedef struct {
    const Survey *survey;
    Arena *arena;
    IntMap files; /* by DIFile */
    BytesMap callees;

    /* Of the current function. */
    FunctionFlow *flow;
    IrFunction *plain; /* without the profile */
    MdNode *subprogram;
    IntMap lines; /* positions in its list */
    InlinedLoops loops;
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

static uint64_t source_identity(const MdNode *subprogram)
{
    Bytes name = md_as_text(md_get(subprogram, KEY_NAME));
    return hash_mix(hash_bytes(bytes_split(&name, '<')), md_as_number(md_get(subprogram, KEY_LINE)));
}

/* A line ran as often as its hottest code. */
static void count_line(Tracer *tracer, const SourceName *file, IrLocation location, bool is_own, uint64_t count)
{
    if (!file || !location.line)
        return;
    bool is_new;
    uint64_t key = hash_mix(hash_mix_pointer(hash_mix_pointer(0, location.inlined_at), file), location.line);
    MapValue *slot = int_map_put(&tracer->scratch, &tracer->lines, key, &is_new);
    FunctionFlow *flow = tracer->flow;
    if (is_new) {
        slot->number = flow->lines.count;
        ARRAY_PUSH(&tracer->scratch, &flow->lines,
                   (LineCount){file, location.line, is_own, 0, source_identity(ir_scope_subprogram(location.scope))});
    }
    flow->lines.items[slot->number].count = MAX(flow->lines.items[slot->number].count, count);
}

static void count_own_line(Tracer *tracer, uint32_t line, uint64_t count)
{
    count_line(tracer, tracer->flow->file, (IrLocation){line, .scope = tracer->subprogram}, true, count);
}

typedef struct {
    uint32_t line;     /* in the function's own file, or 0 */
    IrLocation callee; /* the place in the function that is called there; without a scope for its own code */
} OwnPlace;

/* Counts a location, and each call that was inlined on the way to it. */
static OwnPlace trace_location(Tracer *tracer, const MdNode *node, BlockId block, const uint64_t *count)
{
    FunctionFlow *flow = tracer->flow;
    IrLocation inner = {0};
    for (uint32_t depth = 0; node && depth < DEEPEST_INLINING; depth++) {
        IrLocation location = ir_location(node);
        const SourceName *file = file_of(tracer, location.scope);
        bool is_own = !location.inlined_at && file && flow->file && bytes_equal(file->name, flow->file->name);
        if (count) {
            InlinedLoops *loops = &tracer->loops;
            uint32_t loop = inlined_loop_around(loops, block, inlined_frame(loops, location.inlined_at));
            count_line(tracer, file, location, is_own, loop == NO_LOOP ? *count : MIN(*count, loops->entries[loop]));
        }
        if (is_own) {
            flow->last_line = MAX(flow->last_line, location.line);
            return (OwnPlace){location.line, inner};
        }
        inner = location;
        node = location.inlined_at;
    }
    return (OwnPlace){0};
}

static const InlinedPlace *keep_inlined_place(Tracer *tracer, IrLocation location)
{
    Bytes callee = ir_subprogram_symbol(ir_scope_subprogram(location.scope));
    InlinedPlace place = {bytes_set_keep(NULL, &tracer->callees, callee, tracer->arena),
                          file_of(tracer, location.scope), location.line};
    return ARENA_COPY(tracer->arena, InlinedPlace, &place, 1);
}

/* A block goes by its first own code, whose line ran at least as often. One without any says that it is inlined. */
static FlowBlock trace_block(Tracer *tracer, const IrBlock *ir, uint64_t count, bool counts_lines)
{
    OwnPlace own = {0}, inlined = {0};
    const MdNode *previous = NULL;
    IR_EACH_INST (inst, ir) {
        if (inst->location == previous || ir_is_debug_call(inst) || ir_opcode(inst) == OP_PHI)
            continue;
        previous = inst->location;
        OwnPlace place = trace_location(tracer, inst->location, block_id(ir), counts_lines ? &count : NULL);
        OwnPlace *first = place.callee.scope ? &inlined : &own;
        if (!first->line)
            *first = place;
    }
    bool is_inlined = inlined.line && (!own.line || inlined_loop_around(&tracer->loops, block_id(ir), NULL) != NO_LOOP);
    return (FlowBlock){arena_bytes(tracer->arena, ir->name), is_inlined ? inlined.line : own.line, count,
                       is_inlined ? keep_inlined_place(tracer, inlined.callee) : NULL};
}

static void trace_blocks(Tracer *tracer, const Cfg *cfg, const uint64_t *of_block, const uint64_t *of_edge,
                         bool counts_lines)
{
    FunctionFlow *flow = tracer->flow;
    tracer->loops = inlined_loops_find(cfg, of_edge, &tracer->scratch);
    ARRAY_RESERVE(tracer->arena, &flow->blocks, cfg->block_count);
    ARRAY_RESERVE(tracer->arena, &flow->edges, graph_edge_count(&cfg->successors));
    for (BlockId id = 0; id < cfg->block_count; id++) {
        ARRAY_PUSH(tracer->arena, &flow->blocks,
                   trace_block(tracer, cfg->blocks[id], of_block ? of_block[id] : 0, counts_lines));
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
            count_own_line(tracer, line, record->count);
    }
}

static bool trace_unmeasured(Tracer *tracer, const SurveyFunction *function, IrFunction *annotated, Error *err)
{
    const ProfileRecords *profile = &tracer->survey->profile;
    bool has_profile = function->module->carries_profile;
    bool has_lines = profile->is_sampled && !profile->flat.traits.probe_based && function->fate == FATE_APPLIED;
    uint64_t entry;
    if (!ir_body_load(annotated, err))
        return false;
    if ((has_profile || (profile->is_sampled && fate_is_used(function->fate))) && ir_has_body(annotated) &&
        entry_count_get(annotated, &entry))
        trace_weights(tracer, annotated, entry, !has_lines);
    else
        trace_blocks(tracer, cfg_build(tracer->plain, &tracer->scratch), NULL, NULL, false);
    if (has_lines)
        count_sampled_lines(tracer, function);
    return true;
}

static bool trace_function(Tracer *tracer, const SurveyFunction *function, IrFunction *annotated, Error *err)
{
    FunctionFlow *flow = tracer->flow;
    tracer->subprogram = md_attached(tracer->plain->global.attachments, ATTACH_DBG);
    flow->file = file_of(tracer, tracer->subprogram);
    flow->last_line = function->line;
    const InstrCounts *counts;
    if (!survey_counts(tracer->survey, function, tracer->plain, &tracer->scratch, &counts, err))
        return false;
    if (!counts || function->module->carries_profile)
        return trace_unmeasured(tracer, function, annotated, err);
    flow->origin = FLOW_MEASURED;
    count_own_line(tracer, function->line, counts->entry);
    trace_blocks(tracer, counts->plan->function->cfg, counts->of_node, counts->of_cfg_edge, true);
    return true;
}

bool module_flows(const Survey *survey, const SurveyModule *module, IrModule *annotated, FunctionFlow *flows,
                  Arena *arena, Error *err)
{
    IrModule *plain = ir_read_file(module->path, (IrReadOptions){survey->options.release, 1}, err);
    if (!plain)
        return false;
    Tracer tracer = {survey, arena};
    bool ok = true;
    for (size_t i = 0; ok && i < module->function_count; i++) {
        const SurveyFunction *function = &module->functions[i];
        if (function->is_copy)
            continue;
        FunctionFlow *flow = tracer.flow = &flows[i];
        tracer.plain = plain->functions.items[function->index];
        tracer.lines = (IntMap){0};
        ok = trace_function(&tracer, function, annotated->functions.items[function->index], err);
        flow->lines.items = ARENA_COPY(arena, LineCount, flow->lines.items, flow->lines.count);
        flow->lines.capacity = flow->lines.count;
        ir_body_clear(tracer.plain, BODY_UNLOADED);
        arena_reset(&tracer.scratch);
    }
    free(tracer.files.entries);
    free(tracer.callees.entries);
    arena_free(&tracer.scratch);
    ok = ok && ir_module_check_metadata(plain, err);
    ir_module_destroy(plain);
    return ok;
}
