#include "passes/sample/contexts.h"

#include "support/search.h"
#include "support/sort.h"

/* The first child whose key is at least `key`. */
static size_t child_position(const Context *context, uint64_t key)
{
    LOWER_BOUND(at, context->children.count, context->children.items[at].key < key);
    return at;
}

Context *context_top(const ContextTree *tree, const SampleName *name)
{
    return name->id < tree->name_count ? tree->top[name->id] : NULL;
}

Context *context_child(const Context *context, SampleLocation site, const SampleName *callee)
{
    uint64_t key = sample_call_site_hash(callee, site);
    size_t at = child_position(context, key);
    return at < context->children.count && context->children.items[at].key == key ? context->children.items[at].context
                                                                                  : NULL;
}

Context *context_hottest_child(const Context *context, SampleLocation site)
{
    Context *hottest = NULL;
    ARRAY_EACH (link, &context->children) {
        const FunctionSamples *samples = link->context->samples;
        if (link->context->site == site && samples && samples->total > (hottest ? hottest->samples->total : 0))
            hottest = link->context;
    }
    return hottest;
}

/* A NULL `parent` is the top. */
static Context *find(const ContextTree *tree, const Context *parent, SampleLocation site, const SampleName *name)
{
    return parent ? context_child(parent, site, name) : context_top(tree, name);
}

static void attach(ContextTree *tree, Context *parent, Context *context)
{
    context->parent = parent;
    if (!parent) {
        context->site = 0;
        tree->top[context->name->id] = context;
        return;
    }
    ContextLink link = {sample_call_site_hash(context->name, context->site), context};
    size_t at = child_position(parent, link.key);
    ARRAY_PUSH(&tree->profile->arena, &parent->children, link);
    ContextLink *slot = &parent->children.items[at];
    memmove(slot + 1, slot, (parent->children.count - 1 - at) * sizeof *slot);
    *slot = link;
}

static void remove_child(Context *parent, SampleLocation site, const SampleName *name)
{
    if (!context_child(parent, site, name))
        return;
    size_t at = child_position(parent, sample_call_site_hash(name, site));
    ContextLink *slot = &parent->children.items[at];
    memmove(slot, slot + 1, (--parent->children.count - at) * sizeof *slot);
}

static Context *find_or_add(ContextTree *tree, Context *parent, SampleLocation site, const SampleName *name)
{
    Context *context = find(tree, parent, site, name);
    if (!context) {
        context = ARENA_NEW(&tree->profile->arena, Context);
        context->name = name;
        context->site = site;
        attach(tree, parent, context);
    }
    return context;
}

static void add_samples(ContextTree *tree, FunctionSamples *samples)
{
    Context *context = find_or_add(tree, NULL, 0, samples->frame_count ? samples->frames[0].name : samples->name);
    for (uint32_t i = 1; i < samples->frame_count; i++)
        context = find_or_add(tree, context, samples->frames[i - 1].location, samples->frames[i].name);
    context->samples = samples;
    samples->user = context;
}

static bool has_smaller_guid(Context *const *a, Context *const *b)
{
    return sample_name_guid((*a)->name) < sample_name_guid((*b)->name);
}

DEFINE_STABLE_SORT(sort_by_guid, Context *, has_smaller_guid)

static void list_breadth_first(ContextTree *tree)
{
    Arena *arena = &tree->profile->arena;
    ARRAY_RESERVE(arena, &tree->initial, tree->profile->functions.count);
    for (uint32_t id = 0; id < tree->name_count; id++)
        if (tree->top[id])
            ARRAY_PUSH(arena, &tree->initial, tree->top[id]);
    sort_by_guid(tree->initial.items, tree->initial.count);
    for (size_t i = 0; i < tree->initial.count; i++) {
        const Context *context = tree->initial.items[i];
        if (context->samples)
            ARRAY_PUSH(arena, &tree->by_name[context->name->id], context->samples);
        ARRAY_EACH (link, &context->children)
            ARRAY_PUSH(arena, &tree->initial, link->context);
    }
}

ContextTree *context_tree_build(SampleProfile *profile)
{
    ContextTree *tree = ARENA_NEW(&profile->arena, ContextTree);
    tree->profile = profile;
    tree->name_count = profile->names->count;
    tree->top = ARENA_ZEROED(&profile->arena, Context *, tree->name_count);
    tree->by_name = ARENA_ZEROED(&profile->arena, SampleFunctions, tree->name_count);
    ARRAY_EACH (samples, &profile->functions)
        add_samples(tree, *samples);
    list_breadth_first(tree);
    return tree;
}

/* Whatever is merged into such a tree later becomes synthetic too, so no tree is walked twice. */
static void mark_synthetic(Context *context)
{
    if (context->all_synthetic)
        return;
    context->all_synthetic = true;
    if (context->samples)
        context->samples->state |= SAMPLES_SYNTHETIC;
    ARRAY_EACH (link, &context->children)
        mark_synthetic(link->context);
}

static void merge_samples(ContextTree *tree, Context *into, FunctionSamples *from)
{
    if (into->samples) {
        samples_merge(&tree->profile->arena, into->samples, from, 1);
        into->samples->attributes |= from->attributes & SAMPLE_SHOULD_BE_INLINED;
        from->state |= SAMPLES_MERGED;
    } else {
        into->samples = from;
        from->user = into;
    }
    into->samples->state |= SAMPLES_SYNTHETIC;
}

/* Makes `from` a child of `parent`, or adds it to the child that is in its place. */
static void graft(ContextTree *tree, Context *from, Context *parent)
{
    Context *into = find(tree, parent, from->site, from->name);
    if (!into) {
        attach(tree, parent, from);
        mark_synthetic(from);
        return;
    }
    if (from->samples)
        merge_samples(tree, into, from->samples);
    /* In a recursive context, `from` may itself gain children on the way. */
    for (size_t at = 0; at < from->children.count;) {
        ContextLink link = from->children.items[at];
        graft(tree, link.context, into);
        at = child_position(from, link.key) + 1;
    }
    from->children.count = 0;
}

FunctionSamples *context_tree_collect(ContextTree *tree, const SampleName *name)
{
    if (name->id >= tree->name_count)
        return NULL;
    ARRAY_EACH (samples, &tree->by_name[name->id]) {
        Context *context = (*samples)->user;
        if ((*samples)->state & (SAMPLES_INLINED | SAMPLES_MERGED) || !context->parent)
            continue;
        Context old = *context;
        graft(tree, context, NULL);
        remove_child(old.parent, old.site, name);
    }
    return tree->top[name->id] ? tree->top[name->id]->samples : NULL;
}
