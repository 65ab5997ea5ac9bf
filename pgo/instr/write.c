#include "pgo/instr/indexed.h"
#include "pgo/instr/list_order.h"
#include "pgo/instr/sections.h"
#include "pgo/instr/shapes.h"
#include "pgo/instr/writers.h"
#include "pgo/memory/fit.h"
#include "pgo/names.h"
#include "support/sort.h"

#define VARIANT_WRITTEN (VARIANT_LAYOUT | VARIANT_CONTEXT_SENSITIVE | VARIANT_TEMPORAL)

/* How many functions or sites each limit affects. */
typedef struct {
    size_t bitmaps, vtable_sites, uniformity, crowded_sites, new_style_names;
} Losses;

static void fit_record(InstrRecord *record, const WriteOptions *options, Losses *losses)
{
    const Release *release = &options->release;
    losses->uniformity +=
        record->uniformity && (options->as_text || release->indexed_version < INDEXED_SINCE_UNIFORMITY);
    if (release->indexed_version < INDEXED_SINCE_BITMAPS) {
        losses->bitmaps += record->bitmap_size > 0;
        record->bitmap_size = 0;
    }
    if (release->indexed_version < INDEXED_SINCE_VTABLES) {
        losses->vtable_sites += record->site_count[VALUE_VTABLE];
        record->site_count[VALUE_VTABLE] = 0;
    }
    if (!release->semicolon_in_local_names)
        losses->new_style_names += memchr(record->name.data, NAME_SEPARATOR, record->name.size) != NULL;
    for (size_t i = 0, count = record_total_sites(record); i < count; i++) {
        ValueSite *site = &record->sites[i];
        site_sort_by_count(site);
        losses->crowded_sites += site->count > MAX_VALUES_PER_SITE;
        site->count = MIN(site->count, MAX_VALUES_PER_SITE);
    }
}

static void warn_dropped(const Diagnostics *diagnostics, const Release *release, size_t count, const char *what)
{
    if (count)
        diagnostics_printf(diagnostics, SEVERITY_WARNING, "LLVM %u's format has no %s; dropped %zu", release->number,
                           what, count);
}

static void fit_records(InstrProfile *profile, const WriteOptions *options, const Diagnostics *diagnostics)
{
    const Release *release = &options->release;
    Losses losses = {0};
    ARRAY_EACH (record, &profile->records)
        fit_record(record, options, &losses);
    warn_dropped(diagnostics, release, losses.bitmaps, "MC/DC bitmaps");
    warn_dropped(diagnostics, release, losses.vtable_sites, "vtable value sites");
    if (losses.uniformity)
        diagnostics_printf(diagnostics, SEVERITY_WARNING,
                           "only LLVM 23's indexed format holds GPU uniformity data; dropped that of %zu functions",
                           losses.uniformity);
    if (losses.crowded_sites)
        diagnostics_printf(diagnostics, SEVERITY_WARNING,
                           "%zu value sites have more than the %d values that a profile holds; dropped the rarest",
                           losses.crowded_sites, MAX_VALUES_PER_SITE);
    if (losses.new_style_names && (profile->variant & VARIANT_IR))
        diagnostics_printf(diagnostics, SEVERITY_WARNING,
                           "%zu local functions are named 'file;name', and LLVM %u looks for 'file:name'",
                           losses.new_style_names, release->number);
}

static void fit_sections(InstrProfile *profile, const WriteOptions *options, const Diagnostics *diagnostics)
{
    const Release *release = &options->release;
    if (release->indexed_version < INDEXED_SINCE_TRACES) {
        warn_dropped(diagnostics, release, profile->traces.count, "temporal traces");
        profile->variant &= ~VARIANT_TEMPORAL;
    }
    /* The compiler does not use the ids. */
    if (release->indexed_version < INDEXED_SINCE_BINARY_IDS && !options->as_text && profile->binary_ids.count)
        diagnostics_printf(diagnostics, SEVERITY_NOTE,
                           "LLVM %u's format has no binary ids; dropped %zu, which --llvm-version=16 keeps",
                           release->number, profile->binary_ids.count);
    shapes_tidy(profile);
    if (options->as_text && profile->shapes.count)
        diagnostics_printf(diagnostics, SEVERITY_WARNING, "the text format has no shapes; dropped %zu",
                           profile->shapes.count);
    profile->variant &= VARIANT_WRITTEN;
    sort_bytes(profile->binary_ids.items, profile->binary_ids.count);
    order_as_string_set(&profile->vtable_names);
}

static bool check_layout(uint64_t variant, const WriteOptions *options, const Diagnostics *diagnostics, Error *err)
{
    const Release *release = &options->release;
    if ((variant & VARIANT_LOOP_ENTRIES) && !release->loop_entry_profiles)
        return error_set(err, "LLVM %u would misread this profile, which has counters at loop entries",
                         release->number);
    if (options->as_text && (variant & VARIANT_ENTRY_ONLY))
        diagnostics_printf(diagnostics, SEVERITY_WARNING,
                           "the text format cannot say that only function entries are covered; dropped that mark");
    if (options->as_text && (variant & VARIANT_BYTE_COVERAGE) && !release->text_byte_coverage)
        diagnostics_printf(diagnostics, SEVERITY_WARNING,
                           "LLVM %u's text format cannot mark byte coverage; dropped that mark", release->number);
    return true;
}

static bool check_vtable_names(const InstrProfile *profile, Error *err)
{
    ARRAY_EACH (name, &profile->vtable_names)
        if (!name_section_can_hold(*name))
            return error_set(err, "the indexed format cannot hold the name '%.*s'",
                             BYTES_ARG(bytes_first(*name, 1024)));
    return true;
}

bool instr_profile_write(InstrProfile *profile, const WriteOptions *options, const Diagnostics *diagnostics,
                         Output *output, Error *err)
{
    if (!check_layout(profile->variant, options, diagnostics, err))
        return false;
    fit_records(profile, options, diagnostics);
    fit_sections(profile, options, diagnostics);
    if (!memory_fit(profile, options, diagnostics, err))
        return false;
    bool ok = options->as_text ? text_write(profile, options, diagnostics, output, err)
                               : check_vtable_names(profile, err) && indexed_write(profile, options, output, err);
    return ok && input_check(&profile->input, err);
}

bool instr_profile_save(InstrProfile *profile, const WriteOptions *options, const Diagnostics *diagnostics,
                        const char *path, Error *err)
{
    Output *output = output_open(path, err);
    return output && output_end(output, instr_profile_write(profile, options, diagnostics, output, err), err);
}
