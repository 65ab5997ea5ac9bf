/* The "clang -cc1" commands behind a command of clang's driver. Whatever the driver's dialect, response files and
 * configuration, these spell each output in one way, and each compiles one source. */
#pragma once

#include "report/capture/compilation.h"

typedef struct {
    StringArray words;  /* it writes nothing, and it instruments unless it has an IR or sample profile */
    const char *passes; /* before which the profile's IR stands */
} FrontEnd;

typedef ARRAY(FrontEnd) FrontEnds;

/* Asks the driver. One for each source; they live in the compilation's arena. */
bool front_ends_list(Compilation *compilation, FrontEnds *jobs, Error *err);
