/* instrprof: turns the llvm.instrprof.* probes of pgo-instr-gen, or of a front end, into counters and the tables that
 * the run-time library of the module's release reads. */
#pragma once

#include "passes/context.h"
#include "passes/instr/options.h"

/* Keeping a loop's counters in registers, and adding them up at its exits. */
typedef struct {
    bool enabled;
    bool atomic;        /* at the exits */
    bool through_nests; /* an update at an exit may be promoted again, out of the enclosing loop */
    bool into_loops;    /* even from a loop with several ways out, if they lead into a loop that must keep the update */
    bool skip_returning; /* leave a loop alone if an exit returns: it may run until the profile is dumped */
    uint32_t max_per_loop, max_exiting_blocks;
    int32_t max_total; /* for bisecting; -1: no limit */
} PromotionOptions;

typedef struct {
    bool hash_in_names; /* copies of a function with other control flow get counters of their own */
    bool compress_names;
    bool atomic, atomic_first;
    bool store_coverage_once;
    bool relocate, has_relocate; /* the program may move its counters as it runs */
    bool static_value_nodes;
    double nodes_per_site;
    bool sampled;
    uint32_t sampling_period, sampling_burst; /* the first `burst` of every `period` updates count */
    PromotionOptions promotion;
} LowerOptions;

LowerOptions lower_default_options(void);

/* Of `instr`, only the flags about names, vtables and correlation matter. */
bool instrprof_run(IrModule *module, const LowerOptions *options, const InstrOptions *instr, const PassContext *context,
                   Error *err);
