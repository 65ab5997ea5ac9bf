#include "correlate/binaries.h"

#include "correlate/calls.h"
#include "correlate/functions.h"
#include "support/sort.h"

#include <inttypes.h>
#include <pthread.h>

typedef struct {
    Binaries interface;
    const BinarySources *sources;
    pthread_mutex_t lock;      /* guards the rest, and the programs */
    ARRAY(Program *) programs; /* first those that were named */
    Arena scratch;
} Finder;

/* What a raw profile knows of a program: its build id, or failing that the size of its counters or its code. */
typedef struct {
    Bytes build_id;
    uint64_t size;
    bool is_code;
} Identity;

/* The program's size of that kind that is nearest to the wanted one. */
static uint64_t comparable_size(const Program *program, const Identity *wanted)
{
    if (!wanted->is_code)
        return program_counters(program) ? program_counters(program)->header.sh_size : 0;
    uint64_t size = 0;
    GElf_Phdr segment;
    for (int i = 0; size != wanted->size && gelf_getphdr(program->elf.handle, i, &segment); i++)
        size = segment.p_type == PT_LOAD && (segment.p_flags & PF_X) ? segment.p_memsz : size;
    return size;
}

static bool ids_decide(const Program *program, const Identity *wanted)
{
    return wanted->build_id.size && program->build_id.size;
}

static Program *find_among(const Finder *finder, size_t count, const Identity *wanted)
{
    for (size_t i = 0; i < count; i++) {
        Program *program = finder->programs.items[i];
        if (ids_decide(program, wanted)
                ? bytes_equal(program->build_id, wanted->build_id)
                : i < finder->sources->files.count && comparable_size(program, wanted) == wanted->size)
            return program;
    }
    return NULL;
}

static bool explain_mismatch(Finder *finder, const Program *program, const Identity *wanted, Error *err)
{
    if (ids_decide(program, wanted) && !bytes_equal(program->build_id, wanted->build_id))
        return error_set(err,
                         "the profile does not belong to %s: it is from build id %s, and that file has build id %s",
                         program->path, build_id_text(wanted->build_id, &finder->scratch),
                         build_id_text(program->build_id, &finder->scratch));
    return error_set(err,
                     "the profile does not belong to %s: it is from a program with %" PRIu64
                     " bytes of %s, and that file has %" PRIu64,
                     program->path, wanted->size, wanted->is_code ? "code" : "counters",
                     comparable_size(program, wanted));
}

static bool explain_absence(Finder *finder, const Identity *wanted, Error *err)
{
    size_t file_count = finder->sources->files.count;
    if (file_count == 1)
        return explain_mismatch(finder, finder->programs.items[0], wanted, err);
    if (wanted->build_id.size)
        return error_set(err, "the profile is from build id %s, which is in none of the given %s",
                         build_id_text(wanted->build_id, &finder->scratch),
                         file_count ? "binaries" : "directories as .build-id/XX/REST.debug");
    return error_set(
        err, "the profile has no build id to find its program by, and no given binary has its %" PRIu64 " bytes of %s",
        wanted->size, wanted->is_code ? "code" : "counters");
}

/* NULL on failure. */
static Program *find_program(Finder *finder, const Identity *wanted, Error *err)
{
    Program *program = find_among(finder, finder->programs.count, wanted);
    if (program)
        return program;
    arena_reset(&finder->scratch);
    const StringArray *directories = &finder->sources->debug_directories;
    const char *path = debug_file_by_id(directories, wanted->build_id, &finder->scratch);
    if (!path) {
        explain_absence(finder, wanted, err);
    } else if ((program = profiled_program_open(path, directories, err))) {
        if (bytes_equal(program->build_id, wanted->build_id)) {
            ARRAY_PUSH(NULL, &finder->programs, program);
            return program;
        }
        explain_mismatch(finder, program, wanted, err);
        profiled_program_close(program);
    }
    return NULL;
}

/* A program that cannot be read is not read again for each profile. */
static bool is_readable(const Program *program, Error *err)
{
    if (program && program->is_damaged)
        *err = program->damage;
    return program && !program->is_damaged;
}

static bool note_damage(Program *program, const Error *err)
{
    program->is_damaged = true;
    program->damage = *err;
    return false;
}

static bool find_functions(Binaries *self, Bytes build_id, RawLayout *layout, Error *err)
{
    Finder *finder = (Finder *)self;
    Identity wanted = {build_id, layout->counters.size, false};
    pthread_mutex_lock(&finder->lock);
    Program *program = find_program(finder, &wanted, err);
    bool ok = is_readable(program, err) &&
              (comparable_size(program, &wanted) == wanted.size || explain_mismatch(finder, program, &wanted, err)) &&
              (program_find_functions(program, layout, err) || note_damage(program, err));
    pthread_mutex_unlock(&finder->lock);
    return ok;
}

static Identity identity_of(const Segment *segment)
{
    return (Identity){segment->build_id, segment->end - segment->start, true};
}

static bool read_segment(Program *program, const Segment *segment, const U64Array *addresses, CallStack *out,
                         Error *err)
{
    return is_readable(program, err) &&
           (program_find_calls(program, segment, addresses, out, err) || note_damage(program, err));
}

/* Libraries count only if the user named them. The first segment is the program's own, and has to be found unless a
 * library was. */
static bool read_segments(Finder *finder, const SegmentArray *segments, const U64Array *addresses, CallStack *out,
                          Error *err)
{
    if (segments->count == 0)
        return error_set(err, "segments: the list is empty");
    bool has_library = false;
    for (const Segment *segment = segments->items + 1; segment < segments->items + segments->count; segment++) {
        Identity wanted = identity_of(segment);
        Program *library = find_among(finder, finder->sources->files.count, &wanted);
        if (library && !read_segment(library, segment, addresses, out, err))
            return false;
        has_library |= library != NULL;
    }
    Identity wanted = identity_of(segments->items);
    Program *program = find_program(finder, &wanted, err);
    return program ? read_segment(program, segments->items, addresses, out, err) : has_library;
}

static bool find_calls(Binaries *self, const SegmentArray *segments, const U64Array *addresses, CallStack *out,
                       Error *err)
{
    Finder *finder = (Finder *)self;
    pthread_mutex_lock(&finder->lock);
    bool ok = read_segments(finder, segments, addresses, out, err);
    pthread_mutex_unlock(&finder->lock);
    return ok;
}

static Bytes function_name(Binaries *self, uint64_t guid)
{
    Finder *finder = (Finder *)self;
    Bytes name = {0};
    pthread_mutex_lock(&finder->lock);
    for (size_t i = 0; i < finder->programs.count && name.size == 0; i++)
        name = program_function_name(finder->programs.items[i], guid);
    pthread_mutex_unlock(&finder->lock);
    return name;
}

bool binaries_open(const BinarySources *sources, Binaries **out, Error *err)
{
    *out = NULL;
    if (sources->files.count == 0 && sources->debug_directories.count == 0)
        return true;
    Finder *finder = checked_malloc(sizeof *finder);
    *finder = (Finder){{find_functions, find_calls, function_name}, sources, PTHREAD_MUTEX_INITIALIZER};
    ARRAY_EACH (path, &sources->files) {
        Program *program = profiled_program_open(*path, &sources->debug_directories, err);
        if (!program) {
            binaries_close(&finder->interface, NULL);
            return false;
        }
        ARRAY_PUSH(NULL, &finder->programs, program);
    }
    *out = &finder->interface;
    return true;
}

#define EARLIER_PATH(a, b) (strcmp((*(a))->path, (*(b))->path) < 0)
typedef Program *ProgramRef;
DEFINE_STABLE_SORT(sort_programs, ProgramRef, EARLIER_PATH)

void binaries_close(Binaries *binaries, const Diagnostics *diagnostics)
{
    Finder *finder = (Finder *)binaries;
    if (!finder)
        return;
    sort_programs(finder->programs.items, finder->programs.count); /* threads found them in any order */
    ARRAY_EACH (program, &finder->programs) {
        if ((*program)->unclaimed_counters)
            diagnostics_printf(diagnostics, SEVERITY_WARNING,
                               "%s: %" PRIu64 " counters belong to no function that it describes, and are left out; "
                               "was part of it built without -g or -profile-correlate?",
                               (*program)->path, (*program)->unclaimed_counters);
        profiled_program_close(*program);
    }
    free(finder->programs.items);
    arena_free(&finder->scratch);
    free(finder);
}
