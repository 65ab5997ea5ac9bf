/* The shapes section, and carrying between any two shapes that decode. An input is tried as a section, and as the size
 * of an old shape, that shape, the size of a new one, that one, and counters. */
#include "pgo/instr/shapes.h"
#include "carry/counts.h"
#include "carry/flow.h"
#include "carry/pairing.h"
#include "fuzz.h"

static void read_section(Bytes section)
{
    InstrProfile profile = {0};
    Error err;
    shapes_read(section, 1, &profile, &err);
    instr_profile_free(&profile);
}

/* The function is there twice, so that its calls can lead somewhere. */
static bool add_functions(Program *program, Cursor *in, const char *other_name)
{
    Bytes encoded = cursor_bytes(in, cursor_u16(in));
    program_add(program, BYTES("main"), 0, 0)->encoded = encoded;
    program_add(program, bytes_of(other_name), 0, 0)->encoded = encoded;
    if (!encoded.size || program_resolve_calls(program, 1))
        return false;
    ARRAY_EACH (function, &program->functions)
        for (size_t i = 0; i < function->shape->callees.count; i++)
            function->callees[i] = &program->functions.items[i % 2];
    return true;
}

static void give_counts(Program *old, Cursor *in)
{
    ARRAY_EACH (function, &old->functions) {
        InstrRecord *record = function->record = ARENA_NEW(&old->arena, InstrRecord);
        record->counter_count = shape_counter_count(function->shape);
        record->counters = ARENA_ARRAY(&old->arena, uint64_t, record->counter_count);
        for (uint32_t i = 0; i < record->counter_count; i++)
            record->counters[i] = cursor_uleb(in) + 1;
        function->weight = 1;
        bool is_balanced;
        function->flow = flow_from_counters(function->shape, &function->shape->counters, record->counters, &is_balanced,
                                            &old->arena);
    }
}

static void give_odds(Program *new)
{
    ARRAY_EACH (function, &new->functions) {
        Odds *odds = ARENA_ARRAY(&new->arena, Odds, shape_entry_arc(function->shape));
        for (uint32_t arc = 0; arc < shape_entry_arc(function->shape); arc++)
            odds[arc] = (Odds){0.5F};
        function->odds = odds;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_section(bytes_make(data, size));
    Cursor in = cursor_over(bytes_make(data, size));
    Program old = {0}, new = {0};
    if (add_functions(&old, &in, "_ZN1a4stepIiEEvT_") && add_functions(&new, &in, "other")) {
        give_counts(&old, &in);
        give_odds(&new);
        pair_functions(&old, &new);
        CarriedCounts counts = counts_carry(&old, &new, true, (GuessLimits){2, 1000}, 1);
        arena_free(&counts.arena);
    }
    program_free(&old);
    program_free(&new);
    return 0;
}
