#include "report/why/targets.h"

#include "report/build/folder.h"
#include "support/sort.h"

/* Each costs a link. */
enum { MOST_TARGETS = 16 };

typedef struct {
    Target target;
    const SurveyModule *start; /* the module with `main`, if it is yet to be completed by a guess */
    bool has_run;              /* its `main` is the one in the profile */
    uint64_t weight;
} Candidate;

typedef struct {
    const Build *build;
    const Survey *survey;
    ARRAY(Candidate) candidates;
    IntMap definers; /* by the hash of a strong symbol: the first module that has it */
    bool has_clashes;
    Arena *arena;
} Chooser;

static bool is_strong(const SurveyFunction *function)
{
    return function->linkage == LINKAGE_EXTERNAL;
}

static const SurveyFunction *find_global(const SurveyModule *module, Bytes symbol)
{
    for (size_t i = 0; i < module->function_count; i++)
        if (bytes_equal(module->functions[i].symbol, symbol) && !ir_linkage_is_local(module->functions[i].linkage))
            return &module->functions[i];
    return NULL;
}

/* Of its own functions: copies of inline ones say nothing about whether the module ran. */
static uint64_t weight_of(const SurveyModule *module)
{
    uint64_t weight = 0;
    for (size_t i = 0; i < module->function_count; i++)
        if (is_strong(&module->functions[i]) || !module->functions[i].is_copy)
            weight = MAX(weight, module->functions[i].counts.largest);
    return weight;
}

static void add_member(Chooser *chooser, Candidate *candidate, const SurveyModule *module, const char *decisions)
{
    ARRAY_PUSH(chooser->arena, &candidate->target.members, (TargetMember){module, decisions});
    const SurveyFunction *start = find_global(module, BYTES("main"));
    candidate->has_run |= start && start->counts.largest;
    candidate->weight += weight_of(module);
}

/* rustc's links name no members. A crate that has no link of its own is a library, and may be in any. */
static void add_crates(Chooser *chooser, Candidate *candidate, const BytesMap *linked_crates)
{
    for (size_t i = 0; i < chooser->survey->module_count; i++) {
        const char *crate = chooser->build->units[i] ? chooser->build->units[i]->crate : NULL;
        if (crate &&
            (strcmp(crate, candidate->target.record->crate) == 0 || !bytes_map_find(linked_crates, bytes_of(crate))))
            add_member(chooser, candidate, &chooser->survey->modules[i], NULL);
    }
}

static void list_recorded(Chooser *chooser)
{
    const Build *build = chooser->build;
    IntMap by_object = {0};
    BytesMap linked_crates = {0};
    for (size_t i = 0; i < chooser->survey->module_count; i++)
        if (build->units[i] && build->units[i]->object)
            int_map_put(chooser->arena, &by_object, build->units[i]->object, NULL)->number = i;
    ARRAY_EACH (link, &build->links)
        if (link->crate)
            bytes_map_put(chooser->arena, &linked_crates, bytes_of(link->crate), NULL);
    ARRAY_EACH (link, &build->links) {
        Candidate candidate = {{link->output, link}};
        if (link->crate)
            add_crates(chooser, &candidate, &linked_crates);
        ARRAY_EACH (member, &link->members) {
            const MapValue *found = int_map_find(&by_object, member->object);
            if (found)
                add_member(chooser, &candidate, &chooser->survey->modules[found->number], member->decisions);
        }
        if (candidate.target.members.count)
            ARRAY_PUSH(chooser->arena, &chooser->candidates, candidate);
    }
}

static void list_definers(Chooser *chooser)
{
    ARRAY_EACH (function, &chooser->survey->functions) {
        bool is_new = true;
        MapValue *slot = is_strong(*function)
                             ? int_map_put(chooser->arena, &chooser->definers, hash_bytes((*function)->symbol), &is_new)
                             : NULL;
        if (slot && is_new)
            slot->pointer = (*function)->module;
        chooser->has_clashes |= !is_new;
    }
}

/* Modules that have no strong symbol in common. */
typedef struct {
    bool *holds; /* by module */
    ARRAY(const SurveyModule *) modules;
    IntMap symbols;
    Arena arena;
} Selection;

static void select_module(Selection *selection, const Build *build, const SurveyModule *module)
{
    if (!module || selection->holds[build_module_number(build, module)])
        return;
    const SurveyFunction *end = module->functions + module->function_count;
    for (const SurveyFunction *function = module->functions; function < end; function++)
        if (is_strong(function) && int_map_find(&selection->symbols, hash_bytes(function->symbol)))
            return;
    for (const SurveyFunction *function = module->functions; function < end; function++)
        if (is_strong(function))
            int_set_add(&selection->arena, &selection->symbols, hash_bytes(function->symbol));
    selection->holds[build_module_number(build, module)] = true;
    ARRAY_PUSH(&selection->arena, &selection->modules, module);
}

/* Those two, either of which may be NULL, and what they call, as a linker takes from archives. */
static Selection select_needed(const Chooser *chooser, const SurveyModule *first, const SurveyModule *second)
{
    Selection selection = {0};
    selection.holds = ARENA_ZEROED(&selection.arena, bool, chooser->survey->module_count);
    select_module(&selection, chooser->build, first);
    select_module(&selection, chooser->build, second);
    for (size_t i = 0; i < selection.modules.count; i++) {
        const SurveyModule *module = selection.modules.items[i];
        ARRAY_EACH (declared, &module->declared) {
            const MapValue *definer = int_map_find(&chooser->definers, *declared);
            select_module(&selection, chooser->build, definer ? definer->pointer : NULL);
        }
    }
    return selection;
}

/* The rest come too where they fit: constructors and virtual calls reach modules that nothing calls by name. */
static Target guess(Chooser *chooser, const SurveyModule *wanted, const SurveyModule *start)
{
    const Survey *survey = chooser->survey;
    Selection selection = select_needed(chooser, wanted, start);
    Target target = {start && chooser->has_clashes ? start->source.data : ""};
    for (size_t i = 0; i < survey->module_count; i++) {
        select_module(&selection, chooser->build, &survey->modules[i]);
        if (selection.holds[i])
            ARRAY_PUSH(chooser->arena, &target.members, (TargetMember){&survey->modules[i]});
    }
    arena_free(&selection.arena);
    return target;
}

static void list_starts(Chooser *chooser)
{
    ARRAY_EACH (function, &chooser->survey->functions)
        if (is_strong(*function) && bytes_equal((*function)->symbol, BYTES("main")))
            ARRAY_PUSH(chooser->arena, &chooser->candidates,
                       (Candidate){{(*function)->module->source.data},
                                   (*function)->module,
                                   (*function)->counts.largest > 0,
                                   weight_of((*function)->module)});
}

static bool is_likelier(const Candidate *a, const Candidate *b)
{
    if (!a->start != !b->start)
        return !a->start;
    return a->has_run != b->has_run ? a->has_run : a->weight > b->weight;
}

DEFINE_STABLE_SORT(sort_candidates, Candidate, is_likelier)

static bool holds(const Chooser *chooser, const Candidate *candidate, const SurveyModule *module)
{
    ARRAY_EACH (member, &candidate->target.members)
        if (member->module == module)
            return true;
    if (!candidate->start)
        return false;
    Selection selection = select_needed(chooser, candidate->start, NULL);
    bool is_needed = selection.holds[build_module_number(chooser->build, module)];
    arena_free(&selection.arena);
    return is_needed;
}

static Target target_holding(Chooser *chooser, const SurveyModule *module)
{
    ARRAY_EACH (candidate, &chooser->candidates)
        if (holds(chooser, candidate, module))
            return candidate->start ? guess(chooser, module, candidate->start) : candidate->target;
    ARRAY_EACH (candidate, &chooser->candidates)
        if (candidate->start)
            return guess(chooser, module, candidate->start);
    return guess(chooser, module, NULL);
}

static bool find_named(Chooser *chooser, const char *name, Target *target, Error *err)
{
    const char *known = "";
    ARRAY_EACH (candidate, &chooser->candidates) {
        if (build_program_is_named(candidate->target.name, name)) {
            *target = candidate->start ? guess(chooser, NULL, candidate->start) : candidate->target;
            return true;
        }
        if (!candidate->start == !chooser->candidates.items->start && strlen(known) < sizeof err->message)
            known = arena_printf(chooser->arena, "%s%s%s", known, *known ? ", " : "", candidate->target.name).data;
    }
    return error_set(err, "there is no program '%s'; %s%s", name,
                     *known ? "there are: " : "no link was recorded, and no module has main", known);
}

static void take(const Chooser *chooser, Target target, Targets *chosen, bool *is_taken)
{
    ARRAY_PUSH(chooser->arena, chosen, target);
    ARRAY_EACH (member, &target.members)
        is_taken[build_module_number(chooser->build, member->module)] = true;
}

bool targets_choose(const Build *build, const SurveyFunction *subject, Targets *chosen, Arena *arena, Error *err)
{
    const Survey *survey = build->survey;
    Chooser chooser = {build, survey, .arena = arena};
    list_recorded(&chooser);
    list_definers(&chooser);
    list_starts(&chooser);
    sort_candidates(chooser.candidates.items, chooser.candidates.count);
    const Candidate *likeliest = chooser.candidates.items;
    Target first = {0};
    if (build->options->program) {
        if (!find_named(&chooser, build->options->program, &first, err))
            return false;
    } else if (subject) {
        first = target_holding(&chooser, subject->module);
    } else {
        first = likeliest && !likeliest->start ? likeliest->target
                                               : guess(&chooser, NULL, likeliest ? likeliest->start : NULL);
    }
    bool *is_taken = ARENA_ZEROED(arena, bool, survey->module_count);
    take(&chooser, first, chosen, is_taken);
    if (subject && !(first.record && first.record->exports_all))
        return true;
    for (size_t i = 0; i < survey->module_count && chosen->count < MOST_TARGETS; i++)
        if (!is_taken[i] && weight_of(&survey->modules[i]))
            take(&chooser, target_holding(&chooser, &survey->modules[i]), chosen, is_taken);
    return true;
}
