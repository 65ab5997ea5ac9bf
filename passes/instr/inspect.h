/* What the passes show of their work when InspectOptions ask for it. Each does nothing otherwise. */
#pragma once

#include "analysis/weights.h"
#include "passes/instr/counts.h"
#include "passes/instr/job.h"

/* print<branch-prob> and print<block-freq>. */
bool print_branch_probs_run(IrModule *module, const PassContext *context, Error *err);
bool print_block_freqs_run(IrModule *module, const PassContext *context, Error *err);

/* The estimates for the function as it came in. */
void inspect_first_flow(const InstrJob *job, const Release *release);
void inspect_hash(const InstrJob *job, const InstrFunction *function);

/* A remark on how often a branch on an integer comparison was taken. `counts` are what the weights were made of. */
void inspect_probability(const InstrJob *job, const RemarkPass *pass, const IrInst *inst, BranchWeights weights,
                         const uint64_t *counts);

/* A function that has just been annotated. */
typedef struct {
    const InstrCounts *counts;
    IrBlock **blocks;  /* by node of the plan */
    FlowAnalysis flow; /* from the new branch weights */
    uint64_t entry_count;
} Annotated;

static inline uint64_t annotated_estimate(const Annotated *annotated, const IrBlock *block)
{
    const uint64_t *freqs = annotated->flow.freqs->of_block;
    return block_count_from_freq(annotated->entry_count, freqs[0], freqs[block_id(block)]);
}

static inline bool inspects_annotation(const InstrJob *job)
{
    const InspectOptions *options = &job->options->inspect;
    return options->view_counts || options->view_raw_counts || options->print_probs || options->print_freqs ||
           job->body.remarks;
}

/* Before the entry count is corrected. */
void inspect_counts(const InstrJob *job, const Annotated *annotated);

/* Afterwards: remarks on the blocks whose estimates stray from their counts. */
void inspect_estimates(const InstrJob *job, const Annotated *annotated, const RemarkPass *pass,
                       const Thresholds *thresholds);
