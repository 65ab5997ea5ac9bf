/* Inlining each call of a module that loads must end, and leave text that can be written. */
#include "fuzz.h"

#include "ir/call.h"
#include "ir/read.h"
#include "ir/write.h"
#include "passes/transform/inline_call.h"

enum { MAX_INLINED = 8 };

static IrInst *first_inlinable_call(const IrFunction *function)
{
    IR_EACH_BLOCK (block, function)
        IR_EACH_INST (inst, block)
            if (ir_is_call(inst) && !inline_call_obstacle(inst))
                return inst;
    return NULL;
}

static void inline_calls(IrModule *module)
{
    InlineWorkspace *workspace = inline_workspace_create(module, &(PassContext){0});
    InlineRequest request = {.update_profile = true, .call_count = 3, .merge_attributes = true};
    uint32_t budget = MAX_INLINED;
    for (size_t i = 0; i < module->functions.count; i++)
        for (IrInst *call; budget && (call = first_inlinable_call(module->functions.items[i])); budget--)
            inline_call(workspace, call, &request);
    inline_workspace_destroy(workspace);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Error err;
    IrModule *module = ir_read_bytes("input", bytes_make(data, size), (IrReadOptions){.threads = 1}, &err);
    if (module && ir_module_each_body(module, NULL, NULL, &err)) {
        inline_calls(module);
        Buffer text = {0};
        Output *output = output_to_buffer(&text);
        ir_choose_writer(module, IR_FORMAT_TEXT);
        ir_write(module, output, &err);
        output_discard(output);
        buffer_free(&text);
    }
    ir_module_destroy(module);
    return 0;
}
