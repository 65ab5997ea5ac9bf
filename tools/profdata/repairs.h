/* The flags of merge that bring a profile up to date with its code. */
#pragma once

#include "carry/carry.h"
#include "pgo/prefix_map.h"
#include "support/options.h"

typedef struct {
    StringArray prefix_maps, trained_on, rekey_to;
    bool drop_shapes;
    CarryOptions carrying;

    PrefixMaps maps;
    uint32_t oldest_reader; /* of the modules that --rekey-to names; 0 without */
} Repairs;

OptionGroup repair_flags(Repairs *repairs);

/* If a flag has named some `modules`, moves those among the inputs there too, so that a shell pattern can follow it. */
void take_modules(StringArray *inputs, StringArray *modules, Arena *arena);

/* After parsing. */
bool repairs_prepare(Repairs *repairs, StringArray *inputs, Arena *arena, Error *err);

bool repairs_apply(Repairs *repairs, InstrProfile *profile, Error *err);
