#include "shapes.h"

void leaf(unsigned x) { STIR4(x) STIR4(x + 4) }
/* A threshold that lets this in lets the leaves into it first. */
void grows(unsigned x) { STIR4(x) leaf(x); leaf(x + 1); leaf(x + 2); }
void heavy(unsigned x) { STIR64(x) STIR64(x) }
void untrained(unsigned x) { STIR16(x) }
__attribute__((noinline)) void pinned(unsigned x) { STIR1(x) }

static void often(unsigned x) { STIR1(x) }
static void seldom(unsigned x) { STIR1(x + 1) }

void (*volatile handler)(unsigned);

int main(int argc, char **argv)
{
    (void)argv;
    for (unsigned i = 0; i < 100000; i++) {
        handler = i % 100 == 0 ? seldom : i % 3 ? often : target_elsewhere;
        handler(i);
        heavy(i);
        pinned(i);
        small_elsewhere(i);
        large_elsewhere(i);
    }
    grows(argc);
    rare_elsewhere(argc);
    handler(argc);
    if (argc > 5)
        untrained(argc);
    return 0;
}
