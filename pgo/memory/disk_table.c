#include "pgo/memory/disk_table.h"

#include "pgo/instr/indexed_table.h"

#include <inttypes.h>

enum { WORD = sizeof(uint64_t), FIRST_BUCKET_COUNT = 64 };

bool disk_table_open(DiskTable *table, Bytes file, uint64_t chains_start, uint64_t chains_end, bool has_key_sizes,
                     Error *err)
{
    Cursor cursor = cursor_over(bytes_after(file, chains_end));
    *table = (DiskTable){file, chains_start, chains_end, cursor_u64(&cursor), .has_key_sizes = has_key_sizes};
    table->entry_count = cursor_u64(&cursor);
    table->buckets = cursor_take(&cursor, table->bucket_count, WORD);
    return (!cursor.failed && chains_start <= chains_end && __builtin_popcountll(table->bucket_count) == 1) ||
           error_set(err, "the hash table at offset %" PRIu64 " is truncated or damaged", chains_end);
}

static Cursor chains_from(const DiskTable *table, uint64_t offset)
{
    Cursor cursor = cursor_over(bytes_after(bytes_first(table->file, table->chains_end), offset));
    cursor.failed = offset < table->chains_start;
    return cursor;
}

static bool read_entry(const DiskTable *table, Cursor *cursor, uint64_t *key, Bytes *value)
{
    *key = cursor_u64(cursor);
    uint64_t key_size = table->has_key_sizes ? cursor_u64(cursor) : WORD, value_size = cursor_u64(cursor);
    uint64_t stored_key = cursor_u64(cursor);
    cursor->failed |= key_size != WORD || stored_key != *key;
    *value = cursor_bytes(cursor, value_size);
    return !cursor->failed;
}

bool disk_table_find(const DiskTable *table, uint64_t key, Bytes *value)
{
    uint64_t offset = load_le64(table->buckets + (key & (table->bucket_count - 1)) * WORD), found;
    Cursor cursor = chains_from(table, offset);
    for (uint32_t left = cursor_u16(&cursor); left > 0 && read_entry(table, &cursor, &found, value); left--)
        if (found == key)
            return true;
    *value = (Bytes){0};
    return offset == 0 || !cursor.failed;
}

DiskWalk disk_table_walk(const DiskTable *table)
{
    return (DiskWalk){table, chains_from(table, table->chains_start), table->entry_count};
}

bool disk_table_next(DiskWalk *walk, uint64_t *key, Bytes *value)
{
    if (walk->entries_left == 0) {
        walk->cursor.failed |= walk->left_in_chain || cursor_left(&walk->cursor) >= WORD;
        return false;
    }
    if (walk->left_in_chain == 0)
        walk->left_in_chain = cursor_u16(&walk->cursor);
    walk->cursor.failed |= walk->left_in_chain-- == 0;
    walk->entries_left--;
    return read_entry(walk->table, &walk->cursor, key, value);
}

/* Linked lists of entries, which count from 1. */
typedef struct {
    const DiskEntry *entries;
    uint32_t *heads, *next;
    size_t count;
} Chains;

static void prepend(Chains *chains, uint32_t entry)
{
    uint32_t *head = &chains->heads[chains->entries[entry - 1].key & (chains->count - 1)];
    chains->next[entry] = *head;
    *head = entry;
}

static void resize(Chains *chains, size_t count, Arena *arena)
{
    Chains old = *chains;
    chains->heads = ARENA_ZEROED(arena, uint32_t, count);
    chains->count = count;
    for (size_t bucket = 0; bucket < old.count; bucket++) {
        for (uint32_t entry = old.heads[bucket], next; entry; entry = next) {
            next = chains->next[entry];
            prepend(chains, entry);
        }
    }
}

static Chains insert_all(const DiskEntry *entries, size_t count, Arena *arena)
{
    Chains chains = {entries, NULL, ARENA_ARRAY(arena, uint32_t, count + 1), 0};
    resize(&chains, FIRST_BUCKET_COUNT, arena);
    for (uint32_t entry = 1; entry <= count; entry++) {
        if (4 * (size_t)entry >= 3 * chains.count)
            resize(&chains, 2 * chains.count, arena);
        prepend(&chains, entry);
    }
    size_t final_count = table_final_bucket_count(count);
    if (final_count != chains.count)
        resize(&chains, final_count, arena);
    return chains;
}

static uint64_t entry_size(const DiskLayout *layout, size_t index)
{
    return (layout->has_key_sizes ? 4 : 3) * WORD + layout->entries[index].value_size;
}

bool disk_layout_plan(DiskLayout *layout, const DiskEntry *entries, size_t count, bool has_key_sizes, uint64_t start,
                      Arena *arena, Error *err)
{
    Chains chains = insert_all(entries, count, arena);
    *layout = (DiskLayout){ARENA_ARRAY(arena, DiskEntry, count), 0, chains.count, has_key_sizes, start};
    uint64_t offset = start;
    for (size_t bucket = 0; bucket < chains.count; bucket++) {
        size_t first = layout->entry_count;
        offset += chains.heads[bucket] ? sizeof(uint16_t) : 0;
        for (uint32_t entry = chains.heads[bucket]; entry; entry = chains.next[entry]) {
            layout->entries[layout->entry_count] = entries[entry - 1];
            offset += entry_size(layout, layout->entry_count++);
        }
        if (layout->entry_count - first > UINT16_MAX)
            return error_set(err, "%zu keys fall into one bucket, which holds at most %d", layout->entry_count - first,
                             UINT16_MAX);
    }
    layout->padding = -offset % WORD;
    layout->buckets_start = offset + layout->padding;
    layout->end = layout->buckets_start + (2 + chains.count) * WORD;
    return true;
}

static size_t bucket_of(const DiskLayout *layout, size_t index)
{
    return index < layout->entry_count ? layout->entries[index].key & (layout->bucket_count - 1) : SIZE_MAX;
}

void disk_layout_write_key(const DiskLayout *layout, size_t index, Buffer *out)
{
    if (index == 0 || bucket_of(layout, index - 1) != bucket_of(layout, index)) {
        uint16_t length = 1;
        while (bucket_of(layout, index + length) == bucket_of(layout, index))
            length++;
        length = htole16(length);
        buffer_append(out, &length, sizeof length);
    }
    const DiskEntry *entry = &layout->entries[index];
    buffer_le64(out, entry->key);
    if (layout->has_key_sizes)
        buffer_le64(out, WORD);
    buffer_le64(out, entry->value_size);
    buffer_le64(out, entry->key);
}

void disk_layout_write_buckets(const DiskLayout *layout, Buffer *out)
{
    buffer_repeat(out, 0, layout->padding);
    buffer_le64(out, layout->bucket_count);
    buffer_le64(out, layout->entry_count);
    uint64_t offset = layout->start;
    for (size_t bucket = 0, index = 0; bucket < layout->bucket_count; bucket++) {
        bool is_used = bucket_of(layout, index) == bucket;
        buffer_le64(out, is_used ? offset : 0);
        offset += is_used ? sizeof(uint16_t) : 0;
        while (bucket_of(layout, index) == bucket)
            offset += entry_size(layout, index++);
    }
}
