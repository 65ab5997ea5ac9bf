/* Tells the formats of instrumentation profiles apart. */
#pragma once

#include "support/bytes.h"

#define INDEXED_MAGIC UINT64_C(0x8169666f72706cff)
#define RAW_MAGIC_64 UINT64_C(0xff6c70726f667281)
#define RAW_MAGIC_32 UINT64_C(0xff6c70726f665281)

typedef enum {
    INSTR_FORMAT_UNKNOWN,
    INSTR_FORMAT_EMPTY,
    INSTR_FORMAT_RAW,
    INSTR_FORMAT_INDEXED,
    INSTR_FORMAT_TEXT, /* any text: it may still turn out to be something else */
    INSTR_FORMAT_RAW_MEMORY,
} InstrFormat;

InstrFormat instr_format_of(Bytes file);
