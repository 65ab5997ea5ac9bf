/* Text that is copied unread may mention a metadata node that the input never defines. The writer must not give that
 * number to a new node, or a malformed module would come out as a valid one. New numbers start at the count of nodes.
 */
#pragma once

#include "support/bytes.h"

/* False if no "!N" in this part of the input, be it in a string or a comment, has an N of `least` or more. */
bool text_may_mention_node_from(Bytes text, uint32_t least);
