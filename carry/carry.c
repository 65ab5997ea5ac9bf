#include "carry/carry.h"

#include "carry/pairing.h"
#include "carry/result.h"
#include "passes/instr/profile.h"

#include <stdio.h>

enum { LARGEST_GUESS_FACTOR = 16 };

CarryOptions carry_default_options(void)
{
    return (CarryOptions){.code.plan = instr_default_options().plan};
}

static bool check_profile(const InstrProfile *profile, Error *err)
{
    if (profile->records.count && !(profile->variant & VARIANT_IR))
        return error_set(err, "a front end's profile cannot be carried to IR; train with -fprofile-generate");
    return !profile->records.count || applied_profile_check_kind(profile->variant, err);
}

static void tell_of_shapes(size_t ran, size_t shaped, const Diagnostics *diagnostics)
{
    if (shaped < ran)
        diagnostics_printf(diagnostics, SEVERITY_WARNING,
                           "--trained-on: %zu of the %zu functions that ran are not in this code as they were "
                           "instrumented, so they get no shapes; give all the modules of the build that was trained",
                           ran - shaped, ran);
}

bool carry_record_shapes(InstrProfile *profile, const CarryOptions *options, const Diagnostics *diagnostics, Error *err)
{
    Versions versions = {0};
    bool ok =
        check_profile(profile, err) &&
        (!(profile->variant & VARIANT_BYTE_COVERAGE) || error_set(err, "a coverage profile has no counts to carry")) &&
        versions_open(&versions, profile, options->code, diagnostics, err);
    if (ok) {
        pair_identical_functions(&versions.old, &versions.code.program);
        versions_solve_old(&versions, &profile->origin);
        size_t ran = 0, shaped = 0;
        Buffer encoded = {0};
        ARRAY_EACH (was, &versions.old.functions) {
            ran += was->weight > 0;
            shaped += was->shape != NULL;
            if (!was->shape || was->encoded.size)
                continue;
            encoded.size = 0;
            shape_encode(was->shape, &encoded);
            ARRAY_PUSH(
                NULL, &profile->shapes,
                (StoredShape){was->record->name_hash, was->hash, arena_bytes(&profile->arena, buffer_view(&encoded))});
        }
        buffer_free(&encoded);
        ok = shaped || !ran || error_set(err, "no function that ran is in this code as it was instrumented");
        if (ok)
            tell_of_shapes(ran, shaped, diagnostics);
    }
    versions_free(&versions);
    return ok;
}

static GuessLimits limits_of(const InstrProfile *profile)
{
    Arena arena = {0};
    Summary summary = instr_profile_summary(profile, false, &arena);
    const SummaryEntry *cold = summary_entry_at(&summary, summary_default_options().cold_cutoff);
    GuessLimits limits = {cold ? cold->min_count + 1 : 1, saturating_mul(summary.max_count, LARGEST_GUESS_FACTOR)};
    arena_free(&arena);
    return limits;
}

static void report_nothing_carried(CarryReport *report)
{
    report->lost += report->exact + report->carried;
    report->exact = report->carried = 0;
    report->new.count = 0;
    report->has_changed = false;
    ARRAY_EACH (outcome, &report->old)
        *outcome = (CarryOutcome){outcome->name, outcome->hash, BYTES(""), outcome->weight, CARRY_LOST};
}

bool carry_profile(InstrProfile *profile, const CarryOptions *options, const Diagnostics *diagnostics,
                   CarryReport *report, Error *err)
{
    *report = (CarryReport){.had_shapes = profile->shapes.count > 0};
    Versions versions = {0};
    bool ok = check_profile(profile, err) && versions_open(&versions, profile, options->code, diagnostics, err);
    if (ok) {
        Program *new = &versions.code.program;
        report->release = code_oldest_release(&versions.code);
        pair_functions(&versions.old, new);
        versions_solve_old(&versions, &profile->origin);
        CarriedCounts counts =
            counts_carry(&versions.old, new, report->had_shapes, limits_of(profile), options->code.threads);
        result_store(profile, &versions, &counts, options, diagnostics, report);
        arena_free(&counts.arena);
    }
    if (ok && report->is_unrelated)
        report_nothing_carried(report);
    versions_free(&versions);
    return ok;
}

CarryWords carry_report_functions(const CarryReport *report)
{
    size_t of_fate[CARRY_LOST + 1] = {0};
    ARRAY_EACH (outcome, &report->new)
        of_fate[outcome->fate]++;
    CarryWords words;
    snprintf(words.text, sizeof words.text, "functions: %zu exact, %zu renamed or moved, %zu fitted, %zu inferred",
             of_fate[CARRY_EXACT], of_fate[CARRY_MOVED], of_fate[CARRY_FITTED], of_fate[CARRY_INFERRED]);
    return words;
}

void carry_report_print(const CarryReport *report, const char *subject, const Diagnostics *diagnostics)
{
    double total = report->exact + report->carried + report->lost;
    if (report->is_unrelated) {
        diagnostics_printf(diagnostics, SEVERITY_WARNING,
                           "%s: nothing was carried: the profile matches no function of this code, or too few to be of "
                           "the same program",
                           subject);
        return;
    }
    size_t lost = 0;
    ARRAY_EACH (outcome, &report->old)
        lost += outcome->fate == CARRY_LOST;
    diagnostics_printf(diagnostics, SEVERITY_NOTE,
                       "%s: %.1f%% of the counts are exact, %.1f%% carried and %.1f%% lost; %s", subject,
                       total ? 100 * report->exact / total : 100, total ? 100 * report->carried / total : 0,
                       total ? 100 * report->lost / total : 0, carry_report_functions(report).text);
    if (lost && !report->had_shapes)
        diagnostics_printf(diagnostics, SEVERITY_WARNING,
                           "%s: the counts of %zu function%s still do not apply; to carry them to changed code, name "
                           "the code that was trained with --trained-on",
                           subject, lost, lost == 1 ? "" : "s");
}
