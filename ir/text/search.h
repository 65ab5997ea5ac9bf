/* The loops that go over most bytes of a text, with the widest vectors that the processor has. All read ahead into the
 * input's padding, whose zero bytes stop those that have no `end`. */
#pragma once

#include "support/bytes.h"

typedef struct {
    /* The first bracket of the pair, quote, ";" or `probe`; or any place from `end` on. */
    const char *(*next_in_group)(const char *at, const char *end, char open, char close, char probe);

    /* The first byte that ends a line, opens a string or comment, is "=" or `wanted`, or starts a word as call, label,
     * select, ret, resume, unreachable, unwind and blockaddress do. The byte before `at` is read too. */
    const char *(*next_among_operands)(const char *at, char wanted);

    /* The first byte that is no letter, digit or one of "-$._". */
    const char *(*end_of_name)(const char *at);

    /* Where the line ends, if that is outside strings, and only ASCII other than "=@;*" comes first. Else NULL. */
    const char *(*end_of_plain_line)(const char *at);

    /* Whether some "!N", be it in a string or a comment, has an N of `least` or more.
     *
     * Text that is copied unread may mention a node that the input never defines. No new node may get that number, or a
     * malformed module would come out as a valid one. New numbers start at the count of nodes. */
    bool (*mentions_node_from)(Bytes text, uint32_t least);
} TextSearches;

const TextSearches *text_searches(void);
