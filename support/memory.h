/* Heap allocation that ends the process when memory runs out. Release with free(). */
#pragma once

#include <stddef.h>
#include <stdlib.h>

void *checked_malloc(size_t size) __attribute__((returns_nonnull));
void *checked_calloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *checked_realloc(void *block, size_t size) __attribute__((returns_nonnull));
char *checked_asprintf(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* For a program, before any other thread starts: lays malloc's heaps out for speed. A library must leave them alone. */
void memory_claim_heap(void);

/* For each new thread, before it allocates. */
void memory_prepare_thread(void);

/* Says that the whole block is about to be written: one call maps its pages for two thirds of their faults' cost. */
void memory_will_fill(void *block, size_t size);

void out_of_memory(void) __attribute__((noreturn));
