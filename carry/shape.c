#include "carry/shape.h"

#include "support/sort.h"

static const Step *next_decision(const Shape *shape, size_t *at)
{
    while (*at < shape->steps.count && !step_is_decision(&shape->steps.items[*at]))
        ++*at;
    return *at < shape->steps.count ? &shape->steps.items[(*at)++] : NULL;
}

bool shapes_decide_alike(const Shape *a, const Shape *b)
{
    uint32_t blocks = a->flow.node_count, edges = graph_edge_count(&a->flow);
    if (blocks != b->flow.node_count || memcmp(a->flow.first, b->flow.first, (blocks + 1) * sizeof(uint32_t)) != 0 ||
        memcmp(a->flow.target, b->flow.target, edges * sizeof(uint32_t)) != 0 ||
        memcmp(a->cases, b->cases, edges * sizeof(int32_t)) != 0)
        return false;
    for (size_t i = 0, j = 0;;) {
        const Step *x = next_decision(a, &i), *y = next_decision(b, &j);
        if (!x || !y)
            return x == y;
        if (x->kind != y->kind || x->flags != y->flags || x->block != y->block ||
            test_print(x->test) != test_print(y->test))
            return false;
    }
}

Bag shape_features(const Shape *shape, Arena *arena)
{
    Bag bag = {0};
    ARRAY_RESERVE(arena, &bag, 3 * shape->steps.count + shape->flow.node_count);
    ARRAY_EACH (step, &shape->steps) {
        if (step->kind == STEP_CALL) {
            uint16_t stem = shape->callees.items[step->index].stem;
            bag.items[bag.count++] = print_mix(1, stem);
            bag.items[bag.count++] = print_mix(print_mix(2, stem), step->test.detail);
        } else if (step->kind != STEP_WORK) {
            bag.items[bag.count++] = print_mix(3, step->test.comparison);
            bag.items[bag.count++] = print_mix(4, test_print(step->test) >> 8);
            bag.items[bag.count++] = print_mix(5, test_print(step->test));
        }
    }
    for (uint32_t block = 0; block < shape->flow.node_count; block++)
        if (shape->blocks[block].work)
            bag.items[bag.count++] = print_mix(print_mix(6, shape->blocks[block].work), shape->blocks[block].print);
    sort_u32(bag.items, bag.count);
    return bag;
}
