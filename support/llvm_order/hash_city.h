/* The early CityHash, under a fixed seed, that keys some of LLVM's tables. For reproducing their order. */
#pragma once

#include "support/bytes.h"

uint64_t hash_city(Bytes bytes);
