#include "support/intern.h"

#include "support/memory.h"

#include <pthread.h>

/* A slot packs 16 bits of the hash above a 48-bit address, so most mismatches never touch the object. */
enum { SHARD_BITS = 3, ADDRESS_BITS = 48, FIRST_CAPACITY = 16 };
#define ADDRESS_MASK ((UINT64_C(1) << ADDRESS_BITS) - 1)

typedef struct {
    size_t mask;
    uint32_t *hashes; /* read only under the lock, to grow */
    uint64_t slots[];
} Slots;

typedef struct {
    Slots *slots; /* outgrown ones stay in the arena: a reader may still be in them */
    size_t count;
    Arena arena;
    pthread_mutex_t lock;
} Shard;

struct InternTable {
    Shard shards[1 << SHARD_BITS];
};

InternTable *intern_table_create(void)
{
    InternTable *table = checked_calloc(1, sizeof(InternTable));
    for (size_t i = 0; i < COUNT_OF(table->shards); i++)
        table->shards[i].lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    return table;
}

void intern_table_destroy(InternTable *table)
{
    for (size_t i = 0; i < COUNT_OF(table->shards); i++) {
        pthread_mutex_destroy(&table->shards[i].lock);
        arena_free(&table->shards[i].arena);
    }
    free(table);
}

static inline void *find(const Slots *slots, uint64_t hash, const void *key, InternEqual *equal)
{
    for (size_t at = (uint32_t)hash; slots; at++) {
        uint64_t slot = __atomic_load_n(&slots->slots[at & slots->mask], __ATOMIC_ACQUIRE);
        if (slot == 0)
            break;
        void *object = (void *)(uintptr_t)(slot & ADDRESS_MASK);
        if ((slot ^ hash) >> ADDRESS_BITS == 0 && equal(object, key))
            return object;
    }
    return NULL;
}

static void place(Slots *slots, uint32_t hash, uint64_t slot)
{
    size_t at = hash & slots->mask;
    while (slots->slots[at])
        at = (at + 1) & slots->mask;
    slots->hashes[at] = hash;
    __atomic_store_n(&slots->slots[at], slot, __ATOMIC_RELEASE);
}

static void grow(Shard *shard)
{
    const Slots *old = shard->slots;
    size_t capacity = old ? (old->mask + 1) * 2 : FIRST_CAPACITY;
    Slots *slots = arena_zeroed(&shard->arena, sizeof(Slots) + capacity * sizeof(uint64_t));
    slots->mask = capacity - 1;
    slots->hashes = ARENA_ARRAY(&shard->arena, uint32_t, capacity);
    for (size_t i = 0; old && i <= old->mask; i++)
        if (old->slots[i])
            place(slots, old->hashes[i], old->slots[i]);
    __atomic_store_n(&shard->slots, slots, __ATOMIC_RELEASE);
}

void *intern(InternTable *table, uint64_t hash, const void *key, InternEqual *equal, InternCreate *create)
{
    Shard *shard = &table->shards[(hash >> 32) & ((1 << SHARD_BITS) - 1)];
    void *object = find(__atomic_load_n(&shard->slots, __ATOMIC_ACQUIRE), hash, key, equal);
    if (object)
        return object;
    pthread_mutex_lock(&shard->lock);
    object = find(shard->slots, hash, key, equal);
    if (!object) {
        if (!shard->slots || shard->count * 4 >= shard->slots->mask * 3)
            grow(shard);
        object = create(&shard->arena, key);
        place(shard->slots, (uint32_t)hash, (hash & ~ADDRESS_MASK) | (uintptr_t)object);
        shard->count++;
    }
    pthread_mutex_unlock(&shard->lock);
    return object;
}
