#include "carry/listing.h"

#include "carry/flow.h"

enum {
    DEEPEST_FRAME = 12,
    MOST_SKIPS = 3,
    /* Early inlining takes a function that lives on only if it is small; one that it removes may have any size. */
    LARGEST_SURVIVOR = 96,
    /* What unfolding may add to each listing, in steps: this, and a multiple of the two functions' own. */
    SPARE_STEPS = 2000,
    GROWTH = 6,
};

static void add_frame(Listing *listing, const CarryFunction *function, uint32_t parent, double scale, Arena *arena)
{
    size_t steps = function->shape->steps.count;
    ARRAY_PUSH(arena, &listing->frames,
               (Frame){function, parent, NO_NODE, ARENA_ARRAY(arena, uint32_t, steps), graph_no_nodes(steps, arena),
                       .scale = scale});
    ARRAY_EACH (step, &function->shape->steps)
        if (step->kind == STEP_CALL && function->callees[step->index])
            int_set_add(arena, &listing->callees, callee_identity(function, step->index));
}

static bool can_unfold(const Listing *listing, uint32_t frame, const CarryFunction *callee)
{
    if (!callee || !callee->shape || callee->shape->steps.count >= listing->steps_left ||
        (callee->partner && callee->partner->shape && callee->shape->steps.count > LARGEST_SURVIVOR))
        return false;
    for (int depth = 0; frame != NO_NODE; frame = listing->frames.items[frame].parent)
        if (listing->frames.items[frame].function == callee || ++depth == DEEPEST_FRAME)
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

static bool unfold(Listing *listing, uint32_t index, const Step *call, Arena *arena)
{
    const Frame *frame = &listing->frames.items[index];
    const CarryFunction *callee = frame->function->callees[call->index];
    uint32_t *inner = &frame->callee[call - frame->function->shape->steps.items];
    bool is_idle = frame->function->record && frame->scale == 0; /* so it tells nothing but that it never ran */
    if (*inner != NO_NODE || (is_idle && listing->frames.items[frame->parent].scale == 0) ||
        !can_unfold(listing, index, callee))
        return false;
    listing->steps_left -= callee->shape->steps.count + 1;
    *inner = (uint32_t)listing->frames.count;
    add_frame(listing, callee, index, scale_of_call(frame, call, callee), arena);
    return true;
}

/* Unfolds the calls of frames that are new, up to `end`, that the other listing does not make at all. */
static void unfold_strangers(Listing *listing, size_t end, const Listing *other, bool with_survivors, Arena *arena)
{
    for (uint32_t index = listing->searched; index < end; index++) {
        const CarryFunction *function = listing->frames.items[index].function;
        ARRAY_EACH (step, &function->shape->steps) {
            const CarryFunction *callee = step->kind == STEP_CALL ? function->callees[step->index] : NULL;
            if (callee && (with_survivors || !callee->partner) &&
                !int_map_find(&other->callees, callee_identity(function, step->index)))
                unfold(listing, index, step, arena);
        }
    }
}

/* A function that only one version has is unfolded before the others, since it may make the calls that seem missing. */
static void unfold_both(Listing *sides[2], Arena *arena)
{
    while (sides[0]->searched < sides[0]->frames.count || sides[1]->searched < sides[1]->frames.count) {
        size_t ends[2];
        for (int side = 0; side < 2; side++) {
            do {
                ends[side] = sides[side]->frames.count;
                unfold_strangers(sides[side], ends[side], sides[!side], false, arena);
            } while (ends[side] < sides[side]->frames.count);
        }
        for (int side = 0; side < 2; side++) {
            unfold_strangers(sides[side], ends[side], sides[!side], true, arena);
            sides[side]->searched = (uint32_t)ends[side];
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

/* Recurses no deeper than DEEPEST_FRAME. */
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

static void list_both(Listing *old, Listing *new, Arena *arena)
{
    unfold_both((Listing *[]){old, new}, arena);
    old->items.count = new->items.count = 0;
    list_items(old, 0, arena);
    list_items(new, 0, arena);
}

void listings_open(const CarryFunction *was, const CarryFunction *is, Listing *old, Listing *new, Arena *arena)
{
    *old = *new = (Listing){.steps_left = SPARE_STEPS + GROWTH * (was->shape->steps.count + is->shape->steps.count)};
    add_frame(old, was, NO_NODE, 1, arena);
    add_frame(new, is, NO_NODE, 0, arena);
    list_both(old, new, arena);
}

bool listings_unfold_unmatched(Listing *old, Listing *new, Arena *arena)
{
    bool has_grown = false;
    for (int side = 0; side < 2; side++) {
        Listing *listing = side ? new : old, *other = side ? old : new;
        ARRAY_EACH (item, &listing->items)
            if (item->kind == STEP_CALL && !call_is_kept(item, other) &&
                (side || listing->frames.items[item->frame].scale))
                has_grown |= unfold(listing, item->frame, item->step, arena);
    }
    if (has_grown)
        list_both(old, new, arena);
    return has_grown;
}
