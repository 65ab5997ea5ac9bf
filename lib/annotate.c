#include "carry/fit.h"
#include "ir/read.h"
#include "ir/write.h"
#include "objects.h"
#include "support/parallel.h"

typedef struct {
    PgokitContext *context;
    const PgokitProfile *profile;
    Bytes module;
    IrFormat format;
    Buffer result;
    bool ok;
} Annotation;

static void *annotate(void *argument)
{
    Annotation *job = argument;
    PgokitContext *context = job->context;
    const PgokitProfile *profile = job->profile;
    IrReadOptions reading = {context->release, context->threads};
    IrModule *ir = ir_read_bytes("<module>", job->module, reading, &context->err);
    if (!ir)
        return NULL;
    ir_choose_writer(ir, job->format);
    InstrOptions options = instr_default_options();
    options.profile_path = profile->name;
    options.profile_contents = profile->file.contents;
    PassContext pass = {.diagnostics = &context->diagnostics, .may_retire = true};

    Output *output = output_to_buffer(&job->result);
    job->ok = carry_use_run(ir, &options, &pass, &context->err) && ir_write(ir, output, &context->err);
    output_discard(output);
    ir_module_destroy(ir);
    return NULL;
}

static char *run_annotation(Annotation job, size_t *size)
{
    Error *err = &job.context->err;
    if (input_check(&job.profile->file, err))
        call_with_full_stack(annotate, &job);
    if (!job.ok || !input_check(&job.profile->file, err)) {
        buffer_free(&job.result);
        return NULL;
    }
    if (size)
        *size = job.result.size;
    return (char *)buffer_c_string(&job.result);
}

char *pgokit_annotate(PgokitContext *context, const PgokitProfile *profile, const void *module, size_t module_size,
                      size_t *text_size)
{
    return run_annotation((Annotation){context, profile, bytes_make(module, module_size), IR_FORMAT_TEXT}, text_size);
}

void *pgokit_annotate_to_bitcode(PgokitContext *context, const PgokitProfile *profile, const void *module,
                                 size_t module_size, size_t *bitcode_size)
{
    return run_annotation((Annotation){context, profile, bytes_make(module, module_size), IR_FORMAT_BITCODE},
                          bitcode_size);
}
