/* Which way of an old select, branch or switch each way of its new counterpart is, and how often that was taken. */
#pragma once

#include "carry/flow.h"
#include "carry/listing.h"

typedef struct {
    Listing old, new;
    Arena *scratch;
} Alignment;

/* How often the two ways of an old select or branch were taken. */
void old_step_ways(const CarryFunction *function, const Step *step, double ways[2]);

/* How often an old item ran in its place, and how far that can be trusted for its match. */
double old_item_count(const Listing *old, const Item *item);
uint8_t old_item_trust(const Listing *old, const Item *was);

uint32_t item_first_edge(const Listing *listing, const Item *decision);

/* Both leave alone the ways that they know nothing of. */
void ways_carry_two(const Alignment *a, const Item *was, const Item *is, Belief ways[2]);
void ways_carry_many(const Alignment *a, const Item *was, const Item *is, Belief *edges);

/* The share of an old switch's runs in which its value was in the range; negative unless each value there has a case.
 */
float ways_share_in_range(const Listing *old, const Item *was, ValueRange range);
