#include "ir/write.h"

#include "ir/text/write.h"

#include <assert.h>

void ir_choose_writer(IrModule *module, IrFormat format)
{
    ARRAY_EACH (function, &module->functions)
        assert((*function)->state != BODY_RETIRED);
    assert(format == IR_FORMAT_TEXT);
    (void)format;
    module->writer = text_writer();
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
    return ir_module_each_body(module, retire, NULL, err) && ir_module_check_metadata(module, err) &&
           module->writer.write(module, output, err) && ir_module_check_metadata(module, err);
}
