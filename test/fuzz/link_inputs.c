/* Resolves a link that has the input as a file, and one that has it as a version script and a dynamic list. */
#include "fuzz.h"

#include "lto/linker/script.h"
#include "lto/thin_link.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void link_words(const char **words, size_t count)
{
    Arena arena = {0};
    Error err;
    LinkerArguments arguments = {0};
    if (!linker_arguments_parse(&arguments, &(StringArray){words, count, count}, &arena, &err))
        abort();
    ThinLinkOptions options = thin_link_default_options();
    options.threads = 1;
    thin_link_destroy(thin_link_inputs(&arguments, &options, NULL, &err));
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Thin archives and scripts name other files, so they are only parsed. */
    Bytes contents = bytes_make(data, size);
    Arena arena = {0};
    Error err;
    Archive archive;
    bool is_archive = archive_read(contents, &arena, &archive, &err);
    script_read_inputs(contents, (LinkerInput){0}, &arena, &(ScriptInputs){0}, &err);
    arena_free(&arena);
    int fd = memfd_create("input", 0);
    if (fd < 0 || write(fd, data, size) != (ssize_t)size)
        abort();
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    if (elf_file_is_elf(contents) || (is_archive && !archive.is_thin))
        link_words((const char *[]){"-shared", "-uf", "--wrap=g", path}, 4);
    link_words((const char *[]){"--version-script", path, "--dynamic-list", path}, 4);
    close(fd);
    return 0;
}
