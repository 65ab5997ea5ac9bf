/* LLVM inserts the names in sorted order, each at the head of its chain, into a table that starts with 64 buckets and
 * doubles whenever it would be three quarters full. Every resizing reverses the chains. So a finished chain has first
 * the names that saw an even number of resizings, descending, and then the others, ascending. That takes only the
 * ranks at which the table grows, which is far cheaper than sorting the names. */
#include "pgo/instr/indexed_table.h"

#include "pgo/instr/list_order.h"
#include "pgo/instr/name_sort.h"
#include "support/map.h"
#include "support/sort.h"

enum { FIRST_BUCKET_COUNT = 64, FIRST_GROWTH = FIRST_BUCKET_COUNT * 3 / 4, ENTRY_HEADER_SIZE = 24 };

typedef ARRAY(const InstrRecord *) RecordList;

/* A record that is not the first of its name. */
typedef struct {
    uint32_t entry;
    const InstrRecord *record;
} Namesake;
typedef ARRAY(Namesake) NamesakeArray;

static bool comes_first_in_chain(const TableEntry *a, const TableEntry *b)
{
    if (a->inserted_in_reverse != b->inserted_in_reverse)
        return b->inserted_in_reverse;
    return (bytes_compare(a->record->name, b->record->name) < 0) == a->inserted_in_reverse;
}

/* A table that shrinks at the end joins its chains, the last one first. */
static bool comes_first_after_shrinking(const TableEntry *a, const TableEntry *b)
{
    uint64_t from_a = a->name_hash % FIRST_BUCKET_COUNT, from_b = b->name_hash % FIRST_BUCKET_COUNT;
    return from_a != from_b ? from_a > from_b : bytes_compare(a->record->name, b->record->name) < 0;
}

#define EARLIER_ENTRY(a, b) ((a)->entry < (b)->entry)
DEFINE_STABLE_SORT(sort_namesakes, Namesake, EARLIER_ENTRY)
DEFINE_STABLE_SORT(sort_chain, TableEntry, comes_first_in_chain)
DEFINE_STABLE_SORT(sort_joined_chain, TableEntry, comes_first_after_shrinking)

static void list_namesakes(IndexedTable *table, NamesakeArray *namesakes, const Release *release, Arena *arena)
{
    RecordList lists = {0};
    ARRAY_PUSH(arena, &lists, NULL);
    sort_namesakes(namesakes->items, namesakes->count);
    for (size_t i = 0; i < namesakes->count;) {
        uint32_t number = namesakes->items[i].entry;
        TableEntry *entry = &table->entries[number];
        size_t start = lists.count;
        ARRAY_PUSH(arena, &lists, entry->record);
        for (; i < namesakes->count && namesakes->items[i].entry == number; i++)
            ARRAY_PUSH(arena, &lists, namesakes->items[i].record);
        order_as_integer_map(lists.items + start, lists.count - start, release);
        entry->record = lists.items[start];
        entry->others = (uint32_t)start + 1;
        ARRAY_PUSH(arena, &lists, NULL);
    }
    table->more_records = lists.items;
}

static void group_by_name(IndexedTable *table, const InstrRecordArray *records, const Release *release,
                          RecordSize *record_size, Arena *arena)
{
    IntMap numbers = {0};
    NamesakeArray namesakes = {0};
    int_map_reserve(NULL, &numbers, records->count);
    ARRAY_EACH (record, records) {
        int_map_prefetch(&numbers, record_ahead(records, record)->name_hash);
        bool is_new;
        MapValue *number = int_map_put(NULL, &numbers, record->name_hash, &is_new);
        if (is_new) {
            number->number = table->entry_count++;
            table->entries[number->number] =
                (TableEntry){record->name_hash, record, ENTRY_HEADER_SIZE + record->name.size};
        } else {
            ARRAY_PUSH(NULL, &namesakes, (Namesake){(uint32_t)number->number, record});
        }
        table->entries[number->number].size += record_size(record, release->indexed_version);
    }
    list_namesakes(table, &namesakes, release, arena);
    free(namesakes.items);
    free(numbers.entries);
}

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

static void mark_reversals(IndexedTable *table)
{
    size_t count = table->entry_count;
    SortedName *names = checked_malloc(count * sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = (SortedName){.name = table->entries[i].record->name, .index = (uint32_t)i};
    sort_names(names, count, spans_a_growth);
    for (size_t rank = 0; rank < count; rank++)
        table->entries[names[rank].index].inserted_in_reverse = (growths_at(count - 1) - growths_at(rank)) % 2;
    free(names);
}

size_t table_final_bucket_count(size_t names)
{
    size_t count = 1;
    while (names > 2 && count <= names * 4 / 3)
        count *= 2;
    return count;
}

static void fill_buckets(IndexedTable *table, Arena *arena)
{
    const TableEntry *unordered = table->entries;
    size_t mask = table->bucket_count - 1;
    uint32_t *ends = table->bucket_ends = ARENA_ZEROED(arena, uint32_t, table->bucket_count + 1);
    for (size_t i = 0; i < table->entry_count; i++)
        ends[(unordered[i].name_hash & mask) + 1]++;
    for (size_t b = 1; b < table->bucket_count; b++)
        ends[b] += ends[b - 1];
    table->entries = ARENA_ARRAY(arena, TableEntry, table->entry_count);
    for (size_t i = 0; i < table->entry_count; i++)
        table->entries[ends[unordered[i].name_hash & mask]++] = unordered[i];
    for (size_t b = 0; b < table->bucket_count; b++) {
        size_t start = table_bucket_start(table, b), length = ends[b] - start;
        if (length > 1 && table->bucket_count < FIRST_BUCKET_COUNT)
            sort_joined_chain(table->entries + start, length);
        else if (length > 1)
            sort_chain(table->entries + start, length);
    }
}

IndexedTable indexed_table_build(const InstrRecordArray *records, const Release *release, RecordSize *record_size,
                                 Arena *arena)
{
    TableEntry *unordered = checked_malloc(records->count * sizeof *unordered);
    IndexedTable table = {.entries = unordered};
    group_by_name(&table, records, release, record_size, arena);
    mark_reversals(&table);
    table.bucket_count = table_final_bucket_count(table.entry_count);
    fill_buckets(&table, arena);
    free(unordered);
    return table;
}
