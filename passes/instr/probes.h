/* The llvm.instrprof.* intrinsics, which pgo-instr-gen and front ends insert and instrprof lowers. */
#pragma once

#include "ir/module.h"

/* The variable that says what kind of profile the module writes, and those that hold the probes' names. */
#define VERSION_VARIABLE "__llvm_profile_raw_version"
#define NAME_VARIABLE_PREFIX "__profn_"

typedef enum {
    PROBE_INCREMENT,
    PROBE_STEP,
    PROBE_COVER,
    PROBE_TIMESTAMP,
    PROBE_VALUE,
    PROBE_BITMAP_SIZE, /* this and the next are for MC/DC coverage */
    PROBE_BITMAP_UPDATE,
    PROBE_KIND_COUNT
} ProbeKind;

typedef enum {
    PROBE_NAME,
    PROBE_HASH,
    /* Of those that count. */
    PROBE_COUNTER_COUNT = 2,
    PROBE_COUNTER,
    PROBE_AMOUNT, /* of PROBE_STEP */
    /* Of PROBE_VALUE. */
    PROBE_SEEN_VALUE = 2,
    PROBE_VALUE_KIND,
    PROBE_SITE,
    /* Of PROBE_BITMAP_SIZE. */
    PROBE_BIT_COUNT = 2,
    /* Of PROBE_BITMAP_UPDATE. */
    PROBE_FIRST_BIT = 2,
    PROBE_BIT_OFFSET_ADDRESS,
} ProbeArgument;

static inline bool probe_has_counter(ProbeKind kind)
{
    return kind <= PROBE_TIMESTAMP;
}

/* The module's own declaration of the intrinsic, or else one that is in no list yet. */
IrFunction *probe_declaration(IrModule *module, ProbeKind kind);
