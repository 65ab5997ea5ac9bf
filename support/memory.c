#include "support/memory.h"

#include "support/output.h"

#include <stdarg.h>
#include <stdio.h>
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

void *checked_malloc(size_t size)
{
    return checked(malloc(size ? size : 1));
}

void *checked_calloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *checked_realloc(void *block, size_t size)
{
    return checked(realloc(block, size ? size : 1));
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
