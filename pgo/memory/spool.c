#include "pgo/memory/spool.h"

#include "support/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { MOST_BYTES_HELD = 1 << 20, BYTES_HELD_PER_LIST = 256 };

/* Follows each piece in the file. */
typedef struct {
    uint64_t size, previous;
} Trailer;

static void forget_recent(Spool *spool)
{
    ARRAY_EACH (list, &spool->lists)
        buffer_free(&list->recent);
    spool->held = 0;
}

void spool_free(Spool *spool)
{
    forget_recent(spool);
    free(spool->lists.items);
    if (spool->file_size)
        close(spool->file);
    *spool = (Spool){0};
}

void spool_add_list(Spool *spool)
{
    ARRAY_PUSH(NULL, &spool->lists, (SpoolList){0});
}

char *spool_extend(Spool *spool, size_t list, size_t size)
{
    spool->held += size;
    return buffer_extend(&spool->lists.items[list].recent, size);
}

static const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static bool fail(Error *err)
{
    return error_set(err, "a temporary file in %s (TMPDIR): %s", temporary_folder(), strerror(errno));
}

static int open_temporary(void)
{
    char *path = checked_asprintf("%s/pgokit-XXXXXX", temporary_folder());
    int file = mkostemp(path, O_CLOEXEC);
    if (file >= 0)
        unlink(path);
    free(path);
    return file;
}

bool spool_spill_if_large(Spool *spool, Error *err)
{
    /* The second bound keeps the pieces long enough to be worth a read each. */
    if (spool->held < MAX(MOST_BYTES_HELD, spool->lists.count * BYTES_HELD_PER_LIST))
        return true;
    if (!spool->file_size && (spool->file = open_temporary()) < 0)
        return fail(err);
    Buffer pieces = {0};
    ARRAY_EACH (list, &spool->lists) {
        if (list->recent.size == 0)
            continue;
        Trailer trailer = {list->recent.size, list->last_piece};
        buffer_bytes(&pieces, buffer_view(&list->recent));
        list->last_piece = spool->file_size + pieces.size;
        buffer_append(&pieces, &trailer, sizeof trailer);
    }
    forget_recent(spool);
    spool->file_size += pieces.size;
    Bytes rest = buffer_view(&pieces);
    for (ssize_t written; rest.size && (written = write(spool->file, rest.data, rest.size)) > 0;)
        rest = bytes_after(rest, (size_t)written);
    bool ok = rest.size == 0 || fail(err);
    buffer_free(&pieces);
    return ok;
}

static bool read_at(const Spool *spool, void *out, size_t size, uint64_t offset, Error *err)
{
    errno = EIO;
    return pread(spool->file, out, size, (off_t)offset) == (ssize_t)size || fail(err);
}

bool spool_visit(const Spool *spool, size_t list, SpoolVisitor *visit, void *context, Error *err)
{
    U64Array bounds = {0};
    Buffer piece = {0};
    bool ok = true;
    for (Trailer trailer = {0, spool->lists.items[list].last_piece}; ok && trailer.previous;) {
        ARRAY_PUSH(NULL, &bounds, trailer.previous);
        ok = read_at(spool, &trailer, sizeof trailer, trailer.previous, err);
        ARRAY_PUSH(NULL, &bounds, trailer.size);
    }
    while (ok && bounds.count) {
        uint64_t size = ARRAY_POP(&bounds), end = ARRAY_POP(&bounds);
        if ((ok = read_at(spool, buffer_reserve(&piece, size), size, end - size, err)))
            visit(context, bytes_make(piece.data, size));
    }
    if (ok)
        visit(context, buffer_view(&spool->lists.items[list].recent));
    free(bounds.items);
    buffer_free(&piece);
    return ok;
}
