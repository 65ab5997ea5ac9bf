#include "report/capture/recording.h"

#include "ir/bitcode/outline.h"
#include "ir/read.h"
#include "report/build/remaining.h"
#include "report/capture/link.h"
#include "report/capture/remarks.h"
#include "report/capture/words.h"
#include "support/input.h"
#include "support/output.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* It runs once, after the last inlining, with LTO or without. */
#define LATE_PASS "cg-profile"
#define LATE_DUMP_ENDING "-CGProfilePass" DUMP_ENDING

static void show(int fd, Bytes text)
{
    for (ssize_t written; text.size && (written = write(fd, text.data, text.size)) > 0;)
        text = bytes_after(text, (size_t)written);
}

/* At once: Cargo starts other crates when it reads that the metadata is there. */
static bool sift_messages(void *context)
{
    Recording *recording = context;
    Buffer others = {0}, *received = &recording->received;
    Bytes rest = remarks_sift_rustc(buffer_view(received), &recording->follows_remark, &recording->decisions, &others);
    show(STDERR_FILENO, buffer_view(&others));
    if (rest.size)
        memmove(received->data, rest.data, rest.size);
    received->size = rest.size;
    buffer_free(&others);
    return true;
}

void recording_ask_for_result(Compilation *c, bool has_dump_flags, StringArray *flags)
{
    /* What clang compiles for LTO is in its output. */
    if (!c->command.profile.size || (!c->command.is_rustc && c->command.settings.lto != LTO_NONE))
        return;
    if (has_dump_flags)
        compilation_add_llvm_flag(c, flags, "-print-before=" LATE_PASS);
    else
        compilation_add_dump_flags(c, LATE_PASS, flags);
}

void recording_start(Recording *recording, Compilation *c, StringArray *flags, Process *process)
{
    const CompileCommand *command = &c->command;
    *recording = (Recording){c};
    process->context = recording;
    if (!command->is_rustc) {
        recording->is_traced = link_add_flags(c, flags);
        process->output = recording->is_traced ? &recording->trace : NULL;
        return;
    }
    /* On a terminal, rustc would notice the pipe. */
    if (!command->units.count || !command->profile.size || command->has_own_remarks || command->shows_flags ||
        (!command->has_json_messages && isatty(STDERR_FILENO)))
        return;
    words_add_list(flags, "-Cremark=inline -Cremark=pgo-icall-prom", &c->arena);
    process->messages = &recording->received;
    process->keep_going = sift_messages;
    recording->has_decisions = true;
}

void recording_stop(Recording *recording)
{
    Compilation *c = recording->compilation;
    Error unreadable;
    if (c->workspace && !compilation_take_files(c, LATE_DUMP_ENDING, &recording->finished, &unreadable))
        recording->finished.count = 0;
    if (recording->has_decisions) {
        sift_messages(recording);
        show(STDERR_FILENO, buffer_view(&recording->received));
    }
    for (Bytes rest = buffer_view(&recording->trace); rest.size;) {
        const char *start = rest.data;
        if (!link_is_trace(bytes_split(&rest, '\n'), &c->arena))
            show(STDOUT_FILENO, bytes_between(start, rest.data));
    }
}

/* Where clang writes the files of a command with one source that it does not link. */
static Bytes object_path(const CompileCommand *command, const CommandUnit *unit, Arena *arena)
{
    if (command->output.size)
        return arena_bytes(arena, command->output);
    return arena_printf(arena, "%.*s.o", BYTES_ARG(word_without_extension(word_base_name(unit->source))));
}

static void read_own_record(Recording *recording)
{
    Compilation *c = recording->compilation;
    const CompileCommand *command = &c->command;
    if (!command->record_format.size || command->links || command->units.count != 1)
        return;
    Bytes stem = word_without_extension(object_path(command, command->units.items, &c->arena));
    Bytes path = command->record_file.size
                     ? arena_bytes(&c->arena, command->record_file)
                     : arena_printf(&c->arena, "%.*s.opt.%.*s", BYTES_ARG(stem), BYTES_ARG(command->record_format));
    recording->has_decisions = remarks_read_file(path.data, &recording->decisions);
}

static bool keep_object(Compilation *c, const KeptModule *module, const char *folder, BuildRecord *record, Error *err)
{
    const char *name = arena_printf(&c->arena, "%s.o", module->name).data;
    const char *path = arena_printf(&c->arena, "%s/%s", folder, name).data;
    unlink(path);
    Input object;
    if (c->command.links)
        record->object = link_temporary_object(module->unit);
    if (c->command.links || !input_peek(&object, object_path(&c->command, module->unit, &c->arena).data))
        return true;
    record->object = build_fingerprint(object.contents);
    if (record->lto != LTO_NONE && record->profile && bitcode_has_magic(object.contents))
        record->bitcode = name;
    bool ok = !record->bitcode || output_write_file(path, object.contents, err);
    input_close(&object);
    return ok;
}

static uint64_t profile_fingerprint(const CompileCommand *command, Arena *arena)
{
    if (!command->profile.size)
        return 0;
    uint64_t fingerprint = build_profile_fingerprint(arena_bytes(arena, command->profile).data);
    return fingerprint ? fingerprint
                       : build_profile_fingerprint(
                             arena_printf(arena, "%.*s/default.profdata", BYTES_ARG(command->profile)).data);
}

/* Leaves `remaining` empty if the code cannot be read, as from a newer compiler: the reports then predict. */
static void list_remaining_calls(const Recording *recording, Buffer *remaining)
{
    Compilation *c = recording->compilation;
    Error unreadable;
    Input input;
    bool ok = true;
    for (size_t i = 0; ok && i < recording->finished.count; i++) {
        IrModule *ir =
            ir_read_bytes("", dump_in_file(recording->finished.items[i]), (IrReadOptions){0, 1}, &unreadable);
        ok = ir && remaining_in_module(ir, remaining, &unreadable);
        if (ir)
            ir_module_destroy(ir);
    }
    if (c->command.is_rustc && !c->command.links &&
        input_peek(&input, arena_bytes(&c->arena, c->command.library).data)) {
        ok = remaining_in_archive(input.contents, remaining, &unreadable);
        input_close(&input);
    }
    remaining->size = ok ? remaining->size : 0;
}

/* Sets `*name` if there is something to keep, and otherwise removes what an earlier build kept. */
static bool keep_decisions(Compilation *c, const char *folder, const char *stem, const Buffer *decisions,
                           const char **name, Error *err)
{
    const char *file = arena_printf(&c->arena, "%s" DECISIONS_ENDING, stem).data;
    const char *path = arena_printf(&c->arena, "%s/%s", folder, file).data;
    *name = decisions ? file : NULL;
    if (!decisions)
        unlink(path);
    return !decisions || output_write_file(path, buffer_view(decisions), err);
}

static bool keep_source_path(Compilation *c, const KeptModule *module, const char *folder, Error *err)
{
    Bytes source = module->unit->source;
    char *path = bytes_equal(source, BYTES("-")) ? NULL : realpath(arena_bytes(&c->arena, source).data, NULL);
    bool ok = !path || output_write_file(arena_printf(&c->arena, "%s/%s" SOURCE_ENDING, folder, module->name).data,
                                         bytes_of(path), err);
    free(path);
    return ok;
}

static bool keep_units(Recording *recording, const KeptModules *modules, const char *folder, BuildRecord *shared,
                       Error *err)
{
    Compilation *c = recording->compilation;
    const char *owner = modules->crate ? modules->crate : modules->items->name;
    shared->crate = modules->crate;
    shared->profile = profile_fingerprint(&c->command, &c->arena);
    Buffer remaining = {0};
    if (!c->command.is_rustc)
        read_own_record(recording);
    if (shared->profile)
        list_remaining_calls(recording, &remaining);
    bool has_decisions = recording->has_decisions && shared->profile;
    bool ok = keep_decisions(c, folder, owner, has_decisions ? &recording->decisions : NULL, &shared->decisions, err) &&
              keep_decisions(c, folder, arena_printf(&c->arena, "%sremaining", owner).data,
                             remaining.size ? &remaining : NULL, &shared->remaining, err);
    buffer_free(&remaining);
    if (!ok)
        return false;
    ARRAY_EACH (module, modules) {
        BuildRecord record = *shared;
        if ((!c->command.is_rustc &&
             !(keep_source_path(c, module, folder, err) && keep_object(c, module, folder, &record, err))) ||
            !build_record_write(&record, arena_printf(&c->arena, "%s/%s" UNIT_ENDING, folder, module->name).data, err))
            return false;
    }
    return true;
}

bool recording_keep(Recording *recording, const KeptModules *modules, const char *capture_folder, Error *err)
{
    Compilation *c = recording->compilation;
    const char *folder = arena_printf(&c->arena, "%s/" BUILD_FOLDER, capture_folder).data;
    mkdir(folder, 0777);
    BuildRecord record = c->command.settings;
    if (modules->count && !keep_units(recording, modules, folder, &record, err))
        return false;
    if (!c->command.links || (c->command.is_rustc && !modules->count))
        return true;
    if (!c->command.is_rustc)
        return link_keep(c, recording->is_traced ? &recording->trace : NULL, folder, err);
    record.profile = 0;
    record.decisions = NULL;
    record.output = arena_bytes(&c->arena, c->command.units.items->name).data;
    return build_record_write(&record, arena_printf(&c->arena, "%s/%s" LINK_ENDING, folder, record.crate).data, err);
}

void recording_free(Recording *recording)
{
    buffer_free(&recording->decisions);
    buffer_free(&recording->received);
    buffer_free(&recording->trace);
}
