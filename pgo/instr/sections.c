/* A name section is a run of chunks, one per compiled file: the size of its text, the size of the zlib stream (0 if
 * the text is stored as it is) and then the names, separated by the byte 1. */
#include "pgo/instr/sections.h"

#include "support/compress.h"
#include "support/md5_lanes.h"
#include "support/memory.h"
#include "support/parallel.h"

#include <inttypes.h>

enum { NAME_END = 1, BEST_COMPRESSION = 9, PACKED_BYTES_PER_WORKER = 64 * 1024, NAMES_PER_TASK = 2048 };

typedef struct {
    Bytes stored;
    uint64_t size;
    bool is_packed, failed;
    char *unpacked; /* where its text goes, if it is packed */
} Chunk;

typedef ARRAY(Chunk) ChunkArray;

static bool find_chunks(Bytes section, ChunkArray *chunks, Error *err)
{
    uint64_t total = 0;
    for (Cursor cursor = cursor_over(section); cursor_left(&cursor);) {
        size_t offset = section.size - cursor_left(&cursor);
        uint64_t size = cursor_uleb(&cursor), packed_size = cursor_uleb(&cursor);
        Bytes stored = cursor_bytes(&cursor, packed_size ? packed_size : size);
        if (cursor.failed)
            return error_set(err, "the chunk at offset %zu claims %" PRIu64 " bytes, but the section has only %zu",
                             offset, packed_size ? packed_size : size, section.size);
        if (size > INPUT_SIZE_LIMIT - total)
            return error_set(err, "the names claim more than the limit of 4 GiB");
        if (packed_size && !zlib_check_claim(stored, size, err))
            return false;
        total += size;
        ARRAY_PUSH(NULL, chunks, (Chunk){stored, size, packed_size != 0});
        while (cursor_left(&cursor) && *cursor.at == 0)
            cursor.at++;
    }
    return true;
}

/* One block for all, which can have huge pages. */
static void *make_room(ChunkArray *chunks)
{
    size_t total = 0;
    ARRAY_EACH (chunk, chunks)
        total += chunk->is_packed ? chunk->size : 0;
    char *block = checked_malloc(total), *next = block;
    ARRAY_EACH (chunk, chunks) {
        chunk->unpacked = next;
        next += chunk->is_packed ? chunk->size : 0;
    }
    return block;
}

static void unpack_chunk(void *context, size_t index, uint32_t worker)
{
    (void)worker;
    Chunk *chunk = (Chunk *)context + index;
    Error ignored;
    chunk->failed = chunk->is_packed && !zlib_unpack_into(chunk->stored, chunk->unpacked, chunk->size, &ignored);
}

static bool split_chunk(Chunk *chunk, BytesArray *names, Error *err)
{
    /* Unpacking it again is the simplest way to get the message. */
    if (chunk->failed)
        return zlib_unpack_into(chunk->stored, chunk->unpacked, chunk->size, err);
    Bytes rest = chunk->is_packed ? bytes_make(chunk->unpacked, chunk->size) : chunk->stored;
    while (rest.size) {
        Bytes name = bytes_split(&rest, NAME_END);
        if (name.size == 0)
            return error_set(err, "a name is empty");
        ARRAY_PUSH(NULL, names, name);
    }
    return true;
}

bool name_section_read(Bytes section, uint32_t threads, InstrProfile *profile, BytesArray *names, Error *err)
{
    ChunkArray chunks = {0};
    bool ok = find_chunks(section, &chunks, err);
    if (ok && chunks.count) {
        ARRAY_PUSH(NULL, &profile->blocks, make_room(&chunks));
        parallel_for(chunks.count, parallel_workers(threads, section.size / PACKED_BYTES_PER_WORKER), unpack_chunk,
                     chunks.items);
    }
    ARRAY_EACH (chunk, &chunks)
        ok = ok && split_chunk(chunk, names, err);
    free(chunks.items);
    return ok;
}

bool name_section_can_hold(Bytes name)
{
    return name.size && !memchr(name.data, NAME_END, name.size);
}

static void write_chunk(const Bytes *names, size_t count, bool is_packed, Buffer *out)
{
    if (count == 0)
        return;
    Buffer text = {0}, packed = {0};
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            buffer_char(&text, NAME_END);
        buffer_bytes(&text, names[i]);
    }
    if (is_packed)
        zlib_pack(buffer_view(&text), BEST_COMPRESSION, &packed);
    buffer_uleb(out, text.size);
    buffer_uleb(out, packed.size);
    buffer_bytes(out, buffer_view(is_packed ? &packed : &text));
    buffer_free(&text);
    buffer_free(&packed);
}

void name_section_write(const Bytes *names, size_t count, Buffer *out)
{
    write_chunk(names, count, true, out);
}

void name_section_write_plain(const Bytes *names, size_t count, Buffer *out)
{
    write_chunk(names, count, false, out);
}

bool binary_ids_read(Bytes section, bool big_endian, InstrProfile *profile, Error *err)
{
    for (Cursor cursor = cursor_over(section); cursor_left(&cursor);) {
        uint64_t size = big_endian ? __builtin_bswap64(cursor_u64(&cursor)) : cursor_u64(&cursor);
        Bytes id = cursor_bytes(&cursor, size);
        if (id.size == 0)
            return error_set(err, "binary ids: an id of %" PRIu64 " bytes is not valid in a section of %zu", size,
                             section.size);
        ARRAY_PUSH(NULL, &profile->binary_ids, id);
        /* The first release that wrote ids did not pad them. */
        cursor_bytes(&cursor, MIN(-size % 8, cursor_left(&cursor)));
    }
    return true;
}

void binary_ids_write(const BytesArray *ids, Buffer *out)
{
    ARRAY_EACH (id, ids) {
        buffer_le64(out, id->size);
        buffer_bytes(out, *id);
        buffer_repeat(out, 0, -id->size % 8);
    }
}

typedef struct {
    const char *names;
    char *hashes;
    size_t name_stride, hash_stride, count;
} HashJob;

static void hash_some_names(void *context, size_t index, uint32_t worker)
{
    (void)worker;
    const HashJob *job = context;
    size_t first = index * NAMES_PER_TASK;
    hash_md5_each((const Bytes *)(job->names + first * job->name_stride), job->name_stride,
                  (uint64_t *)(job->hashes + first * job->hash_stride), job->hash_stride,
                  MIN((size_t)NAMES_PER_TASK, job->count - first));
}

void hash_names(const Bytes *names, size_t name_stride, uint64_t *hashes, size_t hash_stride, size_t count,
                uint32_t threads)
{
    HashJob job = {(const char *)names, (char *)hashes, name_stride, hash_stride, count};
    size_t tasks = (count + NAMES_PER_TASK - 1) / NAMES_PER_TASK;
    parallel_for(tasks, parallel_workers(threads, tasks), hash_some_names, &job);
}

void hash_record_names(InstrRecordArray *records, uint32_t threads)
{
    if (records->count)
        hash_names(&records->items->name, sizeof(InstrRecord), &records->items->name_hash, sizeof(InstrRecord),
                   records->count, threads);
}
