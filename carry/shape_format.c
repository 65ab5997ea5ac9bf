/* A shape as bytes; docs/shapes.md has the format. Numbers are LEB128, and hashes have a fixed size. */
#include "carry/shape.h"

/* In the first numbers of a block and of a step. */
enum { END_BITS = 3, HAS_WORK = 1 << END_BITS, STEP_COUNT_SHIFT = END_BITS + 1 };
enum {
    KIND_BITS = 3,
    HAS_PLACE = 1 << KIND_BITS,
    NAMES_FUNCTION = HAS_PLACE << 1,
    HAS_RANGE = HAS_PLACE << 2,
    FLAG_SHIFT = KIND_BITS + 3
};

static void put_u16(Buffer *out, uint16_t value)
{
    buffer_char(out, (char)value);
    buffer_char(out, (char)(value >> 8));
}

/* The sign goes into the lowest bit. */
static void put_signed(Buffer *out, int64_t value)
{
    buffer_uleb(out, (uint64_t)value << 1 ^ (uint64_t)(value >> 63));
}

static int64_t take_signed(Cursor *in)
{
    uint64_t value = cursor_uleb(in);
    return (int64_t)(value >> 1 ^ -(value & 1));
}

/* NO_NODE where the number of edges is stored. */
static uint32_t usual_degree(BlockEnd end)
{
    return end >= END_SWITCH ? NO_NODE : end >= END_BRANCH ? 2 : end == END_GOTO;
}

static void put_step(const Step *step, uint16_t *function, Buffer *out)
{
    bool names_function = step->place.function && step->place.function != *function;
    buffer_uleb(out, (step->kind | (uint32_t)step->flags << FLAG_SHIFT | (step->place.function ? HAS_PLACE : 0) |
                      (names_function ? NAMES_FUNCTION : 0) | (step->range.operand ? HAS_RANGE : 0)));
    if (step->kind == STEP_CALL) {
        buffer_uleb(out, step->index);
    } else if (step->kind != STEP_WORK) {
        buffer_char(out, (char)step->test.comparison);
        buffer_char(out, (char)step->test.outline);
    }
    if (step->kind != STEP_WORK)
        buffer_char(out, (char)step->test.detail);
    if (step->range.operand) {
        put_u16(out, step->range.operand);
        buffer_char(out, (char)step->range.count);
        put_signed(out, step->range.first);
    }
    if (names_function)
        put_u16(out, *function = step->place.function);
    if (step->place.function) {
        buffer_char(out, (char)step->place.column);
        buffer_char(out, (char)step->place.line);
    }
}

static void put_arcs(const U32Array *arcs, Buffer *out)
{
    buffer_uleb(out, arcs->count);
    for (size_t i = 0; i < arcs->count; i++)
        put_signed(out, (int64_t)arcs->items[i] - (i ? arcs->items[i - 1] : 0));
}

void shape_encode(const Shape *shape, Buffer *out)
{
    put_u16(out, shape->file);
    buffer_uleb(out, shape->callees.count);
    ARRAY_EACH (callee, &shape->callees) {
        buffer_le32(out, callee->exact);
        put_u16(out, callee->stem);
    }
    buffer_uleb(out, shape->flow.node_count);
    buffer_uleb(out, graph_edge_count(&shape->flow));
    buffer_uleb(out, shape->steps.count);
    uint16_t function = 0;
    for (uint32_t index = 0; index < shape->flow.node_count; index++) {
        const ShapeBlock *block = &shape->blocks[index];
        uint64_t steps = block[1].first_step - block->first_step;
        buffer_uleb(out, steps << STEP_COUNT_SHIFT | (block->work ? HAS_WORK : 0) | block->end);
        if (block->work) {
            put_u16(out, block->work);
            buffer_char(out, (char)block->print);
        }
        for (uint32_t step = block->first_step; step < block[1].first_step; step++)
            put_step(&shape->steps.items[step], &function, out);
        if (usual_degree(block->end) == NO_NODE)
            buffer_uleb(out, graph_degree(&shape->flow, index));
        GRAPH_EACH_EDGE (edge, &shape->flow, index) {
            put_signed(out, (int64_t)shape->flow.target[edge] - index);
            if (block->end == END_SWITCH && edge > shape->flow.first[index])
                put_signed(out, (int64_t)shape->cases[edge] - shape->cases[edge - 1]);
        }
    }
    put_arcs(&shape->counters.counted, out);
    put_arcs(&shape->counters.silent, out);
}

typedef struct {
    Cursor in;
    Shape *shape;
    uint32_t edge_count;
    uint16_t function;
} Decoder;

/* A number of things that take a byte or more each, so that it cannot size a huge allocation. */
static uint32_t take_count(Cursor *in)
{
    uint64_t count = cursor_uleb(in);
    in->failed |= count > MIN(cursor_left(in), UINT32_MAX / 4);
    return in->failed ? 0 : (uint32_t)count;
}

static uint32_t take_below(Cursor *in, uint64_t value, uint64_t limit)
{
    in->failed |= value >= limit;
    return in->failed ? 0 : (uint32_t)value;
}

static void number_sites(Shape *shape, Step *step)
{
    bool is_indirect = step->kind == STEP_INDIRECT_CALL;
    const bool has[VALUE_KIND_COUNT] = {
        [VALUE_CALL_TARGET] = is_indirect,
        [VALUE_MEMOP_SIZE] = step->kind == STEP_CALL && (step->flags & STEP_PROFILES_SIZE),
        [VALUE_VTABLE] = is_indirect && (step->flags & STEP_PROFILES_VTABLE),
    };
    for (int kind = 0; kind < VALUE_KIND_COUNT; kind++)
        step->site[kind] = has[kind] ? shape->site_count[kind]++ : NO_NODE;
    if (step->kind == STEP_SELECT)
        step->index = shape->select_count++;
}

static Step take_step(Decoder *d, uint32_t block)
{
    uint64_t first = cursor_uleb(&d->in);
    Step step = {.block = block, .flags = (uint8_t)(first >> FLAG_SHIFT)};
    step.kind = (uint8_t)take_below(&d->in, first & ((1 << KIND_BITS) - 1), STEP_JUMP + 1);
    if (step.kind == STEP_CALL) {
        step.index = take_below(&d->in, cursor_uleb(&d->in), d->shape->callees.count);
    } else if (step.kind != STEP_WORK) {
        step.test.comparison = cursor_u8(&d->in);
        step.test.outline = cursor_u8(&d->in);
    }
    if (step.kind != STEP_WORK)
        step.test.detail = cursor_u8(&d->in);
    if (first & HAS_RANGE) {
        step.range.operand = cursor_u16(&d->in);
        step.range.count = cursor_u8(&d->in);
        step.range.first = (int32_t)take_signed(&d->in);
    }
    if (first & NAMES_FUNCTION)
        d->function = cursor_u16(&d->in);
    if (first & HAS_PLACE) {
        step.place.function = d->function;
        step.place.column = cursor_u8(&d->in);
        step.place.line = cursor_u8(&d->in);
    }
    number_sites(d->shape, &step);
    return step;
}

static bool may_end_with(BlockEnd end, StepKind kind)
{
    return kind == STEP_BRANCH ? end == END_BRANCH : kind == STEP_SWITCH ? end == END_SWITCH : end == END_OTHER;
}

static void take_block(Decoder *d, uint32_t index)
{
    Shape *shape = d->shape;
    uint64_t first = cursor_uleb(&d->in);
    ShapeBlock *block = &shape->blocks[index];
    block->end = (uint8_t)take_below(&d->in, first & (HAS_WORK - 1), END_OTHER + 1);
    if (first & HAS_WORK) {
        block->work = cursor_u16(&d->in);
        block->print = cursor_u8(&d->in);
    }
    uint32_t steps = take_below(&d->in, first >> STEP_COUNT_SHIFT, shape->steps.capacity - shape->steps.count + 1);
    while (steps--) {
        Step step = shape->steps.items[shape->steps.count++] = take_step(d, index);
        d->in.failed |= step.kind >= STEP_BRANCH && (steps || !may_end_with(block->end, step.kind));
    }
    block[1].first_step = (uint32_t)shape->steps.count;

    uint32_t degree = usual_degree(block->end), edge = shape->flow.first[index];
    degree = take_below(&d->in, degree == NO_NODE ? cursor_uleb(&d->in) : degree, d->edge_count - edge + 1);
    d->in.failed |= block->end == END_SWITCH && !degree;
    for (uint32_t slot = 0; slot < degree; slot++, edge++) {
        shape->flow.target[edge] = take_below(&d->in, index + (uint64_t)take_signed(&d->in), shape->flow.node_count);
        if (block->end == END_SWITCH && slot)
            shape->cases[edge] = (int32_t)((uint64_t)shape->cases[edge - 1] + (uint64_t)take_signed(&d->in));
    }
    shape->flow.first[index + 1] = edge;
}

static U32Array take_arcs(Decoder *d, Arena *arena)
{
    uint32_t count = take_count(&d->in);
    U32Array arcs = {ARENA_ARRAY(arena, uint32_t, count), count, count};
    for (uint32_t i = 0; i < count; i++)
        arcs.items[i] = take_below(&d->in, (i ? arcs.items[i - 1] : 0) + (uint64_t)take_signed(&d->in),
                                   (uint64_t)shape_entry_arc(d->shape) + 1);
    return arcs;
}

Shape *shape_decode(Bytes encoded, Arena *arena)
{
    Decoder d = {cursor_over(encoded), ARENA_NEW(arena, Shape)};
    Shape *shape = d.shape;
    shape->file = cursor_u16(&d.in);
    shape->callees.count = take_count(&d.in);
    shape->callees.items = ARENA_ARRAY(arena, SymbolKey, shape->callees.count);
    ARRAY_EACH (callee, &shape->callees) {
        callee->exact = cursor_u32(&d.in);
        callee->stem = cursor_u16(&d.in);
    }
    uint32_t blocks = take_count(&d.in);
    d.edge_count = take_count(&d.in);
    shape->steps.capacity = take_count(&d.in);
    shape->steps.items = ARENA_ARRAY(arena, Step, shape->steps.capacity);
    shape->flow =
        (Graph){blocks, ARENA_ZEROED(arena, uint32_t, blocks + 1), ARENA_ARRAY(arena, uint32_t, d.edge_count)};
    shape->cases = ARENA_ZEROED(arena, int32_t, d.edge_count);
    shape->blocks = ARENA_ZEROED(arena, ShapeBlock, blocks + 1);
    for (uint32_t block = 0; block < blocks && !d.in.failed; block++)
        take_block(&d, block);
    if (d.in.failed || !blocks || graph_edge_count(&shape->flow) != d.edge_count)
        return NULL;
    shape->counters.counted = take_arcs(&d, arena);
    shape->counters.silent = take_arcs(&d, arena);
    return d.in.failed || cursor_left(&d.in) ? NULL : shape;
}
