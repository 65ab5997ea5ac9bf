#include <gtest/gtest.h>

extern "C" {
#include "pgo/sample/read.h"
#include "pgo/sample/write.h"
}

namespace
{

class SampleProfileTest : public testing::Test
{
  protected:
    SampleNames names = {};
    SampleProfile profile = {};
    Error err = {};

    void TearDown() override
    {
        sample_profile_free(&profile);
        sample_names_free(&names);
    }

    bool read(const std::string &file, const SampleReadOptions &options = {})
    {
        sample_profile_free(&profile);
        sample_profile_init(&profile, &names);
        return sample_read(&profile, bytes_make(file.data(), file.size()), "p", &options, &err);
    }

    std::string error_of(const std::string &file)
    {
        return read(file) ? "accepted" : err.message;
    }

    std::string written(SampleFormat format = SAMPLE_FORMAT_TEXT, bool hash_names = false)
    {
        SampleWriteOptions options = {format, summary_default_options()};
        options.hash_names = hash_names;
        Buffer file = {};
        Output *output = output_to_buffer(&file);
        EXPECT_TRUE(sample_write(&profile, &options, output, nullptr, &err) && output_commit(output, &err));
        std::string result(file.data ? file.data : "", file.size);
        buffer_free(&file);
        return result;
    }

    FunctionSamples *find(const char *name)
    {
        return sample_profile_find(&profile, sample_profile_name(&profile, bytes_of(name)));
    }

    /* Converts `text` and decodes what a module with only `symbol` needs. */
    void read_for(const char *text, const char *symbol, bool hash_names = false, NameRemapper *remapper = nullptr)
    {
        ASSERT_TRUE(read(text)) << err.message;
        Bytes wanted = bytes_of(symbol);
        SuffixElision elision = SUFFIX_ELIDE_SELECTED;
        ASSERT_TRUE(read(written(SAMPLE_FORMAT_EXTENSIBLE, hash_names), {true, &wanted, &elision, 1, remapper}));
    }
};

TEST_F(SampleProfileTest, AddsUpWhatIsRepeatedOrOutOfOrder)
{
    ASSERT_TRUE(read("f:1:1\n 3: 1 b:1\n 2: g:1\n  1: 1\n 1: 2\nf:2:2\n 3: 4 a:9 b:1\n 2: g:5\n  1: 5\n"));
    EXPECT_EQ(written(), "f:3:3\n 1: 2\n 3: 5 a:9 b:2\n 2: g:6\n  1: 6\n");
}

TEST_F(SampleProfileTest, ReadsTextAsEditorsSaveIt)
{
    const char clean[] = "f:9:1\n 1: 5 a:3 b:2\n 2: g:4\n  1: 4\n";
    for (const char *text : {"\xef\xbb\xbf# note\r\nf:9:1\r\n 1: 5 a:3 b:2\r\n\r\n 2: g:4\r\n  1: 4",
                             "f:9:1 \n 1:5\ta:3\tb:2 \n \t\n 2:g:4\n   1: 4\n"}) {
        ASSERT_TRUE(read(text)) << err.message;
        EXPECT_EQ(written(), clean);
    }
}

TEST_F(SampleProfileTest, ReadsNamesThatAreNotMangled)
{
    const char text[] = "[a::f:1.2 @ b::g]:9:1\n 1: 5 make<char *>:3 view<std::x<char> >:2\n";
    ASSERT_TRUE(read(text));
    EXPECT_EQ(written(), text);
}

TEST_F(SampleProfileTest, GivesLineAndCause)
{
    EXPECT_EQ(error_of("f:1\n"), "p:1: expected 'function:total:head' or an indented line, found 'f:1'");
    EXPECT_EQ(error_of("f:1:1\n 1: 2 g\n"), "p:2: expected 'target:count', found 'g'");
    EXPECT_EQ(error_of("f:1:1\n 65536.1: 2\n"), "p:2: the line offset 65536 does not fit 16 bits");
    EXPECT_EQ(error_of("f:1:1\n 1: 18446744073709551616\n"),
              "p:2: expected a count that fits 64 bits, found '18446744073709551616'");
    EXPECT_EQ(error_of("f:1:1\n !CFGChecksum: 1\n 1: 2\n"),
              "p:3: samples follow the function's metadata, which must come last");
    EXPECT_EQ(error_of("f:1:1\n[g]:1:1\n"), "p:2: functions with and without a [context] cannot share a profile");
    EXPECT_EQ(error_of("# nothing\n"), "p: the file holds no samples");
}

TEST_F(SampleProfileTest, RefusesAmbiguousIndentation)
{
    EXPECT_EQ(error_of("f:1:1\n\t1: 2\n"),
              "p:2: a tab in the indentation is ambiguous; use one space for each level of inlining");
    EXPECT_EQ(error_of("f:1:1\n  1: g:2\n    1: 2\n  2: 3\n"),
              "p:2: indented by 2 spaces where at most 1 can be; each level of inlining adds one");
}

TEST_F(SampleProfileTest, LimitsDepth)
{
    std::string nested = "f:1:1\n", context = "[";
    for (size_t depth = 1; depth < SAMPLE_DEPTH_LIMIT; depth++) {
        nested += std::string(depth, ' ') + "1: f:1\n";
        context += "f:1 @ ";
    }
    ASSERT_TRUE(read(nested));
    EXPECT_TRUE(read(written(SAMPLE_FORMAT_EXTENSIBLE)));
    EXPECT_EQ(error_of(nested + std::string(SAMPLE_DEPTH_LIMIT, ' ') + "1: f:1\n"),
              "p:2001: inlining is nested more than 2000 deep");
    EXPECT_TRUE(read(context + "f]:1:1\n"));
    EXPECT_EQ(error_of(context + "f:1 @ f]:1:1\n"), "p:1: the context has more than 2000 frames");
}

TEST_F(SampleProfileTest, RefusesEveryTruncationOfAnExtensibleProfile)
{
    ASSERT_TRUE(read("f:9:1\n 1: 5 a:3\n 2: g:4\n  1: 4\n !CFGChecksum: 7\n"));
    std::string file = written(SAMPLE_FORMAT_EXTENSIBLE);
    for (size_t size = 0; size < file.size(); size++)
        EXPECT_FALSE(read(file.substr(0, size))) << size;
}

TEST_F(SampleProfileTest, DecodesOnlyWantedFunctions)
{
    for (bool hash_names : {false, true}) {
        read_for("f:9:1\n 1: 9\n !CFGChecksum: 7\ng:5:1\n 1: 5\n !CFGChecksum: 8\n", "g.llvm.123", hash_names);
        ASSERT_EQ(profile.functions.count, 1U);
        EXPECT_EQ(find("g")->checksum, 8U);
        EXPECT_EQ(profile.stored_summary->total_count, 14U);
    }
}

TEST_F(SampleProfileTest, DecodesTheContextsThatAWantedFunctionCalls)
{
    read_for("[m]:9:1\n[m:1 @ f]:8:1\n[m:1 @ f:2 @ g]:7:1\n[m:2 @ g]:6:1\n[f:3 @ h]:5:1\n", "f");
    EXPECT_EQ(written(), "[m:1 @ f]:8:1\n[m:1 @ f:2 @ g]:7:1\n");
}

TEST_F(SampleProfileTest, DecodesFunctionsThatARuleMakesWanted)
{
    NameRemapper *remapper = remapper_parse(BYTES("name 1f 1g"), "rules", &err);
    read_for("_Z1fv:9:1\n_Z1hv:8:1\n", "_Z1gv", false, remapper);
    EXPECT_EQ(written(), "_Z1fv:9:1\n");
    sample_remap_index(&profile, remapper);
    Bytes found = {};
    EXPECT_TRUE(remapper_find(remapper, BYTES("_Z1gv"), &found) && bytes_equal(found, BYTES("_Z1fv")));
    remapper_free(remapper);
}

TEST_F(SampleProfileTest, MergesAnInlineeIntoItsOwnCaller)
{
    ASSERT_TRUE(read("f:7:1\n 1: 1\n 2: f:6\n  1: 2\n  2: f:4\n   1: 3\n   1: g:1\n"));
    FunctionSamples *f = find("f");
    EXPECT_EQ(samples_merge(&profile.arena, f, f->inlinees.items[0].callee, 1), SAMPLE_MERGED);
    EXPECT_EQ(written(), "f:13:1\n 1: 3\n 2: f:10\n  1: 5\n  1: g:1\n  2: f:4\n   1: 3\n   1: g:1\n");
}

TEST(SampleNames, ElideSuffixes)
{
    auto canonical = [](const char *symbol, SuffixElision policy, bool keep_unique) {
        Bytes name = sample_canonical_name(bytes_of(symbol), policy, keep_unique);
        return std::string(name.data, name.size);
    };
    EXPECT_EQ(canonical("f.__uniq.1.part.2.llvm.3", SUFFIX_ELIDE_SELECTED, false), "f");
    EXPECT_EQ(canonical("f.__uniq.1.part.2.llvm.3", SUFFIX_ELIDE_SELECTED, true), "f.__uniq.1");
    EXPECT_EQ(canonical("f.llvm.3.cold", SUFFIX_ELIDE_SELECTED, false), "f.llvm.3.cold");
    EXPECT_EQ(canonical("f.llvm.3.cold", SUFFIX_ELIDE_ALL, false), "f");
    EXPECT_EQ(canonical("f.llvm.3", SUFFIX_ELIDE_NONE, false), "f.llvm.3");
}

} // namespace
