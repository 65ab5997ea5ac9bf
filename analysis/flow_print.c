#include "analysis/flow_print.h"

#include "analysis/scaled.h"
#include "analysis/weights.h"
#include "ir/describe.h"

#include <inttypes.h>
#include <math.h>

void probability_print(Probability probability, Buffer *out)
{
    double percent = rint((double)probability / PROBABILITY_ONE * 100.0 * 100.0) / 100.0;
    buffer_printf(out, "0x%08" PRIx32 " / 0x%08" PRIx32 " = %.2f%%", probability, PROBABILITY_ONE, percent);
}

static void print_block(const IrBlock *block, const IrNumbering *numbering, Buffer *out)
{
    if (block->function->global.module->release.edges_printed_as_operands)
        ir_value_text(&block->value, numbering, out);
    else
        buffer_bytes(out, block->name);
}

void branch_probs_print(const BranchProbs *probs, Arena *scratch, Buffer *out)
{
    const Cfg *cfg = probs->cfg;
    IrNumbering numbering = ir_number_locals(cfg->function, scratch);
    buffer_text(out, "---- Branch Probabilities ----\n");
    for (BlockId block = 0; block < cfg->block_count; block++) {
        GRAPH_EACH_EDGE (edge, &cfg->successors, block) {
            buffer_text(out, "  edge ");
            print_block(cfg->blocks[block], &numbering, out);
            buffer_text(out, " -> ");
            print_block(cfg->blocks[cfg->successors.target[edge]], &numbering, out);
            buffer_text(out, " probability is ");
            probability_print(probs->to_target[edge], out);
            buffer_text(out, probs->to_target[edge] > probability_of(4, 5) ? " [HOT edge]\n" : "\n");
        }
    }
}

void block_freqs_print(const Cfg *cfg, const BlockFreqs *freqs, const uint64_t *entry_count, Buffer *out)
{
    buffer_printf(out, "block-frequency-info: %.*s\n", BYTES_ARG(cfg->function->global.name));
    for (BlockId block = 0; block < cfg->block_count; block++) {
        uint64_t freq = freqs->of_block[block], weight;
        buffer_printf(out, " - %.*s: float = ", BYTES_ARG(cfg->blocks[block]->name));
        scaled_print(freqs->real[block], out);
        buffer_printf(out, ", int = %" PRIu64, freq);
        if (entry_count)
            buffer_printf(out, ", count = %" PRIu64, block_count_from_freq(*entry_count, freqs->of_block[0], freq));
        if (irreducible_weight_get(cfg->blocks[block], &weight))
            buffer_printf(out, ", irr_loop_header_weight = %" PRIu64, weight);
        buffer_char(out, '\n');
    }
    buffer_char(out, '\n');
}
