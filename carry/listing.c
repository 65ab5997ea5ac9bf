#include "carry/listing.h"

#include "carry/flow.h"

enum {
    MOST_ROUNDS = 8,
    MOST_SKIPS = 3,
    /* Early inlining takes a function that lives on only if it is small; one that it removes may have any size. */
    LARGEST_SURVIVOR = 64,
    /* What unfolding may add to each listing, in steps: this, and a multiple of the two functions' own. */
    SPARE_STEPS = 1000,
    GROWTH = 6,
};

typedef struct {
    Listing *listing;
    int sign;
    size_t counted; /* the frames whose calls are in the balance */
    size_t steps_left;
} Side;

static void add_frame(Listing *listing, const CarryFunction *function, uint32_t parent, double scale, Arena *arena)
{
    size_t steps = function->shape->steps.count;
    ARRAY_PUSH(arena, &listing->frames,
               (Frame){function, parent, NO_NODE, ARENA_ARRAY(arena, uint32_t, steps), graph_no_nodes(steps, arena),
                       .scale = scale});
}

/* A callee stays unsettled once the two sides have called it unequally often. */
typedef struct {
    int32_t surplus;
    bool is_unsettled;
} Balance;

static Balance *balance_of(IntMap *balances, const CarryFunction *caller, const Step *call, Arena *arena)
{
    MapValue *slot = int_map_put(arena, balances, callee_identity(caller, call->index), NULL);
    return slot->pointer = slot->pointer ? slot->pointer : ARENA_NEW(arena, Balance);
}

static void count_calls(Side *side, IntMap *balances, Arena *arena)
{
    for (; side->counted < side->listing->frames.count; side->counted++) {
        const CarryFunction *function = side->listing->frames.items[side->counted].function;
        ARRAY_EACH (step, &function->shape->steps)
            if (step->kind == STEP_CALL && function->callees[step->index])
                balance_of(balances, function, step, arena)->surplus += side->sign;
    }
}

static bool can_unfold(const Side *side, uint32_t frame, const CarryFunction *callee)
{
    if (!callee || !callee->shape || callee->shape->steps.count >= side->steps_left ||
        (callee->partner && callee->partner->shape && callee->shape->steps.count > LARGEST_SURVIVOR))
        return false;
    for (; frame != NO_NODE; frame = side->listing->frames.items[frame].parent)
        if (side->listing->frames.items[frame].function == callee)
            return false;
    return true;
}

static double scale_of_call(const Frame *frame, const Step *call, const CarryFunction *callee)
{
    if (!callee->flow)
        return 0;
    double calls = frame->scale * (double)flow_through(frame->function->shape, frame->function->flow, call->block);
    double entries = (double)callee->flow[shape_entry_arc(callee->shape)];
    return calls < entries ? calls / entries : calls > 0;
}

static void unfold_calls(Side *side, IntMap *balances, Arena *arena)
{
    Listing *listing = side->listing;
    for (uint32_t index = 0; index < side->counted; index++) {
        const CarryFunction *function = listing->frames.items[index].function;
        for (size_t i = 0; i < function->shape->steps.count; i++) {
            const Step *step = &function->shape->steps.items[i];
            const Frame *frame = &listing->frames.items[index];
            if (step->kind != STEP_CALL || frame->callee[i] != NO_NODE)
                continue;
            const CarryFunction *callee = function->callees[step->index];
            if (!can_unfold(side, index, callee))
                continue;
            Balance *balance = balance_of(balances, function, step, arena);
            if (!(balance->is_unsettled |= balance->surplus != 0))
                continue;
            side->steps_left -= callee->shape->steps.count + 1;
            frame->callee[i] = (uint32_t)listing->frames.count;
            add_frame(listing, callee, index, scale_of_call(frame, step, callee), arena);
        }
    }
}

uint32_t shape_skip_empty_blocks(const Shape *shape, uint32_t block)
{
    for (int skips = 0; skips < MOST_SKIPS; skips++) {
        const ShapeBlock *here = &shape->blocks[block];
        if (here->end != END_GOTO || here->first_step < here[1].first_step)
            break;
        block = shape->flow.target[shape->flow.first[block]];
    }
    return block;
}

static uint8_t print_of_side(const Shape *shape, uint32_t edge)
{
    const ShapeBlock *block = &shape->blocks[shape_skip_empty_blocks(shape, shape->flow.target[edge])];
    if (block->first_step == block[1].first_step)
        return block->end;
    const Step *step = &shape->steps.items[block->first_step];
    return print_to_byte(step->kind == STEP_CALL   ? shape->callees.items[step->index].stem
                         : step->kind == STEP_WORK ? print_mix(1, block->work)
                                                   : print_mix(2, test_print(step->test) >> 8));
}

static Item item_of(const CarryFunction *function, const Step *step, uint32_t frame)
{
    const Shape *shape = function->shape;
    const ShapeBlock *block = &shape->blocks[step->block];
    Item item = {step,
                 frame,
                 NO_NODE,
                 .work = block->work,
                 .print = block->print,
                 .kind = step->kind,
                 .test = step->test,
                 .place = step->place};
    if (step->kind == STEP_CALL) {
        item.callee = callee_identity(function, step->index);
        item.stem = shape->callees.items[step->index].stem;
    }
    for (uint32_t side = 0; step->kind == STEP_BRANCH && side < 2; side++)
        item.sides[side] = print_of_side(shape, shape->flow.first[step->block] + (side ^ (step->flags & STEP_NEGATED)));
    return item;
}

/* Recurses no deeper than MOST_ROUNDS. */
static void list_items(Listing *listing, uint32_t index, Arena *arena)
{
    Frame *frame = &listing->frames.items[index];
    const Shape *shape = frame->function->shape;
    for (size_t i = 0; i < shape->steps.count; i++) {
        frame->of_step[i] = (uint32_t)listing->items.count;
        ARRAY_PUSH(arena, &listing->items, item_of(frame->function, &shape->steps.items[i], index));
        if (frame->callee[i] != NO_NODE) {
            listing->frames.items[frame->callee[i]].call = frame->of_step[i];
            list_items(listing, frame->callee[i], arena);
        }
    }
    frame->end = (uint32_t)listing->items.count;
}

void listings_unfold(const CarryFunction *was, const CarryFunction *is, Listing *old, Listing *new, Arena *arena)
{
    *old = *new = (Listing){0};
    add_frame(old, was, NO_NODE, 1, arena);
    add_frame(new, is, NO_NODE, 0, arena);
    size_t allowance = SPARE_STEPS + GROWTH * (was->shape->steps.count + is->shape->steps.count);
    Side sides[] = {{old, 1, 0, allowance}, {new, -1, 0, allowance}};
    IntMap balances = {0};
    for (int round = 0; round < MOST_ROUNDS; round++) {
        if (sides[0].counted == old->frames.count && sides[1].counted == new->frames.count)
            break;
        count_calls(&sides[0], &balances, arena);
        count_calls(&sides[1], &balances, arena);
        unfold_calls(&sides[0], &balances, arena);
        unfold_calls(&sides[1], &balances, arena);
    }
    list_items(old, 0, arena);
    list_items(new, 0, arena);
}
