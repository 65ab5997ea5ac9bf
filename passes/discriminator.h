/* What a location's discriminator encodes: a number that tells code on one line apart, or a call's pseudo probe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The part that tells code on one line apart. For a probe that has none, that is its index. */
uint32_t discriminator_base(uint32_t discriminator, bool flow_sensitive);

bool discriminator_is_probe(uint32_t discriminator);
uint32_t discriminator_probe_index(uint32_t probe);

/* This copy's share of the probe's samples, kept in whole percent. */
float discriminator_probe_factor(uint32_t probe);
uint32_t discriminator_with_factor(uint32_t probe, float factor);

/* The discriminator that the call had before it became a probe. */
uint32_t discriminator_without_probe(uint32_t probe);
