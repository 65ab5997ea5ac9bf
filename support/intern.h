/* A set of immutable objects that threads share. Finding one takes no lock. */
#pragma once

#include "support/arena.h"

typedef struct InternTable InternTable;

InternTable *intern_table_create(void);
/* Frees the objects too. */
void intern_table_destroy(InternTable *table);

typedef bool InternEqual(const void *object, const void *key);
typedef void *InternCreate(Arena *arena, const void *key);

/* The object that equals `key`, made by `create` the first time. `create` must not use the same table. */
void *intern(InternTable *table, uint64_t hash, const void *key, InternEqual *equal, InternCreate *create);
