#include "passes/inline/session.h"

#include "analysis/weights.h"
#include "ir/call.h"
#include "support/memory.h"

/* Calls that are always inlined can double the code at each level. Real programs stay far below these. */
enum { GROWTH_ALLOWANCE = 1 << 21, GROWTH_FACTOR = 64 };

static void count_comdat_members(InlineSession *session)
{
    const IrModule *module = session->module;
    session->comdat_members = ARENA_ZEROED(&session->arena, uint32_t, module->comdats.count);
    for (size_t i = 0; i < module->functions.count + module->variables.count; i++) {
        const IrGlobal *global = i < module->variables.count
                                     ? module->variables.items[i]
                                     : &module->functions.items[i - module->variables.count]->global;
        if (global->comdat && !global->removed)
            session->comdat_members[global->comdat->id]++;
    }
}

bool session_open(InlineSession *session, IrModule *module, const InlinerOptions *options,
                  const SummaryOptions *summary, const PassContext *context, Error *err)
{
    *session = (InlineSession){module, context->remarks, remarks_pass(context->remarks, "inline"),
                               .has_hotness = context->summary_required, .cost_options = options->cost};
    if (session->has_hotness && !hotness_read(module, summary, &session->hotness, err))
        return false;
    remarks_use_thresholds(session->remarks, &session->hotness.thresholds);
    /* As in LLVM, whoever asks why a call was left alone gets its whole cost. */
    session->cost_options.full_cost |= remark_is_shown(&session->pass, REMARK_MISSED);
    session->model = cost_model_create(module, &session->cost_options, session->has_hotness ? &session->hotness : NULL,
                                       &session->uses);
    session->workspace = inline_workspace_create(module, context);
    session->function_limit = module->global_limit;
    session->functions = ARENA_ZEROED(&session->arena, SessionFunction, session->function_limit);
    session->worker_count = ir_module_workers(module);
    session->workers = ARENA_ZEROED(&session->arena, SessionWorker, session->worker_count);
    ARRAY_EACH (function, &module->functions)
        session_function(session, *function)->is_defined = ir_has_body(*function);
    count_comdat_members(session);
    return true;
}

void session_close(InlineSession *session)
{
    ARRAY_EACH (function, &session->module->functions)
        if ((*function)->global.value.id < session->function_limit && session_function(session, *function)->is_dead)
            ir_module_remove(session->module, &(*function)->global);
    for (uint32_t i = 0; i < session->worker_count; i++) {
        arena_free(&session->workers[i].arena);
        arena_free(&session->workers[i].scratch);
        free(session->workers[i].mentions.items);
    }
    if (session->workspace)
        inline_workspace_destroy(session->workspace);
    cost_model_destroy(session->model);
    global_uses_free(&session->uses);
    arena_free(&session->arena);
}

static void list_calls(SessionFunction *listed, const IrFunction *function, SessionWorker *worker)
{
    CallList calls = {0};
    IR_EACH_BLOCK (block, function) {
        IR_EACH_INST (inst, block) {
            const IrFunction *callee = ir_is_call(inst) ? ir_called_function(inst) : NULL;
            if (callee && (callee->intrinsic == INTRINSIC_NONE || ir_opcode(inst) != OP_CALL))
                ARRAY_PUSH(&worker->scratch, &calls, inst);
        }
    }
    listed->calls = (CallList){ARENA_COPY(&worker->arena, IrInst *, calls.items, calls.count), calls.count};
    listed->has_calls_listed = true;
    arena_reset(&worker->scratch);
}

CallList session_direct_calls(InlineSession *session, const IrFunction *function)
{
    SessionFunction *listed = session_function(session, function);
    if (!listed->has_calls_listed)
        list_calls(listed, function, &session->workers[0]);
    return listed->calls;
}

void session_scan_body(void *session, IrFunction *function, size_t index, uint32_t worker)
{
    (void)index;
    SessionWorker *own = &((InlineSession *)session)->workers[worker];
    own->size += function->value_limit;
    IR_EACH_BLOCK (block, function)
        IR_EACH_INST (inst, block)
            for (uint32_t i = 0; i < inst->operand_count; i++)
                if (may_hold_global(ir_operand(inst, i)))
                    ARRAY_PUSH(NULL, &own->mentions, ir_operand(inst, i));
    list_calls(session_function(session, function), function, own);
}

void session_end_scan(InlineSession *session)
{
    global_uses_count_headers(&session->uses, session->module);
    for (uint32_t i = 0; i < session->worker_count; i++) {
        session->size += session->workers[i].size;
        ARRAY_EACH (mention, &session->workers[i].mentions)
            global_uses_note_value(&session->uses, *mention, 1);
    }
    session->size_limit = GROWTH_ALLOWANCE + GROWTH_FACTOR * session->size;
}

static void index_call(InlineSession *session, IrInst *call)
{
    const IrFunction *callee = ir_called_function(call);
    for (uint32_t i = 0; callee && ir_has_body(callee) && i < call->operand_count; i++)
        if (ir_operand(call, i) == &callee->global.value)
            ARRAY_PUSH(&session->arena, &session_function(session, callee)->callers,
                       (CallSite){call, call->block->function});
}

void session_index_calls(InlineSession *session)
{
    session->has_call_index = true;
    ARRAY_EACH (function, &session->module->functions) {
        /* When LLVM's parser reaches a definition, it turns round the uses that it has seen so far. */
        CallSites *earlier = &session_function(session, *function)->callers;
        for (size_t i = 0; i < earlier->count / 2; i++) {
            CallSite site = earlier->items[i];
            earlier->items[i] = earlier->items[earlier->count - 1 - i];
            earlier->items[earlier->count - 1 - i] = site;
        }
        CallList calls = session_direct_calls(session, *function);
        ARRAY_EACH (call, &calls)
            index_call(session, *call);
    }
}

InlineDecision session_consider(InlineSession *session, const IrInst *call)
{
    InlineDecision decision = {call->block->function, ir_called_function(call), call->location};
    if (remarks_need_hotness(session->remarks))
        decision.count = cost_model_block_count(session->model, call->block);
    return decision;
}

static void note_outcome(InlineSession *session, IrFunction *caller, const InlineOutcome *outcome)
{
    bool self_uses_changed = false;
    ARRAY_EACH (reference, &outcome->references) {
        global_uses_note_value(&session->uses, reference->constant, reference->change);
        self_uses_changed |= reference->constant == &caller->global.value;
    }
    session_function(session, caller)->has_calls_listed = false;
    cost_model_note_edit(session->model, caller, self_uses_changed);
}

static void index_copied_calls(InlineSession *session, const IrFunction *caller, const InlineOutcome *outcome,
                               uint32_t first_new_id)
{
    ARRAY_EACH (call, &outcome->calls)
        index_call(session, *call);
    /* As in LLVM, the outcome lists no invokes if the copy has no plain call. */
    bool may_have_invokes = false;
    ARRAY_EACH (reference, &outcome->references)
        may_have_invokes |= !outcome->calls.count && reference->change > 0 && ir_as_function(reference->constant) &&
                            ir_has_body(ir_as_function(reference->constant));
    if (!may_have_invokes)
        return;
    CallList calls = session_direct_calls(session, caller);
    ARRAY_EACH (call, &calls)
        if ((*call)->value.id >= first_new_id)
            index_call(session, *call);
}

const InlineOutcome *session_inline(InlineSession *session, IrInst *call, InlineRequest request,
                                    InlineDecision *decision)
{
    const IrBlock *block = call->block;
    IrFunction *caller = block->function;
    if (!decision->failure)
        decision->failure = inline_call_obstacle(call);
    if (!decision->failure && session->size + decision->callee->value_limit > session->size_limit)
        decision->failure = "the module has reached the limit of its growth";
    if (decision->failure) {
        inline_remark_missed(session->remarks, &session->pass, decision);
        return NULL;
    }
    uint32_t size_before = caller->value_limit;
    const IrValue *personality = caller->personality;
    request.merge_attributes = request.use_callee_aliasing = request.update_profile = true;
    request.remarks = session->remarks;
    const InlineOutcome *outcome = inline_call(session->workspace, call, &request);
    session->size += caller->value_limit - size_before;
    if (caller->personality != personality)
        global_uses_note_value(&session->uses, caller->personality, 1);
    note_outcome(session, caller, outcome);
    if (session->has_call_index)
        index_copied_calls(session, caller, outcome, size_before);
    decision->inlined = true;
    if (decision->count.known && decision->callee == caller)
        decision->count = cost_model_block_count(session->model, block);
    inline_remark_inlined(session->remarks, &session->pass, decision, false);
    return outcome;
}

bool session_is_unused(const InlineSession *session, const IrFunction *function)
{
    return ir_linkage_is_discardable(function->global.linkage) && !global_use_count(&session->uses, &function->global);
}

void session_discard(InlineSession *session, IrFunction *function)
{
    global_uses_note_body(&session->uses, function, -1);
    global_uses_note_header(&session->uses, function, -1);
    session->size -= function->value_limit;
    cost_model_forget(session->model, function);
    ir_body_delete(function);
    session_function(session, function)->is_dead = true;
}

void session_keep_whole_comdats(InlineSession *session, IrFunctionArray *unused)
{
    IntMap unused_members = {0};
    ARRAY_EACH (function, unused)
        int_map_put(NULL, &unused_members, (*function)->global.comdat->id, NULL)->number++;
    size_t kept = 0;
    ARRAY_EACH (function, unused) {
        uint32_t comdat = (*function)->global.comdat->id;
        if (int_map_find(&unused_members, comdat)->number == session->comdat_members[comdat])
            unused->items[kept++] = *function;
    }
    unused->count = kept;
    free(unused_members.entries);
}
