#include "passes/sample/binding.h"

#include "passes/sample/contexts.h"
#include "passes/sample/probe.h"
#include "pgo/sample/read.h"
#include "support/memory.h"
#include "support/saturate.h"

bool sample_is_requested(const IrFunction *function)
{
    return ir_has_body(function) && !function->global.removed &&
           attr_find_string(function->attrs.function, BYTES("use-sample-profile"));
}

uint32_t sample_function_line(const IrFunction *function)
{
    return (uint32_t)md_as_number(md_get(md_attached(function->global.attachments, ATTACH_DBG), KEY_LINE));
}

static SuffixElision sample_elision_policy(const IrFunction *function)
{
    const Attr *policy = attr_find_string(function->attrs.function, BYTES("sample-profile-suffix-elision-policy"));
    if (!policy || !policy->text.size || bytes_equal(policy->text, BYTES("all")))
        return SUFFIX_ELIDE_ALL;
    return bytes_equal(policy->text, BYTES("selected")) ? SUFFIX_ELIDE_SELECTED : SUFFIX_ELIDE_NONE;
}

static bool read_profile(SampleBinding *b, Error *err)
{
    const IrFunctionArray *functions = &b->module->functions;
    Bytes *wanted = ARENA_ARRAY(&b->arena, Bytes, functions->count);
    SuffixElision *elision = ARENA_ARRAY(&b->arena, SuffixElision, functions->count);
    for (size_t i = 0; i < functions->count; i++) {
        wanted[i] = functions->items[i]->global.name;
        elision[i] = sample_elision_policy(functions->items[i]);
    }
    const char *rules = b->options.remapping_path;
    if (rules && *rules && !(b->remapper = remapper_open(rules, err)))
        return false;
    SampleReadOptions options = {
        .only_wanted = true,
        .wanted = wanted,
        .wanted_elision = elision,
        .wanted_count = functions->count,
        .remapper = b->remapper,
        .assume_flow_sensitive = b->options.assume_flow_sensitive,
    };
    if (!b->options.contents.data) {
        if (!input_open(&b->file, b->options.path, err))
            return false;
        b->options.contents = b->file.contents;
    }
    if (!sample_read(&b->profile, b->options.contents, b->options.path, &options, err))
        return false;
    if (b->remapper && b->profile.traits.hashed_names)
        return error_set(err, "%s: its names are MD5 hashes, so %s cannot be applied to them", b->options.path, rules);
    if (b->remapper)
        sample_remap_index(&b->profile, b->remapper);
    return true;
}

static void note_callee(SampleBinding *b, const SampleName *name)
{
    if (!b->surveys[name->id].is_callee)
        ARRAY_PUSH(&b->arena, &b->callees, name);
    b->surveys[name->id].is_callee = true;
}

static void survey(SampleBinding *b, FunctionSamples *samples)
{
    NameSurvey *entry = &b->surveys[samples->name->id];
    uint64_t checksum;
    if (b->profile.traits.probe_based && (!entry->any || entry->any->checksum != samples->checksum) &&
        sample_binding_checksum(b, samples->name, &checksum))
        entry->other_checksum |= checksum != samples->checksum;
    entry->copies++;
    entry->any = samples;
    for (uint32_t i = 0; i < samples->body.count; i++) {
        const SampleRecord *record = &samples->body.items[i];
        entry->samples = saturating_add(entry->samples, record->count);
        for (uint32_t t = 0; t < record->target_count; t++)
            note_callee(b, record->targets[t].name);
    }
    for (uint32_t i = 0; i < samples->inlinees.count; i++) {
        note_callee(b, samples->inlinees.items[i].callee->name);
        survey(b, samples->inlinees.items[i].callee);
    }
}

static const SampleName *elided_name(SampleBinding *b, Bytes symbol, SuffixElision policy)
{
    return sample_profile_intern(&b->profile, sample_canonical_name(symbol, policy, b->profile.traits.unique_suffixes));
}

const SampleName *sample_binding_callee_name(SampleBinding *binding, Bytes symbol)
{
    return symbol.size ? elided_name(binding, symbol, SUFFIX_ELIDE_SELECTED) : NULL;
}

/* A function answers to its symbol. It answers to its shortened name too, unless that is another's symbol or another's
 * shortened name. */
static void name_function(SampleBinding *b, IrFunction *function)
{
    Bytes symbol = function->global.name;
    const SampleName *exact = sample_profile_intern(&b->profile, symbol);
    FunctionNames *names = &b->function_names[function->global.value.id];
    *names = (FunctionNames){exact, symbol.size ? exact : NULL};
    if (!symbol.size)
        return;
    pointer_map_set(&b->arena, &b->functions, exact, function);
    if (!memchr(symbol.data, '.', symbol.size))
        return;
    *names =
        (FunctionNames){elided_name(b, symbol, sample_elision_policy(function)), sample_binding_callee_name(b, symbol)};
    bool added;
    MapValue *owner = int_map_put(&b->arena, &b->functions, (uintptr_t)names->own, &added);
    const IrFunction *rival = owner->pointer;
    if (added)
        owner->pointer = function;
    else if (rival && sample_profile_name(&b->profile, rival->global.name) != names->own)
        owner->pointer = NULL;
}

static void name_functions(SampleBinding *b)
{
    b->global_limit = b->module->global_limit;
    b->function_names = ARENA_ZEROED(&b->arena, FunctionNames, b->global_limit);
    int_map_reserve(&b->arena, &b->functions, b->module->functions.count);
    ARRAY_EACH (function, &b->module->functions)
        if (!(*function)->global.removed)
            name_function(b, *function);
    ARRAY_EACH (function, &b->module->functions) {
        const SampleName *own = sample_binding_names(b, *function)->own;
        const SampleName *remapped = own ? sample_binding_remapped(b, own) : NULL;
        if (remapped && !int_map_find(&b->functions, (uintptr_t)remapped))
            pointer_map_set(&b->arena, &b->functions, remapped, *function);
    }
}

static void read_symbol_list(SampleBinding *b)
{
    Bytes rest = b->profile.symbol_list, symbol;
    while (sample_symbols_next(&rest, &symbol))
        if (ir_module_find(b->module, symbol) || sample_profile_name(&b->profile, symbol))
            bytes_map_put(&b->arena, &b->listed, symbol, NULL);
}

SampleBinding *sample_binding_open(IrModule *module, const SampleOptions *options, Error *err)
{
    SampleBinding *b = checked_calloc(1, sizeof *b);
    b->module = module;
    b->options = *options;
    sample_profile_init(&b->profile, &b->names);
    if (!read_profile(b, err)) {
        sample_binding_close(b);
        return NULL;
    }
    sample_options_adapt(&b->options, &b->profile.traits);
    b->is_probed = b->profile.traits.probe_based && probe_read_checksums(module, &b->checksums, &b->arena);
    b->file_name_count = b->names.count;
    b->surveys = ARENA_ZEROED(&b->arena, NameSurvey, b->file_name_count);
    ARRAY_EACH (samples, &b->profile.functions)
        survey(b, *samples);
    name_functions(b);
    read_symbol_list(b);
    return b;
}

void sample_binding_close(SampleBinding *binding)
{
    input_close(&binding->file);
    remapper_free(binding->remapper);
    sample_profile_free(&binding->profile);
    sample_names_free(&binding->names);
    arena_free(&binding->arena);
    free(binding);
}

const SampleName *sample_binding_remapped(const SampleBinding *binding, const SampleName *name)
{
    Bytes text;
    bool found = binding->remapper && remapper_find(binding->remapper, name->text, &text);
    return found ? sample_profile_name(&binding->profile, text) : NULL;
}

NameSurvey sample_binding_survey(const SampleBinding *binding, const SampleName *name)
{
    return name && name->id < binding->file_name_count ? binding->surveys[name->id] : (NameSurvey){0};
}

FunctionSamples *sample_binding_top_samples(const SampleBinding *binding, const IrFunction *function)
{
    const SampleName *name = sample_binding_names(binding, function)->own;
    FunctionSamples *samples = sample_profile_find(&binding->profile, name);
    const SampleName *former = pointer_map_get(&binding->former_names, name);
    if (!samples)
        samples = sample_profile_find(&binding->profile, former);
    return samples ? samples
                   : sample_profile_find(&binding->profile, sample_binding_remapped(binding, former ? former : name));
}

FunctionSamples *sample_binding_inlinee(const SampleBinding *binding, const FunctionSamples *caller,
                                        SampleLocation site, const SampleName *callee)
{
    if (!caller->inlinees.count)
        return NULL;
    site = sample_binding_relocate(binding, caller, site);
    if (!callee)
        return samples_hottest_inlinee(caller, site);
    FunctionSamples *samples = samples_find_inlinee(caller, site, callee);
    const SampleName *former = samples ? NULL : pointer_map_get(&binding->former_names, callee);
    if (former)
        samples = samples_find_inlinee(caller, site, former);
    if (!samples && binding->remapper)
        samples = samples_find_inlinee(caller, site, sample_binding_remapped(binding, former ? former : callee));
    return samples;
}

SampleLocation sample_binding_relocate(const SampleBinding *binding, const FunctionSamples *samples,
                                       SampleLocation location)
{
    if (!(samples->state & SAMPLES_RELOCATED))
        return location;
    const MapValue *moved = int_map_find(pointer_map_get(&binding->location_maps, samples->name), location);
    return moved ? moved->number : location;
}

bool sample_binding_checksum(const SampleBinding *binding, const SampleName *name, uint64_t *checksum)
{
    const MapValue *found = int_map_find(&binding->checksums, sample_name_guid(name));
    *checksum = found ? found->number : 0;
    return found;
}

bool sample_binding_is_current(const SampleBinding *binding, const IrFunction *function, const FunctionSamples *samples)
{
    /* An imported body may differ from the one that the descriptor describes; its own module left word. */
    uint64_t checksum;
    if (function->global.linkage == LINKAGE_AVAILABLE_EXTERNALLY ||
        !sample_binding_checksum(binding, sample_binding_names(binding, function)->own, &checksum))
        return !attr_find_string(function->attrs.function, BYTES("profile-checksum-mismatch"));
    return checksum == samples->checksum;
}
