#include <gtest/gtest.h>

#include <numeric>
#include <random>
#include <string>
#include <vector>

extern "C" {
#include "support/buffer.h"
#include "support/hash.h"
#include "support/llvm_order/twister.h"
#include "support/md5_lanes.h"
}

namespace
{

TEST(Md5Lanes, AgreeWithOneTextAtATime)
{
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the test must repeat
    for (size_t count : {0, 1, 23, 25, 700}) {
        std::vector<std::string> texts(count);
        std::vector<Bytes> views;
        for (std::string &text : texts) {
            text.resize(count > 100 ? views.size() * 7 % count : random() % 3000);
            for (char &c : text)
                c = static_cast<char>(random());
            views.push_back(bytes_make(text.data(), text.size()));
        }
        std::vector<uint64_t> hashes(count);
        hash_md5_each(views.data(), sizeof(Bytes), hashes.data(), sizeof(uint64_t), count);
        for (size_t i = 0; i < count; i++)
            ASSERT_EQ(hashes[i], hash_md5(views[i])) << views[i].size;
    }
}

TEST(Twister, AgreesWithTheStandardLibrary)
{
    std::vector<uint32_t> far_words(TWISTER_BATCH);
    std::iota(far_words.begin(), far_words.end(), 0);
    twister_reach(far_words.data());
    for (uint32_t seed = 0; seed < TWISTER_BATCH; seed++) {
        std::mt19937 expected(seed);
        Twister twister;
        twister_start(&twister, seed, far_words[seed]);
        for (int i = 0; i < 3 * TWISTER_WORDS; i++)
            ASSERT_EQ(twister_fraction(&twister), static_cast<float>(expected()) * 0x1p-32F) << seed << " " << i;
    }
}

TEST(Hashes, KeepTheValuesThatReachFiles)
{
    EXPECT_EQ(hash_bytes(BYTES("")), 0x2d06800538d394c2U);
    EXPECT_EQ(hash_mix(0, 0), 0x4155da4c9a5cac7cU);
}

TEST(Decimals, AgreeWithTheStandardLibrary)
{
    std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed): the test must repeat
    std::vector<uint64_t> values = {UINT64_MAX};
    for (uint64_t power = 1, digits = 0; digits < 20; digits++, power *= 10)
        values.insert(values.end(), {power - 1, power, power + 1});
    for (uint64_t i = 0; i < 20000; i++)
        values.insert(values.end(), {i, i * 10000 + 9999, random() >> i % 64});
    std::string expected;
    for (uint64_t value : values)
        expected += std::to_string(value) + ", ";
    Buffer text = {};
    buffer_decimals(&text, values.data(), values.size(), ", ");
    EXPECT_TRUE(std::string(text.data, text.size) == expected);
    buffer_free(&text);
}

} // namespace
