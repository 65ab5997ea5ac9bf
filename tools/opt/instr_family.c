#include "tools/opt/family.h"

static const PassEntry passes[] = {{0}};

const PassFamily instr_family = {.passes = passes};
