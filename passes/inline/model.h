/* The inside of the cost model, for its own files. */
#pragma once

#include "passes/inline/cost.h"
#include "passes/inline/target.h"

typedef enum { FACT_UNKNOWN, FACT_NO, FACT_YES } Fact;

/* Worked out on demand. The arrays are on the heap. */
typedef struct {
    U64Array frequencies;
    IntMap ephemeral; /* the instructions that only serve llvm.assume */
    ARRAY(const IrBlock *) loop_headers;
    bool *never_simplifies;   /* by value: as long as no operand has become a constant; may be NULL */
    struct WalkMemory *walks; /* see walk_memory.h; may be NULL */
    bool has_ephemeral, has_loop_headers, has_obstacle;
    const char *obstacle;
    Fact calls_itself;
} FunctionFacts;

/* What a simulation knows about one of the callee's values. Stale unless `round` is the simulation's. */
typedef struct {
    IrValue *simplified; /* a constant, or one of the caller's values */
    const IrValue *base; /* it points `offset` bytes past this value of the caller */
    int64_t offset;
    uint32_t round;
    uint32_t alloca; /* 1 + the index of the caller's alloca that it points into, or 0 */
    bool was_loaded;
} ValueState;

typedef struct {
    const IrBlock *known_successor;
    uint32_t round;
    bool is_dead, is_queued;
} BlockState;

typedef struct {
    ARRAY(ValueState) values;
    ARRAY(BlockState) blocks;
    uint32_t round;
} StateTables;

struct CostModel {
    IrModule *module;
    const InlineCostOptions *options;
    const Hotness *hotness;
    const GlobalUses *uses;
    bool uses_frequencies, has_semantic_interposition;
    ObstacleListener listener;
    IrLayout layout;
    Targets targets;
    ARRAY(FunctionFacts) facts; /* by id */
    IntMap conflicts;           /* by the callee's attributes, then the caller's */
    StateTables tables[2];      /* the second is for a call that the first finds to be direct */
    Arena arena, scratch;
};

/* The result is valid until facts about another function are asked for. */
FunctionFacts *model_facts(CostModel *model, const IrFunction *function);

/* A copy of the set's handle. */
IntMap model_ephemeral_values(CostModel *model, const IrFunction *function);

/* Fills in `loop_headers`, with those of the outermost loops. */
const FunctionFacts *model_find_loops(CostModel *model, IrFunction *function);

/* Whether some call in the function mentions the function. */
bool model_calls_itself(CostModel *model, const IrFunction *function);

uint64_t model_block_frequency(CostModel *model, const IrBlock *block);

/* The attribute that keeps the callee out of the caller, in words; empty if there is none. */
Bytes model_find_conflict(CostModel *model, const IrFunction *caller, const IrFunction *callee);
