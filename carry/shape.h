/* A function's shape: its control flow, where its counters are, and hashes of what each block does. It is all that
 * carrying knows of old and new code alike. It holds no counts, so it stays true when runs are added. */
#pragma once

#include "analysis/graph.h"
#include "carry/symbol.h"
#include "pgo/instr/record.h"
#include "support/buffer.h"

typedef enum {
    END_RETURN, /* or any other way out of the function */
    END_UNREACHABLE,
    END_GOTO,
    END_BRANCH,
    END_INVOKE,
    END_SWITCH,
    END_OTHER, /* a computed goto, and the rest */
} BlockEnd;

typedef struct {
    uint32_t first_step;
    uint16_t work; /* a bit for each class of operation in it */
    uint8_t print; /* of those operations and their constants */
    uint8_t end;
} ShapeBlock;

typedef enum {
    STEP_WORK, /* stands for a block that has operations and no other step */
    STEP_CALL,
    STEP_INDIRECT_CALL,
    STEP_SELECT,
    STEP_BRANCH, /* this and the next two end their block */
    STEP_SWITCH,
    STEP_JUMP,
} StepKind;

typedef enum {
    /* Of a select or branch. Its test is in a normal form, whose "yes" is way 0 unless it is negated. Of `a && b` and
     * `a || b` the test is b, which is all that lies behind one of the two ways. */
    STEP_NEGATED = 1,
    STEP_ONLY_YES = 2, /* "no" is also taken without the test */
    STEP_ONLY_NO = 4,
    /* Of a select that is `a && b` or `a || b`: the value of a that b is looked at for. */
    STEP_GOES_ON_IF_TRUE = 8,
    STEP_GOES_ON_IF_FALSE = 16,
    /* Of a call. */
    STEP_PROFILES_SIZE = 2,
    STEP_PROFILES_VTABLE = 4,
} StepFlag;

/* Three views of a condition or an indirect callee, which different edits spoil. */
typedef struct {
    uint8_t comparison; /* its kind, type and constant */
    uint8_t outline;    /* the nearest operations that feed it */
    uint8_t detail;     /* more of them, with fields and parameters; of a call, its constant arguments */
} Test;

/* The operands are too plain to tell the test from its opposite. */
enum { VAGUE_DETAIL = 0 };

/* Of a test for a few values of an integer: those that mean "yes". A switch has only the operand. */
typedef struct {
    int32_t first;
    uint16_t operand; /* a hash; 0 for any other step */
    uint8_t count;
} ValueRange;

/* From debug info. `function` is 0 without. */
typedef struct {
    uint16_t function; /* a hash of the name of the one that it was written in, which may have been inlined */
    uint8_t line;      /* from the start of that */
    uint8_t column;
} Place;

typedef struct {
    uint32_t block;
    uint32_t index;                  /* of a call, in `callees`; of a select, among the selects */
    uint32_t site[VALUE_KIND_COUNT]; /* among the record's value sites of each kind, or NO_NODE; not stored */
    ValueRange range;
    Place place;
    Test test;
    uint8_t kind, flags;
} Step;

/* Counts flow along arcs: first the edges, then one through each block, then the way in. */
typedef struct {
    U32Array counted; /* the arc of each counter; those of the selects follow */
    U32Array silent;  /* arcs that can hold no counter, and that the compiler takes as never run */
} CounterMap;

typedef struct {
    Graph flow;         /* an edge for each slot of a terminator */
    int32_t *cases;     /* by edge: the value of a switch's case, else 0 */
    ShapeBlock *blocks; /* in layout order, and one more that ends the last one's steps */
    ARRAY(Step) steps;
    ARRAY(SymbolKey) callees;
    CounterMap counters;
    uint32_t select_count, site_count[VALUE_KIND_COUNT];
    uint16_t file; /* a hash of the source's name, without folders */
} Shape;

static inline uint32_t shape_block_arc(const Shape *shape, uint32_t block)
{
    return graph_edge_count(&shape->flow) + block;
}

static inline uint32_t shape_entry_arc(const Shape *shape)
{
    return shape_block_arc(shape, shape->flow.node_count);
}

static inline uint32_t shape_counter_count(const Shape *shape)
{
    return (uint32_t)shape->counters.counted.count + shape->select_count;
}

static inline bool step_is_decision(const Step *step)
{
    return step->kind >= STEP_SELECT;
}

static inline bool step_is_two_way(const Step *step)
{
    return step->kind == STEP_SELECT || step->kind == STEP_BRANCH;
}

/* Whether a way is also taken without the step's test being made. */
static inline bool step_way_is_shared(const Step *step, uint32_t way)
{
    return step->flags & (way == (step->flags & STEP_NEGATED) ? STEP_ONLY_NO : STEP_ONLY_YES);
}

/* All of a test but its sign. */
static inline Print test_print(Test test)
{
    return (Print)test.comparison << 16 | (Print)test.outline << 8 | test.detail;
}

void shape_encode(const Shape *shape, Buffer *out);
/* NULL if it is damaged. */
Shape *shape_decode(Bytes encoded, Arena *arena);

/* Whether the same input takes the same ways through both: their graphs and tests are equal. */
bool shapes_decide_alike(const Shape *a, const Shape *b);

/* What it does, in no order. */
Bag shape_features(const Shape *shape, Arena *arena);
