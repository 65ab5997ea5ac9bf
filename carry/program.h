/* One version of a program: the functions of a profile, or those of some modules. */
#pragma once

#include "carry/odds.h"
#include "carry/shape.h"
#include "pgo/name_parts.h"
#include "support/map.h"

typedef struct CarryFunction CarryFunction;

struct CarryFunction {
    Bytes name; /* in a profile */
    NameParts parts;
    SymbolKey key;
    uint64_t hash; /* of its control flow; 0 where the kind of profile has none */
    uint32_t counter_count;
    uint32_t index;          /* in the program */
    Bytes encoded;           /* its shape as it is stored */
    const Shape *shape;      /* NULL if it has none */
    CarryFunction **callees; /* by the shape's; NULL for one that is not in the program */
    CarryFunction *partner;  /* the same function in the other version */
    bool is_lookalike;       /* only likeness says so */
    bool is_copy;            /* an earlier one has its name, and gets the calls */

    /* Of old code. */
    InstrRecord *record;
    uint64_t weight;      /* the sum of its counters */
    const uint64_t *flow; /* by arc; there if the shape is */

    /* Of new code. */
    const Odds *odds;          /* by arc, but for the last */
    CounterMap other_counters; /* by the placement that the result is not for; empty if no record may need it */
    uint32_t module;
    bool is_from_header; /* an inline function or template */
};

/* A zeroed one is empty. */
typedef struct {
    ARRAY(CarryFunction) functions; /* on the heap; complete before anything points into it */
    IntMap by_key;
    IntMap exposed; /* of new code: the symbols that may be called though no shape says so */
    Arena arena;
    Arena *shape_arenas; /* by worker */
    uint32_t workers;
} Program;

/* Borrows `name`. */
CarryFunction *program_add(Program *program, Bytes name, uint64_t hash, uint32_t counter_count);

/* Fills in the keys, decodes the shapes and resolves their calls. Returns a function whose shape is damaged or does not
 * fit its counters, or NULL. */
const CarryFunction *program_resolve_calls(Program *program, uint32_t threads);

/* Whether it defines that symbol for other files to call. */
bool program_has_global(const Program *program, SymbolKey key);

void program_free(Program *program);

static inline uint64_t symbol_key_number(SymbolKey key)
{
    return (uint64_t)key.exact << 16 | key.stem;
}

static inline bool functions_have_one_name(const CarryFunction *a, const CarryFunction *b)
{
    return bytes_equal(a->parts.symbol, b->parts.symbol) && bytes_equal(a->parts.file, b->parts.file);
}
