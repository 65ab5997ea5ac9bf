#include "report/why/tally.h"

#include "ir/call.h"
#include "report/why/facts.h"

uint64_t tally_key(const InlineDecision *decision, Buffer *scratch)
{
    uint64_t names = hash_mix(hash_bytes(symbol_before_link(decision->caller->global.name)) * 3,
                              hash_bytes(symbol_before_link(decision->callee->global.name)));
    bool is_hot = decision->cost.rule == THRESHOLD_HOT_CALL;
    return hash_mix(names + is_hot, location_chain_hash(decision->location, scratch));
}

TalliedCalls *tally_put(Tally *tally, uint64_t key)
{
    bool is_new;
    MapValue *position = int_map_put(&tally->arena, &tally->positions, key, &is_new);
    if (is_new) {
        position->number = tally->calls.count;
        ARRAY_PUSH(&tally->arena, &tally->calls, (TalliedCalls){key});
    }
    return &tally->calls.items[position->number];
}

const TalliedCalls *tally_find(const Tally *tally, uint64_t key)
{
    const MapValue *position = int_map_find(&tally->positions, key);
    return position ? &tally->calls.items[position->number] : NULL;
}

void tally_finish(Tally *tally, const IrModule *ir)
{
    ARRAY_EACH (function, &ir->functions) {
        if (!ir_has_body(*function) || (*function)->global.linkage == LINKAGE_AVAILABLE_EXTERNALLY)
            continue;
        IR_EACH_BLOCK (block, *function)
            IR_EACH_INST (inst, block)
                tally->instructions += !ir_is_debug_call(inst);
    }
    tally->is_complete = true;
}

uint64_t tally_changes(const Tally *before, const Tally *after)
{
    uint64_t changes = 0;
    ARRAY_EACH (then, &before->calls)
        changes += tally_find(after, then->key) ? 0 : then->inlined;
    ARRAY_EACH (now, &after->calls) {
        const TalliedCalls *then = tally_find(before, now->key);
        uint32_t earlier = then ? then->inlined : 0;
        changes += MAX(earlier, now->inlined) - MIN(earlier, now->inlined);
    }
    return changes;
}
