/* LLVM inserts the names in sorted order, each at the head of its chain, into a table that starts with 64 buckets and
 * doubles whenever it would be three quarters full. Every resizing reverses the chains. So a finished chain has first
 * the names that saw an even number of resizings, descending, and then the others, ascending. That takes only the
 * ranks at which the table grows, which is far cheaper than sorting the names. */
#include "pgo/instr/indexed_table.h"

#include "pgo/instr/list_order.h"
#include "pgo/instr/name_sort.h"
#include "pgo/instr/record_index.h"
#include "support/sort.h"

enum { FIRST_BUCKET_COUNT = 64, FIRST_GROWTH = FIRST_BUCKET_COUNT * 3 / 4, SHORT_CHAIN = 16 };

/* How often the table has grown when the name of that rank goes in. */
static unsigned growths_at(size_t rank)
{
    size_t multiple = (rank + 1) / FIRST_GROWTH;
    return multiple ? 64 - (unsigned)__builtin_clzll(multiple) : 0;
}

static bool spans_a_growth(size_t first, size_t end)
{
    return growths_at(first) != growths_at(end - 1);
}

void indexed_table_rank_names(IndexedTable *table)
{
    size_t count = 0;
    SortedName *names = checked_malloc(table->name_count * sizeof *names);
    for (uint32_t i = 0; i < table->records->count; i++)
        if (table->firsts[i] == i)
            names[count++] = (SortedName){.name = table->records->items[i].name, .index = i};
    sort_names(names, count, spans_a_growth, 1);
    for (size_t rank = 0; rank < count; rank++)
        table->is_reversed[names[rank].index] = (growths_at(count - 1) - growths_at(rank)) % 2;
    free(names);
}

size_t table_final_bucket_count(size_t names)
{
    size_t count = 1;
    while (names > 2 && count <= names * 4 / 3)
        count *= 2;
    return count;
}

IndexedTable indexed_table_create(const InstrRecordArray *records, Arena *arena)
{
    enum { MOST_BYTES_PER_RECORD = 40 };
    arena_reserve(arena, records->count * MOST_BYTES_PER_RECORD);
    IndexedTable table = {records, .firsts = ARENA_ARRAY(arena, uint32_t, records->count),
                          .is_reversed = ARENA_ARRAY(arena, bool, records->count),
                          .chains = ARENA_ARRAY(arena, uint32_t, records->count)};
    ArenaMark before_index = arena_mark(arena);
    RecordIndex index = record_index_create(records->count, true, arena);
    record_index_add_all(&index, records, table.firsts);
    arena_rewind(arena, before_index);
    for (size_t i = 0; i < records->count; i++)
        table.name_count += table.firsts[i] == i;
    table.bucket_count = table_final_bucket_count(table.name_count);
    table.bucket_starts = ARENA_ARRAY(arena, uint32_t, table.bucket_count + 1);
    return table;
}

void indexed_table_fill_buckets(IndexedTable *table)
{
    uint32_t *starts = memset(table->bucket_starts, 0, (table->bucket_count + 1) * sizeof *starts);
    ARRAY_EACH (record, table->records)
        starts[table_bucket_of(table, record)]++;
    for (size_t b = 0; b < table->bucket_count; b++)
        starts[b + 1] += starts[b];
    for (size_t i = table->records->count; i-- > 0;)
        table->chains[--starts[table_bucket_of(table, &table->records->items[i])]] = (uint32_t)i;
}

typedef struct {
    const InstrRecord *record;
    int group; /* the lower comes first */
    bool ascends;
} Link;

static bool comes_first(const Link *a, const Link *b)
{
    if (a->group != b->group || a->record->name_hash == b->record->name_hash)
        return a->group < b->group;
    return (bytes_compare(a->record->name, b->record->name) < 0) == a->ascends;
}

DEFINE_STABLE_SORT(sort_links, Link, comes_first)

static Link link_for(const IndexedTable *table, uint32_t position)
{
    const InstrRecord *record = &table->records->items[position];
    /* A table that shrinks at the end joins its chains, the last one first. */
    if (table->bucket_count < FIRST_BUCKET_COUNT)
        return (Link){record, -(int)(record->name_hash % FIRST_BUCKET_COUNT), true};
    bool is_reversed = table->is_reversed[table->firsts[position]];
    return (Link){record, is_reversed, is_reversed};
}

void indexed_table_order_bucket(const IndexedTable *table, size_t bucket, const Release *release)
{
    uint32_t *chain = table->chains + table->bucket_starts[bucket];
    size_t length = table->bucket_starts[bucket + 1] - table->bucket_starts[bucket];
    Link few[SHORT_CHAIN], *links = length <= SHORT_CHAIN ? few : checked_malloc(length * sizeof *links);
    for (size_t i = 0; i < length; i++)
        links[i] = link_for(table, chain[i]);
    sort_links(links, length);
    for (size_t first = 0, end = 0; first < length; first = end) {
        for (; end < length && links[end].record->name_hash == links[first].record->name_hash; end++)
            chain[end] = (uint32_t)(links[end].record - table->records->items);
        if (end - first > 1)
            order_as_integer_map(table->records->items, chain + first, end - first, release);
    }
    if (links != few)
        free(links);
}
