/* A memory profile describes calls by their stacks. A copy's stack goes on with that of the inlined call, and a copied
 * allocation keeps the contexts that pass through it. */
#include "passes/transform/inline/site.h"

#include "passes/memprof/hints.h"

/* Either may be the shorter one, since contexts are cut. */
static bool start_alike(const U64Array *context, const MdNode *stack)
{
    for (uint32_t i = 0; i < MIN(context->count, md_count(stack)); i++)
        if (context->items[i] != md_as_number(md_at(stack, i)))
            return false;
    return context->count > 0;
}

/* Whether the call still has `!memprof`. */
static bool narrow_contexts(InlineSite *site, IrInst *call, const MdNode *stack)
{
    const MdNode *all = ir_attached(call, ATTACH_MEMPROF);
    HintContexts kept = {0};
    for (uint32_t i = 0; md_count(stack) && i < md_count(all); i++) {
        HintContext context = hint_context_read(md_as_node(md_at(all, i)), site->scratch);
        if (start_alike(&context.stack, stack))
            ARRAY_PUSH(site->scratch, &kept, context);
    }
    if (kept.count && kept.count == md_count(all))
        return true;
    ir_attach(site->caller, call, ATTACH_MEMPROF, NULL);
    const PassContext *context = &site->workspace->context;
    HintOptions defaults = hint_default_options();
    HintSite hint = {call,
                     context->hints ? context->hints : &defaults,
                     site->scratch,
                     context->diagnostics,
                     site->request->remarks,
                     .is_hinted_again = true};
    return kept.count && hint_allocation(&hint, &kept);
}

/* As in LLVM, invokes do not count. */
static bool has_profiled_calls(const InlineSite *site)
{
    EACH_NEW_BLOCK (block, site)
        IR_EACH_INST (inst, block)
            if (ir_opcode(inst) == OP_CALL && inst->attachments &&
                (ir_attached(inst, ATTACH_MEMPROF) ||
                 (site->module->release.memory_call_sites_always_cleared && ir_attached(inst, ATTACH_CALLSITE))))
                return true;
    return false;
}

void inline_extend_heap_contexts(InlineSite *site)
{
    MdNode *outer = ir_attached(site->call, ATTACH_CALLSITE);
    if (!outer && !has_profiled_calls(site))
        return;
    EACH_NEW_BLOCK (block, site) {
        IR_EACH_INST (inst, block) {
            MdNode *own = ir_is_call(inst) ? ir_attached(inst, ATTACH_CALLSITE) : NULL;
            if (!own)
                continue;
            MdNode *stack = outer ? inline_concatenate(site, own, outer) : NULL;
            bool is_needed = !ir_attached(inst, ATTACH_MEMPROF) || narrow_contexts(site, inst, stack);
            ir_attach(site->caller, inst, ATTACH_CALLSITE, is_needed ? stack : NULL);
        }
    }
}
