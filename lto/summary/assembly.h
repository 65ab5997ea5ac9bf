/* The symbols that module-level assembly defines or exports, as far as its labels and directives show. */
#pragma once

#include "support/array.h"

typedef struct {
    Bytes name; /* borrowed from the text */
    bool is_defined, is_global, is_weak;
} AsmSymbol;

typedef ARRAY(AsmSymbol) AsmSymbols;

AsmSymbols assembly_symbols(Bytes text, Arena *arena);

/* Every identifier that is not the first word of its line. Registers are among them: only an assembler could tell. */
BytesArray assembly_operands(Bytes text, Arena *arena);
