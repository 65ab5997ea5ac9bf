#include "passes/hotness.h"

#include "analysis/weights.h"
#include "passes/summary_flag.h"

bool hotness_read(IrModule *module, const SummaryOptions *options, Hotness *out, Error *err)
{
    *out = (Hotness){0};
    if (!summary_flag_get(module, true, &module->arena, &out->summary) &&
        !summary_flag_get(module, false, &module->arena, &out->summary))
        return true;
    return thresholds_compute(&out->summary, options, &module->release, &out->thresholds, err) ||
           error_prefix(err, "%s", module->path);
}

ProfileCount hotness_call_count(const Hotness *hotness, const IrInst *call, ProfileCount block_count)
{
    if (!hotness_is_sampled(hotness))
        return block_count;
    ProfileCount count = {0};
    count.known = prof_total_weight(call, &count.value);
    return count;
}

bool hotness_call_is_hot(const Hotness *hotness, const IrInst *call, ProfileCount block_count)
{
    ProfileCount count = hotness_call_count(hotness, call, block_count);
    return count.known && count_is_hot(&hotness->thresholds, count.value);
}

bool hotness_call_is_cold(const Hotness *hotness, const IrInst *call, ProfileCount block_count)
{
    ProfileCount count = hotness_call_count(hotness, call, block_count);
    if (count.known)
        return count_is_cold(&hotness->thresholds, count.value);
    uint64_t entry_count;
    return hotness_is_sampled(hotness) && entry_count_get(call->block->function, &entry_count);
}

bool hotness_entry_is_hot(const Hotness *hotness, const IrFunction *function)
{
    uint64_t count;
    return entry_count_get(function, &count) && count_is_hot(&hotness->thresholds, count);
}

bool hotness_entry_is_cold(const Hotness *hotness, const IrFunction *function)
{
    uint64_t count;
    return ir_function_has_attr(function, ATTR_COLD) ||
           (entry_count_get(function, &count) && count_is_cold(&hotness->thresholds, count));
}
