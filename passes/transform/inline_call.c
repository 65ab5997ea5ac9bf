#include "passes/transform/inline/site.h"

#include "support/memory.h"

InlineWorkspace *inline_workspace_create(IrModule *module, const PassContext *context)
{
    InlineWorkspace *workspace = checked_calloc(1, sizeof *workspace);
    workspace->module = module;
    workspace->context = *context;
    workspace->tracks_assignments = md_as_number(ir_module_flag(module, BYTES("debug-info-assignment-tracking")));
    ir_layout_init(&workspace->layout, module);
    return workspace;
}

void inline_workspace_destroy(InlineWorkspace *workspace)
{
    if (!workspace)
        return;
    ir_layout_free(&workspace->layout);
    arena_free(&workspace->scratch);
    arena_free(&workspace->arena);
    free(workspace);
}

IrLayout *inline_workspace_layout(InlineWorkspace *workspace)
{
    return &workspace->layout;
}

static void adopt_runtime(InlineSite *site)
{
    IrFunction *caller = site->caller, *callee = site->callee;
    if (callee->gc.size && !caller->gc.size) {
        caller->gc = callee->gc;
        ir_global_touch(&caller->global);
    }
    if (callee->personality && !caller->personality) {
        caller->personality = callee->personality;
        inline_note_reference(site, caller->personality, 1);
        ir_global_touch(&caller->global);
    }
}

static void list_new_code(InlineSite *site)
{
    EACH_NEW_BLOCK (block, site) {
        IR_EACH_INST (inst, block) {
            inline_note_operands(site, inst, 1);
            if (site->has_calls && ir_is_call(inst) && ir_called_intrinsic(inst) == INTRINSIC_NONE)
                ARRAY_PUSH(site->scratch, &site->workspace->outcome.calls, inst);
        }
    }
}

const InlineOutcome *inline_call(InlineWorkspace *workspace, IrInst *call, const InlineRequest *request)
{
    arena_reset(&workspace->scratch);
    workspace->outcome = (InlineOutcome){0};
    IrFunction *callee = ir_called_function(call);
    InlineSite site = {
        .workspace = workspace,
        .module = workspace->module,
        .layout = &workspace->layout,
        .scratch = &workspace->scratch,
        .request = request,
        .call = call,
        .caller = call->block->function,
        .callee = callee,
        .callee_last = callee->last,
        .funclet = funclet_of_call(call),
    };
    adopt_runtime(&site);

    inline_copy_body(&site);
    inline_tidy_copy(&site);
    if (request->update_profile)
        inline_move_counts(&site);
    inline_copy_byval_arguments(&site);
    inline_pass_on_bundles(&site);

    inline_rebuild_locations(&site);
    if (workspace->tracks_assignments)
        inline_track_assignments(&site);
    inline_clone_scopes(&site);
    inline_scope_noalias_arguments(&site);
    inline_pass_on_attributes(&site);
    inline_extend_heap_contexts(&site);
    inline_pass_on_metadata(&site);

    inline_hoist_allocas(&site);
    inline_adjust_calls(&site);
    inline_bound_allocas(&site);
    if (ir_opcode(call) == OP_INVOKE)
        inline_redirect_unwinding(&site);
    if (site.funclet)
        inline_nest_funclets(&site);
    inline_keep_final_returns(&site);

    list_new_code(&site);
    inline_splice(&site);
    if (request->merge_attributes)
        inline_merge_attributes(site.caller, callee);
    return &workspace->outcome;
}
