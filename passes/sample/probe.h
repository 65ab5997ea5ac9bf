/* Pseudo probes: calls of llvm.pseudoprobe that mark blocks, and the discriminators that mark calls. */
#pragma once

#include "ir/module.h"

typedef struct {
    uint32_t index, discriminator;
    float factor; /* this copy's share of the probe's samples */
} Probe;

/* False if the instruction is no probe. */
bool probe_of(const IrInst *inst, Probe *probe);

/* Does nothing to a call that is no probe. */
void probe_set_call_factor(IrInst *call, float factor);

/* In single precision, as LLVM computes it. */
uint64_t probe_share(uint64_t count, float factor);

/* Maps each GUID of !llvm.pseudo_probe_desc to its checksum. False if the module has no probes. */
bool probe_read_checksums(const IrModule *module, IntMap *checksums, Arena *arena);

/* Erases the block probes of a loaded function, and gives its calls their plain discriminators back. */
void probe_strip_function(IrFunction *function);
void probe_strip_descriptors(IrModule *module);
