/* What the parts of instrprof share. The pass has three steps: workers find the probes, one thread makes the globals
 * that they need, in the order of first use, and workers rewrite the probes. */
#pragma once

#include "analysis/global_uses.h"
#include "ir/constant.h"
#include "ir/triple.h"
#include "passes/instr/probes.h"
#include "passes/lower/lower.h"
#include "passes/sweep.h"

/* The globals of one profile name. After inlining, several functions may have probes with that name. */
typedef struct {
    IrGlobal *counters, *bitmap;
    IrGlobal *data; /* NULL if debug info describes the counters */
    uint32_t site_count[VALUE_KIND_COUNT];
} ProfileGlobals;

typedef struct {
    IrInst *call;
    ProbeKind kind;
    IrGlobal *name;
    ProfileGlobals *globals;
} Probe;

typedef ARRAY(Probe) Probes;

typedef enum { HELPER_TARGET, HELPER_SIZE, HELPER_TIMESTAMP, HELPER_COUNT } RuntimeHelper;

typedef struct {
    IrModule *module;
    const LowerOptions *options;
    const InstrOptions *instr;
    Correlation correlation;
    ObjectFormat format;
    bool relocates;
    bool is_ir_level;    /* the probes are pgo-instr-gen's, not a front end's */
    bool code_uses_data; /* some module may pass a data record to a value probe */
    IrLayout layout;     /* for the one thread */

    size_t function_count;
    Probes *probes;    /* by function, in layout order; the lists live in the bodies' arenas */
    GlobalUses *taken; /* by worker: the uses of globals other than as callees or in probes */
    uint32_t workers;

    IntMap by_name; /* ProfileGlobals, by name variable */
    uint64_t total_sites;
    IrGlobalArray names;         /* the name variables whose text goes into the names section */
    IrGlobalArray vtables;       /* those that have a record */
    IrGlobalArray compiler_kept; /* against the optimiser */
    IrGlobalArray linker_kept;   /* against the linker too */
    Probes described;            /* the first probe of each set of counters that debug info is to describe */

    IrGlobal *counter_bias, *bitmap_bias, *sampling_clock;
    IrFunction *helpers[HELPER_COUNT];
    const AttrSet *site_index_attrs; /* how the target wants that 32-bit argument extended */
    int64_t promotions;              /* counted only if there is a limit */
    Arena arena;
} Lowering;

static inline IrValue *lower_int(const Lowering *lowering, uint32_t width, uint64_t value)
{
    return ir_const_int(lowering->module, ir_type_int(lowering->module, width), value);
}

static inline uint64_t probe_number(const Probe *probe, ProbeArgument argument)
{
    return ir_int_value(ir_operand(probe->call, argument));
}

static inline IrFunction *probe_function(const Probe *probe)
{
    return probe->call->block->function;
}

static inline RuntimeHelper helper_for_values(const Probe *probe)
{
    return probe_number(probe, PROBE_VALUE_KIND) == VALUE_MEMOP_SIZE ? HELPER_SIZE : HELPER_TARGET;
}

/* The text of a name variable, without a final NUL. */
Bytes name_variable_text(const IrGlobal *variable);

bool lower_is_address_taken(const Lowering *lowering, const IrGlobal *global);

/* records.c: the globals of each function and vtable. */
void records_add_counters(Lowering *lowering, const Probe *probe);
void records_add_bitmap(Lowering *lowering, const Probe *probe);
void records_add_vtables(Lowering *lowering);

/* runtime.c: the globals of the whole module. */
typedef enum {
    SECTION_DATA,
    SECTION_COUNTERS,
    SECTION_BITMAPS,
    SECTION_NAMES,
    SECTION_VALUES,
    SECTION_VALUE_NODES,
    SECTION_VTABLES,
    SECTION_VTABLE_NAMES,
    SECTION_UNLOADED_DATA, /* these two stay in the binary, for correlation */
    SECTION_UNLOADED_NAMES,
} ProfileSection;

/* A private variable that is all zero. */
IrGlobal *runtime_add_variable(Lowering *lowering, Bytes name, const IrType *type, ProfileSection section,
                               uint32_t alignment);
/* The variable's address as a pointer to bytes. */
IrValue *runtime_address(const Lowering *lowering, IrGlobal *global);
void runtime_add_hook(Lowering *lowering);
void runtime_add_sampling_clock(Lowering *lowering);
/* Declares what the probe's code will refer to. */
bool runtime_prepare_for(Lowering *lowering, const Probe *probe, Error *err);
void runtime_add_tables(Lowering *lowering);
void runtime_keep_globals(Lowering *lowering);

/* debug_info.c */
void debug_info_describe_counters(Lowering *lowering);

/* rewrite.c */
void rewrite_probes(Lowering *lowering, const BodyVisit *visit);

/* The load and the store that raise a counter. */
typedef struct {
    IrInst *load, *store;
} CounterUpdate;

typedef ARRAY(CounterUpdate) CounterUpdates;

/* promote.c */
void promote_counters(Lowering *lowering, const BodyVisit *visit, const CounterUpdates *updates);
