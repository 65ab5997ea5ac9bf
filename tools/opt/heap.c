#include "tools/opt/heap.h"

#include "support/memory.h"

#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, ADVISED = 16 << 20, SMALL_INPUT = 48 << 10 };

/* Never used: it only makes later blocks start on a huge page. */
static void *volatile gap;

void heap_prefer_huge_pages(const char *input)
{
    struct stat status;
    if (stat(input, &status) == 0 && S_ISREG(status.st_mode) && status.st_size < SMALL_INPUT)
        return;
    /* A block of more than the heap has left makes it grow. None of the new room has been touched yet, but for the
     * header just behind that block, and a huge page can only be had where nothing has. */
    size_t size = mallinfo2().keepcost + 1;
    mallopt(M_TOP_PAD, ADVISED);
    char *block = checked_malloc(size), *end = sbrk(0);
    char *first = block + size + getpagesize();
    first += -(uintptr_t)first % HUGE_PAGE;
    bool is_advised =
        first < end && end - first <= ADVISED + HUGE_PAGE && madvise(first, (size_t)(end - first), MADV_HUGEPAGE) == 0;
    gap = is_advised ? realloc(block, (size_t)(first - block)) : block;
}
