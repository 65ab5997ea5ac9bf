#include "ir/write.h"

#include "ir/bitcode/write.h"
#include "ir/text/write.h"

#include <assert.h>

void ir_choose_writer(IrModule *module, IrFormat format)
{
    ARRAY_EACH (function, &module->functions)
        assert((*function)->state != BODY_RETIRED);
    assert(!module->writer.write);
    module->writer = format == IR_FORMAT_TEXT ? text_writer() : bitcode_writer(module);
}

static void retire(void *context, IrFunction *function, size_t index, uint32_t worker)
{
    (void)context;
    (void)index;
    (void)worker;
    ir_body_retire(function);
}

bool ir_write(IrModule *module, Output *output, Error *err)
{
    assert(module->writer.write);
    ir_module_number_globals(module);
    if (!ir_module_each_body(module, retire, NULL, err) || !ir_module_check_metadata(module, err))
        return false;
    ARRAY_EACH (function, &module->functions)
        if (!ir_body_try_retire(*function, err))
            return false;
    return module->writer.write(module->writer.state, module, output, err) && ir_module_check_metadata(module, err);
}
