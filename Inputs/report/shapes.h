/* With main.c and shapes.c: a program whose calls meet each rule of promotion, import and inlining. */
#pragma once

extern volatile unsigned sink;

#define STIR1(x) sink = (x) * 31 + sink;
#define STIR4(x) STIR1(x) STIR1((x) + 1) STIR1((x) + 2) STIR1((x) + 3)
#define STIR16(x) STIR4(x) STIR4((x) + 4) STIR4((x) + 8) STIR4((x) + 12)
#define STIR64(x) STIR16(x) STIR16((x) + 16) STIR16((x) + 32) STIR16((x) + 48)

void small_elsewhere(unsigned x);
void large_elsewhere(unsigned x);
void rare_elsewhere(unsigned x);
void target_elsewhere(unsigned x);
