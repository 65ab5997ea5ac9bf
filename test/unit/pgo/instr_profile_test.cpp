#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <random>
#include <string>
#include <unistd.h>
#include <vector>

extern "C" {
#include "pgo/instr/indexed.h"
#include "pgo/instr/name_sort.h"
#include "pgo/instr/read.h"
#include "pgo/instr/write.h"
#include "pgo/names.h"
}

namespace
{

std::string text_of(Bytes bytes)
{
    return {bytes.data, bytes.size};
}

class IndexedLookup : public testing::Test
{
  protected:
    void SetUp() override
    {
        const char *text = ":ir\n"
                           "f\n1\n2\n10\n20\n"
                           "f\n2\n1\n70\n"
                           "a.c:old\n1\n1\n3\n"
                           "a.c;_Z3fooi\n1\n1\n4\n"
                           "inlined\n1152921504606846977\n1\n5\n";
        Input input;
        InstrProfile profile;
        ReadOptions reading = {};
        WriteOptions writing = {false, release_traits(NEWEST_RELEASE)};
        ASSERT_TRUE(input_copy(&input, bytes_of(text), &err));
        ASSERT_TRUE(instr_profile_read(&profile, input, "text", &reading, &err)) << err.message;
        Output *output = output_to_buffer(&file);
        ASSERT_TRUE(instr_profile_write(&profile, &writing, nullptr, output, &err) && output_commit(output, &err));
        instr_profile_free(&profile);
        ASSERT_TRUE(indexed_open(&index, buffer_view(&file), &arena, &err)) << err.message;
    }

    void TearDown() override
    {
        buffer_free(&file);
        arena_free(&arena);
    }

    LookupResult find(const char *name, uint64_t hash, const char *legacy_name = "")
    {
        return indexed_find(&index, bytes_of(name), bytes_of(legacy_name), hash, &arena, &found, &err);
    }

    Buffer file = {};
    Arena arena = {};
    IndexedProfile index = {};
    Lookup found = {};
    Error err = {};
};

TEST_F(IndexedLookup, TheHashSelectsAmongRecordsOfOneName)
{
    ASSERT_EQ(find("f", 1), LOOKUP_FOUND);
    EXPECT_EQ(found.record->counters[1], 20U);
    EXPECT_EQ(find("f", 3), LOOKUP_HASH_MISMATCH);
    EXPECT_EQ(found.mismatched_sum, 70U);
    EXPECT_EQ(find("g", 1), LOOKUP_MISSING);
    EXPECT_EQ(find("inlined", 1), LOOKUP_MISSING);
}

TEST_F(IndexedLookup, TheLegacyNameServesOnlyIfTheNameIsAbsent)
{
    EXPECT_EQ(find("a.c;old", 1, "a.c:old"), LOOKUP_FOUND);
    EXPECT_EQ(find("inlined", 1, "a.c:old"), LOOKUP_MISSING);
}

TEST_F(IndexedLookup, RemappingKeepsTheFileOfALocalName)
{
    NameRemapper *remapper = remapper_parse(BYTES("name 3foo 3bar\n"), "rules", &err);
    ASSERT_TRUE(remapper && indexed_use_remapper(&index, remapper, NAME_SEPARATOR, &err)) << err.message;
    EXPECT_EQ(find("a.c;_Z3bari", 1), LOOKUP_FOUND);
    EXPECT_EQ(find("b.c;_Z3bari", 1), LOOKUP_MISSING);
    EXPECT_EQ(find("f", 1), LOOKUP_FOUND);
    remapper_free(remapper);
}

TEST_F(IndexedLookup, TextIsRefusedWithAdvice)
{
    EXPECT_FALSE(indexed_open(&index, BYTES(":ir\nmain\n"), &arena, &err));
    EXPECT_NE(std::string(err.message).find("merge it first"), std::string::npos);
}

/* Reads a profile of either format, and writes it indexed. */
std::string reindexed(const std::string &contents, uint32_t threads, size_t record_count)
{
    Error err = {};
    Input input;
    InstrProfile profile;
    ReadOptions reading = {};
    reading.threads = threads;
    WriteOptions writing = {false, release_traits(NEWEST_RELEASE)};
    if (!input_copy(&input, bytes_make(contents.data(), contents.size()), &err) ||
        !instr_profile_read(&profile, input, "file", &reading, &err))
        return err.message;
    EXPECT_EQ(profile.records.count, record_count);
    Buffer file = {};
    Output *output = output_to_buffer(&file);
    EXPECT_TRUE(instr_profile_write(&profile, &writing, nullptr, output, &err) && output_commit(output, &err));
    std::string written = text_of(buffer_view(&file));
    instr_profile_free(&profile);
    buffer_free(&file);
    return written;
}

TEST(IndexedReading, ThreadsKeepEveryRecordHoweverManyShareAName)
{
    const size_t records = 120000;
    for (size_t sharing : {size_t{0}, records / 4, records - 50}) {
        std::string text = ":ir\n";
        for (size_t i = 0; i < records; i++)
            text += "f" + std::to_string(i < sharing ? i % 3 : i) + "\n" + std::to_string(i) + "\n1\n7\n";
        std::string indexed = reindexed(text, 1, records);
        ASSERT_GT(indexed.size(), 3U << 20) << indexed.substr(0, 100);
        std::string alone = reindexed(indexed, 1, records);
        EXPECT_EQ(alone.size(), indexed.size());
        for (uint32_t threads : {2, 3})
            EXPECT_TRUE(reindexed(indexed, threads, records) == alone) << sharing << " " << threads;
    }
}

TEST(IndexedReading, CountersThatStayInTheFileCanChangeWithoutIt)
{
    const size_t records = 20000;
    std::string text = ":ir\n", path = testing::TempDir() + "pgokit-" + std::to_string(getpid()) + ".profdata";
    for (size_t i = 0; i < records; i++)
        text += "f" + std::to_string(i) + "\n" + std::to_string(i) + "\n1\n" + std::to_string(i) + "\n";
    std::ofstream(path) << reindexed(text, 1, records);
    ReadOptions reading = {};
    reading.counters_rarely_change = true;
    for (int round = 0; round < 2; round++) {
        Error err = {};
        InstrProfile profile;
        ASSERT_TRUE(instr_profile_load(&profile, path.c_str(), &reading, &err)) << err.message;
        EXPECT_TRUE(profile.input.mapped);
        for (InstrRecord *record = profile.records.items; record < profile.records.items + records; record++) {
            record_scale(record, 3);
            ASSERT_EQ(uint64_t{record->counters[0]}, 3 * record->hash);
        }
        instr_profile_free(&profile);
    }
    unlink(path.c_str());
}

TEST(ProfileNames, LocalSymbolsCarryTheirFile)
{
    Arena arena = {};
    NameOptions two = {true, 2}, all = {false, 0};
    EXPECT_EQ(text_of(profile_name(&arena, BYTES("\1f"), false, BYTES("a.c"), ';')), "f");
    EXPECT_EQ(text_of(profile_name(&arena, BYTES("f"), true, BYTES("a.c"), ':')), "a.c:f");
    EXPECT_EQ(text_of(profile_name(&arena, BYTES("f"), true, BYTES(""), ';')), "<unknown>;f");
    EXPECT_EQ(text_of(name_strip_directories(BYTES("/a/b/c.c"), &two)), "b/c.c");
    EXPECT_EQ(text_of(name_strip_directories(BYTES("/a/b/c.c"), &all)), "c.c");
    arena_free(&arena);
}

TEST(NameSort, AgreesWithComparingBytes)
{
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the test must repeat
    std::vector<std::string> names(3000);
    std::vector<SortedName> sorted;
    for (std::string &name : names) {
        name.assign(random() % 20, 'x');
        for (size_t extra = random() % 12; extra > 0; extra--)
            name += "\0a\xff"[random() % 3];
        sorted.push_back({bytes_make(name.data(), name.size())});
    }
    sort_names(sorted.data(), sorted.size(), nullptr, 3);
    std::vector<std::string> expected = names;
    std::sort(expected.begin(), expected.end());
    for (size_t i = 0; i < sorted.size(); i++)
        ASSERT_EQ(text_of(sorted[i].name), expected[i]) << i;
}

} // namespace
