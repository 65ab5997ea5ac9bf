#include "passes/sample/coverage.h"

#include "ir/debug.h"
#include "support/saturate.h"

#include <inttypes.h>

bool coverage_use(Coverage *coverage, const FunctionSamples *owner, SampleLocation location, uint64_t samples)
{
    Arena *arena = &coverage->loader->scratch;
    MapValue *locations = int_map_put(arena, &coverage->used, (uintptr_t)owner, NULL);
    if (!locations->pointer)
        locations->pointer = ARENA_NEW(arena, IntMap);
    if (!int_set_add(arena, locations->pointer, location))
        return false;
    coverage->used_samples = saturating_add(coverage->used_samples, samples);
    return true;
}

typedef struct {
    uint64_t used_records, records, samples;
} Tally;

/* Cold inlinees are not expected to be inlined, so they do not count. */
static void tally(const Coverage *coverage, const FunctionSamples *samples, Tally *sum)
{
    const IntMap *used = pointer_map_get(&coverage->used, samples);
    sum->used_records += used ? used->count : 0;
    sum->records += samples->body.count;
    for (uint32_t i = 0; i < samples->body.count; i++)
        sum->samples = saturating_add(sum->samples, samples->body.items[i].count);
    for (uint32_t i = 0; i < samples->inlinees.count; i++)
        if (loader_is_hot_inlinee(coverage->loader, coverage->job, samples->inlinees.items[i].callee))
            tally(coverage, samples->inlinees.items[i].callee, sum);
}

static void demand(const Coverage *coverage, uint32_t least_percent, uint64_t used, uint64_t total, const char *what)
{
    uint64_t percent = total ? saturating_mul_div(used, 100, total) : 100;
    if (percent >= least_percent)
        return;
    const IrFunction *function = coverage->job->function;
    Bytes file = ir_scope_filename(md_attached(function->global.attachments, ATTACH_DBG));
    diagnostics_printf(coverage->loader->context->diagnostics, SEVERITY_WARNING,
                       "%.*s:%" PRIu32 ": %" PRIu64 " of %" PRIu64 " available profile %s (%" PRIu64 "%%) were applied",
                       BYTES_ARG(file), sample_function_line(function), used, total, what, percent);
}

void coverage_check(const Coverage *coverage)
{
    const SampleOptions *options = coverage->loader->options;
    if (!options->record_coverage && !options->sample_coverage)
        return;
    Tally sum = {0};
    tally(coverage, coverage->job->samples, &sum);
    demand(coverage, options->record_coverage, sum.used_records, sum.records, "records");
    demand(coverage, options->sample_coverage, coverage->used_samples, sum.samples, "samples");
}
