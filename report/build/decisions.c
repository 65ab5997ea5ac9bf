#include "report/build/decisions.h"

#include "support/hash.h"

void decisions_add(Buffer *file, uint64_t line, uint64_t column, Bytes message)
{
    buffer_decimal(file, line);
    buffer_char(file, ':');
    buffer_decimal(file, column);
    buffer_char(file, ' ');
    buffer_bytes(file, bytes_split(&message, '\n'));
    buffer_char(file, '\n');
}

Bytes symbol_before_link(Bytes symbol)
{
    size_t size = symbol.size;
    while (size && char_is_digit(symbol.data[size - 1]))
        size--;
    if (size == symbol.size || !size || symbol.data[size - 1] != '.')
        return symbol;
    symbol.size = size - 1;
    Bytes tag = bytes_after(symbol, bytes_find_last(symbol, BYTES(".")));
    return bytes_in_list(tag, ".llvm .specialized") ? symbol_before_link(bytes_first(symbol, symbol.size - tag.size))
                                                    : symbol;
}

/* Leaves `text` alone unless it has `end`. */
static bool take_until(Bytes *text, const char *end, Bytes *taken)
{
    size_t at = bytes_find(*text, bytes_of(end));
    if (at == BYTES_NOT_FOUND)
        return false;
    *taken = bytes_first(*text, at);
    *text = bytes_after(*text, at + strlen(end));
    return true;
}

static uint64_t number_in(Bytes text)
{
    uint64_t number;
    return bytes_parse_u64(text, 10, &number) ? number : 0;
}

static int32_t amount_in(Bytes text)
{
    int32_t sign = bytes_consume(&text, BYTES("-")) ? -1 : 1;
    return sign * (int32_t)MIN(number_in(text), INT32_MAX);
}

/* Names are left out, as a link may change them, and so are discriminators, which later passes add. */
uint64_t call_chain_hash(Bytes text)
{
    uint64_t hash = 0;
    while (text.size) {
        Bytes frame = bytes_trim(bytes_split(&text, '@'));
        size_t colon = bytes_find_last(frame, BYTES(":"));
        Bytes column = bytes_after(frame, colon + 1), line = bytes_first(frame, colon);
        line = bytes_after(line, bytes_find_last(line, BYTES(":")) + 1);
        hash = hash_mix(hash, number_in(line) << 32 | number_in(bytes_split(&column, '.')));
    }
    return hash;
}

/* "... (cost=1, threshold=2)" or "... (cost=never)", and then perhaps ": REASON" and " at callsite CHAIN;". */
static void read_verdict(Bytes text, Decision *decision)
{
    Bytes verdict = text, skipped, amounts, cost;
    if (take_until(&text, " at callsite ", &verdict))
        decision->chain = call_chain_hash(bytes_split(&text, ';'));
    if (take_until(&verdict, "(cost=", &skipped) && take_until(&verdict, ")", &amounts) &&
        take_until(&amounts, ", threshold=", &cost)) {
        decision->has_cost = true;
        decision->cost = amount_in(cost);
        decision->threshold = amount_in(amounts);
    }
    if (bytes_consume(&verdict, BYTES(": ")))
        decision->reason = verdict;
}

static bool read_message(Bytes text, Decision *decision)
{
    Bytes count;
    if (bytes_consume(&text, BYTES("Promote indirect call to "))) {
        decision->kind = DECIDED_PROMOTED;
        if (!take_until(&text, " with count ", &decision->callee) || !take_until(&text, " out of ", &count))
            return false;
        decision->count = number_in(count);
        decision->total = number_in(bytes_split(&text, ','));
        return true;
    }
    if (!bytes_consume(&text, BYTES("'"))) {
        decision->kind = DECIDED_UNDEFINED;
        return take_until(&text, " will not be inlined into ", &decision->callee) &&
               take_until(&text, " because its definition is unavailable", &decision->caller);
    }
    Bytes verb;
    if (!take_until(&text, "' ", &decision->callee) || !take_until(&text, " '", &verb) ||
        !take_until(&text, "'", &decision->caller))
        return false;
    decision->kind = bytes_equal(verb, BYTES("inlined into")) ? DECIDED_INLINED
                     : bytes_equal(verb, BYTES("remains in")) ? DECIDED_REMAINS
                                                              : DECIDED_REFUSED;
    read_verdict(text, decision);
    return true;
}

bool decisions_next(Bytes *file, Decision *decision)
{
    while (file->size) {
        Bytes line = bytes_split(file, '\n'), place = bytes_split(&line, ' ');
        *decision = (Decision){.line = (uint32_t)number_in(bytes_split(&place, ':'))};
        decision->column = (uint32_t)number_in(place);
        if (read_message(line, decision)) {
            decision->is_in_clone = bytes_contains(decision->caller, BYTES(".specialized."));
            decision->caller = symbol_before_link(decision->caller);
            decision->callee = symbol_before_link(decision->callee);
            return true;
        }
    }
    return false;
}
