#include "tools/opt/family.h"

static const PassEntry passes[] = {{0}};

const PassFamily inline_family = {.passes = passes};
