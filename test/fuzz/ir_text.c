/* Whatever reads and verifies must print as text that reads and verifies again. Skimming must give what a full
 * read gives, and must leave a malformed module malformed. */
#include "fuzz.h"

#include "analysis/block_freq.h"
#include "analysis/weights.h"
#include "ir/read.h"
#include "ir/sweep.h"
#include "ir/write.h"
#include "passes/verify.h"

#include <stdio.h>
#include <stdlib.h>

static bool round_trip(Bytes text, bool reprint, Buffer *printed, Error *err)
{
    IrModule *module = ir_read_bytes("input", text, (IrReadOptions){.threads = 1}, err);
    bool ok = module && verify_module(module, err);
    if (ok) {
        module->spans_stale |= reprint;
        Output *output = output_to_buffer(printed);
        ir_choose_writer(module, IR_FORMAT_TEXT);
        ok = ir_write(module, output, err);
        output_discard(output);
    }
    ir_module_destroy(module);
    return ok;
}

/* Puts what the analyses make of the body into its text. */
static bool annotate(void *context, IrFunction *function, size_t index, uint32_t worker, Error *err)
{
    (void)context;
    (void)index;
    (void)worker;
    (void)err;
    Arena arena = {0};
    FlowAnalysis flow = flow_analyse(function, &arena);
    const Graph *out = &flow.cfg->successors;
    for (BlockId block = 0; block < flow.cfg->block_count; block++)
        if (graph_degree(out, block) > 1)
            branch_weights_set(flow.cfg->blocks[block]->last, flow.probs->of_edge + out->first[block],
                               graph_degree(out, block));
    arena_free(&arena);
    ir_body_retire(function);
    return true;
}

static bool write_annotated(Bytes text, IrBodyDepth depth, Buffer *printed)
{
    Error err;
    IrModule *module = ir_read_bytes("input", text, (IrReadOptions){.threads = 1}, &err);
    if (!module)
        return false;
    Output *output = output_to_buffer(printed);
    ir_choose_writer(module, IR_FORMAT_TEXT);
    bool ok = ir_module_sweep(module, depth, annotate, NULL, &err) && ir_write(module, output, &err);
    output_discard(output);
    ir_module_destroy(module);
    return ok;
}

static void compare_depths(Bytes text)
{
    Buffer whole = {0}, skimmed = {0}, again = {0};
    bool is_valid = write_annotated(text, IR_DEPTH_FULL, &whole),
         skims = write_annotated(text, IR_DEPTH_SKIM, &skimmed);
    if (is_valid ? !skims || !bytes_equal(buffer_view(&whole), buffer_view(&skimmed))
                 : skims && write_annotated(buffer_view(&skimmed), IR_DEPTH_FULL, &again)) {
        fprintf(stderr, "read in full:\n%s\nskimmed:\n%s\n", buffer_c_string(&whole), buffer_c_string(&skimmed));
        abort();
    }
    buffer_free(&whole);
    buffer_free(&skimmed);
    buffer_free(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Buffer first = {0}, second = {0};
    Error err;
    if (round_trip(bytes_make(data, size), size % 2, &first, &err) &&
        !round_trip(buffer_view(&first), false, &second, &err)) {
        fprintf(stderr, "%s\n%s\n", buffer_c_string(&first), err.message);
        abort();
    }
    buffer_free(&first);
    buffer_free(&second);
    compare_depths(bytes_make(data, size));
    return 0;
}
