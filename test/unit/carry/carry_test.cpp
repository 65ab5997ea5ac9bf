#include <gtest/gtest.h>
#include <random>
#include <vector>

extern "C" {
#include "carry/flow.h"
}

namespace
{

class Carry : public testing::Test
{
  protected:
    void TearDown() override
    {
        arena_free(&arena);
    }

    uint16_t stem(const char *symbol)
    {
        return symbol_key(bytes_of(symbol), &arena).stem;
    }

    uint64_t loose(const char *symbol)
    {
        return symbol_words(bytes_of(symbol), &arena).loose;
    }

    /* Each block but the last goes on to the next, and most also branch anywhere but to the entry. */
    Shape random_shape(uint32_t blocks)
    {
        GraphEdges edges{};
        for (uint32_t block = 0; block + 1 < blocks; block++) {
            ARRAY_PUSH(&arena, &edges, GraphEdge{block, block + 1});
            if (random() % 4)
                ARRAY_PUSH(&arena, &edges, GraphEdge{block, 1 + static_cast<uint32_t>(random() % (blocks - 1))});
        }
        Shape shape{};
        shape.flow = graph_from_edges(blocks, &edges, &arena);
        return shape;
    }

    Arena arena{};
    std::mt19937 random{1}; // NOLINT(bugprone-random-generator-seed)
};

TEST_F(Carry, StemsIgnoreScopeArgumentsAndParameters)
{
    EXPECT_EQ(stem("_ZN3fmt3v106detail5writeIcEEvT_"), stem("_ZN5other5writeEii"));
    EXPECT_EQ(stem("_ZL5writei"), stem("write"));
    EXPECT_EQ(stem("write.__uniq.123"), stem("write"));
    EXPECT_EQ(stem("_ZN3BoxILi16EN1a1bEE5writeB5cxx11Ev"), stem("write"));
    EXPECT_EQ(stem("_ZN4core3ptr5write17h0123456789abcdefE"), stem("write"));
    EXPECT_EQ(stem("_ZN3BoxIiEC1Ev"), stem("_ZN3BoxIlEC2Ei"));
    EXPECT_NE(stem("_ZN3BoxC2Ev"), stem("_ZN3BoxD2Ev"));
    EXPECT_NE(stem("_ZN3BoxclEv"), stem("_ZN3BagclEv"));
    EXPECT_NE(stem("_Z5writei"), stem("_Z4readi"));
}

TEST_F(Carry, LooseNamesIgnoreOnlyWhatToolsPutIn)
{
    EXPECT_EQ(loose("_ZN3fmt3v105writeENS0_6bufferE"), loose("_ZN3fmt3v115writeENS0_6bufferE"));
    EXPECT_EQ(loose("_ZN8nlohmann5parseENS_5lexerE"), loose("_ZN8nlohmann16json_abi_v3_12_05parseENS0_5lexerE"));
    EXPECT_EQ(loose("_ZZ4mainENK3$_0clEi"), loose("_ZZ4mainENK3$_1clEi"));
    EXPECT_EQ(loose("_ZZ1fvENKUliE_clEi"), loose("_ZZ1fvENKUliE0_clEi"));
    EXPECT_EQ(loose("_ZN1a1f17h0123456789abcdefE"), loose("_ZN1a1f17hfedcba9876543210E"));
    EXPECT_NE(loose("_Z1fIiEvT_"), loose("_Z1fIlEvT_"));
    EXPECT_NE(loose("_Z1fILi3EEvv"), loose("_Z1fILi4EEvv"));
}

TEST_F(Carry, AnyBeliefsGiveAFlowThatBalances)
{
    for (int round = 0; round < 300; round++) {
        Shape shape = random_shape(round ? 2 + random() % 60 : 1500);
        std::vector<Belief> beliefs(shape_entry_arc(&shape) + 1);
        for (Belief &belief : beliefs) {
            bool is_known = random() % 3 == 0 || &belief == &beliefs.back();
            belief.count = is_known ? static_cast<double>(random() % 100000) : -1;
            belief.share = static_cast<float>(random() % 101) / 100;
            belief.trust = is_known ? 1 + random() % FULL_TRUST : 0;
        }
        const uint64_t *flow = flow_from_beliefs(&shape, beliefs.data(), GuessLimits{}, &arena);
        std::vector<uint64_t> entering(shape.flow.node_count);
        entering[0] = flow[shape_entry_arc(&shape)];
        for (uint32_t edge = 0; edge < graph_edge_count(&shape.flow); edge++) {
            ASSERT_LT(flow[edge], UINT64_C(1) << 62);
            entering[shape.flow.target[edge]] += flow[edge];
        }
        for (uint32_t block = 0; block < shape.flow.node_count; block++) {
            uint64_t leaving = 0;
            GRAPH_EACH_EDGE (edge, &shape.flow, block)
                leaving += flow[edge];
            ASSERT_EQ(entering[block], flow_through(&shape, flow, block)) << "round " << round;
            ASSERT_TRUE(!graph_degree(&shape.flow, block) || leaving == entering[block]) << "round " << round;
        }
    }
}

} // namespace
