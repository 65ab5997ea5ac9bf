#include "support/memory.h"

#include "support/output.h"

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

/* A huge page costs as much to fault in as 50 to 200 of its 512 small ones, and spares the TLB afterwards. */
enum { SMALL_PAGE = 4096, HUGE_PAGE = 2 << 20, LARGE_BLOCK = 768 << 10 };

static size_t smallest_on_huge_pages = LARGE_BLOCK;

void memory_keep_small_pages(void)
{
    smallest_on_huge_pages = SIZE_MAX;
}

static void *prefer_huge_pages(void *block, size_t size)
{
    size_t lead = (uintptr_t)block % SMALL_PAGE;
    if (size >= smallest_on_huge_pages)
        madvise((char *)block - lead, lead + size, MADV_HUGEPAGE);
    return block;
}

void *checked_malloc(size_t size)
{
    if (size < smallest_on_huge_pages || size > SIZE_MAX - HUGE_PAGE)
        return checked(malloc(size ? size : 1));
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
    size_t lead = (uintptr_t)block % SMALL_PAGE;
    if (size >= 8 * (size_t)SMALL_PAGE && size < smallest_on_huge_pages)
        madvise((char *)block - lead, lead + size, MADV_POPULATE_WRITE);
}
