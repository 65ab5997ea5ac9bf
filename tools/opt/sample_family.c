#include "tools/opt/family.h"

static const PassEntry passes[] = {{0}};

const PassFamily sample_family = {.passes = passes};
