/* Whatever loads can be planned, given any counts, instrumented and lowered. */
#include "fuzz.h"

#include "ir/read.h"
#include "passes/instr/gen.h"
#include "passes/instr/placement.h"
#include "passes/lower/lower.h"
#include "passes/memop/memop.h"

#include <stdlib.h>

static void solve(void *options, IrFunction *body, size_t index, uint32_t worker)
{
    (void)worker;
    Arena arena = {0};
    Placements placements = placements_to_try(body->global.module, UINT32_MAX);
    InstrFunction *function = instr_function_open(body, options, &placements, NULL, &arena);
    if (function && !function->coverage) {
        const InstrPlan *plan = instr_plan(function, 0);
        uint64_t *counters = ARENA_ARRAY(&arena, uint64_t, plan_total_counters(plan));
        for (uint32_t i = 0; i < plan_total_counters(plan); i++)
            counters[i] = hash_mix(index, i) >> (i * 7 % 64);
        placement_vote(instr_counts_solve(plan, counters), counters);
        if (plan_total_counters(instr_plan_for_splits(function)) != plan_total_counters(plan))
            abort();
    }
    arena_free(&arena);
}

static void transform(IrModule *module, const InstrOptions *options, size_t variant)
{
    MemopOptions memop = memop_default_options();
    LowerOptions lower = lower_default_options();
    lower.promotion.enabled = true;
    lower.promotion.skip_returning = false;
    lower.sampled = lower.store_coverage_once = variant % 7 == 0;
    lower.has_relocate = lower.relocate = variant % 11 == 0;
    Error err;
    if (memop_run(module, &memop, &(PassContext){0}, &err) && instr_gen_run(module, options, &(PassContext){0}, &err))
        instrprof_run(module, &lower, options, &(PassContext){.may_retire = true}, &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    InstrOptions options = instr_default_options();
    options.plan.block_coverage = size % 5 == 0;
    options.plan.loop_entries = options.temporal = size % 3 == 0;
    options.rename_comdats = options.profile_vtables = size % 2 == 0;
    Error err;
    IrModule *module = ir_read_bytes("input", bytes_make(data, size), (IrReadOptions){.threads = 1}, &err);
    if (module && ir_module_each_body(module, solve, &options.plan, &err))
        transform(module, &options, size);
    ir_module_destroy(module);
    return 0;
}
