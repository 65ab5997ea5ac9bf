/* The arguments of attributes that bitcode packs into numbers and the model keeps as text. */
#pragma once

#include "ir/attr.h"
#include "support/buffer.h"
#include "support/release.h"

/* Appends what stands between the parentheses. False if the attribute has no such value. */
bool attr_text_from_number(AttrKind kind, uint64_t number, const Release *release, Buffer *out);

/* "-1, 5", from two integer constants. */
void attr_text_bounds(const IrValue *low, const IrValue *high, Buffer *out);
