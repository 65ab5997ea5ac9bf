#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <string>
#include <vector>

extern "C" {
#include "support/array.h"
#include "support/buffer.h"
#include "support/intern.h"
#include "support/map.h"
#include "support/parallel.h"
#include "support/sort.h"
}

namespace
{

struct Keyed {
    int key, position;
};

bool key_less(const Keyed *a, const Keyed *b)
{
    return a->key < b->key;
}

DEFINE_STABLE_SORT(sort_keyed, Keyed, key_less)

class Seeded : public testing::Test
{
  protected:
    std::mt19937_64 random{7}; // NOLINT(bugprone-random-generator-seed): the test must repeat
    Arena arena = {};

    void TearDown() override
    {
        arena_free(&arena);
    }
};

TEST_F(Seeded, SortKeepsEqualItemsInOrder)
{
    for (int count : {1, 16, 17, 1000}) {
        std::vector<Keyed> items(count);
        for (int i = 0; i < count; i++)
            items[i] = {static_cast<int>(random() % 10), i};
        sort_keyed(items.data(), items.size());
        EXPECT_TRUE(std::is_sorted(items.begin(), items.end(), [](Keyed a, Keyed b) {
            return std::make_pair(a.key, a.position) < std::make_pair(b.key, b.position);
        }));
    }
}

TEST_F(Seeded, MapsAgreeWithStdMap)
{
    IntMap numbers = {};
    BytesMap names = {};
    std::map<uint64_t, uint64_t> expected;
    for (int i = 0; i < 5000; i++) {
        uint64_t key = random() % 1000;
        expected[key]++;
        int_map_put(&arena, &numbers, key, nullptr)->number++;
        bytes_map_put(&arena, &names, arena_printf(&arena, "%d", static_cast<int>(key)), nullptr)->number++;
    }
    EXPECT_EQ(numbers.count, expected.size());
    for (auto [key, count] : expected) {
        EXPECT_EQ(int_map_find(&numbers, key)->number, count);
        EXPECT_EQ(bytes_map_find(&names, bytes_of(std::to_string(key).c_str()))->number, count);
    }
    EXPECT_EQ(int_map_find(&numbers, 1000), nullptr);
}

TEST_F(Seeded, NumbersSurviveTextAndUleb)
{
    for (int i = 0; i < 1000; i++) {
        uint64_t value = random() >> (i % 64), parsed = 0;
        Buffer buffer = {};
        buffer_decimal(&buffer, value);
        EXPECT_EQ(buffer_c_string(&buffer), std::to_string(value));
        EXPECT_TRUE(bytes_parse_u64(buffer_view(&buffer), 10, &parsed) && parsed == value);
        buffer.size = 0;
        buffer_uleb(&buffer, value);
        Cursor cursor = cursor_over(buffer_view(&buffer));
        EXPECT_EQ(cursor_uleb(&cursor), value);
        buffer_free(&buffer);
    }
    uint64_t parsed;
    EXPECT_FALSE(bytes_parse_u64(BYTES("18446744073709551616"), 10, &parsed));
}

TEST(Bytes, OnlyWholeWordsAreInAList)
{
    for (const char *word : {"sinh", "asin", "sin"})
        EXPECT_TRUE(bytes_in_list(bytes_of(word), "sinh asin sin")) << word;
    for (const char *word : {"", "si", "in", "sins", "asin sin"})
        EXPECT_FALSE(bytes_in_list(bytes_of(word), "sinh asin sin")) << word;
}

TEST(Intern, ThreadsGetOneObjectPerKey)
{
    constexpr size_t keys = 5000;
    struct Shared {
        InternTable *table;
        std::vector<void *> found;
    } shared = {intern_table_create(), std::vector<void *>(4 * keys)};
    auto task = [](void *context, size_t index, uint32_t) {
        auto *state = static_cast<Shared *>(context);
        uint64_t key = index / 4;
        state->found[index] = intern(
            state->table, hash_mix(0, key), &key, [](const void *a, const void *b) { return memcmp(a, b, 8) == 0; },
            [](Arena *arena, const void *wanted) { return arena_copy(arena, wanted, 8); });
    };
    parallel_for(shared.found.size(), 4, task, &shared);
    for (size_t i = 0; i < shared.found.size(); i++) {
        EXPECT_EQ(shared.found[i], shared.found[i / 4 * 4]);
        EXPECT_EQ(*static_cast<uint64_t *>(shared.found[i]), i / 4);
    }
    intern_table_destroy(shared.table);
}

} // namespace
