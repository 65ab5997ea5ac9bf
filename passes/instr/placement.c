#include "passes/instr/placement.h"

#include "support/buffer.h"

/* How many more functions must balance to overrule a release that the IR names. One or two may do so by chance. */
enum { MARGIN_OVER_NAMED_RELEASE = 3 };

bool placement_is_same(const Release *a, const Release *b)
{
    return a->frequencies_fill_54_bits == b->frequencies_fill_54_bits;
}

/* The first release that reads such a profile; its `number` is 0 if that one has the new placement already. */
static Release old_release_that_wrote(uint32_t indexed_version)
{
    for (uint32_t number = OLDEST_RELEASE;; number++) {
        Release release = release_traits(number);
        if (!release.index_tells_old_placement)
            return (Release){0};
        if (indexed_version <= release.indexed_version)
            return release;
    }
}

/* The newest old release whose compiler writes the module's kind of pointers. */
static Release likely_old_release(const IrModule *module)
{
    uint32_t number = OLDEST_RELEASE;
    while (release_traits(number + 1).index_tells_old_placement && !module->typed_pointers)
        number++;
    return release_traits(number);
}

Placements placements_to_try(const IrModule *module, uint32_t indexed_version)
{
    Release own = module->release, newest = release_traits(NEWEST_RELEASE);
    if (module->release_origin == RELEASE_FROM_USER)
        return (Placements){{own}, 1};
    if (!placement_is_same(&own, &newest))
        return (Placements){{own, newest}, 2};
    Release writer = old_release_that_wrote(indexed_version);
    if (!writer.number)
        return (Placements){{own, likely_old_release(module)}, 2};
    return module->release_origin == RELEASE_ASSUMED ? (Placements){{writer, own}, 2} : (Placements){{own, writer}, 2};
}

static bool count_the_same(const InstrPlan *a, const InstrPlan *b)
{
    for (uint32_t i = 0; i < a->counter_count; i++)
        if (a->counters[i].node != b->counters[i].node ||
            a->edges[a->counters[i].edge].cfg_edge != b->edges[b->counters[i].edge].cfg_edge)
            return false;
    return true;
}

PlacementVotes placement_vote(const InstrCounts *counts, const UnalignedU64 *counters)
{
    const InstrPlan *plan = counts->plan;
    uint32_t unbalanced = !counts->is_balanced;
    PlacementVotes votes = {0, {unbalanced, unbalanced}, unbalanced};
    if (plan->function->placements->count < 2 || plan->counter_count < 2)
        return votes;
    const InstrPlan *other = instr_plan(plan->function, 1);
    if (other->counter_count == plan->counter_count && count_the_same(plan, other))
        return votes;
    votes.differing = 1;
    votes.unbalanced[1] =
        other->counter_count != plan->counter_count || !instr_counts_solve(other, counters)->is_balanced;
    votes.never_balanced &= votes.unbalanced[1];
    return votes;
}

void placement_votes_add(PlacementVotes *sum, const PlacementVotes *more)
{
    sum->differing += more->differing;
    sum->never_balanced += more->never_balanced;
    for (uint32_t which = 0; which < MAX_PLACEMENTS; which++)
        sum->unbalanced[which] += more->unbalanced[which];
}

/* Noisy counts balance by chance as often under one placement as under the other, so a change must mend well more
 * functions than it spoils. */
uint32_t placement_choose(IrReleaseOrigin origin, const PlacementVotes *votes)
{
    uint32_t margin = origin == RELEASE_ASSUMED ? 1 : MARGIN_OVER_NAMED_RELEASE;
    uint32_t mended = votes->unbalanced[0] - votes->never_balanced,
             spoilt = votes->unbalanced[1] - votes->never_balanced;
    return mended >= margin + 2 * (uint64_t)spoilt;
}

const char *placement_name(const Release *release)
{
    return release->frequencies_fill_54_bits ? "LLVM 18 and later" : "LLVM 17 and earlier";
}

void placement_explain(const IrModule *module, const Placements *tried, const PlacementVotes *votes,
                       const Diagnostics *diagnostics)
{
    uint32_t chosen = placement_choose(module->release_origin, votes);
    const Release *release = &tried->releases[chosen];
    if (!votes->differing || (placement_is_same(release, &module->release) && !chosen))
        return;
    Buffer text = {0};
    buffer_printf(&text, "%s: reading the profile with the counter placement of %s: ", module->path,
                  placement_name(release));
    if (votes->unbalanced[chosen] >= votes->unbalanced[!chosen])
        buffer_text(&text, "the IR names no release, and the profile's format is that old");
    else
        buffer_printf(&text, "it leaves %u functions unbalanced, and that of %s leaves %u", votes->unbalanced[chosen],
                      placement_name(&tried->releases[!chosen]), votes->unbalanced[!chosen]);
    buffer_text(&text, " (--llvm-version=N decides instead)");
    diagnostics_emit(diagnostics, module->release_origin == RELEASE_ASSUMED ? SEVERITY_NOTE : SEVERITY_WARNING,
                     buffer_view(&text));
    buffer_free(&text);
}
