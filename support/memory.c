#include "support/memory.h"

#include "support/output.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

void out_of_memory(void)
{
    output_remove_unfinished();
    fputs("error: out of memory\n", stderr);
    fflush(stderr);
    _exit(1);
}

static void *checked(void *block)
{
    if (!block)
        out_of_memory();
    return block;
}

/* A huge page costs as much to fault in as 80 of its 512 small ones, and spares the TLB afterwards. */
enum { SMALL_PAGE = 4096, HUGE_PAGE = 2 << 20, LARGE_BLOCK = 768 << 10 };

/* The start of each thread's heap stays on small pages. It is all that most runs need, and a huge page that a virtual
 * machine has handed back to its host takes milliseconds to get. */
enum { ON_SMALL_PAGES = 1536 << 10, LARGEST_IN_HEAP = 32 << 20 };

static bool is_heap_claimed;

static void advise(void *block, size_t size, int advice)
{
    size_t lead = (uintptr_t)block % SMALL_PAGE;
    madvise((char *)block - lead, lead + size, advice);
}

void memory_prepare_thread(void)
{
    /* The heap grows by this much, and keeps the advice when the block is freed. */
    size_t size = LARGEST_IN_HEAP - HUGE_PAGE;
    char *block = is_heap_claimed ? malloc(size) : NULL;
    if (block)
        advise(block + ON_SMALL_PAGES, size - ON_SMALL_PAGES, MADV_HUGEPAGE);
    free(block);
}

void memory_claim_heap(void)
{
    /* Freed memory is kept: handing it back to the kernel costs a page fault at each reuse. */
    mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    mallopt(M_TOP_PAD, 1 << 20);
    is_heap_claimed = true;
    memory_prepare_thread();
}

static void *prefer_huge_pages(void *block, size_t size)
{
    if (size >= LARGE_BLOCK)
        advise(block, size, MADV_HUGEPAGE);
    return block;
}

void *checked_malloc(size_t size)
{
    /* Where the heap has huge pages anyway, aligning a block wastes part of one. */
    if (size < (is_heap_claimed ? 2 * HUGE_PAGE : LARGE_BLOCK) || size > SIZE_MAX - HUGE_PAGE)
        return prefer_huge_pages(checked(malloc(size ? size : 1)), size);
    /* A short end is better off with small pages. */
    size_t rounded = MAX(size, (size + HUGE_PAGE - LARGE_BLOCK) / HUGE_PAGE * HUGE_PAGE);
    void *block;
    return prefer_huge_pages(checked(posix_memalign(&block, HUGE_PAGE, rounded) == 0 ? block : NULL), rounded);
}

void *checked_calloc(size_t count, size_t size)
{
    return prefer_huge_pages(checked(calloc(count ? count : 1, size ? size : 1)), count * size);
}

void *checked_realloc(void *block, size_t size)
{
    return block ? prefer_huge_pages(checked(realloc(block, size ? size : 1)), size) : checked_malloc(size);
}

char *checked_asprintf(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(size < 0 ? NULL : text);
}

void memory_will_fill(void *block, size_t size)
{
    if (size >= 8 * (size_t)SMALL_PAGE && size < LARGE_BLOCK)
        advise(block, size, MADV_POPULATE_WRITE);
}
