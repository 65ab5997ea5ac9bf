#include "carry/versions.h"

#include "carry/flow.h"
#include "pgo/instr/shapes.h"

#include <stdlib.h>

/* Returns whether a function that ran has no shape. */
static bool list_records(Program *old, const InstrProfile *profile)
{
    IntMap shapes = {0};
    ARRAY_EACH (shape, &profile->shapes) {
        MapValue *slot = int_map_put(NULL, &shapes, shape_key(shape), NULL);
        slot->pointer = slot->pointer ? slot->pointer : shape;
    }
    bool lacks_shapes = false;
    ARRAY_RESERVE(NULL, &old->functions, profile->records.count);
    ARRAY_EACH (record, &profile->records) {
        if (record_is_context_sensitive(record))
            continue;
        CarryFunction *function = program_add(old, record->name, record->hash, record->counter_count);
        function->record = record;
        function->weight = record_weight(record);
        const MapValue *shape = function->weight ? int_map_find(&shapes, record_key(record)) : NULL;
        if (shape)
            function->encoded = ((const StoredShape *)shape->pointer)->encoded;
        lacks_shapes |= function->weight && !shape;
    }
    free(shapes.entries);
    return lacks_shapes;
}

bool versions_open(Versions *versions, InstrProfile *profile, CodeSource source, const Diagnostics *diagnostics,
                   Error *err)
{
    *versions = (Versions){0};
    source.plan.entry_first = profile->variant & VARIANT_ENTRY_FIRST;
    source.plan.loop_entries = profile->variant & VARIANT_LOOP_ENTRIES;
    source.plan.block_coverage = profile->variant & VARIANT_BYTE_COVERAGE;
    source.try_both_placements = list_records(&versions->old, profile) && !source.plan.block_coverage;
    source.indexed_version =
        release_traits(profile->origin.release ? profile->origin.release : DEFAULT_RELEASE).indexed_version;
    const CarryFunction *damaged = program_resolve_calls(&versions->old, source.threads);
    if (damaged)
        return error_set(err, "shapes: that of '%.*s' is damaged; " SHAPES_REMEDY,
                         BYTES_ARG(bytes_first(damaged->name, 1024)));
    return code_read(&versions->code, &source, diagnostics, err);
}

void versions_free(Versions *versions)
{
    program_free(&versions->old);
    program_free(&versions->code.program);
}

static bool can_borrow_shape(const CarryFunction *was)
{
    return was->weight && !was->shape && was->partner && was->partner->shape &&
           functions_have_one_hash(was, was->partner);
}

static const CounterMap *counters_by(const Code *code, const CarryFunction *function, CounterPlacement placement)
{
    const CodeModule *module = &code->modules[function->module];
    bool is_other = release_counter_placement(&module->placements.releases[module->wanted]) != placement &&
                    function->other_counters.counted.count == function->shape->counters.counted.count;
    return is_other ? &function->other_counters : &function->shape->counters;
}

static bool balances_by(const Code *code, const CarryFunction *was, CounterPlacement placement, Arena *scratch)
{
    const Shape *shape = was->partner->shape;
    const UnalignedU64 *counters = was->record->counters;
    bool is_balanced;
    const uint64_t *flow =
        flow_from_counters(shape, counters_by(code, was->partner, placement), counters, &is_balanced, scratch);
    ARRAY_EACH (step, &shape->steps)
        if (step->kind == STEP_SELECT)
            is_balanced &=
                counters[shape->counters.counted.count + step->index] <= flow_through(shape, flow, step->block);
    is_balanced &= flow[shape_entry_arc(shape)] > 0;
    arena_reset(scratch);
    return is_balanced;
}

/* The profile's format says which it should be. Other tools relabel counters, so the counts can overrule that. */
static CounterPlacement poll_placements(const Versions *versions, const ProfileOrigin *origin, Arena *scratch)
{
    const CodeModule *module = versions->code.modules;
    bool is_told = origin->placed[PLACED_UNTIL_17] || origin->placed[PLACED_SINCE_18];
    CounterPlacement likely = !is_told                          ? release_counter_placement(module->placements.releases)
                              : origin->placed[PLACED_UNTIL_17] ? PLACED_UNTIL_17
                                                                : PLACED_SINCE_18;
    PlacementVotes votes = {0};
    ARRAY_EACH (was, &versions->old.functions) {
        if (!can_borrow_shape(was) || was->counter_count < 2)
            continue;
        bool fails_likely = !balances_by(&versions->code, was, likely, scratch);
        bool fails_other = !balances_by(&versions->code, was, !likely, scratch);
        placement_votes_add(&votes, &(PlacementVotes){1, {fails_likely, fails_other}, fails_likely && fails_other});
    }
    return placement_choose(module->origin, &votes) ? !likely : likely;
}

static void borrow_shape(Versions *versions, CarryFunction *was, Arena *scratch)
{
    /* In a profile that was merged from several compilers, some functions speak against the majority. */
    CounterPlacement placement = versions->placement;
    const CounterMap *own = &was->partner->shape->counters;
    bool is_exception = counters_by(&versions->code, was->partner, placement) != own &&
                        !balances_by(&versions->code, was, placement, scratch) &&
                        balances_by(&versions->code, was, !placement, scratch);
    Shape *shape = ARENA_COPY(&versions->old.arena, Shape, was->partner->shape, 1);
    shape->counters = is_exception ? *own : *counters_by(&versions->code, was->partner, placement);
    was->shape = shape;
    was->callees = ARENA_ARRAY(&versions->old.arena, CarryFunction *, shape->callees.count);
    for (size_t i = 0; i < shape->callees.count; i++)
        was->callees[i] = was->partner->callees[i] ? was->partner->callees[i]->partner : NULL;
}

void versions_solve_old(Versions *versions, const ProfileOrigin *origin)
{
    Arena scratch = {0};
    versions->placement = poll_placements(versions, origin, &scratch);
    ARRAY_EACH (was, &versions->old.functions) {
        if (can_borrow_shape(was))
            borrow_shape(versions, was, &scratch);
        bool is_balanced;
        if (was->shape)
            was->flow = flow_from_counters(was->shape, &was->shape->counters, was->record->counters, &is_balanced,
                                           &versions->old.arena);
    }
    arena_free(&scratch);
}
