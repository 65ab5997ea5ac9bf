#include "support/output.h"

#include "support/compress.h"
#include "support/memory.h"
#include "support/run_files.h"
#include "support/saturate.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    SHORT_OUTPUT = 32 * 1024,
    WRITE_SIZE = 256 * 1024,
    WRITE_BACK_SIZE = 1024 * 1024,
    SMALLEST_RESERVED = 2 * 1024 * 1024,
    LZ4_FRAME_SIZE = 4 * 1024 * 1024,
    MOST_LINKS = 40
};

#define TEMPORARY_PREFIX ".pgokit-"
#define TEMPORARY_SUFFIX ".tmp"

struct Output {
    char *name;        /* as the user gave it */
    char *destination; /* after following links; NULL when writing in place */
    char *temporary;
    struct stat old; /* of the file that was there; zeroed if none was */
    int fd, failure; /* the first errno */
    bool compressed, is_rebuildable;
    Buffer pending;
    off_t written, sent; /* to the file, and on to the disk */
    off_t reserved;
    Buffer *memory;
    Output *next, **link;
};

/* The one piece of process-wide state: a signal handler can reach nothing else. It is changed only with signals
 * blocked, so a handler that waits for it never waits for its own thread. */
static struct {
    Output *first;
    bool locked;
    unsigned being_created; /* listed, but perhaps not on disk yet */
} unfinished;

static sigset_t block_signals(void)
{
    sigset_t all, old;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &old);
    return old;
}

static void lock_unfinished(void)
{
    while (__atomic_test_and_set(&unfinished.locked, __ATOMIC_ACQUIRE))
        sched_yield();
}

static void unlock_unfinished(void)
{
    __atomic_clear(&unfinished.locked, __ATOMIC_RELEASE);
}

/* Keeps the lock, so that no other thread starts a file while the process ends. */
void output_remove_unfinished(void)
{
    block_signals();
    lock_unfinished();
    while (__atomic_load_n(&unfinished.being_created, __ATOMIC_ACQUIRE))
        sched_yield();
    for (const Output *output = unfinished.first; output; output = output->next)
        unlink(output->temporary);
}

static int directory_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* The links in /proc itself stand for open files. One that only leads through it, as /proc/self/cwd/x does, is
 * ordinary. */
static bool is_descriptor_link(const char *path)
{
    char *directory = checked_asprintf("%.*s.", directory_length(path), path);
    struct statfs system;
    bool is_in_proc = statfs(directory, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
    free(directory);
    return is_in_proc;
}

/* Replacing a link would leave its target stale. NULL if the path names an open descriptor, as /dev/stdout does. */
static char *follow_links(const char *name)
{
    char *path = checked_asprintf("%s", name), target[4096];
    for (int links = 0; links < MOST_LINKS; links++) {
        ssize_t size = readlink(path, target, sizeof target);
        if (size <= 0)
            return path;
        if (is_descriptor_link(path))
            break;
        char *next =
            checked_asprintf("%.*s%.*s", target[0] == '/' ? 0 : directory_length(path), path, (int)size, target);
        free(path);
        path = next;
    }
    free(path);
    return NULL;
}

bool output_is_temporary_name(Bytes name)
{
    return bytes_starts_with(name, BYTES(TEMPORARY_PREFIX)) && bytes_ends_with(name, BYTES(TEMPORARY_SUFFIX));
}

static int create_temporary(Output *output)
{
    uint32_t random[2];
    if (getentropy(random, sizeof random) != 0)
        return -1;
    output->temporary =
        checked_asprintf("%.*s" TEMPORARY_PREFIX "%08x%08x" TEMPORARY_SUFFIX, directory_length(output->destination),
                         output->destination, random[0], random[1]);
    sigset_t signals = block_signals();
    lock_unfinished();
    output->next = unfinished.first;
    output->link = &unfinished.first;
    if (output->next)
        output->next->link = &output->next;
    unfinished.first = output;
    __atomic_add_fetch(&unfinished.being_created, 1, __ATOMIC_RELAXED);
    unlock_unfinished();
    int fd = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    __atomic_sub_fetch(&unfinished.being_created, 1, __ATOMIC_RELEASE);
    pthread_sigmask(SIG_SETMASK, &signals, NULL);
    return fd;
}

static int open_descriptor(Output *output, bool is_file)
{
    if (strcmp(output->name, "-") == 0)
        return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (!output->destination)
        return open(output->name, O_WRONLY | O_CLOEXEC | (is_file ? O_APPEND : 0));
    if (is_file && access(output->destination, W_OK) != 0)
        return -1;
    int fd = create_temporary(output);
    if (fd >= 0 && is_file)
        fchmod(fd, output->old.st_mode & 0777);
    return fd;
}

Output *output_open(const char *path, Error *err)
{
    Output *output = checked_calloc(1, sizeof(Output));
    output->name = checked_asprintf("%s", path);
    output->compressed = bytes_ends_with(bytes_of(path), BYTES(".lz4"));
    output->fd = -1;
    bool is_stdout = strcmp(path, "-") == 0;
    bool exists = (is_stdout ? fstat(STDOUT_FILENO, &output->old) : stat(path, &output->old)) == 0;
    bool is_file = exists && S_ISREG(output->old.st_mode);
    if (!is_stdout && (!exists || is_file))
        output->destination = follow_links(path);
    if (run_files_add_output(path, output->destination, is_file ? &output->old : NULL, err)) {
        output->fd = open_descriptor(output, is_file);
        if (output->fd >= 0)
            return output;
        error_set(err, "%s: cannot write: %s", path, strerror(errno));
    }
    output_discard(output);
    return NULL;
}

void output_set_rebuildable(Output *output)
{
    output->is_rebuildable = true;
}

/* A file that replaces one which cannot be made again is sent to the disk as it comes. */
static bool is_sent_ahead(const Output *output)
{
    return !output->is_rebuildable && output->temporary && S_ISREG(output->old.st_mode);
}

/* The old file is on the disk already, if it was sent ahead too. */
void output_make_room(const Output *output)
{
    bool helps = is_sent_ahead(output) && output->old.st_size >= SMALLEST_RESERVED;
    int fd = helps ? open(output->destination, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (fd < 0)
        return;
    posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
    close(fd);
}

void output_expect(Output *output, uint64_t size)
{
    if (size < SMALLEST_RESERVED || !output->temporary || output->compressed)
        return;
    /* Even a failure may leave some room taken. Whether there is enough, the writes will tell. */
    output->reserved = (off_t)size;
    fallocate(output->fd, FALLOC_FL_KEEP_SIZE, 0, output->reserved);
}

Output *output_to_buffer(Buffer *buffer)
{
    Output *output = checked_calloc(1, sizeof(Output));
    output->fd = -1;
    output->memory = buffer;
    return output;
}

static void send_ahead(Output *output, off_t least)
{
    if (output->written - output->sent < least || !is_sent_ahead(output))
        return;
    sync_file_range(output->fd, output->sent, output->written - output->sent, SYNC_FILE_RANGE_WRITE);
    output->sent = output->written;
}

/* Writes what is pending, and then `more`. */
static void flush(Output *output, Bytes more)
{
    Bytes parts[] = {buffer_view(&output->pending), more};
    Buffer frames = {0};
    if (output->compressed) {
        buffer_bytes(&output->pending, more);
        lz4_pack(buffer_view(&output->pending), &frames);
        parts[0] = buffer_view(&frames);
        parts[1].size = 0;
    }
    while (parts[0].size + parts[1].size && !output->failure) {
        const struct iovec vectors[] = {{(void *)parts[0].data, parts[0].size}, {(void *)parts[1].data, parts[1].size}};
        ssize_t written = writev(output->fd, vectors, COUNT_OF(vectors));
        if (written < 0) {
            output->failure = errno == EINTR ? 0 : errno;
            continue;
        }
        output->written += written;
        parts[1] = bytes_after(parts[1], saturating_sub((size_t)written, parts[0].size));
        parts[0] = bytes_after(parts[0], (size_t)written);
    }
    output->pending.size = 0;
    buffer_free(&frames);
    send_ahead(output, WRITE_BACK_SIZE);
}

void output_write(Output *output, Bytes data)
{
    if (output->memory) {
        buffer_bytes(output->memory, data);
        return;
    }
    /* Only whole batches are written: the kernel caches aligned writes in large pages, which is much cheaper. */
    size_t batch = output->compressed ? LZ4_FRAME_SIZE : WRITE_SIZE;
    while (output->pending.size + data.size >= batch) {
        size_t total = output->pending.size + data.size;
        size_t taken = (output->compressed ? batch : total - total % batch) - output->pending.size;
        flush(output, bytes_first(data, taken));
        data = bytes_after(data, taken);
    }
    if (output->pending.capacity < batch && output->pending.size + data.size > SHORT_OUTPUT) {
        buffer_reserve(&output->pending, batch - output->pending.size);
        memory_will_fill(output->pending.data, WRITE_SIZE);
    }
    buffer_bytes(&output->pending, data);
}

static bool report(const Output *output, Error *err)
{
    return !output->failure ||
           error_set(err, "%s: cannot write: %s", strcmp(output->name, "-") ? output->name : "<stdout>",
                     strerror(output->failure));
}

bool output_finish(Output *output, Error *err)
{
    if (output->fd >= 0) {
        flush(output, BYTES(""));
        buffer_free(&output->pending);
        if (output->reserved > output->written && ftruncate(output->fd, output->written) != 0 && !output->failure)
            output->failure = errno;
        send_ahead(output, 1);
        if (close(output->fd) != 0 && !output->failure)
            output->failure = errno;
        output->fd = -1;
        run_files_note_result();
    }
    return report(output, err);
}

/* ext4 writes a file out when it is renamed over another, but not when the two trade places. */
static bool replace_destination(const Output *output)
{
    if (output->is_rebuildable && S_ISREG(output->old.st_mode) &&
        renameat2(AT_FDCWD, output->temporary, AT_FDCWD, output->destination, RENAME_EXCHANGE) == 0)
        return unlink(output->temporary) == 0;
    return rename(output->temporary, output->destination) == 0;
}

/* Moves the temporary file to its destination, or deletes it. */
static void settle_temporary(Output *output, bool keep)
{
    if (!output->temporary)
        return;
    if (keep && S_ISREG(output->old.st_mode))
        run_files_forget(&output->old);
    if (keep && !replace_destination(output))
        output->failure = errno;
    if (!keep || output->failure)
        unlink(output->temporary);
    sigset_t signals = block_signals();
    lock_unfinished();
    *output->link = output->next;
    if (output->next)
        output->next->link = output->link;
    unlock_unfinished();
    pthread_sigmask(SIG_SETMASK, &signals, NULL);
    free(output->temporary);
    output->temporary = NULL;
}

bool output_commit(Output *output, Error *err)
{
    bool ok = output_finish(output, err) && (output->memory || run_files_check(err));
    settle_temporary(output, ok);
    ok = ok && report(output, err);
    output_discard(output);
    return ok;
}

void output_discard(Output *output)
{
    if (!output)
        return;
    if (output->fd >= 0)
        close(output->fd);
    settle_temporary(output, false);
    buffer_free(&output->pending);
    free(output->destination);
    free(output->name);
    free(output);
}

bool output_end(Output *output, bool written, Error *err)
{
    if (written)
        return output_commit(output, err);
    output_discard(output);
    return false;
}

bool output_write_file(const char *path, Bytes data, Error *err)
{
    Output *output = output_open(path, err);
    if (!output)
        return false;
    output_write(output, data);
    return output_commit(output, err);
}
