#include "pgo/sample/layout.h"

#include "pgo/sample/build.h"
#include "pgo/sample/order.h"
#include "support/saturate.h"
#include "support/sort.h"

/* An inlined call becomes a call, made as often as the inlinee was entered. */
static SampleRecords calls_for_inlinees(const SampleInlinees *inlinees, Arena *scratch)
{
    SampleRecords calls = {0};
    ARRAY_EACH (inlinee, inlinees) {
        if (!calls.count || ARRAY_LAST(&calls).location != inlinee->location)
            sample_records_append(scratch, &calls, inlinee->location, 0);
        uint64_t entries = samples_entry_estimate(inlinee->callee, false);
        sample_count_add(&ARRAY_LAST(&calls).count, entries, 1);
        sample_record_append_target(scratch, &ARRAY_LAST(&calls), inlinee->callee->name, entries);
    }
    return calls;
}

static void flatten_function(SampleProfile *flat, const FunctionSamples *source, Arena *scratch)
{
    Arena *arena = &flat->arena;
    size_t known = flat->functions.count;
    FunctionSamples *target = sample_profile_add_like(flat, source);
    if (flat->functions.count > known)
        target->checksum = source->checksum;
    sample_records_merge(arena, &target->body, &source->body, 1);
    sample_records_merge(arena, &target->vtables, &source->vtables, 1);

    SampleRecords calls = calls_for_inlinees(&source->inlinees, scratch);
    sample_records_merge(arena, &target->body, &calls, 1);

    uint64_t total = source->total;
    ARRAY_EACH (inlinee, &source->inlinees) {
        uint64_t entries = samples_entry_estimate(inlinee->callee, false);
        total = saturating_add(saturating_sub(total, inlinee->callee->total), entries);
        flatten_function(flat, inlinee->callee, scratch);
    }
    sample_count_add(&target->total, total, 1);
    target->head = samples_entry_estimate(target, false);
}

void sample_merge_contexts_into(const SampleProfile *profile, SampleProfile *merged)
{
    ARRAY_EACH (function, &profile->functions)
        samples_merge(&merged->arena, sample_profile_add(merged, (*function)->name), *function, 1);
}

void sample_flatten_into(const SampleProfile *profile, SampleProfile *flat)
{
    bool context_sensitive = profile->traits.context_sensitive;
    flat->traits = profile->traits;
    flat->traits.context_sensitive = false;
    if (context_sensitive) {
        sample_merge_contexts_into(profile, flat);
        return;
    }
    Arena scratch = {0};
    ARRAY_EACH (function, &profile->functions) {
        flatten_function(flat, *function, &scratch);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
}

void sample_flatten(SampleProfile *profile)
{
    SampleProfile source = {.traits = profile->traits, .functions = sample_profile_take_functions(profile)};
    sample_flatten_into(&source, profile);
    sample_profile_order_as_llvm(profile);
}

typedef struct ContextNode ContextNode;

typedef struct {
    uint64_t hash;
    ContextNode *node;
} ContextChild;

struct ContextNode {
    SampleLocation call_site; /* in the parent */
    FunctionSamples *samples; /* NULL if this context has none of its own */
    ARRAY(ContextChild) children;
};

static bool child_precedes(const ContextChild *a, const ContextChild *b)
{
    return a->hash < b->hash;
}

DEFINE_STABLE_SORT(sort_children, ContextChild, child_precedes)

static void place_context(Arena *scratch, IntMap *nodes, ContextNode *node, FunctionSamples *samples)
{
    SampleLocation call_site = 0;
    for (uint32_t i = 0; i < samples->frame_count; i++) {
        uint64_t hash = sample_call_site_hash(samples->frames[i].name, call_site);
        MapValue *slot = int_map_put(scratch, nodes, hash_mix(hash_mix_pointer(0, node), hash), NULL);
        if (!slot->pointer) {
            ContextNode *child = slot->pointer = ARENA_NEW(scratch, ContextNode);
            child->call_site = call_site;
            ARRAY_PUSH(scratch, &node->children, (ContextChild){hash, child});
        }
        node = slot->pointer;
        call_site = samples->frames[i].location;
    }
    node->samples = samples;
}

static void add_to_base(SampleProfile *profile, const FunctionSamples *samples)
{
    samples_merge(&profile->arena, sample_profile_add_like(profile, samples), samples, 1);
}

/* The callee's samples replace the call that the caller had counted. */
static FunctionSamples *inline_context(Arena *arena, FunctionSamples *caller, SampleLocation call_site,
                                       const FunctionSamples *callee)
{
    FunctionSamples *inlinee = samples_inlinee_at(arena, caller, call_site, callee->name);
    if (inlinee->total)
        samples_merge(arena, inlinee, callee, 1);
    else
        *inlinee = *callee;
    caller->total = saturating_add(caller->total, callee->total);
    caller->total = saturating_sub(caller->total, samples_remove_call(caller, call_site, callee->name));
    return inlinee;
}

/* Children go in LLVM's order, which decides whose attributes a base profile takes. */
static void nest_children(SampleProfile *profile, ContextNode *node, bool duplicate_into_base)
{
    sort_children(node->children.items, node->children.count);
    ARRAY_EACH (child, &node->children) {
        nest_children(profile, child->node, duplicate_into_base);
        FunctionSamples *callee = child->node->samples;
        if (!callee)
            continue;
        callee->frames = NULL;
        callee->frame_count = 0;
        if (!node->samples || duplicate_into_base)
            add_to_base(profile, callee);
        if (node->samples)
            inline_context(&profile->arena, node->samples, child->node->call_site, callee)->attributes |=
                duplicate_into_base ? SAMPLE_DUPLICATED_INTO_BASE : 0;
    }
}

void sample_nest(SampleProfile *profile, bool duplicate_into_base)
{
    if (!profile->traits.context_sensitive)
        return;
    profile->traits.context_sensitive = false;
    SampleFunctions contexts = sample_profile_take_functions(profile);
    Arena scratch = {0};
    IntMap nodes = {0};
    ContextNode root = {0};
    ARRAY_EACH (context, &contexts)
        place_context(&scratch, &nodes, &root, *context);
    nest_children(profile, &root, duplicate_into_base);
    arena_free(&scratch);
}

void sample_trim_cold_contexts(SampleProfile *profile, const SampleTrimming *trimming)
{
    if (!profile->traits.context_sensitive || !(trimming->trim || trimming->merge))
        return;
    SampleProfile shortened;
    sample_profile_init(&shortened, profile->names);
    SampleFunctions contexts = sample_profile_take_functions(profile);
    ARRAY_EACH (context, &contexts) {
        FunctionSamples *samples = *context;
        if (samples->total >= trimming->cold_threshold) {
            sample_profile_adopt(profile, samples);
        } else if (trimming->merge) {
            uint32_t kept = MIN(samples->frame_count, MAX(trimming->frames_kept, 1U));
            const SampleFrame *frames = samples->frames + samples->frame_count - kept;
            samples_merge(&shortened.arena, sample_profile_add_context(&shortened, frames, kept), samples, 1);
        }
    }
    ARRAY_EACH (context, &shortened.functions) {
        bool still_cold = (*context)->total < trimming->cold_threshold;
        if (!trimming->trim || !still_cold || sample_profile_find_like(profile, *context))
            add_to_base(profile, *context);
    }
    sample_profile_free(&shortened);
}
