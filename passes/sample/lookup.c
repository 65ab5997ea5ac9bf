#include "passes/sample/lookup.h"

#include "ir/call.h"
#include "ir/debug.h"
#include "passes/discriminator.h"
#include "passes/sample/probe.h"
#include "support/saturate.h"
#include "support/sort.h"

typedef struct {
    const MdNode *subprogram;
    const SampleName *name; /* the subprogram's, as the profile would spell it; NULL if it has none */
    uint32_t first_line, discriminator;
} Scope;

/* One inlined copy of a function, or the function itself. */
typedef struct {
    const MdNode *subprogram;
    FunctionSamples *samples;
    Context *context;
} Frame;

void lookup_free(SampleLookup *lookup)
{
    arena_free(&lookup->frame_arena);
    free(lookup->chain.items);
}

void lookup_begin(SampleLookup *lookup, FunctionSamples *top)
{
    lookup->top = top;
    lookup->frames = (IntMap){0};
    arena_reset(&lookup->frame_arena);
}

static const SampleName *subprogram_name(const SampleLookup *lookup, const MdNode *subprogram)
{
    Bytes symbol = ir_subprogram_symbol(subprogram);
    return lookup->contexts && symbol.size ? sample_profile_intern(&lookup->binding->profile, symbol)
                                           : sample_binding_callee_name(lookup->binding, symbol);
}

static const Scope *describe_scope(SampleLookup *lookup, const MdNode *node)
{
    Scope *scope = pointer_map_get(&lookup->scopes, node);
    if (scope)
        return scope;
    Arena *arena = &lookup->binding->arena;
    const MdNode *subprogram = ir_scope_subprogram(node);
    scope = ARENA_NEW(arena, Scope);
    if (subprogram && subprogram != node)
        *scope = *describe_scope(lookup, subprogram);
    else
        *scope = (Scope){subprogram, subprogram_name(lookup, subprogram),
                         (uint32_t)md_as_number(md_get(subprogram, KEY_LINE)), 0};
    scope->discriminator = (uint32_t)md_as_number(md_get(node, KEY_DISCRIMINATOR));
    pointer_map_set(arena, &lookup->scopes, node, scope);
    return scope;
}

SampleLocation lookup_line(SampleLookup *lookup, const MdNode *location, bool whole_discriminator)
{
    IrLocation fields = ir_location(location);
    const Scope *scope = describe_scope(lookup, fields.scope);
    bool flow_sensitive = lookup->binding->options.flow_sensitive_discriminators;
    return sample_location((fields.line - scope->first_line) & 0xffff,
                           whole_discriminator ? scope->discriminator
                                               : discriminator_base(scope->discriminator, flow_sensitive));
}

SampleLocation lookup_site(SampleLookup *lookup, const MdNode *location, bool whole_discriminator)
{
    if (lookup->binding->profile.traits.probe_based)
        return sample_location(discriminator_probe_index(ir_location_discriminator(location)), 0);
    return lookup_line(lookup, location, whole_discriminator);
}

static Frame frame_of_context(Context *context)
{
    return (Frame){NULL, context ? context->samples : NULL, context};
}

static Frame enter(const SampleLookup *lookup, const Frame *caller, SampleLocation site, const SampleName *callee)
{
    if (caller->context)
        return frame_of_context(callee ? context_child(caller->context, site, callee)
                                       : context_hottest_child(caller->context, site));
    return (Frame){NULL,
                   caller->samples ? sample_binding_inlinee(lookup->binding, caller->samples, site, callee) : NULL};
}

/* A frame is known by the call that it was inlined at, or else by its subprogram. */
static const Frame *known_frame(SampleLookup *lookup, IrLocation location)
{
    const MdNode *subprogram = describe_scope(lookup, location.scope)->subprogram;
    const Frame *frame = pointer_map_get(&lookup->frames, location.inlined_at ? location.inlined_at : subprogram);
    return frame && frame->subprogram == subprogram ? frame : NULL;
}

static const Frame *add_frame(SampleLookup *lookup, IrLocation location, const Frame *caller)
{
    const Scope *scope = describe_scope(lookup, location.scope);
    Frame *frame = ARENA_NEW(&lookup->frame_arena, Frame);
    if (caller) {
        bool whole = !lookup->contexts && lookup->binding->profile.traits.flow_sensitive;
        *frame = enter(lookup, caller, lookup_site(lookup, location.inlined_at, whole), scope->name);
    } else if (!lookup->contexts) {
        frame->samples = lookup->top;
    } else if (scope->name) {
        *frame = frame_of_context(context_top(lookup->contexts, scope->name));
    }
    frame->subprogram = scope->subprogram;
    pointer_map_set(&lookup->frame_arena, &lookup->frames, caller ? location.inlined_at : scope->subprogram, frame);
    return frame;
}

static const Frame *find_frame(SampleLookup *lookup, const MdNode *location)
{
    static const Frame too_deep = {0};
    const Frame *frame = NULL;
    lookup->chain.count = 0;
    while (location) {
        IrLocation fields = ir_location(location);
        if ((frame = known_frame(lookup, fields)))
            break;
        if (lookup->chain.count > SAMPLE_DEPTH_LIMIT)
            return &too_deep;
        ARRAY_PUSH(NULL, &lookup->chain, location);
        location = fields.inlined_at;
    }
    while (lookup->chain.count)
        frame = add_frame(lookup, ir_location(ARRAY_POP(&lookup->chain)), frame);
    return frame;
}

FunctionSamples *lookup_owner(SampleLookup *lookup, const MdNode *location)
{
    if (!location)
        return lookup->top;
    const Frame *frame = find_frame(lookup, location);
    if (frame->context && frame->context->parent && frame->samples)
        frame->samples->state |= SAMPLES_INLINED;
    return frame->samples;
}

/* NULL if the profile cannot know the call. */
static const Frame *calling_frame(SampleLookup *lookup, const IrInst *call)
{
    Probe probe;
    if (!call->location ||
        (!lookup->contexts && lookup->binding->profile.traits.probe_based && !probe_of(call, &probe)))
        return NULL;
    return find_frame(lookup, call->location);
}

static const SampleName *callee_name(SampleBinding *binding, const IrFunction *callee)
{
    if (!callee)
        return NULL;
    return callee->global.value.id < binding->global_limit ? sample_binding_names(binding, callee)->called
                                                           : sample_binding_callee_name(binding, callee->global.name);
}

FunctionSamples *lookup_callee(SampleLookup *lookup, const IrInst *call)
{
    const Frame *caller = calling_frame(lookup, call);
    if (!caller)
        return NULL;
    SampleLocation site = lookup_site(lookup, call->location, false);
    return enter(lookup, caller, site, callee_name(lookup->binding, ir_called_function(call))).samples;
}

typedef struct {
    uint64_t entries;
    FunctionSamples *samples;
} RankedCallee;

static bool is_entered_more(const RankedCallee *a, const RankedCallee *b)
{
    if (a->entries != b->entries)
        return a->entries > b->entries;
    return sample_name_guid(a->samples->name) < sample_name_guid(b->samples->name);
}

DEFINE_STABLE_SORT(rank_callees, RankedCallee, is_entered_more)

IndirectCallees lookup_indirect_callees(SampleLookup *lookup, const IrInst *call, Arena *arena)
{
    IndirectCallees callees = {0};
    const Frame *caller = calling_frame(lookup, call);
    if (!caller)
        return callees;
    SampleLocation site = lookup_site(lookup, call->location, false);
    ARRAY(RankedCallee) ranked = {0};
    if (caller->context) {
        ARRAY_EACH (link, &caller->context->children)
            if (link->context->site == site && link->context->samples)
                ARRAY_PUSH(arena, &ranked, (RankedCallee){0, link->context->samples});
    } else if (caller->samples) {
        site = sample_binding_relocate(lookup->binding, caller->samples, site);
        const SampleRecord *record = samples_find_record(caller->samples, site);
        for (uint32_t i = 0; record && i < record->target_count; i++)
            callees.total = saturating_add(callees.total, record->targets[i].count);
        uint32_t count;
        const SampleInlinee *inlinees = samples_find_inlinees(caller->samples, site, &count);
        for (uint32_t i = 0; i < count; i++)
            ARRAY_PUSH(arena, &ranked, (RankedCallee){0, inlinees[i].callee});
    }
    ARRAY_EACH (callee, &ranked) {
        callee->entries = lookup_entry_estimate(lookup, callee->samples);
        callees.total = saturating_add(callees.total, callee->entries);
    }
    rank_callees(ranked.items, ranked.count);
    callees.items = ARENA_ARRAY(arena, FunctionSamples *, ranked.count);
    ARRAY_EACH (callee, &ranked)
        callees.items[callees.count++] = callee->samples;
    return callees;
}
