#include <gtest/gtest.h>

#include <map>
#include <random>
#include <vector>

extern "C" {
#include "summary/thresholds.h"
#include "support/saturate.h"
}

namespace
{

class SummaryTest : public testing::Test
{
  protected:
    void TearDown() override
    {
        arena_free(&arena);
    }

    Summary summarise(const std::vector<uint64_t> &counters)
    {
        SummaryBuilder builder = {};
        summary_add_counters(&builder, counters.data(), counters.size());
        return summary_finish(&builder, SUMMARY_INSTR, default_cutoffs, DEFAULT_CUTOFF_COUNT, &arena);
    }

    Thresholds thresholds(const Summary &summary, uint32_t release_number = NEWEST_RELEASE)
    {
        Release release = release_traits(release_number);
        Thresholds result;
        EXPECT_TRUE(thresholds_compute(&summary, &options, &release, &result, &err)) << err.message;
        return result;
    }

    Arena arena = {};
    SummaryOptions options = summary_default_options();
    Error err = {};
};

TEST_F(SummaryTest, EqualCountsEnterTogether)
{
    Summary summary = summarise({1, 400, 400, 199, 0});
    EXPECT_EQ(summary.total_count, 1000U);
    EXPECT_EQ(summary.max_function_count, 1U);
    EXPECT_EQ(summary.max_internal_count, 400U);
    EXPECT_EQ(summary_entry_at(&summary, 10000)->num_counts, 2U);
    EXPECT_EQ(summary_entry_at(&summary, 800000)->min_count, 400U);
    EXPECT_EQ(summary_entry_at(&summary, 800001)->min_count, 199U);
}

TEST_F(SummaryTest, ManyCountsAreRankedByAllTheirBits)
{
    std::vector<uint64_t> counters(5000, 1000);
    counters[77] = UINT64_C(1) << 62;
    counters[4000] = (UINT64_C(1) << 62) + 1;
    Summary summary = summarise(counters);
    EXPECT_EQ(summary_entry_at(&summary, 400000)->min_count, counters[4000]);
    EXPECT_EQ(summary_entry_at(&summary, 999999)->num_counts, 2U);
}

TEST_F(SummaryTest, AgreesWithWalkingEveryCountFromTheLargest)
{
    std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed): the test must repeat
    for (int round = 0; round < 200; round++) {
        std::vector<uint64_t> counters(1 + random() % 4000);
        std::map<uint64_t, uint64_t, std::greater<>> times;
        uint64_t least_shift = 1 + random() % 56, shifts = 1 + random() % (64 - least_shift);
        for (uint64_t &count : counters) {
            count = random() >> (least_shift + random() % shifts);
            times[count]++;
        }
        Summary summary = summarise(counters);
        auto next = times.begin();
        uint64_t sum = 0, seen = 0, least = 0;
        for (const SummaryEntry *entry = summary.entries; entry < summary.entries + summary.entry_count; entry++) {
            uint64_t wanted = saturating_mul_div(summary.total_count, entry->cutoff, CUTOFF_SCALE);
            for (; sum < wanted && next != times.end(); ++next) {
                least = next->first;
                seen += next->second;
                sum = saturating_add(sum, saturating_mul(least, next->second));
            }
            ASSERT_EQ(entry->min_count, least) << round;
            ASSERT_EQ(entry->num_counts, seen) << round;
        }
    }
}

TEST_F(SummaryTest, EqualThresholdsAreSeparatedInNewReleases)
{
    Summary five = summarise({5}), zero = summarise({0});
    EXPECT_EQ(thresholds(five, 21).cold, 5U);
    EXPECT_EQ(thresholds(five, 22).cold, 4U);
    EXPECT_EQ(thresholds(zero, 22).hot, 1U);
}

TEST_F(SummaryTest, OptionsOverrideTheCutoffs)
{
    options.has_hot_count = true;
    options.hot_count = 50;
    options.large_working_set = 1;
    Thresholds result = thresholds(summarise({900, 99, 1}));
    EXPECT_TRUE(count_is_hot(&result, 50));
    EXPECT_FALSE(count_is_hot(&result, 49));
    EXPECT_TRUE(result.large_working_set);
}

TEST_F(SummaryTest, ACutoffBeyondTheLastIsAnError)
{
    Summary summary = summarise({5});
    Release release = release_traits(NEWEST_RELEASE);
    uint64_t count;
    EXPECT_FALSE(threshold_at_cutoff(&summary, CUTOFF_SCALE, &release, &count, &err));
}

} // namespace
