#include "pgo/sample/writers.h"

#include <inttypes.h>
#include <math.h>

static void find_extras(const FunctionSamples *samples, SampleExtras *extras)
{
    extras->attributes |= samples->attributes != 0;
    extras->vtables |= samples->vtables.count != 0;
    ARRAY_EACH (inlinee, &samples->inlinees)
        find_extras(inlinee->callee, extras);
}

SampleExtras sample_profile_extras(const SampleProfile *profile)
{
    SampleExtras extras = {0};
    ARRAY_EACH (function, &profile->functions)
        find_extras(*function, &extras);
    return extras;
}

static void warn_of_losses(const SampleProfile *profile, SampleFormat format, const Diagnostics *diagnostics)
{
    const SampleTraits *traits = &profile->traits;
    bool is_text = format == SAMPLE_FORMAT_TEXT;
    SampleExtras extras = sample_profile_extras(profile);
    const struct {
        bool lost;
        const char *what;
    } losses[] = {
        {traits->hashed_names, "that names are MD5 hashes: they become numbers that match no function"},
        {traits->partial, "that the profile is partial: code without samples will count as cold"},
        {traits->flow_sensitive, "that discriminators are flow-sensitive: read it with -profile-isfs"},
        {traits->preinlined && !extras.attributes, "that the profile is pre-inlined"},
        {profile->symbol_list.size != 0, "the symbol list"},
        {!is_text && extras.attributes, "the attributes of functions"},
        {!is_text && extras.vtables, "vtable counts"},
    };
    for (size_t i = 0; i < COUNT_OF(losses); i++)
        if (losses[i].lost)
            diagnostics_printf(diagnostics, SEVERITY_WARNING, "unlike --extbinary, the %s format cannot record %s",
                               is_text ? "text" : "binary", losses[i].what);
}

/* Compilers drop .__uniq. suffixes unless the name table says that it has them, and LLVM's hashed table never does. */
static void warn_of_hashed_suffixes(const SampleProfile *profile, const Diagnostics *diagnostics)
{
    size_t count = 0;
    ARRAY_EACH (function, &profile->functions)
        count += sample_name_is_unique((*function)->name->text);
    if (count)
        diagnostics_printf(diagnostics, SEVERITY_WARNING,
                           "%zu functions have a .__uniq. suffix; a compiler will not find them by their MD5", count);
}

static void warn_of_extensible_losses(const SampleProfile *profile, const SampleWriteOptions *options,
                                      const Diagnostics *diagnostics)
{
    if (options->hash_names)
        warn_of_hashed_suffixes(profile, diagnostics);
    if (options->omit_vtables && sample_profile_extras(profile).vtables)
        diagnostics_printf(diagnostics, SEVERITY_WARNING, "vtable counts are left out");
}

static bool write_once(const SampleProfile *profile, const SampleWriteOptions *options, Output *output, Error *err)
{
    if (options->format != SAMPLE_FORMAT_TEXT)
        return sample_write_binary(profile, options, output, err);
    sample_write_text(profile, options, output);
    return true;
}

static void keep_hottest(SampleProfile *profile, size_t count)
{
    FunctionSamples **ranked = sample_profile_ranked(profile, &profile->arena);
    sample_profile_take_functions(profile);
    for (size_t i = 0; i < count; i++)
        sample_profile_adopt(profile, ranked[i]);
}

static bool write_within_limit(SampleProfile *profile, const SampleWriteOptions *options, Buffer *file, Error *err)
{
    while (profile->functions.count) {
        file->size = 0;
        Output *trial = output_to_buffer(file);
        if (!output_end(trial, write_once(profile, options, trial, err), err))
            return false;
        if (file->size <= options->size_limit)
            return true;
        /* LLVM's guess at how many to keep, given that cold functions are the small ones. */
        double share = (double)options->size_limit / (double)file->size;
        size_t kept = (size_t)round((double)profile->functions.count * share * share);
        keep_hottest(profile, MIN(kept, profile->functions.count - 1));
    }
    return error_set(err, "the profile cannot be cut down to %" PRIu64 " bytes", options->size_limit);
}

static bool check_format(const SampleTraits *traits, const SampleWriteOptions *options, Error *err)
{
    if (options->format == SAMPLE_FORMAT_GCC)
        return error_set(err, "GCC's format can only be read");
    if (options->format == SAMPLE_FORMAT_BINARY && (traits->context_sensitive || traits->probe_based))
        return error_set(err, "the binary format cannot hold a %s profile; use --extbinary or --text",
                         traits->context_sensitive ? "context-sensitive" : "probe-based");
    if (options->format == SAMPLE_FORMAT_EXTENSIBLE && options->split && traits->context_sensitive)
        return error_set(err, "the split layout has no table for the contexts of a context-sensitive profile");
    return true;
}

bool sample_write(SampleProfile *profile, const SampleWriteOptions *options, Output *output,
                  const Diagnostics *diagnostics, Error *err)
{
    if (!check_format(&profile->traits, options, err) ||
        (options->format == SAMPLE_FORMAT_TEXT && !sample_text_check_names(profile, err)))
        return false;
    if (options->format != SAMPLE_FORMAT_EXTENSIBLE)
        warn_of_losses(profile, options->format, diagnostics);
    else
        warn_of_extensible_losses(profile, options, diagnostics);
    if (!options->size_limit)
        return write_once(profile, options, output, err);
    Buffer file = {0};
    bool ok = write_within_limit(profile, options, &file, err);
    if (ok)
        output_write(output, buffer_view(&file));
    buffer_free(&file);
    return ok;
}
