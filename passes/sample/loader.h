/* The sample-profile pass. To ask what it would do without changing IR, see passes/sample/verdict.h. */
#pragma once

#include "passes/context.h"
#include "passes/sample/options.h"

bool sample_loader_run(IrModule *module, const SampleOptions *options, PassContext *context, Error *err);
