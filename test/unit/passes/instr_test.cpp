#include "module_test.h"

#include <random>
#include <string>
#include <vector>

extern "C" {
#include "analysis/weights.h"
#include "passes/instr/placement.h"
#include "passes/summary_flag.h"
#include "passes/value_profile.h"
}

namespace
{

class Instr : public ModuleTest
{
  protected:
    PlanOptions options = instr_default_options().plan;
    Placements placements = {{release_traits(22), release_traits(16)}, 2};

    InstrFunction *open(const std::string &body)
    {
        return instr_function_open(load("define void @f(i32 %n) {\n" + body + "}"), &options, &placements, nullptr,
                                   &arena);
    }
};

// Each block goes on to the next, and to up to three others.
std::string random_body(std::mt19937 &random)
{
    size_t size = 3 + random() % 12;
    std::string text;
    for (size_t block = 0; block + 1 < size; block++) {
        text += "b" + std::to_string(block) + ": switch i32 %n, label %b" + std::to_string(block + 1) + " [";
        for (size_t value = random() % 4; value > 0; value--)
            text += " i32 " + std::to_string(value) + ", label %b" + std::to_string(1 + random() % (size - 1));
        text += "]\n";
    }
    return text + "b" + std::to_string(size - 1) + ": ret void\n";
}

struct Training {
    std::vector<uint64_t> of_block, of_edge;

    Training(const Graph &graph, std::mt19937 &random) : of_block(graph.node_count), of_edge(graph_edge_count(&graph))
    {
        for (int call = 0; call < 10; call++) {
            for (uint32_t block = 0; of_block[block]++, graph_degree(&graph, block);) {
                uint32_t edge = graph.first[block] + (random() % 2 ? 0 : random() % graph_degree(&graph, block));
                of_edge[edge]++;
                block = graph.target[edge];
            }
        }
    }

    std::vector<uint64_t> counters(const InstrPlan *plan) const
    {
        std::vector<uint64_t> values;
        for (const PlanCounter *counter = plan->counters; counter < plan->counters + plan->counter_count; counter++)
            values.push_back(counter->node < plan->outside ? of_block[counter->node]
                                                           : of_edge[plan->edges[counter->edge].cfg_edge]);
        return values;
    }
};

TEST_F(Instr, CountersGiveBackEveryEdgeUnderEitherPlacement)
{
    uint32_t differing = 0;
    for (uint32_t seed = 0; seed < 300; seed++) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        InstrFunction *function = open(random_body(random));
        Training run(function->cfg->successors, random);
        const InstrPlan *plan = instr_plan(function, 0), *other = instr_plan(function, 1);
        std::vector<uint64_t> counters = run.counters(plan);
        const InstrCounts *counts = instr_counts_solve(plan, counters.data());
        ASSERT_TRUE(counts->is_balanced);
        ASSERT_EQ(std::vector<uint64_t>(counts->of_cfg_edge, counts->of_cfg_edge + run.of_edge.size()), run.of_edge);
        const uint64_t *moved = instr_counters_for(counts, other);
        ASSERT_EQ(std::vector<uint64_t>(moved, moved + other->counter_count), run.counters(other));
        differing += placement_vote(counts, counters.data()).differing;
        ASSERT_FALSE(function->function->edited);
    }
    EXPECT_GT(differing, 0u);
}

TEST_F(Instr, HashesAreLlvms)
{
    EXPECT_EQ(open("ret void\n")->hash, UINT64_C(742261418966908927));
    EXPECT_EQ(open("ret void\n")->old_hash, UINT64_C(12884901887));
    EXPECT_EQ(open("br i1 true, label %a, label %b\na: br label %c\nb: br label %c\nc: ret void\n")->hash,
              UINT64_C(146835647075900052));
}

TEST_F(Instr, AFewUnbalancedFunctionsDoNotOverruleANamedRelease)
{
    PlacementVotes two = {9, {2, 0}, 0}, many = {9, {7, 1}, 1}, noise = {90, {40, 35}, 20};
    EXPECT_EQ(placement_choose(RELEASE_ASSUMED, &two), 1u);
    EXPECT_EQ(placement_choose(RELEASE_ASSUMED, &noise), 0u);
    EXPECT_EQ(placement_choose(RELEASE_FROM_INPUT, &two), 0u);
    EXPECT_EQ(placement_choose(RELEASE_FROM_INPUT, &many), 1u);
}

TEST_F(Instr, ScalingLeavesPromotedTargetsAndProbabilitiesAlone)
{
    IrFunction *function = load("define void @f(ptr %p) personality ptr null {\ncall void %p()\n"
                                "invoke void %p() to label %a unwind label %b\na: ret void\n"
                                "b: landingpad i32 cleanup\nret void\n}");
    IrInst *call = function->first->first, *invoke = function->first->last;
    ValueCount values[] = {{7, COUNT_ALREADY_PROMOTED}, {8, 60}, {9, 30}};
    value_profile_set(call, VALUE_CALL_TARGET, {values, 3, 100}, 2);
    prof_scale(call, 1, 2);
    ValueProfile profile = value_profile_get(call, VALUE_CALL_TARGET, 9, false, &arena);
    ASSERT_EQ(profile.count, 1u);
    EXPECT_EQ(profile.values[0].value, 8u);
    EXPECT_EQ(profile.values[0].count, 30u);
    EXPECT_EQ(profile.total, 50u);
    EXPECT_EQ(value_profile_get(call, VALUE_CALL_TARGET, 9, true, &arena).count, 2u);

    const uint32_t weights[] = {126, 2};
    branch_weights_set(invoke, weights, 2);
    prof_scale(invoke, 1, 1000);
    EXPECT_EQ(branch_weights_sum(branch_weights_get(invoke, &arena)), 128u);
}

TEST_F(Instr, SummaryFlagReadsBack)
{
    load("declare void @f()");
    SummaryEntry entry = {990000, 12, 3};
    Summary written = {SUMMARY_SAMPLE, 100, 60, 50, 40, 7, 2, true, 0.25, &entry, 1}, read = {};
    summary_flag_set(module, &written);
    EXPECT_FALSE(summary_flag_get(module, true, &arena, &read));
    ASSERT_TRUE(summary_flag_get(module, false, &arena, &read));
    EXPECT_EQ(read.kind, SUMMARY_SAMPLE);
    EXPECT_EQ(read.max_function_count, 40u);
    EXPECT_EQ(read.partial_ratio, 0.25);
    ASSERT_EQ(read.entry_count, 1u);
    EXPECT_EQ(read.entries[0].min_count, 12u);
}

} // namespace
