#include "pgo/sample/profile.h"

#include "support/sort.h"

void sample_profile_init(SampleProfile *profile, SampleNames *names)
{
    *profile = (SampleProfile){.names = names, .traits.unique_suffixes = true};
}

void sample_profile_free(SampleProfile *profile)
{
    arena_free(&profile->arena);
    *profile = (SampleProfile){0};
}

void sample_profile_clear(SampleProfile *profile)
{
    Arena arena = profile->arena;
    arena_reset(&arena);
    sample_profile_init(profile, profile->names);
    profile->arena = arena;
}

const SampleName *sample_profile_name(const SampleProfile *profile, Bytes text)
{
    if (!profile->traits.hashed_names)
        return bytes_map_get(&profile->names->by_text, text);
    const MapValue *found = int_map_find(&profile->names->by_guid, hash_md5(text));
    return found ? found->pointer : NULL;
}

const SampleName *sample_profile_intern(SampleProfile *profile, Bytes text)
{
    return profile->traits.hashed_names ? sample_names_intern_guid(profile->names, hash_md5(text))
                                        : sample_names_intern(profile->names, text);
}

typedef struct {
    const SampleName *name;
    const SampleFrame *frames;
    uint32_t frame_count;
} Identity;

static bool has_identity(const FunctionSamples *samples, Identity identity)
{
    return samples->name == identity.name && samples->frame_count == identity.frame_count &&
           (!identity.frame_count ||
            memcmp(samples->frames, identity.frames, identity.frame_count * sizeof(SampleFrame)) == 0);
}

/* Stores the key under which the function is, or would be, in the index. Colliding hashes take the next key. */
static FunctionSamples *locate(const SampleProfile *profile, Identity identity, uint64_t *key)
{
    *key = hash_mix_pointer(0, identity.name);
    for (uint32_t i = 0; i < identity.frame_count; i++)
        *key = hash_mix(hash_mix_pointer(*key, identity.frames[i].name), identity.frames[i].location);
    for (const MapValue *slot; (slot = int_map_find(&profile->index, *key)); ++*key)
        if (has_identity(slot->pointer, identity))
            return slot->pointer;
    return NULL;
}

static void enter(SampleProfile *profile, uint64_t key, FunctionSamples *samples)
{
    int_map_put(&profile->arena, &profile->index, key, NULL)->pointer = samples;
    ARRAY_PUSH(&profile->arena, &profile->functions, samples);
}

static FunctionSamples *find_or_add(SampleProfile *profile, Identity identity)
{
    uint64_t key;
    FunctionSamples *samples = locate(profile, identity, &key);
    if (samples)
        return samples;
    samples = samples_create(&profile->arena, identity.name);
    if (identity.frame_count) {
        samples->frames = ARENA_COPY(&profile->arena, SampleFrame, identity.frames, identity.frame_count);
        samples->frame_count = identity.frame_count;
    }
    enter(profile, key, samples);
    return samples;
}

FunctionSamples *sample_profile_find(const SampleProfile *profile, const SampleName *name)
{
    uint64_t key;
    return locate(profile, (Identity){.name = name}, &key);
}

FunctionSamples *sample_profile_find_like(const SampleProfile *profile, const FunctionSamples *samples)
{
    uint64_t key;
    return locate(profile, (Identity){samples->name, samples->frames, samples->frame_count}, &key);
}

FunctionSamples *sample_profile_add(SampleProfile *profile, const SampleName *name)
{
    return find_or_add(profile, (Identity){.name = name});
}

FunctionSamples *sample_profile_add_context(SampleProfile *profile, const SampleFrame *frames, uint32_t count)
{
    return find_or_add(profile, (Identity){frames[count - 1].name, frames, count});
}

FunctionSamples *sample_profile_add_like(SampleProfile *profile, const FunctionSamples *samples)
{
    size_t before = profile->functions.count;
    FunctionSamples *found = find_or_add(profile, (Identity){samples->name, samples->frames, samples->frame_count});
    if (profile->functions.count > before)
        found->attributes = samples->attributes;
    return found;
}

SampleFunctions sample_profile_take_functions(SampleProfile *profile)
{
    SampleFunctions taken = profile->functions;
    profile->functions = (SampleFunctions){0};
    profile->index = (IntMap){0};
    return taken;
}

void sample_profile_adopt(SampleProfile *profile, FunctionSamples *samples)
{
    uint64_t key;
    locate(profile, (Identity){samples->name, samples->frames, samples->frame_count}, &key);
    enter(profile, key, samples);
}

typedef FunctionSamples *Function;

static bool ranks_before(const Function *a, const Function *b)
{
    return samples_rank_before(*a, *b);
}

DEFINE_STABLE_SORT(sort_by_rank, Function, ranks_before)

FunctionSamples **sample_profile_ranked(const SampleProfile *profile, Arena *arena)
{
    Function *ranked = ARENA_COPY(arena, Function, profile->functions.items, profile->functions.count);
    sort_by_rank(ranked, profile->functions.count);
    return ranked;
}

typedef struct {
    Arena *arena;
    bool *seen; /* by id */
    SampleNameList list;
} NameCollector;

static void collect_name(NameCollector *collector, const SampleName *name)
{
    if (!collector->seen[name->id])
        ARRAY_PUSH(collector->arena, &collector->list, name);
    collector->seen[name->id] = true;
}

static void collect_targets(NameCollector *collector, const SampleRecords *records)
{
    ARRAY_EACH (record, records)
        for (uint32_t i = 0; i < record->target_count; i++)
            collect_name(collector, record->targets[i].name);
}

static void collect_function(NameCollector *collector, const FunctionSamples *samples)
{
    collect_name(collector, samples->name);
    collect_targets(collector, &samples->body);
    collect_targets(collector, &samples->vtables);
    ARRAY_EACH (inlinee, &samples->inlinees)
        collect_function(collector, inlinee->callee);
}

SampleNameList sample_profile_names(const SampleProfile *profile, bool with_contexts, Arena *arena)
{
    NameCollector collector = {arena, ARENA_ZEROED(arena, bool, profile->names->count)};
    ARRAY_EACH (function, &profile->functions) {
        for (uint32_t i = 0; with_contexts && i < (*function)->frame_count; i++)
            collect_name(&collector, (*function)->frames[i].name);
        collect_function(&collector, *function);
    }
    return collector.list;
}
