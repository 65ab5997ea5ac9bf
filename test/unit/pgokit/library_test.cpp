#include <fstream>
#include <gtest/gtest.h>
#include <pgokit.h>

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <thread>
#include <vector>

namespace
{

using Profile = std::unique_ptr<PgokitProfile, void (*)(PgokitProfile *)>;

const std::string gate_profile = ":ir\ngate\n784007058953177093\n2\n93\n7\n";
const std::string gate_module = "define i32 @gate(i1 %open) {\n"
                                "  br i1 %open, label %pass, label %stop\n"
                                "pass:\n  ret i32 1\n"
                                "stop:\n  ret i32 0\n"
                                "}\n";

std::string annotate(PgokitContext *context, const Profile &profile, const std::string &module)
{
    size_t size = 0;
    char *text = pgokit_annotate(context, profile.get(), module.data(), module.size(), &size);
    std::string result = text ? std::string(text, size) : "";
    free(text);
    return result;
}

bool contains(const std::string &text, const char *part)
{
    return text.find(part) != std::string::npos;
}

class Library : public testing::Test
{
  protected:
    void SetUp() override
    {
        testing::internal::CaptureStderr();
    }

    void TearDown() override
    {
        pgokit_context_destroy(context);
        EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
    }

    Profile open(const std::string &contents)
    {
        return {pgokit_profile_open_memory(context, contents.data(), contents.size()), pgokit_profile_close};
    }

    PgokitContext *context = pgokit_context_create();
};

TEST_F(Library, ListsEveryRecordOfALargeProfile)
{
    const uint64_t count = 9000;
    std::string text = ":ir\n";
    for (uint64_t i = 1; i <= count; i++)
        text += "f" + std::to_string(i) + "\n1\n1\n" + std::to_string(i) + "\n";
    Profile profile = open(text);
    PgokitRecords found;
    ASSERT_TRUE(pgokit_profile_find(context, profile.get(), nullptr, &found));
    uint64_t sum = 0;
    for (const PgokitRecord *record = found.items; record < found.items + found.count; record++) {
        ASSERT_EQ(record->name, "f" + std::to_string(record->counters[0]));
        sum += record->counters[0];
    }
    EXPECT_EQ(sum, count * (count + 1) / 2);
}

TEST_F(Library, FindsRecordsByName)
{
    Profile profile = open(gate_profile + "gate\n5\n1\n1\nother\n1\n1\n0\n");
    PgokitRecords found;
    ASSERT_TRUE(pgokit_profile_find(context, profile.get(), nullptr, &found));
    ASSERT_EQ(found.count, 3U);
    ASSERT_TRUE(pgokit_profile_find(context, profile.get(), "gate", &found));
    ASSERT_EQ(found.count, 2U);
    ASSERT_TRUE(pgokit_profile_find(context, profile.get(), found.items[0].name, &found));
    EXPECT_EQ(found.count, 2U);
    ASSERT_TRUE(pgokit_profile_find(context, profile.get(), "absent", &found));
    EXPECT_EQ(found.count, 0U);
}

TEST_F(Library, CarriesToRenamedCode)
{
    std::string folder = testing::TempDir() + "pgokit-" + std::to_string(getpid());
    std::string paths[] = {folder + "-old.ll", folder + "-new.ll"}, renamed = gate_module;
    renamed.replace(renamed.find("@gate"), 5, "@_Z4gateb");
    std::ofstream(paths[0]) << gate_module;
    std::ofstream(paths[1]) << renamed;
    const char *modules[] = {paths[0].c_str(), paths[1].c_str()};
    Profile shaped{pgokit_profile_add_shapes(context, open(gate_profile).get(), modules, 1), pgokit_profile_close};
    ASSERT_TRUE(shaped) << pgokit_error(context);
    PgokitCarried shares;
    Profile carried{pgokit_profile_carry(context, shaped.get(), modules + 1, 1, &shares), pgokit_profile_close};
    ASSERT_TRUE(carried) << pgokit_error(context);
    EXPECT_EQ(shares.carried, 1);
    PgokitRecords found;
    ASSERT_TRUE(pgokit_profile_find(context, carried.get(), "_Z4gateb", &found));
    ASSERT_EQ(found.count, 1U);
    EXPECT_EQ(found.items[0].counters[0], 93U);
    EXPECT_FALSE(pgokit_profile_carry(context, shaped.get(), nullptr, 0, nullptr));
    for (const char *module : modules)
        unlink(module);
}

TEST_F(Library, SavesAndMergesWithWeights)
{
    std::string indexed = testing::TempDir() + "pgokit-" + std::to_string(getpid()), text = indexed + ".txt";
    ASSERT_TRUE(pgokit_profile_save(context, open(gate_profile).get(), PGOKIT_INDEXED, indexed.c_str()));
    Profile reopened(pgokit_profile_open(context, indexed.c_str()), pgokit_profile_close);
    ASSERT_TRUE(reopened && pgokit_profile_save(context, reopened.get(), PGOKIT_TEXT, text.c_str()));
    const char *paths[] = {indexed.c_str(), text.c_str()};
    const uint64_t weights[] = {1, 9};
    Profile sum(pgokit_profile_merge(context, paths, weights, 2), pgokit_profile_close);
    for (const char *path : paths)
        std::remove(path);

    PgokitRecords found;
    PgokitThresholds thresholds;
    ASSERT_TRUE(sum && pgokit_profile_find(context, sum.get(), "gate", &found)) << pgokit_error(context);
    EXPECT_EQ(found.items[0].counters[0], 930U);
    ASSERT_TRUE(pgokit_profile_thresholds(context, sum.get(), 900000, PGOKIT_COLD_CUTOFF, &thresholds));
    EXPECT_EQ(thresholds.hot, 930U);
    EXPECT_EQ(thresholds.cold, 70U);
}

TEST_F(Library, RefusesToSaveRunsThatCountTwice)
{
    std::string runs = testing::TempDir() + "pgokit-runs-" + std::to_string(getpid()), sum = runs + "/sum";
    std::filesystem::create_directory(runs);
    std::ofstream(runs + "/1.proftext") << gate_profile;
    const char *paths[] = {runs.c_str()};
    for (bool is_first : {true, false}) {
        Profile merged(pgokit_profile_merge(context, paths, nullptr, 1), pgokit_profile_close);
        ASSERT_TRUE(merged);
        EXPECT_EQ(pgokit_profile_save(context, merged.get(), PGOKIT_INDEXED, sum.c_str()), is_first);
    }
    EXPECT_TRUE(contains(pgokit_error(context), "both this file and the runs"));
    std::filesystem::remove_all(runs);
}

TEST_F(Library, SavesForTheReleaseOfTheInputs)
{
    std::string old = testing::TempDir() + "pgokit-old.profdata", sum = testing::TempDir() + "pgokit-sum.profdata";
    ASSERT_TRUE(pgokit_set_llvm_version(context, 16));
    ASSERT_TRUE(pgokit_profile_save(context, open(gate_profile).get(), PGOKIT_INDEXED, old.c_str()));
    ASSERT_TRUE(pgokit_set_llvm_version(context, 0));
    const char *paths[] = {old.c_str(), old.c_str()};
    Profile merged(pgokit_profile_merge(context, paths, nullptr, 2), pgokit_profile_close);
    ASSERT_TRUE(merged && pgokit_profile_save(context, merged.get(), PGOKIT_INDEXED, sum.c_str()));
    EXPECT_EQ(std::ifstream(sum).seekg(8).get(), 9);
    ASSERT_TRUE(pgokit_set_llvm_version(context, 22));
    EXPECT_FALSE(pgokit_profile_save(context, merged.get(), PGOKIT_INDEXED, sum.c_str()));
    EXPECT_TRUE(contains(pgokit_error(context), "LLVM 17 or earlier"));
    std::remove(old.c_str());
    std::remove(sum.c_str());
}

TEST_F(Library, ARewrittenFileIsAnError)
{
    std::string text = gate_profile, path = testing::TempDir() + "pgokit-large.profdata";
    for (int i = 0; i < 9000; i++)
        text += "f" + std::to_string(i) + "\n1\n1\n1\n";
    ASSERT_TRUE(pgokit_profile_save(context, open(text).get(), PGOKIT_INDEXED, path.c_str()));
    Profile mapped(pgokit_profile_open(context, path.c_str()), pgokit_profile_close);
    std::ofstream(path) << "short";
    PgokitRecords found;
    EXPECT_FALSE(pgokit_profile_find(context, mapped.get(), "gate", &found));
    EXPECT_EQ(annotate(context, mapped, gate_module), "");
    EXPECT_TRUE(contains(pgokit_error(context), "the file changed"));
    std::remove(path.c_str());
}

TEST_F(Library, AnnotatesToBitcode)
{
    size_t size = 0;
    void *bits =
        pgokit_annotate_to_bitcode(context, open(gate_profile).get(), gate_module.data(), gate_module.size(), &size);
    ASSERT_TRUE(bits) << pgokit_error(context);
    std::string bitcode(static_cast<char *>(bits), size);
    free(bits);
    EXPECT_EQ(bitcode.substr(0, 2), "BC");
    EXPECT_TRUE(
        contains(annotate(context, open(":ir\nother\n1\n1\n1\n"), bitcode), "!\"branch_weights\", i32 93, i32 7"));
}

TEST_F(Library, ThreadsShareAProfile)
{
    Profile profile = open(gate_profile);
    std::string expected = annotate(context, profile, gate_module);
    EXPECT_TRUE(contains(expected, "!\"branch_weights\", i32 93, i32 7")) << pgokit_error(context);
    std::vector<std::thread> threads(4);
    for (std::thread &thread : threads) {
        thread = std::thread([&] {
            PgokitContext *own = pgokit_context_create();
            EXPECT_EQ(annotate(own, profile, gate_module), expected);
            pgokit_context_destroy(own);
        });
    }
    for (std::thread &thread : threads)
        thread.join();
}

TEST_F(Library, WarningsGoOnlyToTheHandler)
{
    Profile stale = open(":ir\ngate\n1\n1\n5\n");
    EXPECT_NE(annotate(context, stale, gate_module), "");
    std::string warnings;
    pgokit_set_warning_handler(
        context, [](void *all, const char *message) { *static_cast<std::string *>(all) += message; }, &warnings);
    annotate(context, stale, gate_module);
    EXPECT_TRUE(contains(warnings, "hash mismatch")) << warnings;
}

TEST_F(Library, FailuresSayWhy)
{
    EXPECT_FALSE(open(":ir\ngate\nnonsense\n"));
    EXPECT_TRUE(contains(pgokit_error(context), "<profile>:3: function 'gate'"));
    EXPECT_FALSE(open(""));
    EXPECT_TRUE(contains(pgokit_error(context), "empty"));
    EXPECT_EQ(annotate(context, open(gate_profile), "define i32 @gate(i1 %open) {\n  jump\n}\n"), "");
    EXPECT_TRUE(contains(pgokit_error(context), "<module>:2:"));
    EXPECT_FALSE(pgokit_set_llvm_version(context, 13));
    EXPECT_FALSE(pgokit_profile_merge(context, nullptr, nullptr, 0));
}

} // namespace
