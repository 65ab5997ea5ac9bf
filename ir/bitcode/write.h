/* Writing a module as bitcode, in the records of its own release. */
#pragma once

#include "ir/bitcode/bit_writer.h"
#include "ir/module.h"

IrWriter bitcode_writer(IrModule *module);

/* What a file holds for linkers, beside the module. */
typedef struct BitcodeExtras {
    void *context;
    /* Optional: writes a block in the module's. `numbers` has each global's value number, by id. Text goes to the end
     * of the string table. */
    void (*write_summary)(void *context, BitWriter *w, const uint32_t *numbers, Buffer *strings);
    /* Optional: fills the symbol table. `names` has each global's offset in `strings`, by id. */
    void (*write_symbols)(void *context, Buffer *symbols, Buffer *strings, const uint32_t *names);
    bool has_hash;
} BitcodeExtras;

/* For a module whose writer is the one above. */
void bitcode_set_extras(IrModule *module, BitcodeExtras extras);
