/* The native link must not resolve anything anew: optimised objects refer to less than their modules did, so it would
 * link other members, run other constructors and choose other definitions. It therefore gets, by name and in order,
 * each object and member that was linked; then the shared libraries; and then the archives again, for the calls that
 * code generation adds.
 *
 * lld puts its LTO objects last, which decides the order of constructors. So do we, except that they must precede an
 * object whose weak definition lost to one of theirs. */
#include "lto/distributed/native_link.h"

#include "lto/distributed/work_folder.h"
#include "lto/linker/native_symbols.h"
#include "object/elf_write.h"
#include "support/folders.h"

#include <ctype.h>

typedef struct {
    NativeInputs *inputs;
    const BackEnds *back_ends;
    const char *folder;
    bool for_driver;
    Arena *arena;
    OutputSet *outputs;
    size_t placed_modules, written_archives;
    const LinkerFile *archive;    /* that `members` are from */
    ARRAY(ArchiveMember) members; /* not written yet */
} Planner;

static void add_flag(Planner *p, const char *flag)
{
    ARRAY_PUSH(p->arena, &p->inputs->words, p->for_driver ? arena_printf(p->arena, "-Wl,%s", flag).data : flag);
}

/* A driver would go by the file's suffix. */
static void add_file(Planner *p, const char *path)
{
    if (p->for_driver)
        ARRAY_PUSH(p->arena, &p->inputs->words, "-Xlinker");
    ARRAY_PUSH(p->arena, &p->inputs->words, path_as_operand(path, p->arena));
    ARRAY_PUSH(p->arena, &p->inputs->files, path);
}

/* A linker takes no member by name, so each run of them becomes an archive. It keeps the name of the one that they are
 * from, for messages and for --exclude-libs. */
static bool flush_members(Planner *p, Error *err)
{
    if (!p->members.count)
        return true;
    const char *folder = arena_printf(p->arena, "%s/members-%zu", p->folder, ++p->written_archives).data;
    const char *path = arena_printf(p->arena, "%s/%s", folder, path_base_name(bytes_of(p->archive->path)).data).data;
    folders_make(folder);
    Buffer contents = {0};
    archive_write(p->members.items, p->members.count, &contents);
    bool ok = output_set_write(p->outputs, path, buffer_view(&contents), err);
    buffer_free(&contents);
    p->members.count = 0;
    add_flag(p, "--whole-archive");
    add_file(p, path);
    add_flag(p, "--no-whole-archive");
    return ok;
}

static void place_modules(Planner *p, size_t end)
{
    for (; p->placed_modules < end; p->placed_modules++)
        add_file(p, p->back_ends->jobs[p->placed_modules].outputs.items[0]);
}

static bool place_objects(Planner *p, const LinkEntries *linked, Error *err)
{
    size_t modules = 0;
    ARRAY_EACH (entry, linked) {
        const LinkerFile *file = entry->file;
        modules += file->kind == FILE_MODULE && !entry->is_outside;
        if (file->kind != FILE_OBJECT || entry->is_outside)
            continue;
        bool is_after_modules = file->follows_modules && p->placed_modules < modules;
        if ((is_after_modules || file->archive != p->archive) && !flush_members(p, err))
            return false;
        place_modules(p, is_after_modules ? modules : 0);
        p->archive = file->archive;
        if (file->archive)
            ARRAY_PUSH(p->arena, &p->members, (ArchiveMember){path_base_name(file->member.name), 0, file->contents});
        else
            add_file(p, file->path);
    }
    if (!flush_members(p, err))
        return false;
    place_modules(p, modules);
    return true;
}

/* A library without a soname is recorded by the name that found it. */
static void place_libraries(Planner *p, const LinkEntries *linked)
{
    ARRAY_EACH (entry, linked) {
        if (entry->file->kind != FILE_SHARED || entry->is_outside)
            continue;
        if (!p->for_driver)
            add_flag(p, entry->as_needed ? "--as-needed" : "--no-as-needed");
        if (entry->searched_name && !entry->file->library->soname.size && !p->for_driver)
            add_flag(p, arena_printf(p->arena, "-l:%s", entry->searched_name).data);
        else
            add_file(p, entry->file->path);
    }
}

static void place_lazy_objects(Planner *p, const LinkEntries *entries)
{
    const LinkerFile *last = NULL;
    ARRAY_EACH (entry, entries) {
        const LinkerFile *file = entry->file;
        if (file->kind != FILE_OBJECT || file->is_linked || entry->is_outside ||
            (file->archive && file->archive == last))
            continue;
        last = file->archive;
        if (file->archive) {
            add_file(p, file->archive->path);
        } else {
            add_flag(p, "--start-lib");
            add_file(p, file->path);
            add_flag(p, "--end-lib");
        }
    }
}

bool native_link_plan(NativeInputs *inputs, const LinkIndex *index, const BackEnds *back_ends, const char *folder,
                      bool for_driver, Arena *arena, OutputSet *outputs, Error *err)
{
    Planner p = {inputs, back_ends, folder, for_driver, arena, outputs};
    const LinkerFiles *files = &index->files;
    if (!place_objects(&p, &files->linked, err))
        return false;
    if (files->kept_references.count) {
        const char *path = arena_printf(arena, "%s/references.o", folder).data;
        if (!native_link_write_stub(index, &files->kept_references, path, outputs, err))
            return false;
        add_file(&p, path);
    }
    place_libraries(&p, &files->linked);
    place_lazy_objects(&p, &files->entries);
    return true;
}

bool native_link_write_stub(const LinkIndex *index, const LinkSymbols *kept, const char *path, OutputSet *outputs,
                            Error *err)
{
    const LinkerFile *native = NULL;
    ARRAY_EACH (entry, &index->files.linked)
        if (entry->file->kind != FILE_MODULE &&
            (!native || (native->kind == FILE_SHARED && entry->file->kind == FILE_OBJECT)))
            native = entry->file;
    if (!native)
        return error_set(err, "%s: the link has no native file to take the target from", path);
    ElfFile model;
    if (!elf_file_open(&model, native->contents, err))
        return error_prefix(err, "%s", native->name);
    ElfSymbolArray references = {0};
    ARRAY_EACH (symbol, kept)
        ARRAY_PUSH(&model.arena, &references,
                   (ElfSymbol){symbol->name, .visibility = visibility_to_elf(symbol->visibility)});
    Buffer object = {0};
    bool ok = elf_write_references(&model, &references, &object, err) &&
              output_set_write(outputs, path, buffer_view(&object), err);
    buffer_free(&object);
    elf_file_close(&model);
    return ok;
}

void response_file_write(const StringArray *words, Buffer *out)
{
    ARRAY_EACH (word, words) {
        for (const char *c = *word; *c; c++) {
            if (isspace((unsigned char)*c) || strchr("\\\"'", *c))
                buffer_char(out, '\\');
            buffer_char(out, *c);
        }
        buffer_text(out, **word ? " " : "\"\" ");
    }
}
