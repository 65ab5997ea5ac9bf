#include "tools/opt/heap.h"

#include "support/memory.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ON_SMALL_PAGES = 6 << 20, ON_HUGE_PAGES = 16 << 20 };

/* Volatile, so that the compiler keeps a block that nothing uses. */
static void *volatile probe;

void heap_choose_pages(void)
{
    memory_keep_small_pages();
    /* A block of more than the heap has left makes it grow. */
    mallopt(M_TOP_PAD, ON_SMALL_PAGES + ON_HUGE_PAGES);
    char *start = sbrk(0);
    probe = checked_malloc(mallinfo2().keepcost + 1);
    free(probe);
    if ((char *)sbrk(0) - start >= ON_SMALL_PAGES + ON_HUGE_PAGES)
        madvise(start + ON_SMALL_PAGES - (uintptr_t)start % (uintptr_t)getpagesize(), ON_HUGE_PAGES, MADV_HUGEPAGE);
}
