#include <gtest/gtest.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <string>
#include <sys/resource.h>
#include <sys/stat.h>

extern "C" {
#include "support/compress.h"
#include "support/input.h"
#include "support/output.h"
}

namespace fs = std::filesystem;

namespace
{

class Files : public testing::Test
{
  protected:
    fs::path folder;
    Error err = {};

    void SetUp() override
    {
        std::string pattern = fs::temp_directory_path() / "pgokit-XXXXXX";
        folder = mkdtemp(pattern.data());
        std::ofstream(folder / "old") << "old";
    }

    void TearDown() override
    {
        fs::remove_all(folder);
    }

    std::string read(const char *name)
    {
        Input input;
        if (!input_open(&input, (folder / name).c_str(), &err))
            return err.message;
        std::string contents(input.contents.data, input.contents.size);
        EXPECT_EQ(std::string(input.contents.data + contents.size(), INPUT_PADDING), std::string(INPUT_PADDING, 0));
        input_close(&input);
        return contents;
    }

    bool write(const char *name, const std::string &contents)
    {
        return output_write_file((folder / name).c_str(), bytes_make(contents.data(), contents.size()), &err);
    }

    ptrdiff_t file_count() const
    {
        return std::distance(fs::directory_iterator(folder), fs::directory_iterator());
    }
};

TEST_F(Files, AFailedWriteLeavesTheOldFileAndNoOther)
{
    rlimit before = {};
    getrlimit(RLIMIT_FSIZE, &before);
    rlimit small = {100, before.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    bool written = write("old", std::string(1000, 'x'));
    setrlimit(RLIMIT_FSIZE, &before);
    EXPECT_FALSE(written);
    EXPECT_EQ(read("old"), "old");
    EXPECT_EQ(file_count(), 1);
}

TEST_F(Files, AProcessThatEndsEarlyLeavesNoTemporaryFile)
{
    auto interrupted = [&] {
        output_write(output_open((folder / "old").c_str(), &err), BYTES("new"));
        output_remove_unfinished();
        _exit(1);
    };
    EXPECT_EXIT(interrupted(), testing::ExitedWithCode(1), "");
    EXPECT_EQ(read("old"), "old");
    EXPECT_EQ(file_count(), 1);
}

TEST_F(Files, AWrongExpectationChangesNeitherContentsNorRoom)
{
    const size_t expected = 8 << 20;
    for (size_t size : {size_t{0}, size_t{100}, expected - 1, expected + 1}) {
        std::string contents(size, 'x');
        Output *output = output_open((folder / "old").c_str(), &err);
        output_expect(output, expected);
        output_write(output, bytes_make(contents.data(), size));
        ASSERT_TRUE(output_commit(output, &err)) << err.message;
        EXPECT_TRUE(read("old") == contents) << size;
        struct stat status = {};
        stat((folder / "old").c_str(), &status);
        EXPECT_LT(static_cast<size_t>(status.st_blocks) * S_BLKSIZE, size + expected / 2) << size;
    }
}

TEST_F(Files, ALinkIsFollowedAndTheModeIsKept)
{
    fs::create_symlink("old", folder / "link");
    fs::permissions(folder / "old", fs::perms::owner_read | fs::perms::owner_write);
    ASSERT_TRUE(write("link", "new"));
    EXPECT_TRUE(fs::is_symlink(folder / "link"));
    EXPECT_EQ(read("old"), "new");
    EXPECT_EQ(fs::status(folder / "old").permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Files, ContentsSurviveMappingAndCompression)
{
    for (size_t size : {0, 1, 1 << 20, 70 << 20}) {
        std::string contents(size, 'x');
        for (const char *name : {"plain", "packed.lz4"}) {
            ASSERT_TRUE(write(name, contents));
            EXPECT_TRUE(read(name) == contents) << name << size;
        }
    }
    EXPECT_LT(fs::file_size(folder / "packed.lz4"), 1U << 20);
    fs::resize_file(folder / "packed.lz4", 100);
    EXPECT_NE(read("packed.lz4").find("truncated LZ4 frame"), std::string::npos);
}

TEST_F(Files, UnpackingStopsAtItsLimit)
{
    std::string contents(4 << 20, 'x');
    Buffer packed = {}, unpacked = {};
    lz4_pack(bytes_make(contents.data(), contents.size()), &packed);
    EXPECT_FALSE(lz4_unpack(buffer_view(&packed), 1000, &unpacked, &err));
    EXPECT_LT(unpacked.size, contents.size());
    EXPECT_FALSE(zlib_unpack(BYTES("short"), 1 << 30, &unpacked, &err));
    buffer_free(&packed);
    buffer_free(&unpacked);
}

} // namespace
