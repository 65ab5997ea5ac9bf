/* Links the input with a fixed module, and writes what a distributed build needs. */
#include "fuzz.h"

#include "lto/distributed/index_file.h"
#include "lto/link/failures.h"
#include "lto/thin_link.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static const char PARTNER[] = "@counter = external global i32\n"
                              "declare i32 @small()\n"
                              "declare i32 @other_name()\n"
                              "define i32 @main() {\n"
                              "  call i32 @small()\n"
                              "  call i32 @other_name()\n"
                              "  %count = load i32, ptr @counter\n"
                              "  ret i32 %count\n"
                              "}\n";

typedef struct {
    int fd;
    char path[32];
} MemoryFile;

static MemoryFile memory_file(const void *data, size_t size)
{
    MemoryFile file = {.fd = memfd_create("module", 0)};
    if (file.fd < 0 || write(file.fd, data, size) != (ssize_t)size)
        abort();
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.fd);
    return file;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    MemoryFile input = memory_file(data, size), partner = memory_file(PARTNER, sizeof PARTNER - 1);
    const char *const paths[] = {input.path, partner.path};
    ThinLinkOptions options = thin_link_default_options();
    options.threads = 1;
    options.import.keep_decisions = true;
    Error err;
    LinkIndex *index = thin_link(paths, COUNT_OF(paths), &options, NULL, &err);
    for (uint32_t i = 0; index && i < index->module_count; i++) {
        Arena scratch = {0};
        Buffer file = {0};
        index_file_write(index, index_totals(index), i, &file, &scratch);
        buffer_free(&file);
        arena_free(&scratch);
    }
    if (index)
        import_failures_print(index, NULL);
    thin_link_destroy(index);
    close(input.fd);
    close(partner.fd);
    return 0;
}
