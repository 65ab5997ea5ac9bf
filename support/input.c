#include "support/input.h"

#include "support/compress.h"
#include "support/memory.h"
#include "support/run_files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Below this size, copying is cheaper than setting up and tearing down a mapping. For files that are read in turn, a
 * copy lands in memory that is used again, while each unmapping stops all threads. */
enum { SMALLEST_MAPPED = 256 << 10, SMALLEST_MAPPED_IN_TURN = 2 << 20 };

typedef enum { READ_FOR_A_LOOK, READ_TO_KEEP, READ_IN_TURN } Purpose;

static void adopt(Input *input, Buffer *buffer)
{
    memset(buffer_reserve(buffer, INPUT_PADDING), 0, INPUT_PADDING);
    *input = (Input){.contents = buffer_view(buffer)};
}

/* The file is laid over a longer run of zero pages, which provides the padding. */
static bool map_file(Input *input, int fd, const char *path, const struct stat *status, Error *err)
{
    size_t size = (size_t)status->st_size;
    void *area = mmap(NULL, size + INPUT_PADDING, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (area == MAP_FAILED)
        out_of_memory();
    *input = (Input){bytes_make(area, size), file_stamp_create(path, status)};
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

static bool load(Input *input, int fd, const char *path, Purpose purpose, Error *err)
{
    const char *name = input_display_name(path);
    struct stat status, after;
    if (fd < 0 || fstat(fd, &status) != 0)
        return error_set(err, "%s: %s", name, strerror(errno));
    size_t size = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    bool mapped =
        size >= (purpose == READ_IN_TURN ? SMALLEST_MAPPED_IN_TURN : SMALLEST_MAPPED) && lseek(fd, 0, SEEK_CUR) == 0;
    if (purpose != READ_FOR_A_LOOK && S_ISREG(status.st_mode) && !run_files_add_input(path, &status, mapped, err))
        return false;
    if (!(mapped ? map_file(input, fd, path, &status, err) : read_stream(input, fd, size, err)))
        return error_prefix(err, "%s", name);
    bool ok = unpack(input, err) || error_prefix(err, "%s", name);
    if (size && !input->mapped && fstat(fd, &after) == 0 && file_was_written(&status, &after))
        return error_set(err, "%s: " FILE_CHANGED, name);
    return ok;
}

static bool open_path(Input *input, const char *path, Purpose purpose, Error *err)
{
    *input = (Input){0};
    bool is_stdin = strcmp(path, "-") == 0;
    int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    bool ok = load(input, fd, path, purpose, err);
    if (fd >= 0 && !is_stdin)
        close(fd);
    if (!ok)
        input_close(input);
    return ok;
}

bool input_open(Input *input, const char *path, Error *err)
{
    return open_path(input, path, READ_TO_KEEP, err);
}

bool input_open_in_turn(Input *input, const char *path, Error *err)
{
    return open_path(input, path, READ_IN_TURN, err);
}

bool input_peek(Input *input, const char *path)
{
    struct stat status;
    Error ignored;
    return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           open_path(input, path, READ_FOR_A_LOOK, &ignored);
}

void input_allow_changes(const Input *input)
{
    if (input->mapped && mprotect((void *)input->contents.data, input->contents.size, PROT_READ | PROT_WRITE) != 0)
        out_of_memory();
}

bool input_check(const Input *input, Error *err)
{
    return !input->mapped || !file_stamp_is_stale(input->mapped) ||
           error_set(err, "%s: " FILE_CHANGED, input_display_name(input->mapped->path));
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

void input_note_read(Input *input, size_t size)
{
    enum { LARGEST_KEPT = 128 << 20, WINDOW = 32 << 20 };
    if (input->mapped && input->contents.size > LARGEST_KEPT &&
        __atomic_fetch_add(&input->read, size, __ATOMIC_RELAXED) % WINDOW + size >= WINDOW)
        madvise((void *)input->contents.data, input->contents.size, MADV_DONTNEED);
}

void input_close(Input *input)
{
    if (input->mapped)
        munmap((void *)input->contents.data, input->contents.size + INPUT_PADDING);
    else
        free((void *)input->contents.data);
    free(input->mapped);
    *input = (Input){0};
}

const char *input_display_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "<stdin>" : path;
}
