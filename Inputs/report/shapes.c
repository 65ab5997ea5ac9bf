#include "shapes.h"

volatile unsigned sink;

void small_elsewhere(unsigned x) { STIR4(x) }
void large_elsewhere(unsigned x) { STIR64(x) STIR64(x) STIR64(x) STIR64(x) STIR64(x) STIR64(x) }
void rare_elsewhere(unsigned x) { STIR16(x) }
void target_elsewhere(unsigned x) { STIR4(x * 3) }
