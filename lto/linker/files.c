/* Reading goes in rounds, since only a file's contents tell whether it brings more: each round reads in parallel what
 * the last one turned up. The mentions form a tree, whose leaves in order are the link's entries. */
#include "lto/linker/files.h"

#include "ir/bitcode/outline.h"
#include "lto/linker/native_symbols.h"
#include "lto/linker/script.h"
#include "lto/linker/search.h"
#include "support/map.h"
#include "support/search.h"
#include "support/tasks.h"

#include <inttypes.h>
#include <unistd.h>

enum { MOST_SCRIPT_DEPTH = 16, MOST_SCRIPT_INPUTS = 1 << 18 };

/* The thin link jumps all over the summaries, so those of a large link go in blocks that can be huge pages. */
enum { FILES_OF_LARGE_LINK = 1000, LARGE_CHUNK = (2 << 20) - 64 };

typedef struct Mention {
    LinkerInput input;
    FoundFile found;
    LinkerFile *file;
    uint64_t member_offset; /* if only one member of the archive is meant; else 0 */
    struct Mention *children;
    size_t child_count;
} Mention;

typedef struct {
    LinkerFiles *files;
    const LinkerArguments *arguments;
    const LinkerReading *reading;
    Arena *arena;
    BytesMap by_path;
    size_t read_count; /* of `files->all` */
    size_t script_inputs;
    ARRAY(Mention *) waiting; /* for their files to be read */
} Loader;

Bytes path_base_name(Bytes path)
{
    return bytes_after(path, bytes_find_last(path, BYTES("/")) + 1);
}

static bool read_module(LinkerFile *file, const LinkerReading *reading, Arena *arena, Arena *scratch, Error *err)
{
    SummaryLoadOptions options = reading->load;
    options.needs_summary = !file->may_be_ir;
    options.keeps_contents |= !file->path;
    file->kind = FILE_MODULE;
    file->summary = ARENA_NEW(arena, ModuleSummary);
    if (!summary_load(file->summary, file->name, file->contents, &options, arena, scratch, err))
        return false;
    file->symbols = file->summary->symbols;
    file->asks_for_libraries = file->summary->asks_for_libraries;
    if (!options.keeps_contents) {
        input_close(&file->input);
        file->contents = (Bytes){0};
    }
    return true;
}

static bool list_members(LinkerFile *file, Arena *arena, Arena *scratch, Error *err)
{
    Archive archive;
    if (!archive_read(file->contents, scratch, &archive, err))
        return false;
    file->kind = FILE_ARCHIVE;
    BytesMap seen = {0};
    ARRAY_RESERVE(arena, &file->members, archive.members.count);
    ARRAY_EACH (member, &archive.members) {
        LinkerFile *added = ARENA_NEW(arena, LinkerFile);
        added->name = arena_printf(arena, "%s(%.*s at %" PRIu64 ")", file->name,
                                   BYTES_ARG(path_base_name(member->name)), member->offset)
                          .data;
        added->path = archive.is_thin ? archive_member_path(arena, file->path, member) : NULL;
        added->archive = file;
        added->member = *member;
        added->namesakes = (uint32_t)bytes_map_put(scratch, &seen, member->name, NULL)->number++;
        added->contents = member->contents;
        added->may_be_ir = file->may_be_ir;
        ARRAY_PUSH(arena, &file->members, added);
    }
    return true;
}

static bool has_library_name(const char *path)
{
    return bytes_ends_with(bytes_of(path), BYTES(".so")) || bytes_ends_with(bytes_of(path), BYTES(".a"));
}

static bool read_file(LinkerFile *file, const LinkerReading *reading, Arena *arena, Arena *scratch, Error *err)
{
    if (file->path) {
        if (!input_open(&file->input, file->path, err))
            return file->archive && error_prefix(err, "%s", file->archive->name);
        file->contents = file->input.contents;
    }
    file->kind = FILE_OTHER;
    const char *foreign = object_foreign_format(file->contents);
    bool ok = true;
    if (foreign)
        ok = error_set(err, "%s objects are not supported, only ELF", foreign);
    else if (elf_file_is_elf(file->contents))
        ok = native_symbols_read(file, arena, err);
    else if (archive_is_archive(file->contents))
        ok = file->archive || list_members(file, arena, scratch, err);
    else if (bitcode_has_magic(file->contents) || (file->may_be_ir && !file->archive && !has_library_name(file->path)))
        return read_module(file, reading, arena, scratch, err);
    return ok || error_prefix(err, "%s", file->name);
}

static bool read_next_file(void *context, size_t number, uint32_t worker, Arena *scratch, Error *err)
{
    const Loader *loader = context;
    LinkerFile *file = loader->files->all.items[loader->read_count + number];
    Arena *arena = &loader->reading->arenas[worker];
    if (loader->files->all.count >= FILES_OF_LARGE_LINK && arena->end - arena->at < LARGE_CHUNK / 32)
        arena_reserve(arena, LARGE_CHUNK);
    if (!read_file(file, loader->reading, arena, scratch, err))
        return false;
    ARRAY_EACH (symbol, &file->symbols)
        file->has_versions |= memchr(symbol->name.data, '@', symbol->name.size) != NULL;
    return true;
}

/* Splits "ARCHIVE(NAME at OFFSET)", unless there is a file of that name. */
static void split_member_name(Mention *mention, Arena *arena)
{
    Bytes name = bytes_of(mention->found.path);
    if (!bytes_ends_with(name, BYTES(")")) || access(name.data, F_OK) == 0)
        return;
    size_t at = bytes_find_last(name, BYTES(" at "));
    uint64_t offset;
    if (at == BYTES_NOT_FOUND ||
        !bytes_parse_u64(bytes_between(name.data + at + 4, name.data + name.size - 1), 10, &offset))
        return;
    while ((at = bytes_find_last(bytes_first(name, at), BYTES("("))) != BYTES_NOT_FOUND) {
        const char *archive = arena_bytes(arena, bytes_first(name, at)).data;
        if (access(archive, F_OK) == 0) {
            mention->found.path = archive;
            mention->member_offset = offset;
            return;
        }
    }
}

/* `script` is the path of the script that the inputs are from, or NULL. */
static bool add_mentions(Loader *loader, Mention *parent, const LinkerInput *inputs, size_t count, const char *script,
                         Error *err)
{
    parent->children = ARENA_ZEROED(loader->arena, Mention, count);
    parent->child_count = count;
    for (size_t i = 0; i < count; i++) {
        Mention *mention = &parent->children[i];
        mention->input = inputs[i];
        if (!search_file(loader->arguments, &inputs[i], script, loader->arena, &mention->found, err))
            return false;
        split_member_name(mention, loader->arena);
        MapValue *slot = bytes_map_put(loader->arena, &loader->by_path, bytes_of(mention->found.path), NULL);
        if (!slot->pointer) {
            LinkerFile *file = slot->pointer = ARENA_NEW(loader->arena, LinkerFile);
            file->name = file->path = arena_bytes(loader->arena, bytes_of(mention->found.path)).data;
            file->may_be_ir = inputs[i].may_be_ir;
            ARRAY_PUSH(loader->arena, &loader->files->all, file);
        }
        mention->file = slot->pointer;
        ARRAY_PUSH(loader->arena, &loader->waiting, mention);
    }
    return true;
}

static bool expand_script(Loader *loader, Mention *mention, unsigned depth, Error *err)
{
    const LinkerFile *file = mention->file;
    ScriptInputs inputs = {0};
    bool ok = script_read_inputs(file->contents, mention->input, loader->arena, &inputs, err);
    if (ok && (depth >= MOST_SCRIPT_DEPTH || (loader->script_inputs += inputs.count) > MOST_SCRIPT_INPUTS))
        ok = error_set(err, "scripts name each other without end");
    return (ok && add_mentions(loader, mention, inputs.items, inputs.count, file->path, err)) ||
           error_prefix(err, "%s", file->name);
}

static bool read_round(Loader *loader, unsigned depth, Error *err)
{
    LinkerFiles *files = loader->files;
    const LinkerReading *reading = loader->reading;
    size_t end = files->all.count;
    if (!tasks_run_watched(end - loader->read_count, reading->workers, read_next_file, loader, reading->diagnostics,
                           "reading inputs", err))
        return false;
    for (; loader->read_count < end; loader->read_count++) {
        const LinkerFile *file = files->all.items[loader->read_count];
        ARRAY_EACH (member, &file->members)
            ARRAY_PUSH(loader->arena, &files->all, *member);
    }
    Mention **ready = loader->waiting.items;
    size_t count = loader->waiting.count;
    memset(&loader->waiting, 0, sizeof loader->waiting);
    for (size_t i = 0; i < count; i++)
        if (ready[i]->file->kind == FILE_OTHER && !expand_script(loader, ready[i], depth, err))
            return false;
    return true;
}

static void add_entry(Loader *loader, const Mention *mention, LinkerFile *file, bool is_lazy)
{
    ARRAY_PUSH(
        loader->arena, &loader->files->entries,
        (LinkEntry){file, mention->found.searched_name, is_lazy, mention->input.as_needed, mention->input.is_outside});
}

static bool add_named_member(Loader *loader, const Mention *mention, Error *err)
{
    LinkerFile *const *members = mention->file->members.items;
    size_t count = mention->file->members.count;
    LOWER_BOUND(low, count, members[low]->member.offset < mention->member_offset)
    if (low == count || strcmp(members[low]->name, mention->input.name) != 0 || members[low]->kind == FILE_OTHER)
        return error_set(err, "%s: the archive has no such member; has it changed since the link?",
                         mention->input.name);
    add_entry(loader, mention, members[low], false);
    return true;
}

static bool add_members(Loader *loader, const Mention *mention, Error *err)
{
    ARRAY_EACH (member, &mention->file->members) {
        if ((*member)->kind == FILE_MODULE || (*member)->kind == FILE_OBJECT)
            add_entry(loader, mention, *member, !mention->input.whole_archive);
        else if (mention->input.whole_archive)
            return error_set(err, "%s: this member is not an object", (*member)->name);
    }
    return true;
}

static bool list_entries(Loader *loader, const Mention *parent, Error *err)
{
    bool ok = true;
    for (const Mention *mention = parent->children; ok && mention < parent->children + parent->child_count; mention++) {
        LinkerFile *file = mention->file;
        if (mention->member_offset)
            ok = add_named_member(loader, mention, err);
        else if (file->kind == FILE_ARCHIVE)
            ok = add_members(loader, mention, err);
        else if (file->kind == FILE_OTHER)
            ok = list_entries(loader, mention, err);
        else if (file->kind == FILE_SHARED && mention->input.is_static)
            ok = error_set(err, "%s: a static link cannot take a shared library", file->name);
        else
            add_entry(loader, mention, file, mention->input.is_lazy && file->kind != FILE_SHARED);
    }
    return ok;
}

bool linker_files_read(LinkerFiles *files, const LinkerArguments *arguments, const LinkerReading *reading, Error *err)
{
    Loader loader = {files, arguments, reading, reading->arenas};
    Mention root = {0};
    bool ok = add_mentions(&loader, &root, arguments->inputs.items, arguments->inputs.count, NULL, err);
    for (unsigned depth = 0; ok && (loader.waiting.count || loader.read_count < files->all.count); depth++)
        ok = read_round(&loader, depth, err);
    return ok && list_entries(&loader, &root, err);
}

void linker_files_close(LinkerFiles *files)
{
    ARRAY_EACH (file, &files->all) {
        if ((*file)->library)
            elf_file_close(&(*file)->library->elf);
        input_close(&(*file)->input);
    }
}
