#include "module_test.h"

#include <random>
#include <string>
#include <vector>

extern "C" {
#include "analysis/block_freq.h"
#include "analysis/scaled.h"
#include "analysis/weights.h"
}

namespace
{

using Successors = std::vector<std::vector<uint32_t>>;

class Flow : public ModuleTest
{
  protected:
    FlowAnalysis analyse(const Successors &graph)
    {
        std::string text = "define void @f(ptr %p) {\n";
        for (size_t block = 0; block < graph.size(); block++) {
            std::string labels;
            for (uint32_t target : graph[block])
                labels += (labels.empty() ? "label %b" : ", label %b") + std::to_string(target);
            text += "b" + std::to_string(block) +
                    (labels.empty() ? ": ret void\n" : ": indirectbr ptr %p, [" + labels + "]\n");
        }
        return flow_analyse(load(text + "}"), &arena);
    }
};

Successors random_graph(uint32_t seed)
{
    std::mt19937 random(seed);
    Successors graph(2 + random() % 12);
    for (size_t block = 0; block < graph.size(); block++)
        for (size_t count = random() % 3 + (block == 0); count > 0; count--)
            graph[block].push_back(1 + random() % (graph.size() - 1));
    return graph;
}

std::vector<bool> reached(const Successors &graph, uint32_t from, uint32_t avoided = NO_NODE)
{
    std::vector<bool> seen(graph.size());
    for (std::vector<uint32_t> stack = {from}; !stack.empty();) {
        uint32_t block = stack.back();
        stack.pop_back();
        if (block == avoided || seen[block])
            continue;
        seen[block] = true;
        stack.insert(stack.end(), graph[block].begin(), graph[block].end());
    }
    return seen;
}

bool reaches_exit(const Successors &graph, uint32_t from, uint32_t avoided)
{
    std::vector<bool> seen = reached(graph, from, avoided);
    for (size_t block = 0; block < graph.size(); block++)
        if (seen[block] && graph[block].empty())
            return true;
    return false;
}

TEST_F(Flow, TreesAndComponentsMeetTheirDefinitions)
{
    for (uint32_t seed = 0; seed < 300; seed++) {
        SCOPED_TRACE(seed);
        Successors graph = random_graph(seed);
        FlowAnalysis flow = analyse(graph);
        const DomTree *post = post_dominators_compute(flow.cfg, &arena);
        Components components = graph_components(&flow.cfg->successors, 0, &arena);
        for (uint32_t a = 0; a < graph.size(); a++) {
            for (uint32_t b = 0; b < graph.size(); b++) {
                ASSERT_EQ(dominates(flow.dominators, a, b), !reached(graph, 0, a)[b]);
                ASSERT_TRUE(post->has_endless_loop || dominates(post, a, b) == !reaches_exit(graph, b, a));
                if (cfg_is_reachable(flow.cfg, a) && reached(graph, a)[b]) {
                    ASSERT_LE(components.component[b], components.component[a]);
                    ASSERT_EQ(components.component[b] == components.component[a], reached(graph, b)[a]);
                }
            }
        }
    }
}

TEST_F(Flow, NestedLoopsMultiplyFrequencies)
{
    FlowAnalysis flow = analyse({{1}, {2}, {2, 3}, {1, 4}, {}});
    ASSERT_EQ(flow.loops->count, 2u);
    EXPECT_EQ(flow.loops->items[flow.loops->innermost[2]].depth, 2u);
    EXPECT_TRUE(loop_has_block(flow.loops, flow.loops->innermost[3], 2));
    EXPECT_FALSE(loop_has_block(flow.loops, flow.loops->innermost[2], 3));
    const uint64_t *freqs = flow.freqs->of_block;
    EXPECT_EQ(block_count_from_freq(1, freqs[0], freqs[1]), 32u);
    EXPECT_EQ(block_count_from_freq(1, freqs[0], freqs[2]), 1024u);
    EXPECT_EQ(freqs[2], UINT64_C(1) << 54);
}

TEST_F(Flow, ACycleWithTwoEntriesHasTwoHeaders)
{
    FlowAnalysis flow = analyse({{1, 2}, {2}, {1, 3}, {}});
    EXPECT_EQ(flow.loops->count, 0u);
    EXPECT_FALSE(flow.loops->is_reducible);
    const bool *headers = flow.freqs->is_irreducible_header;
    EXPECT_EQ(std::vector<bool>(headers, headers + 4), (std::vector<bool>{false, true, true, false}));
}

TEST_F(Flow, DeepNestingNeedsNoDeepStack)
{
    const uint32_t depth = 50000;
    Successors graph(2 * depth + 2);
    for (uint32_t block = 0; block <= 2 * depth; block++)
        graph[block] = {block + 1};
    for (uint32_t level = 1; level <= depth; level++)
        graph[2 * depth + 1 - level].push_back(level);
    FlowAnalysis flow = analyse(graph);
    EXPECT_EQ(flow.loops->items[flow.loops->innermost[depth]].depth, depth);
    EXPECT_EQ(flow.freqs->of_block[0], 1u);
}

TEST_F(Flow, EntryCountKeepsItsImports)
{
    IrFunction *function = load("define void @f() {\nret void\n}");
    uint64_t count = 0, guids[] = {9, 4, 9};
    EXPECT_FALSE(entry_count_get(function, &count));
    entry_count_set_with_imports(function, 5, guids, 3);
    entry_count_set(function, 6);
    ASSERT_TRUE(entry_count_get(function, &count));
    EXPECT_EQ(count, 6u);
    U64Array imports = entry_count_imports(function, &arena);
    EXPECT_EQ(std::vector<uint64_t>(imports.items, imports.items + imports.count), (std::vector<uint64_t>{4, 9}));
    entry_count_set(function, UINT64_MAX);
    EXPECT_FALSE(entry_count_get(function, &count));
}

std::string printed(Scaled number)
{
    Buffer text = {};
    scaled_print(number, &text);
    std::string result = buffer_c_string(&text);
    buffer_free(&text);
    return result;
}

TEST(Scaled, RoundsHalfUpAndSaturates)
{
    EXPECT_EQ(scaled_divide(scaled_make(2, 0), scaled_make(3, 0)).digits, UINT64_C(0xaaaaaaaaaaaaaaab));
    EXPECT_EQ(scaled_multiply(scaled_make(UINT64_C(0x5555555555555557), 0), scaled_make(3, 0)).digits,
              (UINT64_C(1) << 63) + 3);
    EXPECT_EQ(scaled_to_integer(scaled_multiply(scaled_make(1, 16000), scaled_make(1, 16000))), UINT64_MAX);
    EXPECT_EQ(scaled_multiply(scaled_make(1, -16000), scaled_make(1, -16000)).digits, 0u);
}

TEST(Scaled, PrintsFiveDigits)
{
    EXPECT_EQ(printed(scaled_make(32, 0)), "32.0");
    EXPECT_EQ(printed(scaled_divide(scaled_make(2, 0), scaled_make(3, 0))), "0.66667");
    EXPECT_EQ(printed(scaled_make(UINT64_C(10) * 1048576 - 1, -20)), "10.0");
    EXPECT_EQ(printed(scaled_make(1, 70)), "1.1806E+21");
}

} // namespace
