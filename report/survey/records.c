#include "report/survey/records.h"

#include "passes/instr/use.h"
#include "passes/sample/loader.h"
#include "pgo/instr/merge.h"
#include "pgo/instr/raw_layout.h"
#include "pgo/instr/read.h"
#include "pgo/instr/write.h"
#include "pgo/sample/layout.h"
#include "pgo/sample/read.h"
#include "pgo/sample/summarize.h"
#include "pgo/sample/write.h"
#include "support/saturate.h"
#include "support/sort.h"

#include <inttypes.h>

enum { FEW_MODULES = 4 };

static const struct {
    const char *key, *words;
} fate_names[FATE_COUNT] = {
    [FATE_APPLIED] = {"applied", "applied"},
    [FATE_SALVAGED] = {"salvaged", "salvaged"},
    [FATE_CHANGED] = {"changed_control_flow", "changed control flow"},
    [FATE_MOVED] = {"moved_source_path", "moved source path"},
    [FATE_RUST_HASH] = {"rust_symbol_hash", "another Rust symbol hash"},
    [FATE_BECAME_STATIC] = {"became_static", "became static"},
    [FATE_NO_LONGER_STATIC] = {"no_longer_static", "no longer static"},
    [FATE_UNIQUE_NAMES] = {"unique_internal_linkage_names", "unique internal names"},
    [FATE_MANGLING] = {"mangling_scheme", "another mangling scheme"},
    [FATE_OTHER_RELEASE] = {"compiler_release", "another compiler release"},
    [FATE_INLINED] = {"inlined_early", "now inlined early"},
    [FATE_RENAMED] = {"renamed", "renamed"},
    [FATE_UNUSABLE] = {"unusable", "not compiled for samples"},
    [FATE_ABSENT] = {"absent", "absent"},
    [FATE_NO_PROFILE] = {"no_profile", "no profile"},
    [FATE_EXEMPT] = {"exempt", "never instrumented"},
};

const char *fate_key(Fate fate)
{
    return fate_names[fate].key;
}

const char *fate_words(Fate fate)
{
    return fate_names[fate].words;
}

/* The format that the release which wrote this raw or indexed profile would merge it to; 0 if that is unknown. */
static uint32_t native_indexed_version(Bytes contents)
{
    Error ignored;
    RawLayout raw;
    if (instr_format_of(contents) == INSTR_FORMAT_INDEXED)
        return contents.size >= 2 * sizeof(uint64_t) ? load_le32(contents.data + sizeof(uint64_t)) : 0;
    if (instr_format_of(contents) != INSTR_FORMAT_RAW || !raw_layout_read(contents, 0, &raw, &ignored))
        return 0;
    uint32_t number = OLDEST_RELEASE;
    while (number < NEWEST_RELEASE && release_traits(number).raw_version < raw.version)
        number++;
    return release_traits(number).indexed_version;
}

bool profile_records_copy(const ProfileRecords *profile, InstrProfile *copy, const Diagnostics *diagnostics, Error *err)
{
    Input input;
    if (!input_copy(&input, profile->input.contents, err) ||
        !instr_profile_read(copy, input, profile->path, &(ReadOptions){.diagnostics = diagnostics}, err))
        return false;
    instr_profile_coalesce(copy, profile->path, diagnostics);
    return true;
}

/* The pass reads only indexed profiles. */
static bool convert_to_indexed(ProfileRecords *profile, const Diagnostics *diagnostics, Error *err)
{
    InstrProfile read;
    if (!profile_records_copy(profile, &read, diagnostics, err))
        return false;
    Output *output = output_to_buffer(&profile->converted);
    WriteOptions options = {.release = release_traits(NEWEST_RELEASE)};
    bool ok = output_end(output, instr_profile_write(&read, &options, NULL, output, err), err);
    instr_profile_free(&read);
    return ok || error_prefix(err, "%s", profile->path);
}

static ProfileRecord weigh_counters(const InstrRecord *instr)
{
    ProfileRecord record = {instr->name, instr->hash, .instr = instr};
    for (uint32_t i = 0; i < instr->counter_count && !record_has_pseudo_count(instr); i++) {
        record.weight = saturating_add(record.weight, instr->counters[i]);
        record.largest = MAX(record.largest, instr->counters[i]);
    }
    return record;
}

static bool read_counters(ProfileRecords *profile, Bytes contents, bool only_listed, const Diagnostics *diagnostics,
                          Error *err)
{
    profile->indexed_version = native_indexed_version(contents);
    if (instr_format_of(contents) != INSTR_FORMAT_INDEXED) {
        if (!convert_to_indexed(profile, diagnostics, err))
            return false;
        contents = buffer_view(&profile->converted);
    }
    profile->instr_options.profile_contents = contents;
    Release newest = release_traits(NEWEST_RELEASE);
    IndexedProfile *indexed = &profile->applied.indexed;
    if (!only_listed && !applied_profile_open(&profile->applied, &profile->instr_options, &newest, err))
        return false;
    if (only_listed && !indexed_open(indexed, contents, &profile->arena, err))
        return error_prefix(err, "%s", profile->path);
    profile->summary = indexed->summary;
    profile->plan_options = applied_profile_plan_options(&profile->applied, &profile->instr_options);
    if (!profile->indexed_version)
        profile->indexed_version = indexed->version;
    return true;
}

static ProfileRecord weigh_samples(const FunctionSamples *samples, Arena *arena)
{
    const SampleName *name = samples->name;
    return (ProfileRecord){sample_name_is_hashed(name) ? arena_printf(arena, "%" PRIu64, name->guid) : name->text,
                           samples->checksum, samples->total, samples_max_count(samples, false), .samples = samples};
}

/* From this format, each module decodes only its own functions. */
static bool convert_to_extensible(ProfileRecords *profile, SampleProfile *samples, Error *err)
{
    SampleWriteOptions options = {SAMPLE_FORMAT_EXTENSIBLE, profile->sample_options.summary};
    Output *output = output_to_buffer(&profile->converted);
    bool ok = output_end(output, sample_write(samples, &options, output, NULL, err), err);
    profile->sample_options.contents = buffer_view(&profile->converted);
    return ok || error_prefix(err, "%s", profile->path);
}

static bool read_samples(ProfileRecords *profile, Bytes contents, bool for_many_modules, Error *err)
{
    profile->sample_options.contents = contents;
    SampleProfile nested;
    sample_profile_init(&nested, &profile->names);
    SampleReadOptions options = {.assume_flow_sensitive = profile->sample_options.assume_flow_sensitive};
    bool ok = sample_read(&nested, contents, profile->path, &options, err);
    if (ok) {
        profile->summary = sample_summary(&nested, &profile->sample_options.summary, &profile->arena);
        profile->summary.entries =
            ARENA_COPY(&profile->arena, SummaryEntry, profile->summary.entries, profile->summary.entry_count);
        sample_flatten_into(&nested, &profile->flat);
    }
    if (ok && for_many_modules && nested.format != SAMPLE_FORMAT_EXTENSIBLE)
        ok = convert_to_extensible(profile, &nested, err);
    sample_profile_free(&nested);
    return ok;
}

static bool is_heavier(const ProfileRecord *a, const ProfileRecord *b)
{
    if (a->weight != b->weight)
        return a->weight > b->weight;
    int order = bytes_compare(a->name, b->name);
    return order ? order < 0 : a->hash < b->hash;
}

DEFINE_STABLE_SORT(sort_records, ProfileRecord, is_heavier)

static uint64_t key_of(uint64_t name_hash, uint64_t hash)
{
    return record_key(&(InstrRecord){.name_hash = name_hash, .hash = hash});
}

static void pass_on(ProfileRecords *profile, ProfileRecord record, RecordVisit *visit, void *context)
{
    profile->record_count++;
    profile->total = saturating_add(profile->total, record.weight);
    visit(context, &record);
}

/* Decodes into `arena`, and takes that back after each name unless the records are to be kept. */
static bool walk_records(ProfileRecords *profile, Arena *arena, bool keeps, RecordVisit *visit, void *context,
                         Error *err)
{
    if (profile->is_sampled) {
        ARRAY_EACH (samples, &profile->flat.functions)
            if ((*samples)->total)
                pass_on(profile, weigh_samples(*samples, &profile->arena), visit, context);
        return true;
    }
    const IndexedProfile *indexed = &profile->applied.indexed;
    IndexedWalk walk = indexed_walk(indexed);
    for (IndexedEntry entry; indexed_next(&walk, &entry, err);) {
        InstrRecordArray records = {ARENA_ARRAY(arena, InstrRecord, 1), 0, 1};
        if (!indexed_decode(indexed, &entry, arena, &records, err))
            return error_prefix(err, "%s", profile->path);
        ARRAY_EACH (instr, &records)
            if (!(indexed->variant & VARIANT_IR) || !record_is_context_sensitive(instr))
                pass_on(profile, weigh_counters(instr), visit, context);
            else
                profile->context_sensitive_records += record_has_counts(instr);
        if (!keeps)
            arena_reset(arena);
    }
    return !walk.failed || error_prefix(err, "%s", profile->path);
}

bool profile_records_each(ProfileRecords *profile, RecordVisit *visit, void *context, Error *err)
{
    Arena scratch = {0};
    bool ok = walk_records(profile, &scratch, false, visit, context, err);
    arena_free(&scratch);
    return ok;
}

static void keep_record(void *context, const ProfileRecord *record)
{
    ProfileRecords *profile = context;
    ARRAY_PUSH(NULL, &profile->records, *record);
}

bool profile_records_list(ProfileRecords *profile, Error *err)
{
    if (!walk_records(profile, &profile->arena, true, keep_record, profile, err))
        return false;
    sort_records(profile->records.items, profile->records.count);
    int_map_reserve(&profile->arena, &profile->by_key, profile->records.count);
    ARRAY_EACH (record, &profile->records) {
        uint64_t key = record->instr ? record_key(record->instr) : key_of(sample_name_guid(record->samples->name), 0);
        int_map_put(&profile->arena, &profile->by_key, key, NULL)->pointer = record;
        record->fate = FATE_ABSENT;
    }
    return true;
}

bool profile_records_open(ProfileRecords *profile, const ProfileSource *source, const Diagnostics *diagnostics,
                          Error *err)
{
    *profile = (ProfileRecords){input_display_name(source->path), .instr_options = source->instr,
                                .sample_options = source->sample};
    profile->instr_options.profile_path = profile->sample_options.path = source->path;
    profile->sample_options.summary = source->instr.summary;
    sample_profile_init(&profile->flat, &profile->names);
    if (!input_open(&profile->input, source->path, err))
        return false;
    Bytes contents = profile->input.contents;
    if (!contents.size)
        return error_set(err, "%s: the profile is empty", profile->path);
    profile->is_sampled = sample_is_profile(contents);
    if (profile->is_sampled ? !read_samples(profile, contents, source->module_count > FEW_MODULES, err)
                            : !read_counters(profile, contents, !source->module_count, diagnostics, err))
        return false;
    Release newest = release_traits(NEWEST_RELEASE);
    return thresholds_compute(&profile->summary, &source->instr.summary, &newest, &profile->thresholds, err) ||
           error_prefix(err, "%s", profile->path);
}

void profile_records_close(ProfileRecords *profile)
{
    applied_profile_close(&profile->applied);
    sample_profile_free(&profile->flat);
    sample_names_free(&profile->names);
    input_close(&profile->input);
    buffer_free(&profile->converted);
    free(profile->records.items);
    arena_free(&profile->arena);
}

bool profile_records_apply(const ProfileRecords *profile, IrModule *module, PassContext *context, Error *err)
{
    return profile->is_sampled ? sample_loader_run(module, &profile->sample_options, context, err)
                               : instr_use_run(module, &profile->instr_options, context, err);
}

ProfileRecord *profile_records_find(const ProfileRecords *profile, uint64_t name_hash, uint64_t hash)
{
    const MapValue *found = int_map_find(&profile->by_key, key_of(name_hash, hash));
    return found ? found->pointer : NULL;
}
