/* The encoding of a function's value sites, which raw and indexed profiles share. */
#pragma once

#include "pgo/instr/record.h"
#include "support/buffer.h"
#include "support/error.h"

/* Fills the sites of `record`, which has none yet, in `arena`. */
bool value_data_read(Cursor *cursor, bool big_endian, Arena *arena, InstrRecord *record, Error *err);

/* An empty one is just its header. */
enum { VALUE_DATA_HEADER_SIZE = 8 };

/* For the two below, if the record may have sites. */
size_t value_sites_size(const InstrRecord *record);
char *value_sites_put(char *at, const InstrRecord *record);

/* For both, no site may have more than MAX_VALUES_PER_SITE values. */
static inline size_t value_data_size(const InstrRecord *record)
{
    return VALUE_DATA_HEADER_SIZE + (record->sites ? value_sites_size(record) : 0);
}

/* Writes that many bytes, and returns where they end. */
static inline char *value_data_put(char *at, const InstrRecord *record)
{
    char *end = record->sites ? value_sites_put(at + VALUE_DATA_HEADER_SIZE, record) : at + VALUE_DATA_HEADER_SIZE;
    uint32_t kinds = 0;
    for (int kind = 0; record->sites && kind < VALUE_KIND_COUNT; kind++)
        kinds += record->site_count[kind] != 0;
    store_le32(at, (uint32_t)(end - at));
    store_le32(at + sizeof(uint32_t), kinds);
    return end;
}
