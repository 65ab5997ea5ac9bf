/* Sends printed text to the output, in order, and fills in its pieces. */
#pragma once

#include "ir/text/printer.h"

/* Hands out numbers that the input does not use. */
typedef struct {
    uint32_t next;
    IntMap taken; /* those from `next` on */
} FreeNumbers;

typedef ARRAY(const MdNode *) NodeList;

typedef struct {
    IrModule *module;
    Output *output;
    Buffer digits;
    size_t copied; /* from the input, for the current printer */
    FreeNumbers node_numbers, group_numbers;
    NodeList new_nodes; /* numbered, and still to be printed; on the heap */
} Emitter;

Emitter emitter_open(IrModule *module, Output *output);

/* New attribute groups are added to the module's. Frees the printer. */
void emit_printed(Emitter *emitter, Printer *pr);

void emitter_close(Emitter *emitter);
