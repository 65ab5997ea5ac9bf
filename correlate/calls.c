#include "correlate/calls.h"

#include "object/dwarf/calls.h"
#include "support/sort.h"

/* The functions that stand in for malloc and new are not part of the program's stacks. */
static bool is_run_time(Bytes path)
{
    return bytes_in_list(bytes_after(path, bytes_find_last(path, BYTES("/")) + 1),
                         "memprof_malloc_linux.cpp memprof_interceptors.cpp memprof_new_delete.cpp");
}

static uint64_t guid_of(Program *program, Bytes symbol, IntMap *guid_at, Arena *scratch)
{
    bool is_new;
    MapValue *guid = int_map_put(scratch, guid_at, (uintptr_t)symbol.data, &is_new);
    if (is_new) {
        Bytes name = memory_function_name(symbol);
        guid->number = memory_function_guid(symbol);
        int_map_put(&program->arena, &program->function_names, guid->number, NULL)->pointer =
            ARENA_COPY(&program->arena, Bytes, &name, 1);
    }
    return guid->number;
}

static bool look_up(Program *program, U64Array *addresses, Arena *scratch, Error *err)
{
    if (!program_open_dwarf(program, "--profiled-binary", err))
        return false;
    sort_u64(addresses->items, addresses->count);
    DwarfCalls *found = ARENA_ZEROED(scratch, DwarfCalls, addresses->count);
    if (!dwarf_find_calls(&program->dwarf, addresses, found, scratch, err))
        return error_prefix(err, "%s", program->dwarf_path);
    IntMap guid_at = {0};
    for (size_t i = 0; i < addresses->count; i++) {
        const DwarfFrame *source = found[i].frames.items;
        bool is_kept = source && source->symbol.size && !is_run_time(found[i].source_file);
        CallStack stack = {.length = is_kept ? found[i].frames.count : 0};
        Frame *frames = ARENA_ARRAY(&program->arena, Frame, stack.length);
        for (size_t f = 0; f < stack.length; f++, source++)
            frames[f] =
                (Frame){guid_of(program, source->symbol, &guid_at, scratch), source->position.line - source->first_line,
                        source->position.column, f + 1 < stack.length};
        stack.frames = frames;
        int_map_put(&program->arena, &program->calls_at, addresses->items[i], NULL)->pointer =
            ARENA_COPY(&program->arena, CallStack, &stack, 1);
    }
    return true;
}

static bool is_inside(const Segment *segment, uint64_t address)
{
    return address >= segment->start && address < segment->end;
}

bool program_find_calls(Program *program, const Segment *segment, const U64Array *addresses, CallStack *out, Error *err)
{
    Arena scratch = {0};
    U64Array unknown = {0};
    ARRAY_EACH (address, addresses)
        if (is_inside(segment, *address) && !int_map_find(&program->calls_at, *address - segment->bias))
            ARRAY_PUSH(&scratch, &unknown, *address - segment->bias);
    bool ok = unknown.count == 0 || look_up(program, &unknown, &scratch, err);
    arena_free(&scratch);
    for (size_t i = 0; ok && i < addresses->count; i++)
        if (is_inside(segment, addresses->items[i]))
            out[i] = *(const CallStack *)int_map_find(&program->calls_at, addresses->items[i] - segment->bias)->pointer;
    return ok;
}

Bytes program_function_name(const Program *program, uint64_t guid)
{
    const MapValue *name = int_map_find(&program->function_names, guid);
    return name ? *(const Bytes *)name->pointer : BYTES("");
}
