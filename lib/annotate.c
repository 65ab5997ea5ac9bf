#include "ir/read.h"
#include "ir/write.h"
#include "objects.h"
#include "passes/instr/use.h"

char *pgokit_annotate(PgokitContext *context, const PgokitProfile *profile, const void *module, size_t module_size,
                      size_t *text_size)
{
    IrReadOptions reading = {context->release, context->threads};
    IrModule *ir = ir_read_bytes("<module>", bytes_make(module, module_size), reading, &context->err);
    if (!ir)
        return NULL;
    ir_choose_writer(ir, IR_FORMAT_TEXT);
    InstrOptions options = instr_default_options();
    options.profile_path = profile->name;
    options.profile_contents = profile->file.contents;
    PassContext pass = {.diagnostics = &context->diagnostics, .may_retire = true};

    Buffer text = {0};
    Output *output = output_to_buffer(&text);
    bool ok = instr_use_run(ir, &options, &pass, &context->err) && ir_write(ir, output, &context->err);
    output_discard(output);
    ir_module_destroy(ir);
    if (!ok) {
        buffer_free(&text);
        return NULL;
    }
    if (text_size)
        *text_size = text.size;
    return (char *)buffer_c_string(&text);
}
