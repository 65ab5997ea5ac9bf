#include "pgo/memory/stack_tree.h"

#include "support/hash_blake3.h"
#include "support/sort.h"

static DistinctFrame describe(const Frame *frame)
{
    DistinctFrame distinct = {0};
    store_le64(distinct.stored, frame->function);
    store_le32(distinct.stored + 8, frame->line_offset);
    store_le32(distinct.stored + 12, frame->column);
    distinct.stored[16] = (char)frame->is_inline;
    distinct.id = hash_blake3(bytes_make(distinct.stored, STORED_FRAME_SIZE));
    return distinct;
}

FrameNumbers frame_numbers_assign(const MemorySum *sum, Arena *arena)
{
    FrameNumbers numbers = {.frames_of_stack = ARENA_ARRAY(arena, uint32_t *, sum->stacks.count)};
    BytesMap known = {0};
    for (size_t s = 0; s < sum->stacks.count; s++) {
        CallStack stack = sum->stacks.items[s];
        numbers.frames_of_stack[s] = ARENA_ARRAY(arena, uint32_t, stack.length);
        for (size_t depth = 0; depth < stack.length; depth++) {
            bool is_new;
            MapValue *number = bytes_map_put(NULL, &known, bytes_make(&stack.frames[depth], sizeof(Frame)), &is_new);
            if (is_new) {
                number->number = numbers.frames.count;
                ARRAY_PUSH(arena, &numbers.frames, describe(&stack.frames[depth]));
            }
            numbers.frames_of_stack[s][depth] = (uint32_t)number->number;
            numbers.frames.items[number->number].uses++;
            numbers.frames.items[number->number].depth += depth;
        }
    }
    free(known.entries);
    return numbers;
}

typedef const DistinctFrame *FrameRef;

/* Common frames come first, to share cache lines. */
static bool is_stored_earlier(const FrameRef *left, const FrameRef *right)
{
    FrameRef a = *left, b = *right;
    return a->uses != b->uses ? a->uses > b->uses : a->depth != b->depth ? a->depth < b->depth : a->id < b->id;
}

DEFINE_STABLE_SORT(sort_frames, FrameRef, is_stored_earlier)

static uint32_t *write_frames(const FrameNumbers *numbers, Buffer *out, Arena *arena)
{
    size_t count = numbers->frames.count;
    FrameRef *order = ARENA_ARRAY(arena, FrameRef, count);
    uint32_t *positions = ARENA_ARRAY(arena, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        order[i] = &numbers->frames.items[i];
    sort_frames(order, count);
    for (size_t i = 0; i < count; i++) {
        positions[order[i] - numbers->frames.items] = (uint32_t)i;
        buffer_append(out, order[i]->stored, STORED_FRAME_SIZE);
    }
    return positions;
}

/* A stack, seen from its outermost frame. */
typedef struct {
    const DistinctFrame *all;
    const uint32_t *frames;
    uint32_t length, number;
} Path;

static uint32_t path_frame(const Path *path, size_t depth)
{
    return path->frames[path->length - 1 - depth];
}

static size_t common_length(const Path *a, const Path *b)
{
    size_t depth = 0;
    while (depth < MIN(a->length, b->length) && path_frame(a, depth) == path_frame(b, depth))
        depth++;
    return depth;
}

/* Long and common paths are laid down first, so that few stacks need more than one jump. */
static bool is_laid_earlier(const Path *a, const Path *b)
{
    size_t depth = common_length(a, b);
    if (depth == MIN(a->length, b->length))
        return a->length > b->length;
    FrameRef x = &a->all[path_frame(a, depth)], y = &a->all[path_frame(b, depth)];
    return x->uses != y->uses ? x->uses > y->uses : x->id > y->id;
}

DEFINE_STABLE_SORT(sort_paths, Path, is_laid_earlier)

uint32_t *stack_tree_write(const MemorySum *sum, const FrameNumbers *numbers, Buffer *out, Arena *arena)
{
    const uint32_t *frame_positions = write_frames(numbers, out, arena);
    size_t count = sum->stacks.count;
    Path *paths = ARENA_ARRAY(arena, Path, count);
    for (uint32_t s = 0; s < count; s++)
        paths[s] = (Path){numbers->frames.items, numbers->frames_of_stack[s], (uint32_t)sum->stacks.items[s].length, s};
    sort_paths(paths, count);

    /* The tree is built from its end. `laid` says where the frames of the last path are. */
    U32Array reversed = {0}, laid = {0};
    uint32_t *positions = ARENA_ARRAY(arena, uint32_t, count);
    for (const Path *path = paths; path < paths + count; path++) {
        laid.count = path > paths ? common_length(path - 1, path) : 0;
        if (laid.count)
            ARRAY_PUSH(arena, &reversed, ARRAY_LAST(&laid) - (uint32_t)reversed.count);
        while (laid.count < path->length) {
            ARRAY_PUSH(arena, &reversed, frame_positions[path_frame(path, laid.count)]);
            ARRAY_PUSH(arena, &laid, (uint32_t)reversed.count - 1);
        }
        ARRAY_PUSH(arena, &reversed, path->length);
        positions[path->number] = (uint32_t)reversed.count;
    }
    for (size_t s = 0; s < count; s++)
        positions[s] = (uint32_t)reversed.count - positions[s];
    while (reversed.count)
        buffer_le32(out, ARRAY_POP(&reversed));
    return positions;
}
