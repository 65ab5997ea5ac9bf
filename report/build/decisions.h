/* What the compiler or the linker said that it inlined and promoted. A file of decisions has a line for each remark, in
 * order: "LINE:COLUMN MESSAGE", with LLVM's own message, and "0:0" without debug info.
 * One message is our own: "'CALLEE' remains in 'CALLER'", for each call in finished code, and with an empty callee for
 * each function there. Its line is a RemainingKind, and it ends in "at callsite CHAIN;" if the call has a place. */
#pragma once

#include "support/buffer.h"

#define DECISIONS_ENDING ".decisions.lz4"

typedef enum {
    REMAINS_IN_FUNCTION,
    REMAINS_IN_COPY, /* by the debug info, the caller's code has been inlined somewhere, and the call is in that */
} RemainingKind;

void decisions_add(Buffer *file, uint64_t line, uint64_t column, Bytes message);

typedef enum {
    DECIDED_INLINED,
    DECIDED_REFUSED,
    DECIDED_UNDEFINED, /* not inlined, for want of a definition */
    DECIDED_PROMOTED,
    DECIDED_REMAINS,
} DecisionKind;

typedef struct {
    DecisionKind kind;
    Bytes caller, callee; /* see symbol_before_link; a promotion names no caller */
    bool is_in_clone;     /* the caller is a copy that was specialised for some arguments */
    uint32_t line, column;
    uint64_t chain; /* of an inlined or remaining call: see call_chain_hash */
    Bytes reason;   /* LLVM's words; may be empty */
    bool has_cost;
    int32_t cost, threshold; /* of a refused call, the cost is where the compiler stopped counting */
    uint64_t count, total;   /* of a promotion */
} Decision;

/* Takes the next decision off `file`, and borrows from it. Skips the remarks that are none. False at the end. */
bool decisions_next(Bytes *file, Decision *decision);

/* Tells the copies of one call apart, by the text of call_site_text: "f:1:2 @ g:3:4.1". 0 for an empty text. */
uint64_t call_chain_hash(Bytes text);

/* Without the number that LTO appends to a local symbol, or that marks a specialised copy. */
Bytes symbol_before_link(Bytes symbol);
