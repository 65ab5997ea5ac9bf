#include "carry/fit.h"

#include "passes/instr/profile.h"
#include "passes/instr/use.h"
#include "pgo/instr/read.h"
#include "pgo/instr/write.h"

bool carry_fit(Bytes file, const char *name, CarryOptions options, Buffer *out, CarryReport *report, Error *err)
{
    *report = (CarryReport){0};
    InstrProfile profile = {0};
    IndexedProfile header;
    Input copy;
    Arena arena = {0};
    ReadOptions reading = {.threads = options.code.threads, .trust_name_hashes = true};
    bool ok = (indexed_open(&header, file, &arena, err) || error_prefix(err, "%s", name)) &&
              input_copy(&copy, file, err) && instr_profile_read(&profile, copy, name, &reading, err);
    const Summary summaries[] = {header.summary, header.cs_summary};
    profile.summaries = summaries;
    options.drop_others = options.drop_shapes = true;
    ok = ok && (carry_profile(&profile, &options, NULL, report, err) || error_prefix(err, "%s", name));
    if (ok && report->has_changed) {
        Output *output = output_to_buffer(out);
        WriteOptions writing = {.release = release_traits(report->release), .threads = options.code.threads};
        ok = output_end(output, instr_profile_write(&profile, &writing, NULL, output, err), err);
    }
    instr_profile_free(&profile);
    arena_free(&arena);
    return ok;
}

static void tell_of_carrying(const IrModule *module, const CarryReport *report, const Diagnostics *diagnostics)
{
    if (report->is_unrelated)
        diagnostics_printf(diagnostics, SEVERITY_NOTE,
                           "%s: nothing was carried: the profile has too little in common with this module",
                           module->path);
    else if (report->has_changed)
        diagnostics_printf(diagnostics, SEVERITY_NOTE,
                           "%s: carried the profile to this code; %s (-carry-profile=false applies it as it is)",
                           module->path, carry_report_functions(report).text);
}

bool carry_use_run(IrModule *module, const InstrOptions *options, PassContext *context, Error *err)
{
    AppliedProfile profile;
    InstrOptions opened = *options;
    opened.remapping_path = NULL;
    bool ok = applied_profile_open(&profile, &opened, &module->release, err);
    opened = *options;
    opened.profile_contents = profile.indexed.file;
    Buffer fitted = {0};
    if (ok && profile.indexed.shapes_offset && options->carry) {
        CarryOptions carrying = {.code = {.module = module, .plan = options->plan, .threads = module->threads}};
        CarryReport report;
        ok = carry_fit(profile.indexed.file, profile.path, carrying, &fitted, &report, err);
        if (ok)
            tell_of_carrying(module, &report, context->diagnostics);
        arena_free(&report.arena);
    }
    if (fitted.size)
        opened.profile_contents = buffer_view(&fitted);
    ok = ok && instr_use_run(module, &opened, context, err);
    buffer_free(&fitted);
    applied_profile_close(&profile);
    return ok;
}
