/* Numbers the frames of a merge, and lays its stacks out as LLVM does. section.c describes the result. */
#pragma once

#include "pgo/memory/section.h"
#include "pgo/memory/sum.h"

typedef struct {
    char stored[STORED_FRAME_SIZE];
    uint64_t id;          /* its key in a table, and the last tie-breaker */
    uint64_t uses, depth; /* the number of its places in stacks, and the sum of their depths */
} DistinctFrame;

typedef struct {
    ARRAY(DistinctFrame) frames;
    uint32_t **frames_of_stack; /* for each stack of the sum, the numbers of its frames */
} FrameNumbers;

FrameNumbers frame_numbers_assign(const MemorySum *sum, Arena *arena);

/* Appends the array of frames and then the tree. Returns the position of each stack in the tree. */
uint32_t *stack_tree_write(const MemorySum *sum, const FrameNumbers *numbers, Buffer *out, Arena *arena);
