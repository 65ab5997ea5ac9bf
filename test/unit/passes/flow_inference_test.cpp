#include <gtest/gtest.h>

#include <memory>
#include <random>
#include <vector>

extern "C" {
#include "passes/sample/flow_graph.h"
#include "passes/sample/options.h"
}

namespace
{

constexpr uint64_t UNKNOWN = UINT64_MAX;

struct Flows {
    std::vector<uint64_t> nodes, edges;
};

using Successors = std::vector<std::vector<uint32_t>>;

Flows infer(const Successors &successors, const std::vector<uint64_t> &samples)
{
    std::vector<uint32_t> first{0}, targets;
    for (const auto &list : successors) {
        targets.insert(targets.end(), list.begin(), list.end());
        first.push_back(static_cast<uint32_t>(targets.size()));
    }
    Arena arena = {};
    bool *sampled = ARENA_ARRAY(&arena, bool, samples.size());
    std::vector<uint64_t> weights;
    for (size_t node = 0; node < samples.size(); node++) {
        sampled[node] = samples[node] != UNKNOWN;
        weights.push_back(sampled[node] ? samples[node] : 0);
    }
    Flows flows{std::vector<uint64_t>(samples.size()), std::vector<uint64_t>(targets.size())};
    FlowGraph graph = {{static_cast<uint32_t>(samples.size()), first.data(), targets.data()},
                       sampled,
                       weights.data(),
                       ARENA_ZEROED(&arena, bool, targets.size()),
                       flows.nodes.data(),
                       flows.edges.data()};
    const SampleOptions options = sample_default_options();
    flow_infer(&graph, &options.flow, &arena);
    arena_free(&arena);
    return flows;
}

Successors diamond()
{
    return {{1, 2}, {3}, {3}, {}};
}

TEST(FlowInference, KeepsCountsThatBalance)
{
    EXPECT_EQ(infer(diamond(), {100, 70, 30, 100}).edges, (std::vector<uint64_t>{70, 30, 70, 30}));
}

TEST(FlowInference, GivesAnUnknownArmTheRest)
{
    EXPECT_EQ(infer(diamond(), {100, 70, UNKNOWN, 100}).nodes, (std::vector<uint64_t>{100, 70, 30, 100}));
}

TEST(FlowInference, DividesEvenlyWithoutSamples)
{
    EXPECT_EQ(infer(diamond(), {101, UNKNOWN, UNKNOWN, 101}).nodes, (std::vector<uint64_t>{101, 51, 50, 101}));
}

TEST(FlowInference, EntersALoopThatOnlyCircles)
{
    const Flows flows = infer({{1, 3}, {2}, {1, 3}, {}}, {10, 500, 500, 10});
    EXPECT_GT(flows.edges[0], 0U);
    EXPECT_GE(flows.nodes[1], 500U);
}

TEST(FlowInference, BalancesAnyGraph)
{
    for (uint32_t seed = 0; seed < 300; seed++) {
        std::mt19937 random(seed);
        const auto count = static_cast<uint32_t>(2 + random() % 40);
        Successors successors(count);
        std::vector<uint64_t> samples;
        for (uint32_t node = 0; node < count; node++) {
            samples.push_back(random() % 4 ? random() % 1000 : UNKNOWN);
            const auto other = static_cast<uint32_t>(1 + random() % (count - 1));
            if (node + 1 < count)
                successors[node] = other == node + 1 ? std::vector{other} : std::vector{node + 1, other};
        }
        const Flows flows = infer(successors, samples);
        std::vector<uint64_t> in(count), out(count);
        size_t edge = 0;
        for (uint32_t node = 0; node < count; node++) {
            for (const uint32_t target : successors[node]) {
                out[node] += flows.edges[edge];
                in[target] += flows.edges[edge++];
            }
        }
        in.front() = in.back();
        out.back() = out.front();
        ASSERT_EQ(in, flows.nodes) << "seed " << seed;
        ASSERT_EQ(out, flows.nodes) << "seed " << seed;
    }
}

} // namespace
