#include "report/capture/link.h"

#include "ir/bitcode/outline.h"
#include "object/archive.h"
#include "report/capture/dumps.h"
#include "report/capture/remarks.h"
#include "report/capture/words.h"
#include "support/input.h"
#include "support/map.h"
#include "support/output.h"

#include <unistd.h>

static bool asks_for_remarks(const CompileCommand *command)
{
    return !command->has_own_remarks && !(command->passes && !command->profile.size);
}

bool link_add_flags(Compilation *c, StringArray *flags)
{
    const CompileCommand *command = &c->command;
    if (!command->links || !command->uses_lld || command->shows_flags || command->linker_prints ||
        !(command->target.size ? bytes_contains(command->target, BYTES("linux")) : c->targets_linux))
        return false;
    ARRAY_PUSH(&c->arena, flags, "-Wl,--trace");
    if (!asks_for_remarks(command))
        return true;
    ARRAY_PUSH(&c->arena, flags, arena_printf(&c->arena, "-Wl,--opt-remarks-filename,%s/link", c->workspace).data);
    ARRAY_PUSH(&c->arena, flags,
               arena_printf(&c->arena, "-Wl,--opt-remarks-format,%s", compilation_remark_format(c)).data);
    words_add_list(flags, "-Wl,--opt-remarks-passes," DECIDING_PASSES " -Wl,-mllvm," NO_REMARK_SECTION, &c->arena);
    return true;
}

static bool exists(Bytes path, Arena *arena)
{
    return access(arena_bytes(arena, path).data, F_OK) == 0;
}

/* "ARCHIVE(MEMBER)", where both names may have parentheses. */
static bool split_member(Bytes line, Bytes *archive, Bytes *member, Arena *arena)
{
    for (size_t i = 0; bytes_ends_with(line, BYTES(")")) && i < line.size; i++) {
        *archive = bytes_first(line, i);
        if (line.data[i] == '(' && exists(*archive, arena)) {
            *member = bytes_make(line.data + i + 1, line.size - i - 2);
            return true;
        }
    }
    return false;
}

bool link_is_trace(Bytes line, Arena *arena)
{
    Bytes archive, member;
    return bytes_ends_with(line, BYTES(".o")) || exists(line, arena) || split_member(line, &archive, &member, arena);
}

typedef struct {
    Input file;
    Archive archive;
    BytesMap by_name; /* the index of the first member of each name that has not been taken */
    size_t *next_of_name;
} OpenArchive;

typedef struct {
    Compilation *compilation;
    BuildRecord record;
    const char *folder, *name;
    Bytes remarks, remark_format; /* the path that lld extends for each back end; empty if there are none */
    size_t back_ends, units_linked;
    BytesMap archives;
    ARRAY(OpenArchive *) opened;
    Arena scratch;
    bool failed;
    Error *err;
} Link;

/* Returns the name of the file of decisions, or NULL. */
static const char *keep_remarks(Link *link, const char *path, size_t number)
{
    Arena *arena = &link->compilation->arena;
    Buffer decisions = {0};
    const char *name = arena_printf(arena, "%s%zu" DECISIONS_ENDING, link->name, number).data;
    /* A back end that the linker's cache spared has left an empty file, or none. */
    bool is_kept = link->remarks.size && !link->failed && remarks_read_file(path, &decisions) &&
                   (decisions.size || (number && !link->compilation->command.may_cache));
    if (is_kept)
        link->failed = !output_write_file(arena_printf(arena, "%s/%s", link->folder, name).data,
                                          buffer_view(&decisions), link->err);
    buffer_free(&decisions);
    return is_kept ? name : NULL;
}

static void add_member(Link *link, uint64_t object, LtoMode lto)
{
    LinkMember member = {object};
    if (lto == LTO_THIN) {
        size_t number = ++link->back_ends;
        Bytes path = arena_printf(&link->scratch, "%.*s.thin.%zu.%.*s", BYTES_ARG(link->remarks), number,
                                  BYTES_ARG(link->remark_format));
        member.decisions = keep_remarks(link, path.data, number);
    }
    ARRAY_PUSH(&link->compilation->arena, &link->record.members, member);
    arena_reset(&link->scratch);
}

static void add_object(Link *link, Bytes contents)
{
    LtoMode lto = LTO_NONE;
    Input aligned;
    Error damage;
    if (bitcode_has_magic(contents) && input_copy(&aligned, contents, &damage)) {
        BitcodeOutline outline;
        if (bitcode_outline_read(&outline, aligned.contents, &link->scratch, &damage))
            lto = outline.blocks[BLOCK_SUMMARY].end ? LTO_THIN : LTO_FULL;
        input_close(&aligned);
    }
    add_member(link, build_fingerprint(contents), lto);
}

static void add_object_file(Link *link, const char *path)
{
    Input file;
    if (!input_peek(&file, path))
        return;
    add_object(link, file.contents);
    input_close(&file);
}

static OpenArchive *open_archive(Link *link, Bytes path)
{
    Arena *arena = &link->compilation->arena;
    OpenArchive *open = bytes_map_get(&link->archives, path);
    if (open)
        return open;
    open = bytes_map_put(arena, &link->archives, path, NULL)->pointer = ARENA_NEW(arena, OpenArchive);
    ARRAY_PUSH(arena, &link->opened, open);
    Error damage;
    if (!input_peek(&open->file, arena_bytes(arena, path).data) || !archive_is_archive(open->file.contents) ||
        !archive_read(open->file.contents, arena, &open->archive, &damage))
        open->archive.members.count = 0;
    open->next_of_name = ARENA_ARRAY(arena, size_t, open->archive.members.count);
    for (size_t i = open->archive.members.count; i-- > 0;) {
        bool is_last;
        MapValue *first = bytes_map_put(arena, &open->by_name, open->archive.members.items[i].name, &is_last);
        open->next_of_name[i] = is_last ? i : first->number;
        first->number = i;
    }
    return open;
}

static void add_archive_member(Link *link, Bytes path, const Archive *archive, const ArchiveMember *member)
{
    Arena *arena = &link->compilation->arena;
    if (archive->is_thin)
        add_object_file(link, archive_member_path(arena, arena_bytes(arena, path).data, member));
    else
        add_object(link, member->contents);
}

/* The trace does not tell members of one name apart. They are taken in order; the decisions of a wrong one would name
 * other functions, and so apply to nothing. */
static void add_traced(Link *link, Bytes line)
{
    Compilation *c = link->compilation;
    Bytes path, name;
    if (exists(line, &c->arena)) {
        if (!bytes_contains(word_base_name(line), BYTES(".so")))
            add_object_file(link, arena_bytes(&c->arena, line).data);
    } else if (split_member(line, &path, &name, &c->arena)) {
        OpenArchive *open = open_archive(link, path);
        MapValue *first = bytes_map_find(&open->by_name, name);
        if (!first)
            return;
        add_archive_member(link, path, &open->archive, &open->archive.members.items[first->number]);
        first->number = open->next_of_name[first->number];
    } else if (bytes_ends_with(line, BYTES(".o")) && link->units_linked < c->command.units.count) {
        add_member(link, link_temporary_object(&c->command.units.items[link->units_linked++]), link->record.lto);
    }
}

static void add_named(Link *link, Bytes path)
{
    if (bytes_contains(word_base_name(path), BYTES(".so")))
        return;
    OpenArchive *open = open_archive(link, path);
    ARRAY_EACH (member, &open->archive.members)
        add_archive_member(link, path, &open->archive, member);
    if (open->file.contents.size && !archive_is_archive(open->file.contents))
        add_object(link, open->file.contents);
}

static void add_library(Link *link, Bytes name)
{
    Arena *arena = &link->compilation->arena;
    ARRAY_EACH (folder, &link->compilation->command.library_folders) {
        Bytes stem = arena_printf(arena, "%.*s/lib%.*s", BYTES_ARG(*folder), BYTES_ARG(name));
        Bytes archive = arena_printf(arena, "%s.a", stem.data);
        if (exists(arena_printf(arena, "%s.so", stem.data), arena))
            return;
        if (exists(archive, arena)) {
            add_named(link, archive);
            return;
        }
    }
}

static void add_all_named(Link *link)
{
    const CompileCommand *command = &link->compilation->command;
    ARRAY_EACH (unit, &command->units)
        add_member(link, link_temporary_object(unit), LTO_NONE);
    ARRAY_EACH (path, &command->inputs)
        add_named(link, *path);
    ARRAY_EACH (name, &command->libraries)
        add_library(link, *name);
}

static void locate_remarks(Link *link, Bytes output)
{
    Compilation *c = link->compilation;
    const CompileCommand *command = &c->command;
    link->remark_format = command->linker_record_format.size ? command->linker_record_format : command->record_format;
    if (command->linker_record_file.size) {
        link->remarks = arena_bytes(&c->arena, command->linker_record_file);
    } else if (command->record_format.size) {
        Bytes stem = command->record_file.size ? command->record_file : output;
        /* Drivers differ in what joins the output's name to the rest. */
        for (const char *joint = "-."; *joint && !(link->remarks.size && exists(link->remarks, &c->arena)); joint++)
            link->remarks =
                arena_printf(&c->arena, "%.*s%copt.ld.%.*s", BYTES_ARG(stem), *joint, BYTES_ARG(link->remark_format));
    } else if (asks_for_remarks(command)) {
        link->remarks = arena_printf(&c->arena, "%s/link", c->workspace);
        link->remark_format = bytes_of(compilation_remark_format(c));
    }
}

bool link_keep(Compilation *c, const Buffer *trace, const char *folder, Error *err)
{
    const CompileCommand *command = &c->command;
    Link link = {c, command->settings, folder, capture_prefix(&command->link, &c->arena).data, .err = err};
    link.record.flags = command->linker_flags;
    link.record.level = command->link_level;
    link.record.output = arena_bytes(&c->arena, command->link.source).data;
    capture_remove_files(folder, bytes_of(link.name));
    if (trace) {
        locate_remarks(&link, command->link.source);
        for (Bytes rest = buffer_view(trace); rest.size;)
            add_traced(&link, bytes_split(&rest, '\n'));
        link.record.decisions = keep_remarks(&link, link.remarks.data, 0);
    } else {
        add_all_named(&link);
    }
    ARRAY_EACH (open, &link.opened)
        input_close(&(*open)->file);
    arena_free(&link.scratch);
    return !link.failed &&
           build_record_write(&link.record, arena_printf(&c->arena, "%s/%s0" LINK_ENDING, folder, link.name).data, err);
}
