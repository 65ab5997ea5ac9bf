#include "pgo/sample/rename.h"

#include "pgo/sample/build.h"

typedef struct {
    const SampleName **renamed; /* by id */
} Renaming;

static void rename_targets(const Renaming *renaming, const SampleRecords *records)
{
    ARRAY_EACH (record, records)
        for (uint32_t i = 0; i < record->target_count; i++)
            record->targets[i].name = renaming->renamed[record->targets[i].name->id];
}

static void rename_function(const Renaming *renaming, FunctionSamples *samples)
{
    samples->name = renaming->renamed[samples->name->id];
    SampleFrame *frames = (SampleFrame *)samples->frames;
    for (uint32_t i = 0; i < samples->frame_count; i++)
        frames[i].name = renaming->renamed[frames[i].name->id];
    rename_targets(renaming, &samples->body);
    rename_targets(renaming, &samples->vtables);
    ARRAY_EACH (inlinee, &samples->inlinees)
        rename_function(renaming, inlinee->callee);
}

void sample_rename(SampleProfile *profile, SampleRenamer *renamer, const void *context)
{
    Arena scratch = {0};
    Renaming renaming = {ARENA_ARRAY(&scratch, const SampleName *, profile->names->count)};
    SampleNameList used = sample_profile_names(profile, true, &scratch);
    ARRAY_EACH (name, &used)
        renaming.renamed[(*name)->id] = renamer(context, profile->names, *name);
    SampleFunctions functions = sample_profile_take_functions(profile);
    ARRAY_EACH (function, &functions) {
        rename_function(&renaming, *function);
        samples_settle(&profile->arena, *function);
        FunctionSamples *namesake = sample_profile_find_like(profile, *function);
        if (namesake)
            samples_merge(&profile->arena, namesake, *function, 1);
        else
            sample_profile_adopt(profile, *function);
    }
    arena_free(&scratch);
}

static const SampleName *to_hash(const void *context, SampleNames *names, const SampleName *name)
{
    (void)context;
    SampleName *hashed = (SampleName *)sample_names_intern_guid(names, sample_name_guid(name));
    if (hashed != name)
        hashed->original = name;
    return hashed;
}

void sample_hash_names(SampleProfile *profile)
{
    if (profile->traits.hashed_names)
        return;
    bool unique_suffixes = false;
    ARRAY_EACH (function, &profile->functions)
        unique_suffixes |= sample_name_is_unique((*function)->name->text);
    sample_rename(profile, to_hash, NULL);
    profile->traits.hashed_names = true;
    profile->traits.unique_suffixes = unique_suffixes;
}

static const SampleName *to_text(const void *context, SampleNames *names, const SampleName *name)
{
    (void)names;
    *(bool *)context |= !name->original;
    return name->original ? name->original : name;
}

void sample_recover_names(SampleProfile *profile)
{
    bool some_unknown = false;
    sample_rename(profile, to_text, &some_unknown);
    profile->traits.hashed_names = some_unknown;
}
