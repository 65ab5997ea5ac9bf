/* Heap allocation that ends the process when memory runs out. Release with free(). */
#pragma once

#include <stddef.h>
#include <stdlib.h>

void *checked_malloc(size_t size) __attribute__((returns_nonnull));
void *checked_calloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *checked_realloc(void *block, size_t size) __attribute__((returns_nonnull));
char *checked_asprintf(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* Large blocks otherwise ask for huge pages. Before any other thread starts. */
void memory_keep_small_pages(void);

/* Says that all of the block is about to be written. Mapping its pages in one call costs half as much as their faults.
 */
void memory_will_fill(void *block, size_t size);

void out_of_memory(void) __attribute__((noreturn));
