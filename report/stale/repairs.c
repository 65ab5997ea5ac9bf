#include "report/stale/repairs.h"

#include "pgo/name_parts.h"
#include "pgo/prefix_map.h"
#include "support/saturate.h"
#include "support/shell.h"

/* What is left of two paths without their common end. */
static PrefixMap map_between(Bytes from, Bytes to)
{
    size_t common = 0;
    for (uint32_t count = 1; common < MIN(from.size, to.size); count++) {
        Bytes tail = path_tail(from, count);
        if (!bytes_equal(tail, path_tail(to, count)))
            break;
        common = tail.size;
    }
    from.size -= common;
    to.size -= common;
    from.size -= common && from.size > 1;
    to.size -= common && to.size > 1;
    return (PrefixMap){from, to};
}

static bool map_suits(const PrefixMap *map, const ProfileRecord *record, Arena *arena)
{
    Bytes file = name_parts(record->name).file, moved;
    if (!prefix_map_move(map, file, arena, &moved))
        return record->fate != FATE_MOVED;
    if (record->fate != FATE_MOVED)
        return record->fate != FATE_APPLIED;
    /* Where static functions look alike, the survey's pairing is arbitrary. */
    NameParts now = name_parts(record->function->name);
    return record->is_ambiguous ||
           (bytes_equal(now.file, moved) && bytes_equal(now.symbol, name_parts(record->name).symbol));
}

/* One map that repairs every moved function and harms no other. */
static bool find_prefix_map(const ProfileRecords *profile, PrefixMap *map, Arena *arena)
{
    const ProfileRecord *example = NULL;
    ARRAY_EACH (record, &profile->records)
        if (!example && record->fate == FATE_MOVED && !record->is_ambiguous)
            example = record;
    if (!example)
        return false;
    *map = map_between(name_parts(example->name).file, name_parts(example->function->name).file);
    bool suits = !bytes_contains(map->from, BYTES("=")) && !bytes_equal(map->from, map->to);
    ARRAY_EACH (record, &profile->records)
        suits = suits && map_suits(map, record, arena);
    return suits;
}

static void add_word(Buffer *command, Page *page, const char *flag, Bytes value)
{
    const char *guard = !*flag && value.size > 1 && strchr("-@", value.data[0]) ? "./" : "";
    buffer_printf(command, " %s%s%s", flag, guard, shell_printable_word(&page->arena, value));
}

/* Ends the command with the profile and the output, and frees it. */
static const char *finish_command(Buffer *command, const Survey *survey, Page *page)
{
    add_word(command, page, "", bytes_of(survey->options.profile.path));
    const char *text = arena_printf(&page->arena, "%s -o repaired.profdata", buffer_c_string(command)).data;
    buffer_free(command);
    return text;
}

static void add_rekeying(Buffer *command, const StringArray *paths, Page *page)
{
    ARRAY_EACH (path, paths)
        add_word(command, page, "--rekey-to=", bytes_of(*path));
}

const char *repair_by_shapes(const Survey *survey, const StringArray *paths, Page *page)
{
    Buffer command = {0};
    BUFFER_LITERAL(&command, "pgo-profdata merge --trained-on=OLD_IR");
    add_rekeying(&command, paths, page);
    return finish_command(&command, survey, page);
}

/* The compiler fits samples to changed lines by itself, so only names need repair. */
static Repair repair_samples(const Survey *survey, const StringArray *paths, Page *page)
{
    Repair repair = {0};
    ARRAY_EACH (record, &survey->profile.records)
        if (record->has_same_control_flow && !record->is_ambiguous)
            repair.weight = saturating_add(repair.weight, record->weight);
    if (!repair.weight)
        return repair;
    Buffer command = {0};
    BUFFER_LITERAL(&command, "pgo-profdata merge --sample");
    add_rekeying(&command, paths, page);
    repair.command = finish_command(&command, survey, page);
    return repair;
}

Repair repair_find(const Survey *survey, const StringArray *paths, Page *page)
{
    const ProfileRecords *profile = &survey->profile;
    if (profile->is_sampled)
        return repair_samples(survey, paths, page);
    PrefixMap map;
    bool moves = find_prefix_map(profile, &map, &page->arena), rekeys = false;
    Repair repair = {0};
    ARRAY_EACH (record, &profile->records) {
        bool is_mapped = moves && record->fate == FATE_MOVED, is_carried = record->carried.how > CARRIED_EXACT;
        rekeys |= is_carried && !is_mapped;
        uint64_t lost = is_mapped ? 0 : (uint64_t)((double)record->weight * MIN(1 - record->carried.share, 0.9999));
        repair.weight = saturating_add(repair.weight, is_mapped || is_carried ? record->weight - lost : 0);
    }
    if (!moves && !rekeys)
        return repair;
    Buffer command = {0};
    BUFFER_LITERAL(&command, "pgo-profdata merge");
    if (moves)
        add_word(&command, page,
                 "--prefix-map=", arena_printf(&page->arena, "%.*s=%.*s", BYTES_ARG(map.from), BYTES_ARG(map.to)));
    if (rekeys)
        add_rekeying(&command, paths, page);
    else if (survey_oldest_release(survey) != DEFAULT_RELEASE)
        buffer_printf(&command, " --llvm-version=%u", survey_oldest_release(survey));
    repair.command = finish_command(&command, survey, page);
    return repair;
}
