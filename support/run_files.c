#include "support/run_files.h"

#include "support/array.h"
#include "support/input.h"
#include "support/map.h"

#include <pthread.h>

typedef struct MappedInput {
    const FileStamp *stamp;
    const struct MappedInput *next;
} MappedInput;

/* The names under which the run knows one file; each may be NULL. */
typedef struct {
    const char *input, *replacing_output, *in_place_output;
    bool may_be_updated;
} Roles;

static struct {
    bool is_watched;
    const MappedInput *mapped; /* only grows, so it is read without the lock */
    pthread_mutex_t lock;      /* guards what follows */
    Arena arena;
    BytesMap roles; /* by device, inode and perhaps a name */
    ARRAY(FileStamp *) inputs;
    BytesMap stamps; /* of inputs, by path */
    bool needs_check;
} run = {.lock = PTHREAD_MUTEX_INITIALIZER};

void run_files_watch(void)
{
    run.is_watched = true;
}

/* Of a file, or with a `name`, of that entry of a directory, which need not exist yet. */
static Roles *roles_of(const struct stat *status, const char *name)
{
    const uint64_t identity[] = {status->st_dev, status->st_ino};
    size_t size = sizeof identity + strlen(name);
    char *key = arena_alloc(&run.arena, size + 1);
    memcpy(mempcpy(key, identity, sizeof identity), name, strlen(name) + 1);
    MapValue *slot = bytes_map_put(&run.arena, &run.roles, bytes_make(key, size), NULL);
    if (!slot->pointer)
        slot->pointer = ARENA_NEW(&run.arena, Roles);
    return slot->pointer;
}

static bool check_roles(const Roles *roles, Error *err)
{
    if (roles->input && (roles->in_place_output || (roles->replacing_output && !roles->may_be_updated)))
        return error_set(err, "%s: the input file cannot be the same as the output file", roles->input);
    return !roles->replacing_output || !roles->in_place_output ||
           error_set(err, "%s: two outputs cannot be the same file", roles->replacing_output);
}

bool run_files_allow_update(const char *output, const char *input)
{
    struct stat old, read;
    if (strcmp(output, "-") == 0 || stat(output, &old) != 0 || stat(input, &read) != 0 || !file_is_same(&old, &read))
        return false;
    pthread_mutex_lock(&run.lock);
    roles_of(&old, "")->may_be_updated = true;
    pthread_mutex_unlock(&run.lock);
    return true;
}

static bool add_input(FileStamp *stamp, bool is_mapped, Error *err)
{
    MapValue *first = bytes_map_put(&run.arena, &run.stamps, bytes_of(stamp->path), NULL);
    const FileStamp *before = first->pointer = first->pointer ? first->pointer : stamp;
    if (!file_is_same(&before->status, &stamp->status) || file_was_written(&before->status, &stamp->status))
        return error_set(err, "%s: " FILE_CHANGED, input_display_name(stamp->path));
    if (is_mapped) {
        MappedInput *input = ARENA_NEW(&run.arena, MappedInput);
        *input = (MappedInput){stamp, run.mapped};
        __atomic_store_n(&run.mapped, input, __ATOMIC_RELEASE);
        run.needs_check = true;
    }
    Roles *roles = roles_of(&stamp->status, "");
    roles->input = input_display_name(stamp->path);
    return check_roles(roles, err);
}

bool run_files_add_input(const char *path, const struct stat *status, bool is_mapped, Error *err)
{
    if (!run.is_watched)
        return true;
    pthread_mutex_lock(&run.lock);
    FileStamp *stamp = file_stamp_create(path, status);
    ARRAY_PUSH(&run.arena, &run.inputs, stamp);
    bool ok = add_input(stamp, is_mapped, err);
    pthread_mutex_unlock(&run.lock);
    return ok;
}

/* Hard links to one file are different destinations, so these go by directory and name. */
static bool claim_destination(const char *name, const char *destination, Error *err)
{
    const char *base = basename(destination);
    struct stat directory;
    if (stat(arena_printf(&run.arena, "%.*s.", (int)(base - destination), destination).data, &directory) != 0)
        return true; /* creating the file will say why */
    Roles *roles = roles_of(&directory, base);
    if (roles->replacing_output)
        return error_set(err, "%s: two outputs cannot be the same file", name);
    roles->replacing_output = name;
    return true;
}

bool run_files_add_output(const char *name, const char *destination, const struct stat *existing, Error *err)
{
    if (!run.is_watched)
        return true;
    pthread_mutex_lock(&run.lock);
    name = arena_bytes(&run.arena, bytes_of(name)).data;
    bool ok = !destination || claim_destination(name, destination, err);
    if (ok && existing) {
        Roles *roles = roles_of(existing, "");
        *(destination ? &roles->replacing_output : &roles->in_place_output) = name;
        ok = check_roles(roles, err);
    }
    pthread_mutex_unlock(&run.lock);
    return ok;
}

void run_files_forget(const struct stat *replaced)
{
    if (!run.is_watched)
        return;
    pthread_mutex_lock(&run.lock);
    *roles_of(replaced, "") = (Roles){0};
    pthread_mutex_unlock(&run.lock);
}

void run_files_note_result(void)
{
    pthread_mutex_lock(&run.lock);
    run.needs_check = true;
    pthread_mutex_unlock(&run.lock);
}

const char *run_files_changed_input(void)
{
    for (const MappedInput *input = __atomic_load_n(&run.mapped, __ATOMIC_ACQUIRE); input; input = input->next)
        if (file_stamp_is_stale(input->stamp))
            return input_display_name(input->stamp->path);
    return NULL;
}

/* Thousands of outputs that are finished first and then committed share one look. */
bool run_files_check(Error *err)
{
    pthread_mutex_lock(&run.lock);
    const char *changed = run.needs_check ? run_files_changed_input() : NULL;
    run.needs_check = changed != NULL;
    pthread_mutex_unlock(&run.lock);
    return !changed || error_set(err, "%s: " FILE_CHANGED, changed);
}
