#include "lto/link/static_linker.h"

#include "support/hash.h"

/* A stronger definition replaces a weaker one; among equals the first stays. */
typedef enum { STRENGTH_NONE, STRENGTH_WEAK, STRENGTH_COMMON, STRENGTH_STRONG } Strength;

typedef struct {
    LinkSymbol *winner;
    uint32_t module;
    Strength strength;
    bool restricted; /* some module makes it hidden or protected */
} Contest;

typedef struct {
    LinkIndex *index;
    Arena scratch;
    BytesMap contests, comdats;
} Linker;

/* A program that defines one of these replaces it for the system's libraries too, or is started through it. */
static bool system_may_use(const LinkSymbol *symbol)
{
    static const Bytes prefixes[] = {BYTES_INIT("__"), BYTES_INIT("_Znw"), BYTES_INIT("_Zna"), BYTES_INIT("_Zdl"),
                                     BYTES_INIT("_Zda")};
    static const Bytes names[] = {
        BYTES_INIT("main"),           BYTES_INIT("_main"),
        BYTES_INIT("_start"),         BYTES_INIT("_init"),
        BYTES_INIT("_fini"),          BYTES_INIT("malloc"),
        BYTES_INIT("calloc"),         BYTES_INIT("realloc"),
        BYTES_INIT("reallocarray"),   BYTES_INIT("free"),
        BYTES_INIT("aligned_alloc"),  BYTES_INIT("memalign"),
        BYTES_INIT("posix_memalign"), BYTES_INIT("valloc"),
        BYTES_INIT("pvalloc"),        BYTES_INIT("malloc_usable_size"),
    };
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (bytes_starts_with(symbol->name, prefixes[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (bytes_equal(symbol->name, names[i]))
            return true;
    /* The C++ library has its own instance of a variable in std ("St"), and both must be one object.
     * That does not go for vtables and type information ("_ZT"). */
    return symbol->is_variable && symbol->is_weak && bytes_starts_with(symbol->name, BYTES("_Z")) &&
           !bytes_starts_with(symbol->name, BYTES("_ZT")) &&
           bytes_contains(bytes_first(symbol->name, sizeof "_ZGVZNKSt" - 1), BYTES("St"));
}

static Strength strength_of(const LinkSymbol *symbol, const bool *comdat_is_kept)
{
    if (symbol->is_undefined || (symbol->comdat && !comdat_is_kept[symbol->comdat - 1]))
        return STRENGTH_NONE;
    if (symbol->is_common)
        return STRENGTH_COMMON;
    return symbol->is_weak ? STRENGTH_WEAK : STRENGTH_STRONG;
}

static bool enter_module(Linker *linker, uint32_t number, Error *err)
{
    const ModuleSummary *module = &linker->index->modules[number].summary;
    bool *comdat_is_kept = ARENA_ARRAY(&linker->scratch, bool, module->comdats.count);
    for (size_t i = 0; i < module->comdats.count; i++)
        bytes_map_put(&linker->scratch, &linker->comdats, module->comdats.items[i], &comdat_is_kept[i]);
    ARRAY_EACH (symbol, &module->symbols) {
        MapValue *slot = bytes_map_put(&linker->scratch, &linker->contests, symbol->name, NULL);
        if (!slot->pointer)
            slot->pointer = ARENA_NEW(&linker->scratch, Contest);
        Contest *contest = slot->pointer;
        Strength strength = strength_of(symbol, comdat_is_kept);
        if (strength == STRENGTH_STRONG && contest->strength == STRENGTH_STRONG)
            return error_set(err, "duplicate symbol '%.*s': it is defined in both %s and %s", BYTES_ARG(symbol->name),
                             linker->index->modules[contest->module].summary.path.data, module->path.data);
        bool is_larger_common = strength == STRENGTH_COMMON && contest->strength == STRENGTH_COMMON &&
                                symbol->common_size > contest->winner->common_size;
        if (strength > contest->strength || is_larger_common)
            *contest = (Contest){symbol, number, strength, contest->restricted};
        contest->restricted |= symbol->visibility != VISIBILITY_DEFAULT;
    }
    return true;
}

static void publish_results(const Linker *linker, const ModuleSummary *module, bool is_program, bool export_all)
{
    ARRAY_EACH (symbol, &module->symbols) {
        const Contest *contest = bytes_map_get(&linker->contests, symbol->name);
        if (contest->winner && (is_program || contest->restricted))
            symbol->resolution |= RESOLVED_FINAL;
        if (contest->winner != symbol)
            continue;
        symbol->resolution |= RESOLVED_PREVAILING;
        if (export_all || !is_program || symbol->in_iterable_section || system_may_use(symbol))
            symbol->resolution |= RESOLVED_VISIBLE;
    }
}

bool static_linker_makes_program(const LinkIndex *index)
{
    const Entity *entry = index_find(index, hash_md5(BYTES("main")));
    return entry && entry->copies;
}

bool static_linker_resolve(LinkIndex *index, const StringArray *exported, bool export_all, Error *err)
{
    Linker linker = {.index = index};
    bytes_map_reserve(&linker.scratch, &linker.contests, index->entities.count);
    bool ok = true, is_program = static_linker_makes_program(index);
    for (uint32_t i = 0; ok && i < index->module_count; i++)
        ok = enter_module(&linker, i, err);
    for (uint32_t i = 0; ok && i < index->module_count; i++)
        publish_results(&linker, &index->modules[i].summary, is_program, export_all);
    for (size_t i = 0; ok && i < exported->count; i++) {
        const Contest *contest = bytes_map_get(&linker.contests, bytes_of(exported->items[i]));
        if (contest && contest->winner)
            contest->winner->resolution |= RESOLVED_VISIBLE;
        else
            ok = error_set(err, "cannot export '%s': no input defines it", exported->items[i]);
    }
    arena_free(&linker.scratch);
    return ok;
}
