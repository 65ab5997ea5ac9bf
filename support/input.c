#include "support/input.h"

#include "support/compress.h"
#include "support/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Below this size, copying is cheaper than setting up and tearing down a mapping. */
enum { SMALLEST_MAPPED = 256 * 1024 };

static void adopt(Input *input, Buffer *buffer)
{
    memset(buffer_reserve(buffer, INPUT_PADDING), 0, INPUT_PADDING);
    *input = (Input){.contents = buffer_view(buffer)};
}

/* The file is laid over a longer run of zero pages, which provides the padding. */
static bool map_file(Input *input, int fd, size_t size, Error *err)
{
    size_t padded = size + INPUT_PADDING;
    void *area = mmap(NULL, padded, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (area == MAP_FAILED)
        return error_set(err, "%s", strerror(errno));
    *input = (Input){bytes_make(area, size), padded};
    if (mmap(area, size, PROT_READ, MAP_PRIVATE | MAP_FIXED, fd, 0) == MAP_FAILED)
        return error_set(err, "%s", strerror(errno));
    return true;
}

static bool read_stream(Input *input, int fd, size_t expected, Error *err)
{
    Buffer buffer = {0};
    buffer_reserve(&buffer, (expected ? expected : 64 * 1024) + INPUT_PADDING + 1);
    ssize_t got;
    do {
        char *at = buffer_reserve(&buffer, INPUT_PADDING);
        got = read(fd, at, buffer.capacity - buffer.size - INPUT_PADDING);
        buffer.size += got > 0 ? (size_t)got : 0;
    } while ((got > 0 && buffer.size <= INPUT_SIZE_LIMIT) || (got < 0 && errno == EINTR));
    if (got != 0)
        error_set(err, "%s", got < 0 ? strerror(errno) : "the stream is longer than the limit of 4 GiB");
    adopt(input, &buffer);
    return got == 0;
}

static bool unpack(Input *input, Error *err)
{
    if (!lz4_is_frame(input->contents))
        return true;
    Buffer unpacked = {0};
    bool ok = lz4_unpack(input->contents, INPUT_SIZE_LIMIT, &unpacked, err);
    input_close(input);
    adopt(input, &unpacked);
    return ok;
}

static bool load(Input *input, int fd, Error *err)
{
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return error_set(err, "%s", strerror(errno));
    size_t size = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    bool mapped = size >= SMALLEST_MAPPED && lseek(fd, 0, SEEK_CUR) == 0;
    return (mapped ? map_file(input, fd, size, err) : read_stream(input, fd, size, err)) && unpack(input, err);
}

bool input_open(Input *input, const char *path, Error *err)
{
    *input = (Input){0};
    bool is_stdin = strcmp(path, "-") == 0;
    int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    bool ok = load(input, fd, err);
    if (fd >= 0 && !is_stdin)
        close(fd);
    if (!ok)
        input_close(input);
    return ok || error_prefix(err, "%s", input_display_name(path));
}

bool input_peek(Input *input, const char *path)
{
    struct stat status;
    Error ignored;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && input_open(input, path, &ignored);
}

bool input_copy(Input *input, Bytes contents, Error *err)
{
    Buffer copy = {0};
    buffer_reserve(&copy, contents.size + INPUT_PADDING);
    buffer_bytes(&copy, contents);
    adopt(input, &copy);
    if (unpack(input, err))
        return true;
    input_close(input);
    return false;
}

void input_close(Input *input)
{
    if (input->mapped_size)
        munmap((void *)input->contents.data, input->mapped_size);
    else
        free((void *)input->contents.data);
    *input = (Input){0};
}

const char *input_display_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "<stdin>" : path;
}
