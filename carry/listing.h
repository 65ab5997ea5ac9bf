/* The steps of a function in layout order, with those of some callees spliced in after their calls. Two versions are
 * unfolded until they make the same calls, so that code lines up wherever inlining or an edit has put it. */
#pragma once

#include "carry/program.h"

/* One function at one place in a listing. */
typedef struct {
    const CarryFunction *function;
    uint32_t parent;   /* NO_NODE for the first, which is the listing's own function */
    uint32_t call;     /* the item that calls it */
    uint32_t *of_step; /* each step's item */
    uint32_t *callee;  /* by step: the frame that it unfolds into, or NO_NODE */
    uint32_t end;      /* past its last item, and those of its callees */
    double scale;      /* of old code: the share of the function's counts that belongs here */
} Frame;

/* A step, with all that comparing it needs. */
typedef struct {
    const Step *step;
    uint32_t frame;
    uint32_t match; /* in the other listing, or NO_NODE */
    Print callee;   /* equal for partners */
    uint16_t stem;  /* of the callee */
    uint16_t work;  /* of the block */
    uint8_t print;  /* of the block */
    uint8_t kind;
    uint8_t sides[2]; /* of a branch: what comes first after "yes" and after "no" */
    uint8_t score;    /* of the match */
    Test test;
    Place place;
} Item;

typedef struct {
    ARRAY(Frame) frames; /* callers first */
    ARRAY(Item) items;
    IntMap callees;    /* the identities that its frames call */
    uint32_t searched; /* the frames before this have had their calls unfolded */
    size_t steps_left;
} Listing;

/* Both functions have shapes. */
void listings_open(const CarryFunction *was, const CarryFunction *is, Listing *old, Listing *new, Arena *arena);

/* After an alignment. If there is more to unfold, lists the items anew, without matches, and returns true. */
bool listings_unfold_unmatched(Listing *old, Listing *new, Arena *arena);

/* Whether the other version makes the same call in the same place. */
static inline bool call_is_kept(const Item *call, const Listing *other)
{
    return call->match != NO_NODE && other->items.items[call->match].callee == call->callee;
}

/* The first block from `block` on that has steps or does not just go on. */
uint32_t shape_skip_empty_blocks(const Shape *shape, uint32_t block);

static inline const Shape *item_shape(const Listing *listing, const Item *item)
{
    return listing->frames.items[item->frame].function->shape;
}

/* Names a callee of new code as old code did. */
static inline Print callee_identity(const CarryFunction *caller, uint32_t index)
{
    const CarryFunction *callee = caller->callees[index];
    if (!callee)
        return caller->shape->callees.items[index].exact;
    return (callee->record || !callee->partner ? callee : callee->partner)->key.exact;
}
